// Numbers by a format: format_number, format_string, to_char and to_number.

#include <algorithm>
#include <cmath>
#include <utility>

#include "spark/functions/function.h"
#include "spark/short_numbers.h"
#include "spark/text_buffer.h"

namespace lakelet::spark {
namespace {

constexpr size_t kNone = std::string_view::npos;

// A part of Java's DecimalFormat: text, digits such as #,##0.0#, and more text.
std::string ByDecimalFormat(Datum value, const Type& type, std::string_view format) {
  const size_t first = std::min(format.find_first_of("#0,."), format.size());
  const std::string_view digits =
      format.substr(first, format.find_first_not_of("#0,.", first) - first);
  const std::string_view suffix = format.substr(first + digits.size());
  if (digits.empty() || format.find_first_of(";'E-") != kNone || !IsAscii(format) ||
      suffix.find_first_of("#0,.") != kNone || digits.ends_with('.') || digits.ends_with(',')) {
    Refuse(fmt::format("the format '{}' in format_number", format));
  }
  const std::string_view whole = digits.substr(0, digits.find('.'));
  const std::string_view fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
  const auto scale = static_cast<int>(fraction.size());
  const bool percent = format.find('%') != kNone;
  if (percent && type.IsFloating()) value = value.Real() * 100;
  Numeral number;
  if (!type.IsFloating()) {
    number = Numeral::Of(Decimal{value.Whole(), type.scale - (percent ? 2 : 0)});
  } else if (!std::isfinite(value.Real())) {
    if (std::isnan(value.Real())) return "NaN";
    return fmt::format("{}{}∞{}", value.Real() < 0 ? "-" : "", format.substr(0, first), suffix);
  } else {
    // Where the shortest digits end in a half, Java looks at the exact ones.
    number = Numeral::Of(value.Real());
    if (number.Scale() > scale)
      number = *Numeral::Parse(fmt::format("{:.{}f}", value.Real(), scale));
  }
  const bool negative = std::exchange(number.negative, false);
  number = number.Rounded(scale, Rounding::kHalfEven);
  std::string text = number.Plain(std::max<int>(number.Scale(), std::ranges::count(fraction, '0')));
  const auto least = static_cast<size_t>(std::ranges::count(whole, '0'));
  if (text.starts_with("0.") && least == 0 && (whole.empty() || fraction.starts_with('0')))
    text.erase(0, 1);
  text.insert(0, least - std::min({least, text.find('.'), text.size()}), '0');
  if (const size_t comma = whole.rfind(','); comma != kNone)
    text = Grouped(text, whole.size() - comma - 1);
  return fmt::format("{}{}{}{}", negative ? "-" : "", format.substr(0, first), text, suffix);
}

Datum FormatNumber(Row& row) {
  if (row.types[1] == kString) {
    return row.Keep(
        ByDecimalFormat(row[0], row.types[0], row.Text(1).empty() ? "#,##0" : row.Text(1)));
  }
  if (row.Long(1) < 0) return {};
  if (const auto scale = static_cast<int>(row.Long(1));
      row.types[0] == kDouble &&
      ShortRounded(row.Real(0), scale, Rounding::kHalfEven) != kNotShort) {
    return row.Keep(Grouped(fmt::format("{:.{}f}", row.Real(0), scale)));
  }
  const std::string zeros(std::min<int64_t>(row.Long(1), 340), '0');
  return row.Keep(
      ByDecimalFormat(row[0], row.types[0], zeros.empty() ? "#,##0" : "#,##0." + zeros));
}

// One % of Java's Formatter.
struct Specifier {
  std::string flags;
  size_t width = 0;
  std::optional<int64_t> precision;
  char conversion = 0;

  bool Has(char flag) const { return flags.find(flag) != kNone; }

