#include "csv/doubts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "csv/wording.h"

namespace lakelet::csv {
namespace {

// Such as 02134, B12 or 1.2.10, which are rightly text among numbers.
bool IsCode(std::string_view text) {
  const auto is_of_code = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '.' || byte == '-' || byte == '+' || byte == '_';
  };
  return text.find_first_of("0123456789") != text.npos && std::ranges::all_of(text, is_of_code);
}

// For a column that looks like values, but has one that no type holds together with the rest.
std::optional<std::string> DescribeMisfit(const std::string& value, CellKind column) {
  const std::string shown = Excerpt(value);
  switch (KindOf(value, {})) {
    case CellKind::kAmount:
      return fmt::format("is text, since a number would lose the unit of {}", shown);
    case CellKind::kShortDate:
      return fmt::format(
          "is text, since {} does not show its century. Pass dateformat, as in "
          "dateformat='%d/%m/%y'",
          shown);
    case CellKind::kMissing:
      return fmt::format("is text because of {0}. If that means NULL, pass nullstr=[{0}, '']",
                         shown);
    default:
      if (FamilyOf(column) == CellKind::kNumber && IsCode(value)) return std::nullopt;
      return fmt::format(
          "is text, since {} is not written like its other values. Correct it, "
          "or declare the column in types and pass ignore_errors=true",
          shown);
  }
}

}  // namespace

std::optional<std::string> DescribeDoubt(const Evidence& evidence, const Conventions& conventions,
                                         const ColumnLook& look) {
  const auto [type, doubt] = evidence.Judge(conventions);
  const std::string value = Excerpt(evidence.Witness());
  switch (doubt) {
    case Doubt::kDayOrMonth:
      return fmt::format(
          "is text, since no date shows whether the day or the month is first in "
          "{}. Pass date_order='dmy' or 'mdy', or dateformat",
          value);
    case Doubt::kPointOrThousands:
      return fmt::format(
          "is text, since {} could have decimals or thousands. Pass "
          "decimal_separator='.' or ',', or thousands",
          value);
    case Doubt::kThousandsOrCode:
      return fmt::format(
          "is text, since {} could be a code. If it has thousands, name their "
          "mark, as in thousands=' '",
          value);
    case Doubt::kListOrDecimal:
      return fmt::format(
          "is text, since other columns have decimal points, and {} could be a "
          "list. Declare it in types if it has decimal commas",
          value);
    case Doubt::kThousandsByOtherColumns:
      return fmt::format(
          "has thousands in {}, since other columns have decimal commas. Pass "
          "decimal_separator='.' if not",
          value);
    case Doubt::kDecimalCommasAmongCommas:
      return "is read with decimal commas. Pass decimal_separator='.' if they separate items";
    case Doubt::kNone:
      break;
  }
  if (type.id != TypeId::kText || evidence.Witness().empty()) return std::nullopt;
  if (IsValue(look.kind)) return DescribeMisfit(evidence.Witness(), look.kind);
  if (!look.has_outer_spaces) return std::nullopt;
  return "has text with spaces round it, which are kept. Pass trim=true to drop them";
}

std::optional<std::string> DescribeSpelling(const Evidence& evidence,
                                            const Conventions& conventions,
                                            const ColumnLook& look) {
  const ColumnType type = evidence.Type(conventions);
  const std::string value = Excerpt(evidence.Witness());
  if (type.id == TypeId::kText) {
    if (!IsValue(look.kind) || evidence.Witness().empty()) return std::nullopt;
    return fmt::format("is text, since a number would change {}", value);
  }
  if (type.order != DateOrder::kYearFirst) {
    return fmt::format("has the {} first, as {}",
                       type.order == DateOrder::kDayFirst ? "day" : "month",
                       conventions.given_order ? "date_order says" : "some date in the file shows");
  }
  if (type.marks != 0) {
    return fmt::format("has numbers such as {}, with '{}' as the decimal point", value, type.point);
  }
  if (type.point == ',') return "has decimal commas";
  if (type.id == TypeId::kDecimal) return "is a decimal, since a double would lose digits";
  return std::nullopt;
}

}  // namespace lakelet::csv
