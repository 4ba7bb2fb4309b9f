#include <algorithm>
#include <unordered_map>

#include "spark/functions/function.h"
#include "spark/syntax/parser.h"

namespace lakelet::spark {
namespace {

using Registry = std::unordered_map<std::string_view, std::vector<const Function*>>;

const Registry& AllFunctions() {
  static const Registry registry = [] {
    Registry all(1024);
    for (const Family family :
         {AggregateFunctions(), ArithmeticFunctions(), ArrayFunctions(),     BinaryFunctions(),
          ConditionFunctions(), CsvFunctions(),        DateFunctions(),      FormatFunctions(),
          GeneratorFunctions(), HashFunctions(),       JsonFunctions(),      MapFunctions(),
          MathFunctions(),      PatternFunctions(),    StatisticFunctions(), StringFunctions(),
          TimestampFunctions(), UrlFunctions(),        VariantFunctions(),   WordFunctions(),
          XmlFunctions()}) {
      for (const Function& function : family) {
        for (const std::string_view name : Split(function.names, " "))
          all[name].push_back(&function);
      }
    }
    return all;
  }();
  return registry;
}

constexpr std::string_view kUnmatched =
    "collate collations count_min_sketch current_path from_avro from_protobuf histogram_numeric "
    "input_file_block_length input_file_block_start input_file_name java_method measure "
    "python_worker_logs reflect schema_of_avro sentences session_window sql_keywords "
    "table_changes_by_path to_avro to_protobuf try_reflect version";
constexpr auto kUnmatchedPrefixes =
    std::to_array<std::string_view>({"approx_top_k", "hll_", "kll_", "st_", "theta_", "tuple_"});

// Spark itself refuses these unless it is told otherwise.
constexpr std::string_view kOfTimeType =
    "current_time make_time time time_diff time_from_micros time_from_millis time_from_seconds "
    "time_to_micros time_to_millis time_to_seconds time_trunc to_time try_to_time";

// The type that an argument must become to be a `wanted`, if it may.
std::optional<Type> Fit(const Type& given, std::string_view wanted) {
  const auto unless_null = [&](bool fits, const Type& for_null) -> std::optional<Type> {
    if (given == kVoid) return for_null;
    return fits ? std::optional(given) : std::nullopt;
  };
  if (wanted == "any" || wanted == "T") return given;
  if (wanted == "numeric")
    return given == kString ? kDouble : unless_null(given.IsNumeric(), kDouble);
  if (wanted == "integral") return unless_null(given.IsIntegral(), kInt);
  if (wanted == "months") return unless_null(given == kYearMonth, kYearMonth);
  if (wanted == "micros") return unless_null(given == kDayTime, kDayTime);
  if (wanted == "time") return unless_null(given == kTime, kTime);
  if (wanted == "variant") return unless_null(given == kVariant, kVariant);
  if (wanted == "array" || wanted == "array<T>")
    return unless_null(given == kArray, Type::Array(kVoid));
  if (wanted == "map") return unless_null(given == kMap, Type::Map(kVoid, kVoid));
  if (wanted == "struct") return given == kStruct ? std::optional(given) : std::nullopt;
  if (wanted == "exact") {
    if (given.IsFloating()) return given == kFloat ? Type::Decimal(14, 7) : Type::Decimal(30, 15);
    if (given.IsNumeric()) return AsDecimal(given);
    return given == kString || given == kVoid ? std::optional(Type::Decimal(38, 18)) : std::nullopt;
  }
  const Type type = ParseType(wanted);
  const bool fits = given == kString ? !type.IsNested() : CanAssign(given, type);
  return fits ? std::optional(type) : std::nullopt;
}

// The types for all the arguments, and last what T stands for.
std::optional<std::vector<Type>> Fit(const Terms& arguments, const Function& function) {
  const Signature signature(function.signature);
  if (!signature.Takes(arguments.size())) return std::nullopt;
  std::vector<Type> types;
  std::optional<Type> generic = Type();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view wanted = signature.At(i).type;
    const std::optional<Type> type = Fit(arguments[i]->type, wanted);
    const Type& given = arguments[i]->type;
    const unsigned forbidding = given == kVoid                       ? unsigned{kTypedNulls}
                                : type != given && !given.IsNested() ? kNoCasts
                                                                     : 0;
    if (!type || (function.traits & forbidding) != 0) return std::nullopt;
    if (wanted == "T") generic = CommonType(*generic, *type, false);
    if (wanted == "array<T>") generic = CommonType(*generic, type->Child(0), false);
    if (!generic) return std::nullopt;
    types.push_back(*type);
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (signature.At(i).type == "T") types[i] = *generic;
    if (signature.At(i).type == "array<T>") types[i] = Type::Array(*generic);
  }
  types.push_back(*generic);
  return types;
}

Type ResultType(std::string_view result, const std::vector<Type>& types) {
  if (result.empty() || result == "T") return types.back();
  if (result == "array<T>") return Type::Array(types.back());
  if (result == "element") return types[0].Child(0);
  return result == "$1" ? types[0] : ParseType(result);
}

[[noreturn]] void FailMismatch(std::string_view name, const Terms& arguments) {
  std::vector<std::string> types;
  for (const Term& argument : arguments) types.push_back(argument->type.Sql());
  Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "`{}` does not take ({})",
       name.substr(name.starts_with('$') ? 1 : 0), Join(types, ", "));
}

}  // namespace

