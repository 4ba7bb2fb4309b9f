#include "csv/column_type.h"

#include <algorithm>

namespace lakelet::csv {
namespace {

std::optional<int64_t> ParseBoolean(std::string_view text) {
  const auto spells = [&](std::string_view word) {
    return std::ranges::equal(text, word,
                              [](char byte, char lower) { return (byte | ' ') == lower; });
  };
  if (spells("true")) return 1;
  if (spells("false")) return 0;
  return std::nullopt;
}

}  // namespace

std::optional<Numeral> ParseNumber(std::string_view text, const ColumnType& type,
                                   const Spelling& spelling, std::string& scratch) {
  std::optional<Numeral> numeral = Numeral::Parse(text, type.point);
  if (!numeral && type.marks != 0) {
    const Marks marks = StripMarks(text, type.point, spelling.thousands, scratch);
    if (marks != 0 && (marks & ~type.marks) == 0) numeral = Numeral::Parse(scratch, type.point);
  }
  return numeral;
}

std::optional<int64_t> ParseAsInteger(std::string_view text, const ColumnType& type,
                                      const Spelling& spelling) {
  switch (type.id) {
    case TypeId::kBoolean:
      return ParseBoolean(text);
    case TypeId::kInteger: {
      std::string plain;
      const auto numeral = ParseNumber(text, type, spelling, plain);
      return numeral ? numeral->ToInteger() : std::nullopt;
    }
    case TypeId::kTime:
      return ParseTimeOfDay(text);
    case TypeId::kDate: {
      if (spelling.date_format) return spelling.date_format(text);
      const auto moment = ParseMoment(text, type.order);
      return moment && !moment->has_time ? std::optional(moment->days) : std::nullopt;
    }
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz: {
      const bool zoned = type.id == TypeId::kTimestampTz;
      if (spelling.timestamp_format) {
        if (zoned != spelling.timestamp_format_has_zone) return std::nullopt;
        return spelling.timestamp_format(text);
      }
      const auto moment = ParseMoment(text, type.order);
      return moment && moment->has_zone == zoned ? std::optional(moment->Timestamp())
                                                 : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

bool IsNullText(std::string_view text, bool quoted, const Spelling& spelling) {
  if (quoted && !spelling.quoted_nulls.value_or(!text.empty())) return false;
  return std::ranges::find(spelling.null_texts, text) != spelling.null_texts.end();
}

}  // namespace lakelet::csv
