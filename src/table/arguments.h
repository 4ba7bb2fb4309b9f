#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/datum.h"

namespace lakelet::table {

using engine::Datum;
using Names = std::vector<std::string>;

inline constexpr int64_t kLargestCount = int64_t{1} << 53;

// How the user's language writes the names of methods and options.
enum class Spelling : uint8_t { kCamelCase, kSnakeCase };

// The same for `outputTable` and `output_table`.
std::string Unspelled(std::string_view name);

// The named arguments of one call. Names are asked for in camel case, and null counts as absent.
// A function throws if the argument has the wrong type or range, or is required and absent.
class Arguments {
 public:
  Arguments() : Arguments({Datum::Fields()}, Spelling::kCamelCase) {}
  Arguments(Datum fields, Spelling spelling);

  const Datum* Find(std::string_view name);
  const Datum& Required(std::string_view name);

  std::string Text(std::string_view name);
  std::string Text(std::string_view name, std::string_view otherwise);
  // Text that can name a column or a table.
  std::string Name(std::string_view name);
  // The first choice is the default.
  std::string Choice(std::string_view name, const Names& choices);
  std::string ChoiceIn(const Datum& value, std::string_view name, const Names& choices) const;
  bool Flag(std::string_view name, bool otherwise = false);
  double Number(std::string_view name, double least = std::numeric_limits<double>::lowest(),
                double most = std::numeric_limits<double>::max());
  int64_t Integer(std::string_view name, int64_t least = 0, int64_t most = kLargestCount);
  std::optional<int64_t> OptionalInteger(std::string_view name, int64_t least = 0,
                                         int64_t most = kLargestCount);
  std::optional<int64_t> Decimals() { return OptionalInteger("decimals", -38, 38); }

  // One text or a list of them, which only the optional form lets be empty.
  Names Texts(std::string_view name);
  Names OptionalTexts(std::string_view name);

  const Datum::Fields& Object(std::string_view name);
  std::vector<std::pair<std::string, std::string>> TextsByName(std::string_view name);

  // Throws if there is an argument that nobody has asked for.
  void Finish() const;

  std::string Spell(std::string_view name) const;
  [[noreturn]] void Refuse(std::string_view name, std::string_view expected,
                           const Datum& found) const;

  const Datum& All() const { return *fields_; }

 private:
  std::shared_ptr<const Datum> fields_;
  Spelling spelling_;
  Names asked_;
};

// Throws unless the text can name a column or a table.
void CheckName(std::string_view name);

// Of an integer or a floating-point number.
std::optional<double> NumberOf(const Datum& datum);

}  // namespace lakelet::table
