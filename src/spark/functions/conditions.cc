// Comparisons, logic, choices and casts.

#include <algorithm>
#include <cmath>

#include "spark/functions/function.h"
#include "spark/syntax/parser.h"

namespace lakelet::spark {
namespace {

// Structs are compared field by field, whatever their names.
Type WithNamesOf(const Type& model, const Type& type) {
  if (!type.IsNested() || model.id != type.id || model.Fields().size() != type.Fields().size())
    return type;
  std::vector<Field> fields = model.Fields();
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i].type = WithNamesOf(model.Child(i), type.Child(i));
  return type.WithFields(std::move(fields));
}

// Gives constants the type of the column that they are compared with, if they lose nothing by it.
// The column then needs no cast, and the comparison can choose files and row groups.
bool Narrow(Call& call) {
  const Type type = call.TypeOf(call[0]->value ? 1 : 0);
  Terms narrowed;
  for (const Term& term : call.arguments) {
    if (term->type != type &&
        (!term->value || AsDecimal(term->type) != kDecimal || AsDecimal(type) != kDecimal)) {
      return false;
    }
    narrowed.push_back(CastTerm(term, type, call.context, CastMode::kTry));
    if (term->type == type) continue;
    const Datum back =
        Cast(*narrowed.back()->value, type, term->type, call.context, CastMode::kTry);
    if (Compare(back, *term->value) != 0) return false;
  }
  call.arguments = narrowed;
  return true;
}

void MakeComparable(Call& call) {
  for (size_t i = 1; i < call.Count(); ++i)
    call.Convert(i, WithNamesOf(call.TypeOf(0), call.TypeOf(i)));
  const Type type = Narrow(call) ? call.TypeOf(0) : call.Unify();
  for (size_t i = 0; i < call.Count(); ++i) {
    if (type == kVoid) call.Convert(i, kInt);
    call.arguments[i] = Ordered(call[i]);
  }
}

Term Comparison(Call& call) {
  MakeComparable(call);
  return Native(call.name == "equal_null" ? "<=>" : call.name, kBoolean, call.arguments);
}

Term Logic(Call& call) {
  return Native(call.name == "!" ? "not" : call.name, kBoolean, call.arguments);
}

Term Condition(Call& call, size_t index) {
  if (call.TypeOf(index) != kBoolean && (call.TypeOf(index) != kVoid || call.name == "case"))
    call.Mismatch();
  return CastTerm(call[index], kBoolean, call.context);
}

Term Case(Call& call) {
  const Term last = call.Count() % 2 == 1 ? call.arguments.back() : Constant({}, kVoid);
  if (call.Count() % 2 == 1) call.arguments.pop_back();
  call.arguments.insert(call.arguments.end(), {Constant(true, kBoolean), last});
  const Type type = call.Unify(1, 2);
  call.arguments.erase(call.arguments.end() - 2);
  for (size_t i = 0; i + 1 < call.Count(); i += 2) call.arguments[i] = Condition(call, i);
  return Native("case", type, call.arguments);
}

Term Coalesce(Call& call) {
  const Type type = call.Unify();
  return call.Count() == 1 ? call[0] : Native("coalesce", type, call.arguments);
}

template <int sign>
Datum Extreme(Row& row) {
  Datum best;
  for (const Datum& value : row.arguments) {
    if (!value.IsNull() && (best.IsNull() || sign * Compare(value, best) > 0)) best = value;
  }
  return best;
}

Term OfOneOrderedType(Call& call) {
  const Type type = call.Unify(0, 1, false);
  Ordered(call[0]);
  const bool alike_in_duckdb = type.IsIntegral() || type == kDecimal || type.IsDatetime();
  return alike_in_duckdb ? Native(call.name, type, call.arguments) : call.Run(type);
}

Term CastCall(Call& call) {
  const std::string_view name = call.Fixed(1).Text();
  const Type type = name == "TIME(6)" ? kTime : ParseType(name);
  return CastTerm(call[0], type, call.context,
                  call.name == "$try_cast" ? CastMode::kTry : CastMode::kStrict);
}

// A value for a column of a table.
Term Assigned(Call& call) {
  const Type type = ParseType(call.Fixed(1).Text());
  if (!CanCast(call.TypeOf(0), type)) {
    Fail("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", "A column of {} cannot take {}",
         type.Sql(), call.TypeOf(0).Sql());
  }
  return CastTerm(call[0], type, call.context, CastMode::kAssign);
}

// decode(x, search, result, ..., default), unless it is that of a character set.
Term Decode(Call& call) {
  Terms parts;
  for (size_t i = 1; i < call.Count(); ++i) {
    parts.push_back(i % 2 == 1 && i + 1 < call.Count() ? call.Apply("<=>", {call[0], call[i]})
                                                       : call[i]);
  }
  if (parts.size() % 2 == 0) parts.push_back(Constant({}, kString));
  return call.Apply("case", parts);
}

Datum UnlessNan(Row& row) {
  return row[std::isnan(row.Real(0)) ? 1 : 0];
}

Datum Raise(Row& row) {
  Fail("USER_RAISED_EXCEPTION", "{}", row.Text(0));
}

constexpr std::array kFunctions = {
    Composed("= < <= > >= <=>", "any, any", Comparison).Shown(kInfix),
    Composed("equal_null", "any, any", Comparison),
    Composed("in", "any, any, any...", Comparison),
    Macro("between", "any, any, any", "$1 >= $2 AND $1 <= $3"),
    Scalar("$between", "any, any, any",
           [](Row& row) -> Datum {
             return Compare(row[0], row[1]) >= 0 && Compare(row[0], row[2]) <= 0;
           })
        .Planned([](Call& call) {
          call.Unify();
          return call.Run(kBoolean);
        }),
    Composed("and or", "boolean, boolean...",
             [](Call& call) { return call.Count() == 1 ? call[0] : Logic(call); }),
    Composed("not !", "boolean", Logic).Shown("(NOT $1)"),
    Composed("isnull", "any", Logic).Shown("($1 IS NULL)"),
    Composed("isnotnull", "any", Logic).Shown("($1 IS NOT NULL)"),
    Macro("$unknown", "any", "$condition($1) IS NULL").Shown("($1 IS UNKNOWN)"),
    Macro("$known", "any", "$condition($1) IS NOT NULL").Shown("($1 IS NOT UNKNOWN)"),
    Composed("$condition", "any", [](Call& call) { return Condition(call, 0); }),
    Macro("$labelled", "any, any, any", "$3").Shown("$1($2)"),
    Composed("case", "any, any, any...", Case),
    Composed("if", "any, any, any", Case).Shown("(IF($*))"),
    Composed("iff", "any, any, any", Case),
    Composed("coalesce", "any, any...", Coalesce),
    Composed("nvl ifnull", "any, any", Coalesce),
    Macro("nvl2", "any, any, any", "if($1 IS NOT NULL, $2, $3)"),
    Macro("nullif", "any, any", "if($1 = $2, NULL, $1)"),
    Macro("nullifzero", "numeric", "if($1 = 0, NULL, $1)"),
    Macro("zeroifnull", "numeric", "coalesce($1, 0)"),
    Composed("decode", "any, any, any, any...", Decode),
    Scalar("greatest", "T, T, T... -> T", Extreme<1>).Planned(OfOneOrderedType).With(kSeesNulls),
    Scalar("least", "T, T, T... -> T", Extreme<-1>).Planned(OfOneOrderedType).With(kSeesNulls),
    Scalar("isnan", "double -> boolean", [](Row& row) -> Datum { return std::isnan(row.Real(0)); })
        .With(kSeesNulls),
    Scalar("nanvl", "double, double -> double", UnlessNan).With(kSeesNulls),
    Scalar("nanvl", "float, float -> float", UnlessNan)
        .With(kSeesNulls | kNoCasts)
        .Planned([](Call& call) {
          return call.Was(0, kVoid) ? Constant({}, kDouble) : call.Run(kFloat);
        }),
    Scalar("raise_error", "string -> void", Raise).With(kSeesNulls | kVolatile),
    Macro("assert_true", "boolean", "assert_true($1, 'The condition is not true')")
        .Shown("assert_true($1, '$1' is not true!)"),
    Macro("assert_true", "boolean, string", "if($1, NULL, raise_error($2))"),
    Composed("$cast $try_cast", "any, string", CastCall),
    Composed("$assign", "any, string", Assigned),
    Composed(
        "tinyint smallint int bigint float double decimal boolean string binary date timestamp",
        "any", [](Call& call) { return CastTerm(call[0], ParseType(call.name), call.context); })
        .Shown("$1"),
    Composed(
        "typeof", "any -> string",
        [](Call& call) { return Constant(call.context.Keep(call.TypeOf(0).Name()), kString); }),
    Composed(
        "collation", "string -> string",
        [](Call&) { return Constant(std::string_view("SYSTEM.BUILTIN.UTF8_BINARY"), kString); })
        .With(kNoCasts),
    Macro("current_catalog", "-> string", "$session('catalog')"),
    Macro("current_schema current_database", "-> string", "$session('schema')")
        .Shown("current_schema()"),
    Macro("current_user session_user user", "-> string", "$session('user')"),
    // A column of a UNION, in its common type with another.
    Composed("$widen", "any, string",
             [](Call& call) {
               const Type wanted = ParseType(call.Fixed(1).Text());
               const std::optional<Type> type =
                   call.TypeOf(0) == kString ? wanted : CommonType(wanted, call.TypeOf(0));
               if (!type) call.Mismatch();
               return CastTerm(call[0], *type, call.context);
             }),
    Composed("$limit", "any",
             [](Call& call) {
               const std::optional<Datum>& count = call[0]->value;
               if (!call.TypeOf(0).IsIntegral() || !count || count->IsNull() || count->Long() < 0) {
                 Fail("INVALID_LIMIT_LIKE_EXPRESSION",
                      "LIMIT and OFFSET take a constant integer that is not negative");
               }
               return call[0];
             }),
    Composed("$ordered", "any", [](Call& call) { return Ordered(call[0]); }),
    // What is looked for in a subquery's column of a type, cast to the type that both fit.
    Composed("$sought", "any, string",
             [](Call& call) {
               const std::optional<Type> type =
                   CommonType(call.TypeOf(0), ParseType(call.Fixed(1).Text()));
               if (!type) call.Mismatch();
               return CastTerm(call[0], *type, call.context);
             }),
    // The first argument, which must have the type of the second.
    Composed("$same", "any, any",
             [](Call& call) {
               if (CommonType(call.TypeOf(0), call.TypeOf(1), false) != call.TypeOf(1))
                 call.Mismatch();
               return CastTerm(call[0], call.TypeOf(1), call.context);
             }),
};

}  // namespace

Family ConditionFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
