#include "table/fingerprint.h"

#include <xxhash.h>

#include <bit>

namespace lakelet::table {

Fingerprint Mix(Fingerprint so_far, std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), so_far);
}

Fingerprint Mix(Fingerprint so_far, uint64_t number) {
  return XXH3_64bits_withSeed(&number, sizeof number, so_far);
}

Fingerprint MixDatum(Fingerprint so_far, const Datum& datum) {
  Fingerprint mixed = Mix(so_far, datum.value.index());
  if (const auto* flag = datum.If<bool>()) return Mix(mixed, *flag ? 1 : 2);
  if (const auto* integer = datum.If<int64_t>()) return Mix(mixed, *integer);
  if (const auto* real = datum.If<double>()) return Mix(mixed, std::bit_cast<uint64_t>(*real));
  if (const auto* text = datum.If<std::string>()) return Mix(mixed, *text);
  if (const auto* moment = datum.If<Datum::Moment>()) {
    return Mix(moment->months == 0 ? mixed : Mix(mixed, moment->months), moment->count);
  }
  if (const auto* spelled = datum.If<Datum::Spelled>()) return Mix(mixed, spelled->text);
  if (const auto* fields = datum.If<Datum::Fields>()) {
    for (const auto& [name, value] : *fields) mixed = MixDatum(Mix(mixed, name), value);
    return Mix(mixed, fields->size());
  }
  const auto* map = datum.If<Datum::Map>();
  const auto* items = map != nullptr ? &map->keys_and_values : datum.If<Datum::List>();
  if (items == nullptr) return mixed;
  for (const Datum& item : *items) mixed = MixDatum(mixed, item);
  return Mix(mixed, items->size());
}

}  // namespace lakelet::table
