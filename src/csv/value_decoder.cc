#include "csv/value_decoder.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "csv/kernels/scaled.h"

namespace lakelet::csv {
namespace {

constexpr int kShortScale = 6;
constexpr int kShortDigits = 8;
constexpr int kRestBatches = 32;

// How many digits a scaled value may have and still convert exactly.
int ScaledDigits(const ColumnType& type) {
  constexpr int kInInteger = std::numeric_limits<int64_t>::digits10;
  if (type.id == TypeId::kDouble) return std::numeric_limits<double>::digits10;
  return type.id == TypeId::kDecimal ? std::min(type.digits, kInInteger) : kInInteger;
}

}  // namespace

ValueDecoder::ValueDecoder(ColumnType type, const Spelling& spelling)
    : type_(type),
      spelling_(spelling),
      can_scale_(type.IsNumber() && (type.id == TypeId::kInteger || type.scale) &&
                 Scale() < ScaledDigits(type) &&
                 std::ranges::none_of(spelling.null_texts,
                                      [&](const std::string& text) {
                                        const auto number = Numeral::Parse(text, type.point);
                                        return number && number->IsFinite();
                                      })),
      has_null_words_(!std::ranges::all_of(spelling.null_texts, &std::string::empty)) {}

const RowList& ValueDecoder::DecodeScaled(const Fields& fields, const Dialect& dialect,
                                          int64_t* values) {
  doubts_.clear();
  if (!can_scale_) {
    doubts_.resize(fields.count);
    std::iota(doubts_.begin(), doubts_.end(), 0);
    return doubts_;
  }
  const ScaledFormat format{Scale(), ScaledDigits(type_), type_.point};
  // In a file with quotes most numbers have none, so the first row speaks for the batch.
  const bool looks_quoted = fields.count > 0 && IsQuoted(fields[0], dialect);
  const Fields bare = looks_quoted ? views_.Bare(fields, dialect.quote) : fields;
  if (format.scale <= kShortScale && format.digits >= kShortDigits && batches_until_short_ == 0) {
    DecodeShortScaled(bare, format, values, doubts_);
    const auto is_written = [&](uint32_t row) { return !bare[row].empty(); };
    were_short_ =
        static_cast<size_t>(std::ranges::count_if(doubts_, is_written)) <= fields.count / 8;
    if (were_short_) return doubts_;
    batches_until_short_ = kRestBatches;
    doubts_.clear();
  }
  if (batches_until_short_ > 0) --batches_until_short_;
  DecodeLongScaled(bare, format, values, doubts_);
  return doubts_;
}

std::optional<std::string_view> ValueDecoder::ValueText(std::string_view field,
                                                        const Dialect& dialect) {
  const bool quoted = IsQuoted(field, dialect);
  const std::string_view whole = quoted ? Unquote(field, dialect, scratch_) : field;
  const std::string_view text = TrimSpaces(whole);
  if (text.empty()) return std::nullopt;
  if (has_null_words_ &&
      (IsNullText(whole, quoted, spelling_) || IsNullText(text, quoted, spelling_))) {
    return std::nullopt;
  }
  return text;
}

template <class T, class Parse>
const Gaps& ValueDecoder::DecodeDoubts(const Fields& fields, const Dialect& dialect, T* values,
                                       Parse parse) {
  gaps_.nulls.clear();
  gaps_.misfits.clear();
  for (const uint32_t row : doubts_) {
    const auto text = ValueText(fields[row], dialect);
    const std::optional<T> value = text ? parse(*text) : std::nullopt;
    values[row] = value.value_or(0);
    if (!value) (text ? gaps_.misfits : gaps_.nulls).push_back(row);
  }
  return gaps_;
}

const Gaps& ValueDecoder::Decode(const Fields& fields, const Dialect& dialect, int64_t* values) {
  DecodeScaled(fields, dialect, values);
  return DecodeDoubts(fields, dialect, values, [&](std::string_view text) {
    return ParseAsInteger(text, type_, spelling_);
  });
}

const Gaps& ValueDecoder::Decode(const Fields& fields, const Dialect& dialect, double* values) {
  alignas(64) std::array<int64_t, kBatchRows> scaled;
  if (DecodeScaled(fields, dialect, scaled.data()).size() < fields.count) {
    ScaledToDoubles(scaled.data(), fields.count, Scale(), values);
  }
  return DecodeDoubts(fields, dialect, values, [&](std::string_view text) {
    const auto numeral = ParseNumber(text, type_, spelling_, plain_);
    return numeral ? numeral->ToDouble() : std::nullopt;
  });
}

const Gaps& ValueDecoder::Decode(const Fields& fields, const Dialect& dialect, Int128* values) {
  alignas(64) std::array<int64_t, kBatchRows> scaled;
  if (DecodeScaled(fields, dialect, scaled.data()).size() < fields.count) {
    std::copy_n(scaled.begin(), fields.count, values);
  }
  return DecodeDoubts(fields, dialect, values, [&](std::string_view text) {
    const auto numeral = ParseNumber(text, type_, spelling_, plain_);
    return numeral ? numeral->ToDecimal(type_.digits, Scale()) : std::nullopt;
  });
}

}  // namespace lakelet::csv
