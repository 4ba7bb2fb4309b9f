#include "csv/value_decoder.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "csv/kernels/moments.h"

namespace lakelet::csv {
namespace {

constexpr size_t kProbeRows = 128;
constexpr size_t kFewestProbeRows = 32;
constexpr int kBatchesBetweenProbes = 128;

// How many digits a scaled value may have and still convert exactly.
int ScaledDigits(const ColumnType& type) {
  constexpr int kInInteger = std::numeric_limits<int64_t>::digits10;
  if (type.id == TypeId::kDouble) return std::numeric_limits<double>::digits10;
  return type.id == TypeId::kDecimal ? std::min(type.digits, kInInteger) : kInInteger;
}

// Whether a kernel would give a value for a text that stands for NULL, or ignore a given format.
bool OverrulesKernels(const Spelling& spelling, const ColumnType& type) {
  if (type.id == TypeId::kDate && spelling.date_format) return true;
  if (type.id > TypeId::kTime && spelling.timestamp_format) return true;
  return std::ranges::any_of(spelling.null_texts, [&](const std::string& text) {
    if (!type.IsNumber()) return ParseMoment(text, type.order).has_value();
    const auto number = Numeral::Parse(text, type.point);
    return number && number->IsFinite();
  });
}

// The quickest shape that takes nearly all of the first rows that are plain numbers, if any does.
std::optional<ShortShape> ProbeShape(Fields fields, ScaledFormat format, int64_t* values) {
  if (format.scale > kMostShortScale || format.digits < kShortDigits) return std::nullopt;
  fields.count = std::min(fields.count, kProbeRows);
  RowList doubts;
  DecodeLongScaled(fields, format, values, doubts);
  const size_t not_plain = doubts.size();
  const auto takes_all_but = [&](ShortShape shape, size_t rows) {
    doubts.clear();
    DecodeShortScaled(fields, format, shape, values, doubts);
    return doubts.size() <= not_plain + rows;
  };
  using enum ShortShape;
  if (format.scale <= kMostTinyScale && takes_all_but(kTiny, 0)) return kTiny;
  if (takes_all_but(kEven, 1)) return kEven;
  return takes_all_but(kRagged, fields.count / 3) ? std::optional(kRagged) : std::nullopt;
}

void ListRows(const Fields& fields, bool empty, RowList& rows) {
  std::array<uint32_t, kBatchRows> found;
  size_t count = 0;
  const uint32_t* mark = fields.marks;
  const size_t stride = fields.stride;
  for (uint32_t row = 0, end = fields.count; row < end; ++row, mark += stride) {
    found[count] = row;
    count += (mark[0] + 1 == mark[1]) == empty ? 1 : 0;
  }
  rows.insert(rows.end(), found.data(), found.data() + count);
}

}  // namespace

ValueDecoder::ValueDecoder(ColumnType type, const Spelling& spelling)
    : type_(type),
      spelling_(spelling),
      uses_kernels_(!OverrulesKernels(spelling, type)),
      can_scale_(uses_kernels_ && type.IsNumber() && (type.id == TypeId::kInteger || type.scale) &&
                 Scale() < ScaledDigits(type)),
      has_null_words_(!std::ranges::all_of(spelling.null_texts, &std::string::empty)) {}

const RowList* ValueDecoder::WrittenRows(const Fields& fields) {
  constexpr size_t kSampledRows = 16;
  if (fields.count < kSampledRows) return nullptr;
  size_t empty = 0;
  for (size_t i = 0; i < kSampledRows; ++i) {
    empty += fields[i * (fields.count / kSampledRows)].empty() ? 1 : 0;
  }
  if (empty == 0) return nullptr;
  written_.clear();
  ListRows(fields, /*empty=*/false, written_);
  return &written_;
}

Fields ValueDecoder::WithoutQuotes(const Fields& fields, const Dialect& dialect) {
  // In a file with quotes most numbers have none, so the first row speaks for the batch.
  const bool looks_quoted = fields.count > 0 && IsQuoted(fields[0], dialect);
  return looks_quoted ? bare_.Bare(fields, dialect.quote) : fields;
}

void ValueDecoder::DoubtAll(size_t count) {
  doubts_.resize(count);
  std::iota(doubts_.begin(), doubts_.end(), 0);
}

const RowList& ValueDecoder::DecodeScaled(const Fields& fields, const Dialect& dialect,
                                          int64_t* values) {
  doubts_.clear();
  if (!can_scale_) {
    DoubtAll(fields.count);
    return doubts_;
  }
  const ScaledFormat format{Scale(), ScaledDigits(type_), type_.point};
  const Fields bare = WithoutQuotes(fields, dialect);
  if (bare.count >= kFewestProbeRows && batches_until_probe_-- == 0) {
    shape_ = ProbeShape(bare, format, values);
    batches_until_probe_ = kBatchesBetweenProbes;
  }
  were_short_ = shape_.has_value();
  if (!shape_) {
    DecodeLongScaled(bare, format, values, doubts_);
    return doubts_;
  }
  not_short_.clear();
  DecodeShortScaled(bare, format, *shape_, values, not_short_);
  if (not_short_.empty()) return doubts_;

  std::array<int64_t, kBatchRows> longer;
  DecodeLongScaled(selected_.Select(bare, not_short_), format, longer.data(), doubts_);
  for (uint32_t& row : doubts_) {
    longer[row] = 0;
    row = not_short_[row];
  }
  for (size_t i = 0; i < not_short_.size(); ++i) {
    values[not_short_[i]] = longer[i];
    were_short_ &= std::in_range<int32_t>(longer[i]);
  }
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

void ValueDecoder::DecodeQuickly(const Fields& fields, const Dialect& dialect, int64_t* values) {
  if (uses_kernels_ && (type_.id == TypeId::kDate || type_.id > TypeId::kTime)) {
    doubts_.clear();
    DecodeMoments(WithoutQuotes(fields, dialect), type_, values, doubts_);
  } else {
    DecodeScaled(fields, dialect, values);
  }
}

void ValueDecoder::DecodeQuickly(const Fields& fields, const Dialect& dialect, double* values) {
  if (uses_kernels_ && !can_scale_) {
    doubts_.clear();
    DecodeDoubles(WithoutQuotes(fields, dialect), type_.point, values, doubts_);
    return;
  }
  alignas(64) std::array<int64_t, kBatchRows> scaled;
  if (DecodeScaled(fields, dialect, scaled.data()).size() < fields.count) {
    ScaledToDoubles(scaled.data(), fields.count, Scale(), values);
  }
}

void ValueDecoder::DecodeQuickly(const Fields& fields, const Dialect& dialect, Int128* values) {
  alignas(64) std::array<int64_t, kBatchRows> scaled;
  if (DecodeScaled(fields, dialect, scaled.data()).size() < fields.count) {
    std::copy_n(scaled.begin(), fields.count, values);
  }
}

template <class T>
std::optional<T> ValueDecoder::Parse(std::string_view text) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return ParseAsInteger(text, type_, spelling_);
  } else {
    const auto numeral = ParseNumber(text, type_, spelling_, plain_);
    if constexpr (std::is_same_v<T, double>) {
      return numeral ? numeral->ToDouble() : std::nullopt;
    } else {
      return numeral ? numeral->ToDecimal(type_.digits, Scale()) : std::nullopt;
    }
  }
}

