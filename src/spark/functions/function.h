#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spark/errors.h"
#include "spark/functions/term.h"
#include "spark/text.h"

// Every function and operator is a row in a table, and each family has a file with its table.
//
// A signature is such as "string, int, int=1 -> string". A parameter is a type or one of the words
// any, numeric, integral, exact (a decimal), array, map, struct, months and micros (the two kinds
// of interval), lambda1 and lambda2. All that are T, or array<T>, become one type. A mark follows
// if it is optional: `=default`, `?`, or `...` for any number. `name:` before it lets a call name
// it. The result is a type, T, array<T>, $1 (the first argument's type) or element (of that). If
// several rows have one name, the first of those that need the fewest casts counts.
//
// Names that start with $ are for macros and for the parser, and not for users.
namespace lakelet::spark {

class Call;
using Rule = Term (*)(Call&);

struct Function {
  std::string_view names;  // with spaces between. One that starts with try_ has the trait kTry
  std::string_view signature;
  Kernel kernel = nullptr;
  Rule rule = nullptr;
  std::string_view macro;
  unsigned traits = 0;
  std::string_view shown;

  constexpr Function With(unsigned more) const {
    Function changed = *this;
    changed.traits |= more;
    return changed;
  }

  // Lets a rule choose the types for the kernel, or something quicker than it.
  constexpr Function Planned(Rule plan) const {
    Function changed = *this;
    changed.rule = plan;
    return changed;
  }

  // The name of its column, if not "$name($*)". $NAME is in capitals, and ${3:x} is the third
  // argument or else x.
  constexpr Function Shown(std::string_view pattern) const {
    Function changed = *this;
    changed.shown = pattern;
    return changed;
  }
};

// Computed a row at a time.
constexpr Function Scalar(std::string_view names, std::string_view signature, Kernel kernel) {
  return {.names = names, .signature = signature, .kernel = kernel};
}

// Computed for a batch of rows at once.
constexpr Function Batched(std::string_view names, std::string_view signature, Kernel kernel) {
  return Scalar(names, signature, kernel).With(kBatch);
}

// Built from other terms, by the types of the arguments.
constexpr Function Composed(std::string_view names, std::string_view signature, Rule rule) {
  return {.names = names, .signature = signature, .rule = rule};
}

// Replaced by Spark SQL before any type is known, so the signature only counts its arguments. In
// the SQL, $1 is an argument, $all is all of them, $2(x) applies a lambda, and duckdb.f is DuckDB's
// own function. In an aggregate each of those takes the call's DISTINCT, FILTER and OVER.
constexpr Function Macro(std::string_view names, std::string_view signature, std::string_view sql) {
  return {.names = names, .signature = signature, .macro = sql};
}
constexpr Function Aggregate(std::string_view names, std::string_view signature,
                             std::string_view sql) {
  return Macro(names, signature, sql).With(kAggregate);
}

inline constexpr std::string_view kInCapitals = "$NAME($*)";
inline constexpr std::string_view kInfix = "($1 $name $2)";

// What a rule is given. The arguments have the signature's types.
class Call {
 public:
  const Term& operator[](size_t index) const { return arguments[index]; }
  const Type& TypeOf(size_t index) const { return arguments[index]->type; }
  size_t Count() const { return arguments.size(); }
  unsigned Traits() const { return function.traits | (name.starts_with("try_") ? kTry : 0); }

  // Throws unless the argument is the same in every row.
  Datum Fixed(size_t index) const;

  // Casts the arguments from `first` on, or each `step`th of them, to their common type.
  Type Unify(size_t first = 0, size_t step = 1, bool from_text = true);
  void Convert(size_t index, const Type& type);

  // The function's kernel over the arguments.
  Term Run(const Type& type) const;
  Term Apply(std::string_view other, Terms terms) const;
  [[noreturn]] void Mismatch() const;

  // Whether the argument is there, and was of this type before the signature's cast.
  bool Was(size_t index, TypeId kind) const {
    return index < given.size() && given[index]->type == kind;
  }

  const Function& function;
  std::string_view name;
  Terms arguments;
  Terms given;  // without casts
  Type result;  // by the signature
  Context& context;
};

using Family = std::span<const Function>;
Family AggregateFunctions();
Family ArithmeticFunctions();
Family ArrayFunctions();
Family BinaryFunctions();
Family ConditionFunctions();
Family CsvFunctions();
Family DateFunctions();
Family FormatFunctions();
Family GeneratorFunctions();
Family HashFunctions();
Family JsonFunctions();
Family MapFunctions();
Family MathFunctions();
Family PatternFunctions();
Family StatisticFunctions();
Family StringFunctions();
Family TimestampFunctions();
Family UrlFunctions();
Family VariantFunctions();
Family WordFunctions();
Family XmlFunctions();

// The rows with a name in lower case.
std::span<const Function* const> FindFunction(std::string_view name);

// Those for users, in order.
std::vector<std::string_view> FunctionNames();

// Throws if Spark has a function of this name that Lakelet lacks.
void RefuseIfUnmatched(std::string_view name);

struct Signature {
  struct Parameter {
    std::string_view name;
    std::string_view type;
    std::string_view default_value;
  };

  explicit Signature(std::string_view text);

  bool Takes(size_t count) const {
    return count >= required && (repeats || count <= parameters.size());
  }
  const Parameter& At(size_t index) const {
    return parameters[std::min(index, parameters.size() - 1)];
  }

  std::vector<Parameter> parameters;
  size_t required = 0;
  bool repeats = false;
  std::string_view result;
};

// Throws if a result would be too large.
void CheckSize(Int128 size, int64_t limit = kMaxValueSize);

// An error in the data. A try_ function gets NULL, and is spared the microseconds of a throw.
template <class... Args>
Datum Fault(const Row& row, std::string_view error_class, fmt::format_string<const Args&...> format,
            const Args&... arguments) {
  if (!row.tries) Fail(error_class, format, arguments...);
  return {};
}

// The stricter common type that the elements of two arrays need: one of the two, and no decimal
// that is made wider.
std::optional<Type> TightestType(const Type& left, const Type& right);

// A map of these entries. Throws if a key is NULL or repeated.
Datum MapOf(const Datums& entries, Row& row);

}  // namespace lakelet::spark
