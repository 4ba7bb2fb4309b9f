#include "csv/evidence.h"

#include <algorithm>
#include <array>
#include <limits>

#include "csv/value_decoder.h"

namespace lakelet::csv {
namespace {

using enum TypeId;
using enum DateOrder;

constexpr uint32_t Bit(TypeId id, DateOrder order = kYearFirst) {
  return uint32_t{1} << ((static_cast<int>(id) * 3) + static_cast<int>(order));
}

constexpr int kShortDigits = std::numeric_limits<double>::digits10;
constexpr uint32_t kNumbers = Bit(kInteger) | Bit(kDouble) | Bit(kDecimal);
constexpr std::array kMoments = {kDate, kTimestamp, kTimestampTz};
constexpr std::array kOrders = {kYearFirst, kDayFirst, kMonthFirst};

}  // namespace

Evidence Evidence::ForText() {
  Evidence evidence;
  evidence.candidates_ = 0;
  return evidence;
}

bool Evidence::CanBe(TypeId id, DateOrder order) const {
  return (candidates_ & Bit(id, order)) != 0;
}

void Evidence::Observe(std::string_view text, const Spelling& spelling) {
  has_values_ = true;
  if ((candidates_ & kNumbers) != 0) ObserveNumber(text, spelling);
  uint32_t kept = candidates_ & kNumbers;
  const auto keep_if_it_fits = [&](TypeId id, DateOrder order) {
    if (CanBe(id, order) && ParseAsInteger(text, {.id = id, .order = order}, spelling)) {
      kept |= Bit(id, order);
    }
  };
  if (kept != candidates_) {
    keep_if_it_fits(kBoolean, kYearFirst);
    keep_if_it_fits(kTime, kYearFirst);
    for (const TypeId id : kMoments) {
      for (const DateOrder order : kOrders) keep_if_it_fits(id, order);
    }
  }
  candidates_ = kept;
}

void Evidence::ObserveNumber(std::string_view text, const Spelling& spelling) {
  const auto numeral = Numeral::Parse(text, spelling.decimal_point);
  if (!numeral) {
    candidates_ &= ~kNumbers;
    return;
  }
  has_finite_number_ |= numeral->IsFinite();
  whole_digits_ = std::max(whole_digits_, numeral->WholeDigits());
  decimals_ = std::max(decimals_, numeral->Decimals());
  if (!numeral->ToInteger()) candidates_ &= ~Bit(kInteger);
  if (CanBe(kDouble) && !numeral->ToDouble()) candidates_ &= ~Bit(kDouble);
  if (!numeral->IsFinite()) candidates_ &= ~Bit(kDecimal);
}

void Evidence::Observe(const Fields& fields, const Dialect& dialect, const Spelling& spelling) {
  if (IsSurelyText()) return;
  // What the quick decoder takes as a double with the decimals seen so far tells nothing new,
  // unless other types are still possible.
  const bool only_numbers = has_finite_number_ && (candidates_ & ~kNumbers) == 0;
  ValueDecoder decoder({.id = only_numbers ? kDouble : kText, .scale = decimals_}, spelling);
  alignas(64) std::array<int64_t, kBatchRows> scaled;
  const RowList& doubts = decoder.DecodeScaled(fields, dialect, scaled.data());
  for (const uint32_t row : doubts) {
    if (const auto text = decoder.ValueText(fields[row], dialect)) Observe(*text, spelling);
    if (IsSurelyText()) return;
  }
}

void Evidence::Merge(const Evidence& other) {
  candidates_ &= other.candidates_;
  has_values_ |= other.has_values_;
  has_finite_number_ |= other.has_finite_number_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  decimals_ = std::max(decimals_, other.decimals_);
}

ColumnType Evidence::Type() const {
  if (!has_values_) return {};
  if (CanBe(kBoolean)) return {.id = kBoolean};
  // Before numbers, which a format such as %Y%m%d also matches. A format fits in every order.
  for (const TypeId id : kMoments) {
    if (CanBe(id, kYearFirst)) return {.id = id};
    if (CanBe(id, kDayFirst) && CanBe(id, kMonthFirst)) return {};
    if (CanBe(id, kDayFirst)) return {.id = id, .order = kDayFirst};
    if (CanBe(id, kMonthFirst)) return {.id = id, .order = kMonthFirst};
  }
  if (CanBe(kTime)) return {.id = kTime};
  if (CanBe(kInteger)) return {.id = kInteger};
  if (CanBe(kDouble) && has_finite_number_) {
    const bool is_short = whole_digits_ + decimals_ <= kShortDigits;
    return {.id = kDouble, .scale = is_short ? std::optional(decimals_) : std::nullopt};
  }
  // The digits of short values are not all counted, so room is left for them.
  if (CanBe(kDecimal) &&
      std::max(whole_digits_, kShortDigits) + decimals_ <= Numeral::kMaxDecimalDigits) {
    return {.id = kDecimal, .scale = decimals_};
  }
  return {};
}

}  // namespace lakelet::csv