template <class T>
void ValueDecoder::DecodeEach(const Fields& fields, const Dialect& dialect, T* values) {
  DecodeQuickly(fields, dialect, values);
  gaps_.nulls.clear();
  gaps_.misfits.clear();
  for (const uint32_t row : doubts_) {
    const auto text = ValueText(fields[row], dialect);
    const std::optional<T> value = text ? Parse<T>(*text) : std::nullopt;
    values[row] = value.value_or(0);
    if (!value) (text ? gaps_.misfits : gaps_.nulls).push_back(row);
  }
}

template <class T>
const Gaps& ValueDecoder::Decode(const Fields& fields, const Dialect& dialect, T* values) {
  const RowList* rows = WrittenRows(fields);
  if (rows == nullptr) {
    DecodeEach(fields, dialect, values);
    return gaps_;
  }
  alignas(64) std::array<T, kBatchRows> written;
  DecodeEach(written_fields_.Select(fields, *rows), dialect, written.data());
  std::fill_n(values, fields.count, 0);
  for (size_t i = 0; i < rows->size(); ++i) values[(*rows)[i]] = written[i];
  for (uint32_t& row : gaps_.misfits) row = (*rows)[row];
  for (uint32_t& row : gaps_.nulls) row = (*rows)[row];
  ListRows(fields, /*empty=*/true, gaps_.nulls);
  return gaps_;
}

template const Gaps& ValueDecoder::Decode(const Fields&, const Dialect&, int64_t*);
template const Gaps& ValueDecoder::Decode(const Fields&, const Dialect&, double*);
template const Gaps& ValueDecoder::Decode(const Fields&, const Dialect&, Int128*);

}  // namespace lakelet::csv
