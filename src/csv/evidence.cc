#include "csv/evidence.h"

#include <algorithm>
#include <limits>

#include "csv/value_decoder.h"

namespace lakelet::csv {
namespace {

using enum TypeId;
using enum DateOrder;

constexpr int kDot = 0;
constexpr int kComma = 1;
constexpr std::array kPoints = {'.', ','};

constexpr uint32_t Bit(TypeId id, int variant) {
  return uint32_t{1} << ((static_cast<int>(id) * 3) + variant);
}

constexpr uint32_t Bit(TypeId id, DateOrder order) {
  return Bit(id, static_cast<int>(order));
}

constexpr uint32_t NumberBits(int point) {
  return Bit(kInteger, point) | Bit(kDouble, point) | Bit(kDecimal, point);
}

constexpr int kExactDigits = std::numeric_limits<double>::digits10;
constexpr int kAddressDigits = 10;  // the fewest in an IP address that looks like thousands
constexpr size_t kWitnessBytes = 200;
constexpr uint32_t kNumbers = NumberBits(kDot) | NumberBits(kComma);
constexpr std::array kMoments = {kDate, kTimestamp, kTimestampTz};
constexpr std::array kOrders = {kYearFirst, kDayFirst, kMonthFirst};

}  // namespace

std::optional<char> Conventions::DecimalPoint() const {
  if (given_point || has_decimal_points == has_decimal_commas) return given_point;
  return has_decimal_points ? '.' : ',';
}

std::optional<DateOrder> Conventions::Order() const {
  if (given_order || has_day_first == has_month_first) return given_order;
  return has_day_first ? kDayFirst : kMonthFirst;
}

Evidence Evidence::ForText() {
  Evidence evidence;
  evidence.candidates_ = 0;
  return evidence;
}

bool Evidence::CanBe(TypeId id, DateOrder order) const {
  return (candidates_ & Bit(id, order)) != 0;
}

bool Evidence::CanBeNumbers(int point) const {
  return (candidates_ & NumberBits(point)) != 0;
}

void Evidence::Observe(std::string_view text, const Spelling& spelling) {
  if (IsSurelyText()) return;
  const bool had_marks = HasMarks();
  if ((candidates_ & kNumbers) != 0) ObserveNumber(text, spelling);
  uint32_t kept = candidates_ & kNumbers;
  const auto keep_if_it_fits = [&](TypeId id, DateOrder order) {
    if (order != kYearFirst && spelling.date_order.value_or(order) != order) return;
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
  if (!has_values_ || IsSurelyText() || HasMarks() != had_marks) {
    witness_ = text.substr(0, kWitnessBytes);
  }
  has_values_ = true;
}

void Evidence::ObserveNumber(std::string_view text, const Spelling& spelling) {
  std::string plain;
  for (const int point : {kDot, kComma}) {
    if (!CanBeNumbers(point)) continue;
    const char byte = kPoints[point];
    std::optional<Numeral> numeral;
    if (spelling.decimal_point.value_or(byte) == byte) {
      numeral = Numeral::Parse(text, byte);
      const Marks marks = numeral ? 0 : StripMarks(text, byte, spelling.thousands, plain);
      if (marks != 0) numeral = Numeral::Parse(plain, byte);
      if (numeral) readings_[point].marks |= marks;
    }
    Count(numeral, point);
  }
}

void Evidence::Count(const std::optional<Numeral>& numeral, int point) {
  if (!numeral) {
    candidates_ &= ~NumberBits(point);
    return;
  }
  Reading& reading = readings_[point];
  has_finite_number_ |= numeral->IsFinite();
  reading.whole_digits = std::max(reading.whole_digits, numeral->WholeDigits());
  reading.decimals = std::max(reading.decimals, numeral->Decimals());
  if (!numeral->ToInteger()) candidates_ &= ~Bit(kInteger, point);
  if ((candidates_ & Bit(kDouble, point)) != 0 && !numeral->ToDouble()) {
    candidates_ &= ~Bit(kDouble, point);
  }
  if (!numeral->IsFinite()) candidates_ &= ~Bit(kDecimal, point);
}

void Evidence::Observe(const Fields& fields, const Dialect& dialect, const Spelling& spelling) {
  // A few rows usually show which numbers the quick decoder can take, so they go first.
  constexpr size_t kFirstRows = 16;
  if (IsSurelyText()) return;
  if (!has_values_ && fields.count > kFirstRows) {
    Fields first = fields;
    first.count = kFirstRows;
    Observe(first, dialect, spelling);
    if (IsSurelyText()) return;
  }
  // What it takes as a double with the decimals seen so far tells nothing new, unless other types
  // are still possible. While both decimal points are, only integers tell nothing.
  const bool only_numbers = has_finite_number_ && (candidates_ & ~kNumbers) == 0;
  const int point = CanBeNumbers(kDot) ? kDot : kComma;
  const bool either_point = point == kDot && CanBeNumbers(kComma);
  ValueDecoder decoder({.id = only_numbers ? kDouble : kText,
                        .scale = either_point ? 0 : readings_[point].decimals,
                        .point = kPoints[point]},
                       spelling);
  alignas(64) std::array<int64_t, kBatchRows> scaled;
  const RowList& doubts = decoder.DecodeScaled(fields, dialect, scaled.data());
  for (const uint32_t row : doubts) {
    if (const auto text = decoder.ValueText(fields[row], dialect)) Observe(*text, spelling);
    if (IsSurelyText()) return;
  }
}

void Evidence::Merge(const Evidence& other) {
  const bool tells_more =
      !has_values_ || (candidates_ & other.candidates_) == 0 || (other.HasMarks() && !HasMarks());
  if (!IsSurelyText() && tells_more) witness_ = other.witness_;
  candidates_ &= other.candidates_;
  has_values_ |= other.has_values_;
  has_finite_number_ |= other.has_finite_number_;
  for (const int point : {kDot, kComma}) {
    Reading& reading = readings_[point];
    reading.whole_digits = std::max(reading.whole_digits, other.readings_[point].whole_digits);
    reading.decimals = std::max(reading.decimals, other.readings_[point].decimals);
    reading.marks |= other.readings_[point].marks;
  }
}

void Evidence::Vote(Conventions& conventions) const {
  if (!has_values_) return;
  const auto only_with = [&](int point) {
    return CanBeNumbers(point) && !CanBeNumbers(1 - point) && readings_[point].decimals > 0;
  };
  conventions.has_decimal_points |= only_with(kDot);
  conventions.has_decimal_commas |= only_with(kComma);
  for (const TypeId id : kMoments) {
    conventions.has_day_first |= CanBe(id, kDayFirst) && !CanBe(id, kMonthFirst);
    conventions.has_month_first |= CanBe(id, kMonthFirst) && !CanBe(id, kDayFirst);
  }
}

Evidence::Verdict Evidence::Judge(const Conventions& conventions) const {
  if (!has_values_) return {};
  if (CanBe(kBoolean)) return {{.id = kBoolean}};
  // Before numbers, which a format such as %Y%m%d also matches. A format fits in every order.
  for (const TypeId id : kMoments) {
    if (CanBe(id, kYearFirst)) return {{.id = id}};
    if (CanBe(id, kDayFirst) && CanBe(id, kMonthFirst)) {
      const std::optional<DateOrder> order = conventions.Order();
      return order ? Verdict{{.id = id, .order = *order}} : Verdict{.doubt = Doubt::kDayOrMonth};
    }
    if (CanBe(id, kDayFirst)) return {{.id = id, .order = kDayFirst}};
    if (CanBe(id, kMonthFirst)) return {{.id = id, .order = kMonthFirst}};
  }
  if (CanBe(kTime)) return {{.id = kTime}};
  return (candidates_ & kNumbers) != 0 ? JudgeNumbers(conventions) : Verdict{};
}

Evidence::Verdict Evidence::JudgeNumbers(const Conventions& conventions) const {
  const bool table_has_commas = conventions.DecimalPoint() == ',';
  const bool has_dots = (readings_[kComma].marks & kPointGroups) != 0;
  const bool has_commas = (readings_[kDot].marks & kPointGroups) != 0;
  const bool fits_both = CanBeNumbers(kDot) && CanBeNumbers(kComma);
  int point = CanBeNumbers(kDot) ? kDot : kComma;
  Doubt doubt = Doubt::kNone;

  const bool is_open = has_commas || (has_dots && !conventions.points_are_sure);
  if (fits_both && is_open && conventions.DecimalPoint() != '.') {
    // Such as 1.234 or 1,234.
    if (table_has_commas && !(has_dots && conventions.comma_separated)) {
      point = kComma;
      if (has_dots) doubt = Doubt::kThousandsByOtherColumns;
    } else if (table_has_commas || has_commas || conventions.semicolon_separated) {
      return {.doubt = Doubt::kPointOrThousands};
    }
  }
  const Reading& reading = readings_[point];
  if (point == kComma && !conventions.given_point) {
    if (has_dots && conventions.has_several_writers) return {.doubt = Doubt::kPointOrThousands};
    const bool groups_are_likely = table_has_commas || (conventions.semicolon_separated &&
                                                        reading.whole_digits < kAddressDigits);
    if (reading.decimals == 0 && !groups_are_likely) return {.doubt = Doubt::kThousandsOrCode};
    if (conventions.comma_separated) {
      if (conventions.has_decimal_points) return {.doubt = Doubt::kListOrDecimal};
      doubt = Doubt::kDecimalCommasAmongCommas;
    }
  }
  if ((reading.marks & kSpaceGroups) != 0 && reading.decimals == 0 && !table_has_commas &&
      !conventions.thousands_are_given) {
    return {.doubt = Doubt::kThousandsOrCode};
  }
  const ColumnType type = NumberType(point);
  return {type, type.IsNumber() ? doubt : Doubt::kNone};
}

ColumnType Evidence::NumberType(int point) const {
  const Reading& reading = readings_[point];
  const auto can_be = [&](TypeId id) { return (candidates_ & Bit(id, point)) != 0; };
  ColumnType type{.point = kPoints[point], .marks = reading.marks};
  if (can_be(kInteger)) {
    type.id = kInteger;
  } else if (can_be(kDouble) && has_finite_number_) {
    type.id = kDouble;
    if (reading.whole_digits + reading.decimals <= kExactDigits) type.scale = reading.decimals;
  } else if (can_be(kDecimal) && std::max(reading.whole_digits, kExactDigits) + reading.decimals <=
                                     Numeral::kMaxDecimalDigits) {
    // The digits of short values are not all counted, so room is left for them.
    type.id = kDecimal;
    type.scale = reading.decimals;
  }
  return type;
}

}  // namespace lakelet::csv