Signature::Signature(std::string_view text) {
  if (const size_t arrow = text.rfind("-> "); arrow != std::string_view::npos) {
    result = text.substr(arrow + 3);
    text = Trimmed(text.substr(0, arrow));
  }
  if (text.empty()) return;
  for (std::string_view type : Split(text, ", ")) {
    Parameter& parameter = parameters.emplace_back();
    const size_t mark = std::min(type.find_first_of("=?."), type.size());
    if (mark == type.size()) required = parameters.size();
    repeats = type.ends_with("...");
    if (type.substr(mark).starts_with('=')) parameter.default_value = type.substr(mark + 1);
    type = type.substr(0, mark);
    if (const size_t colon = type.find(':'); colon < type.find('<')) {
      parameter.name = type.substr(0, colon);
      type.remove_prefix(colon + 1);
    }
    parameter.type = type;
  }
}

std::span<const Function* const> FindFunction(std::string_view name) {
  const auto found = AllFunctions().find(name);
  if (found == AllFunctions().end()) return {};
  return found->second;
}

std::vector<std::string_view> FunctionNames() {
  std::vector<std::string_view> names;
  for (const auto& [name, rows] : AllFunctions()) {
    if (!name.starts_with('$') && name != "[]") names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void RefuseIfUnmatched(std::string_view name) {
  if (HasWord(kOfTimeType, name)) Fail("UNSUPPORTED_TIME_TYPE", "`{}` needs the type TIME", name);
  if (HasWord(kUnmatched, name) || std::ranges::any_of(kUnmatchedPrefixes, [&](auto start) {
        return name.starts_with(start);
      })) {
    Refuse(fmt::format("the function `{}`", name));
  }
}

Term Resolve(std::string_view function, Terms arguments, Context& context) {
  const Function* chosen = nullptr;
  size_t fewest_casts = SIZE_MAX;
  std::vector<Type> types;
  for (const Function* row : FindFunction(function)) {
    if (!row->macro.empty()) continue;
    const std::optional<std::vector<Type>> fit = Fit(arguments, *row);
    if (!fit) continue;
    size_t casts = 0;
    for (size_t i = 0; i < arguments.size(); ++i)
      casts += arguments[i]->type != (*fit)[i] && arguments[i]->type != kVoid;
    if (casts >= fewest_casts) continue;
    chosen = row;
    types = *fit;
    fewest_casts = casts;
    if (casts == 0) break;
  }
  if (chosen == nullptr) FailMismatch(function, arguments);
  Call call{*chosen,
            function,
            arguments,
            std::move(arguments),
            ResultType(Signature(chosen->signature).result, types),
            context};
  for (size_t i = 0; i < call.Count(); ++i) call.Convert(i, types[i]);
  return chosen->rule != nullptr ? chosen->rule(call) : call.Run(call.result);
}

std::optional<Type> TightestType(const Type& left, const Type& right) {
  std::optional<Type> common = CommonType(left, right, false);
  if (left == right || !left.IsNumeric() || !right.IsNumeric()) return common;
  if (left != kDecimal && right != kDecimal) return std::max(left.id, right.id);
  const bool holds_it = left.IsIntegral() ? common == right : right.IsIntegral() && common == left;
  return holds_it ? common : std::nullopt;
}

Datum Call::Fixed(size_t index) const {
  if (!arguments[index]->value) {
    Fail("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "Argument {} of `{}` must be a constant",
         index + 1, name.substr(name.starts_with('$') ? 1 : 0));
  }
  return *arguments[index]->value;
}

Type Call::Unify(size_t first, size_t step, bool from_text) {
  std::optional<Type> common = Type();
  for (size_t i = first; i < Count() && common; i += step)
    common = CommonType(*common, TypeOf(i), from_text);
  if (!common) Mismatch();
  for (size_t i = first; i < Count(); i += step) Convert(i, *common);
  return *common;
}

void Call::Convert(size_t index, const Type& type) {
  arguments[index] = CastTerm(arguments[index], type, context);
}

Term Call::Run(const Type& type) const {
  return Computed(function.kernel, type, arguments, Traits());
}

Term Call::Apply(std::string_view other, Terms terms) const {
  return Resolve(other, std::move(terms), context);
}

void Call::Mismatch() const {
  FailMismatch(name, given);
}

}  // namespace lakelet::spark
