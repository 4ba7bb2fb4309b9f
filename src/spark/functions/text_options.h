#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "spark/functions/function.h"

// What from_json, to_csv, from_xml and their like share.
namespace lakelet::spark {

// The map of options that may be a function's last argument.
class TextOptions {
 public:
  TextOptions(Row& row, size_t index)
      : row_(row), options_(row.Count() > index ? row[index] : Datum()) {}

  // Refuses options that are neither in `known`, in lower case, nor about times and the mode.
  static void Check(Call& call, size_t index, std::string_view known);

  std::optional<std::string_view> Find(std::string_view name) const;
  bool IsOn(std::string_view name, bool otherwise) const {
    const std::optional<std::string_view> value =
        options_.Items().empty() ? std::nullopt : Find(name);
    return value ? SameWord(*value, "true") : otherwise;
  }

  // Throws if the mode is FAILFAST.
  void NoteMalformed() const;

  // A value of a simple type. Nothing if the text is not one.
  std::optional<Datum> Read(std::string_view text, const Type& type) const;
  std::string_view Write(const Datum& value, const Type& type) const;  // in the row's memory

  // The narrowest of BOOLEAN, `whole`, BIGINT, DOUBLE, DATE, TIMESTAMP and STRING for a text.
  Type Infer(std::string_view text, TypeId whole) const;

 private:
  std::optional<std::string_view> PatternFor(const Type& type) const;
  const Zone& TimeZone() const;

  Row& row_;
  Datum options_;
};

// The type that an argument spells.
Type SchemaArgument(const Call& call, size_t index = 1);

// With STRING wherever nothing but NULL was seen.
Type WithoutVoid(const Type& type);

}  // namespace lakelet::spark