  std::string Signed(bool negative, std::string digits) const {
    if (Has(',')) digits = Grouped(digits);
    const std::string sign = negative   ? (Has('(') ? "(" : "-")
                             : Has('+') ? "+"
                             : Has(' ') ? " "
                                        : "";
    if (sign == "(") digits += ')';
    if (Has('0')) digits.insert(0, width - std::min(width, sign.size() + digits.size()), '0');
    return sign + digits;
  }

  std::string OfReal(double value) const {
    if (!std::isfinite(value)) return DoubleText(value);
    const auto scale = static_cast<int>(precision.value_or(6));
    Numeral number = Numeral::Of(std::abs(value));
    if (conversion == 'f') return Signed(std::signbit(value), number.Rounded(scale).Plain(scale));
    number = number.Rounded(scale + 1 - number.point);
    const int exponent = number.digits.empty() ? 0 : std::exchange(number.point, 1) - 1;
    return Signed(std::signbit(value), fmt::format("{}e{:+03}", number.Plain(scale), exponent));
  }

  std::string Of(const Datum& value, const Type& type) const {
    const char kind = static_cast<char>(conversion | 0x20);
    if (kind == 'b')
      return !value.IsNull() && (type != kBoolean || value.Bool()) ? "true" : "false";
    if (value.IsNull() || (kind == 's' && type.id <= kString)) {
      const std::string text = value.IsNull() ? "null" : ToText(value, type, Zone::Utc());
      return text.substr(0, CharacterOffset(text, precision.value_or(INT32_MAX)));
    }
    if (type.IsFloating() && (kind == 'f' || kind == 'e')) return OfReal(value.Real());
    if (type.IsIntegral() && !precision) {
      const uint64_t bits = value.Long() & (UINT64_MAX >> (64 - type.Bits()));
      if (kind == 'd') return Signed(value.Long() < 0, fmt::format("{}", Abs(value.Whole())));
      if (kind == 'x' && !Has('#')) return Signed(false, fmt::format("{:x}", bits));
      if (kind == 'o' && !Has('#')) return Signed(false, fmt::format("{:o}", bits));
    }
    Refuse(fmt::format("%{} for {} in format_string", conversion, type.Sql()));
  }
};

Datum FormatString(Row& row) {
  if (row[0].IsNull()) return {};
  TextBuffer text;
  size_t next = 1;
  for (Cursor cursor{row.Text(0)}; !cursor.rest.empty();) {
    if (!cursor.Take('%')) {
      text += cursor.rest[0];
      cursor.rest.remove_prefix(1);
      continue;
    }
    if (cursor.rest.starts_with('%') || cursor.rest.starts_with('n')) {
      text += cursor.Take('%') || !cursor.Take('n') ? '%' : '\n';
      continue;
    }
    if (next < row.Count() && row.types[next] == kString && !row[next].IsNull() &&
        cursor.Take('s')) {
      CheckSize(text.size() + row.Text(next).size());
      text += row.Text(next++);
      continue;
    }
    Cursor numbered = cursor;
    const std::optional<int64_t> position = numbered.Digits(1, 9);
    const bool explicit_index = position && numbered.Take('$');
    if (explicit_index) cursor = numbered;
    const size_t index = explicit_index ? *position : next++;
    Specifier specifier{
        std::string(cursor.rest.substr(0, cursor.rest.find_first_not_of("-#+ 0,(")))};
    cursor.rest.remove_prefix(specifier.flags.size());
    specifier.width = *cursor.Digits(0, 6);
    if (cursor.Take('.')) specifier.precision = cursor.Digits(1, 6);
    if (cursor.rest.empty() || index < 1 || index >= row.Count()) {
      Fail("INVALID_PARAMETER_VALUE", "The format '{}' does not match its arguments", row.Text(0));
    }
    if (!IsLetter(cursor.rest[0])) {
      Fail("INVALID_PARAMETER_VALUE", "In the format '{}', a % lacks its letter", row.Text(0));
    }
    specifier.conversion = cursor.rest[0];
    cursor.rest.remove_prefix(1);
    std::string part = specifier.Of(row[index], row.types[index]);
    if (specifier.conversion < 'a') part = UpperCase(part);
    const size_t spaces = specifier.width - std::min<size_t>(specifier.width, CharacterCount(part));
    CheckSize(text.size() + part.size() + spaces);
    text += part.insert(specifier.Has('-') ? part.size() : 0, spaces, ' ');
  }
  return row.Keep(text.View());
}

// A format such as S$9,999.00PR.
class NumberFormat {
 public:
  explicit NumberFormat(std::string_view format) {
    Cursor cursor{format};
    const auto take_sign = [&] {
      return cursor.TakeWord("S") ? 'S' : cursor.TakeWord("MI") ? 'M' : '\0';
    };
    leading_ = take_sign();
    dollar_ = cursor.Take('$');
    bool after_point = false;
    for (; !cursor.rest.empty(); cursor.rest.remove_prefix(1)) {
      const char c = Upper(cursor.rest.substr(0, 1))[0];
      if ((c == '.' || c == 'D') && !std::exchange(after_point, true)) continue;
      if ((c == ',' || c == 'G') && !after_point && !groups_.back().empty()) {
        groups_.emplace_back();
      } else if (c == '0' || c == '9') {
        (after_point ? fraction_ : groups_.back()) += c;
      } else {
        break;
      }
    }
    point_ = after_point;
    trailing_ = cursor.TakeWord("PR") ? 'P' : take_sign();
    const bool dangling = groups_.back().empty() && (groups_.size() > 1 || fraction_.empty());
    if (!cursor.rest.empty() || dangling || (leading_ != 0 && trailing_ != 0)) {
      Fail("INVALID_FORMAT", "'{}' is not a format such as S$9,999.00", format);
    }
  }

  Type Decimal() const { return Type::Decimal(Width() + Scale(), Scale()); }

  // One for each place of the format: a space before the number starts, and # if it does not fit.
  std::string Digits(const Numeral& number) const {
    const bool fits = number.point <= Width() && number.Scale() <= Scale();
    std::string digits(Width() + Scale(), '#');
    for (int i = 0; fits && i < std::ssize(digits); ++i) {
      const int at = i - Width() + number.point;
      digits[i] = at >= 0 && at < std::ssize(number.digits) ? number.digits[at]
                  : i >= Width() || at >= 0                 ? '0'
                                                            : ' ';
    }
    return digits;
  }

  std::string Format(Numeral number) const {
    const bool negative = std::exchange(number.negative, false);
    const std::string digits = Digits(number);
    std::string whole;
    size_t next = 0;
    for (const std::string& group : groups_) {
      if (next > 0) whole += IsDigit(whole.back()) ? ',' : ' ';
      for (size_t i = 0; i < group.size(); ++i, ++next)
        whole += digits[next] == ' ' && group[0] == '0' ? '0' : digits[next];
    }
    if (whole.ends_with(' ') && point_) whole.back() = '0';
    const auto sign = [&](char kind) {
      return kind == 0 ? "" : negative ? "-" : kind == 'S' ? "+" : " ";
    };
    const std::string before = trailing_ == 'P' ? (negative ? "<" : "") : sign(leading_);
    std::string text =
        dollar_ ? before + "$" + whole
                : whole.insert(std::min(whole.find_first_not_of(' '), whole.size()), before);
    if (point_) text += (fraction_.empty() ? " " : ".") + digits.substr(next);
    return text + (trailing_ == 'P' ? (negative ? ">" : "  ") : sign(trailing_));
  }

  std::optional<Numeral> Parse(std::string text) const {
    std::erase(text, ' ');
    Cursor cursor{text};
    const auto take_minus = [&](char kind) {
      return kind != 0 && (kind != 'S' || !cursor.Take('+')) && cursor.Take('-');
    };
    const bool bracket = trailing_ == 'P' && cursor.Take('<');
    bool negative = bracket || take_minus(leading_);
    if (dollar_ && !cursor.Take('$')) return std::nullopt;
    const auto take = [&](std::string_view characters) {
      const std::string_view run = cursor.rest.substr(0, cursor.rest.find_first_not_of(characters));
      cursor.rest.remove_prefix(run.size());
      return run;
    };
    std::vector<std::string_view> given = Split(take("0123456789,"), ",");
    if (given.size() > groups_.size()) return std::nullopt;
    given.insert(given.begin(), groups_.size() - given.size(), "");
    std::string digits;
    for (size_t i = 0; i < given.size(); ++i) {
      const bool exact = groups_[i].starts_with('0');
      if (exact ? given[i].size() != groups_[i].size() : given[i].size() > groups_[i].size())
        return std::nullopt;
      digits += given[i];
    }
    const std::string_view fraction = point_ && cursor.Take('.') ? take("0123456789") : "";
    if (trailing_ != 'P') negative = take_minus(trailing_) || negative;
    if ((bracket && !cursor.Take('>')) || !cursor.rest.empty() ||
        fraction.size() > fraction_.size())
      return std::nullopt;
    return Numeral::Parse(fmt::format("{}{}.{}", negative ? "-" : "", digits, fraction));
  }

 private:
  int Width() const { return static_cast<int>(Join(groups_, "").size()); }
  int Scale() const { return static_cast<int>(fraction_.size()); }

  std::vector<std::string> groups_ = {""};
  std::string fraction_;
  char leading_ = 0;   // S or M
  char trailing_ = 0;  // those, or P
  bool dollar_ = false;
  bool point_ = false;
};

Datum ToNumber(Row& row) {
  const std::optional<Numeral> number = NumberFormat(row.Text(1)).Parse(std::string(row.Text(0)));
  if (number) return *number->ToDecimal(row.result.precision, row.result.scale);
  Fail("INVALID_FORMAT.MISMATCH_INPUT", "'{}' does not match '{}'. Use try_to_number to get NULL",
       row.Text(0), row.Text(1));
}

Term OfFormatsType(Call& call) {
  if (call.Fixed(1).IsNull()) return Constant({}, kDecimal);
  const Type type = NumberFormat(call.Fixed(1).Text()).Decimal();
  return call.Run(type);
}

Term ToChar(Call& call) {
  if (call.TypeOf(0).IsDatetime()) return call.Apply("date_format", call.arguments);
  if (call.TypeOf(0) != kBinary) return call.Apply("$to_char", call.arguments);
  const std::string format = Lower(call.Fixed(1).Text());
  if (format == "utf-8") return call.Apply("decode", call.arguments);
  if (!HasWord("hex base64", format))
    Fail("INVALID_PARAMETER_VALUE", "The format of a binary is hex, base64 or utf-8");
  return call.Apply(format == "hex" ? "hex" : "base64", {call[0]});
}

constexpr std::array kFunctions = {
    Scalar("format_number", "numeric, int -> string", FormatNumber).With(kNoCasts),
    Scalar("format_number", "numeric, string -> string", FormatNumber).With(kNoCasts),
    Scalar("format_string printf", "string, any... -> string", FormatString).With(kSeesNulls),
    Scalar("to_number", "string, string", ToNumber).Planned(OfFormatsType),
    Scalar("try_to_number", "string, string",
           [](Row& row) {
             return NumberFormat(row.Text(1)).Parse(std::string(row.Text(0))) ? ToNumber(row)
                                                                              : Datum();
           })
        .Planned(OfFormatsType),
    Composed("to_char to_varchar", "any, string -> string", ToChar).Shown("to_char($*)"),
    Scalar("$to_char", "exact, string -> string",
           [](Row& row) {
             return row.Keep(NumberFormat(row.Text(1)).Format(Numeral::Of(row.Exact(0))));
           })
        .Planned([](Call& call) {
          OfFormatsType(call);  // for its check of the format
          return call.Run(kString);
        }),
};

}  // namespace

Family FormatFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
