// Aggregates and window functions. DuckDB's own do the counting, and a function of their results
// gives Spark's types and edge cases. Where that needs the type of the input, it is also given
// `first` of the input, which is never computed. Rarer aggregates work on a list of all the values.

#include <algorithm>
#include <cmath>

#include "spark/functions/function.h"
#include "spark/hashing.h"
#include "spark/intervals.h"

namespace lakelet::spark {
namespace {

Datum Same(Row& row) {
  return row[0];
}

// What is added up for a value.
Term Summand(Call& call) {
  const Type& type = call.TypeOf(0);
  if (type.IsInterval()) return Computed(Same, kLong, call.arguments);
  if (type.IsIntegral() || type == kDecimal) return call[0];
  if (!type.IsFloating() && type != kString && type != kVoid) call.Mismatch();
  return CastTerm(call[0], kDouble, call.context);
}

Datum CheckedSum(Row& row) {
  const Type& type = row.result;
  if (type == kDecimal ? Abs(row[0].Whole()) < Pow10(type.precision)
                       : FitsBits(row[0].Whole(), type.Bits()))
    return row[0];
  Fail(type.IsInterval() ? "INTERVAL_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW",
       "A sum does not fit {}. Use try_sum to get NULL", type.Sql());
}

unsigned Tolerance(const Call& call) {
  return call.name.starts_with("$try") ? kTry : 0;
}

Term Sum(Call& call) {
  Type type = call.TypeOf(1);
  if (call.TypeOf(0) == kDouble) return call[0];
  if (type.IsIntegral()) type = kLong;
  if (type == kDecimal)
    type = Type::Decimal(std::min(type.precision + 10, kMaxPrecision), type.scale);
  if (Tolerance(call) == 0 && !type.IsInterval() && type.precision < kMaxPrecision)
    return Native("cast", type, {call[0]});
  return Computed(CheckedSum, type, {call[0]}, Tolerance(call));
}

Datum Mean(Row& row) {
  if (row.result == kDouble) {
    const double sum = row.types[0] == kDouble ? row.Real(0) : static_cast<double>(row[0].Whole());
    return sum / static_cast<double>(row.Long(1));
  }
  if (row.result.IsInterval()) CheckedSum(row);
  const int precision = row.result == kDecimal ? row.result.precision : kMaxPrecision;
  const std::optional<Int128> mean =
      Calculate('/', row.Exact(0), {row.Long(1), 0}, precision, row.result.scale);
  if (!mean) Fail("NUMERIC_VALUE_OUT_OF_RANGE", "An average does not fit {}", row.result.Sql());
  return *mean;
}

Term Average(Call& call) {
  const Type& input = call.TypeOf(2);
  Type type = input.IsInterval() ? input.id : kDouble;
  if (input == kDecimal)
    type = Type::Decimal(std::min(input.precision + 4, kMaxPrecision),
                         std::min(input.scale + 4, kMaxPrecision));
  return Computed(Mean, type, {call[0], call[1]}, Tolerance(call));
}

// A nested value is paired with its sort key, so that DuckDB finds Spark's extreme.
Term WithSortKey(Call& call) {
  const Term key = Ordered(call[0]);
  if (!call.TypeOf(0).IsNested()) return call[0];
  return Computed(
      [](Row& row) {
        std::string text;
        AppendSortKey(row[0], text);
        return row.Pair(row.Keep(text), row[0]);
      },
      Type::Struct({{"key", key->type}, {"value", call.TypeOf(0)}}), call.arguments);
}

Datums Present(const Datum& list) {
  Datums values;
  for (const Datum& value : list.Items()) {
    if (!value.IsNull()) values.push_back(value);
  }
  return values;
}

double RealOf(const Datum& value, const Type& type) {
  return type.IsFloating() ? value.Real() : ToDouble({value.Whole(), type.scale});
}

enum class Percentile : uint8_t { kContinuous, kDiscrete, kApproximate };

// The arguments are the values, the fractions, whether they descend, and perhaps their frequencies.
template <Percentile kind>
Datum Percentiles(Row& row) {
  const Type& type = row.types[0].Child(0);
  Datums values;
  for (size_t i = 0; i < row.Items(0).size(); ++i) {
    const int64_t times = row.Count() > 3 ? row[3][i].Long() : 1;
    if (times < 0)
      Fail("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "A frequency cannot be negative");
    CheckSize(times + std::ssize(values), kMaxElements);
    if (!row[0][i].IsNull()) values.insert(values.end(), times, row[0][i]);
  }
  if (values.empty()) return {};
  Sort(values, row[2].Bool());
  if (kind == Percentile::kApproximate && type.IsFloating() && std::isnan(values.back().Real()))
    Refuse("NaN in percentile_approx, where Spark's answer depends on the order of the rows");
  const auto count = static_cast<double>(values.size());
  const auto at = [&](double fraction) -> Datum {
    if (kind != Percentile::kContinuous) {
      const Datum& value =
          values[static_cast<size_t>(std::max(std::ceil(fraction * count), 1.0)) - 1];
      if (kind == Percentile::kDiscrete) return type.IsInterval() ? value : RealOf(value, type);
      // Spark holds the values as doubles.
      return type == kLong || type == kDecimal ? Cast(RealOf(value, type), kDouble, type, row)
                                               : value;
    }
    const double place = fraction * (count - 1);
    const double low = RealOf(values[static_cast<size_t>(place)], type);
    const double high = RealOf(values[static_cast<size_t>(std::ceil(place))], type);
    const double between =
        low == high ? low
                    : ((std::ceil(place) - place) * low) + ((place - std::floor(place)) * high);
    return type.IsInterval() ? Datum(SaturatedLong(between)) : between;
  };
  if (row.types[1] != kArray) return at(row.Real(1));
  Datums results;
  for (const Datum& fraction : row.Items(1)) results.push_back(at(fraction.Real()));
  return row.List(results);
}

Term PercentileType(Call& call) {
  const bool exact = call.name != "$approx_percentile";
  if (call.TypeOf(0).Child(0) == kString || call.TypeOf(0).Child(0) == kVoid)
    call.Convert(0, Type::Array(kDouble));
  const Type input = call.TypeOf(0).Child(0);
  const bool several = call.TypeOf(1) == kArray;
  call.Convert(1, several ? Type::Array(kDouble) : kDouble);
  const Datum given = call.Fixed(1);
  if (given.IsNull()) call.Mismatch();
  for (const Datum& fraction : several ? given.Items() : std::span(&given, 1)) {
    if (fraction.IsNull() || std::isnan(fraction.Real()) || fraction.Real() < 0 ||
        fraction.Real() > 1) {
      Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A percentile is a number from 0 to 1");
    }
  }
  if (!input.IsNumeric() && !input.IsInterval() && (exact || !input.IsDatetime())) call.Mismatch();
  const Type type = !exact ? input : input.IsInterval() ? input.id : kDouble;
  return call.Run(several ? Type::Array(type) : type);
}

// Among equally frequent values, the lowest, or with a second argument of true the highest.
Datum Mode(Row& row) {
  Datums values = Present(row[0]);
  Sort(values, row[1].Bool());
  Datum best;
  size_t most = 0;
  for (size_t start = 0, end = 0; start < values.size(); start = end) {
    while (end < values.size() && Compare(values[start], values[end]) == 0) ++end;
    if (end - start > most) best = values[start];
    most = std::max(most, end - start);
  }
  if (!best.IsNull() && row.result.IsFloating()) return best.Real() + 0.0;  // no negative zero
  return best;
}

// HyperLogLog++ with Spark's hash. A value is reduced to its register and its rank there.
int RegisterBits(double deviation) {
  const double bits = std::ceil(2 * std::log2(1.106 / deviation));
  if (std::isnan(bits) || bits < 4 || bits > 18)
    Fail("INVALID_PARAMETER_VALUE", "The relative deviation must be from 0.003 to 0.39");
  return static_cast<int>(bits);
}

Datum Register(Row& row) {
  const int bits = RegisterBits(row.Real(1));
  const uint64_t hash = XxHash64(row[0], row.types[0], 42);
  return ((hash >> (64 - bits)) << 8) |
         (std::countl_zero((hash << bits) | (uint64_t{1} << (bits - 1))) + 1);
}

Datum DistinctEstimate(Row& row) {
  constexpr std::array kLinearUpTo = {10,   20,   40,    80,    220,   400,    900,   1800,
                                      3100, 6500, 15500, 20000, 50000, 120000, 350000};
  const int bits = RegisterBits(row.Real(1));
  std::vector<int> ranks(size_t{1} << bits);
  for (const Datum& entry : Present(row[0]))
    ranks[entry.Long() >> 8] = std::max<int>(ranks[entry.Long() >> 8], entry.Long() & 255);
  const auto size = static_cast<double>(ranks.size());
  const double linear = size * std::log(size / static_cast<double>(std::ranges::count(ranks, 0)));
  if (linear <= kLinearUpTo[bits - 4]) return SaturatedLong(std::round(linear));
  double sum = 0;
  for (const int rank : ranks) sum += std::ldexp(1, -rank);
  const double alpha =
      bits < 7 ? std::array{0.673, 0.697, 0.709}[bits - 4] : 0.7213 / (1 + (1.079 / size));
  const double estimate = alpha * size * size / sum;
  if (estimate < 5 * size) {  // where Spark corrects it by tables of its own
    Refuse(fmt::format("approx_count_distinct of {} to {} values. Use count(DISTINCT)",
                       kLinearUpTo[bits - 4], 5 * size));
  }
  return SaturatedLong(std::round(estimate));
}

template <bool average>
Datum VectorTotal(Row& row) {
  const Datums vectors = Present(row[0]);
  if (vectors.empty()) return {};
  std::vector<float> sums(vectors[0].Items().size());
  for (const Datum& vector : vectors) {
    if (vector.Items().size() != sums.size())
      Fail("VECTOR_DIMENSION_MISMATCH", "The vectors differ in length");
    if (Present(vector).size() != sums.size()) Refuse("vectors with NULLs in an aggregate");
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += static_cast<float>(vector[i].Real());
  }
  Datums total;
  for (const float sum : sums)
    total.emplace_back(average ? sum / static_cast<float>(vectors.size()) : sum);
  return row.List(total);
}

// An argument that says how to go over the rows, such as the offset of `lag`.
Term Setting(Call& call) {
  if (!call.Was(0, call.TypeOf(0).id)) call.Mismatch();
  if (call.Fixed(0).IsNull())
    Fail("DATATYPE_MISMATCH.UNEXPECTED_NULL", "The {} cannot be NULL", call.name.substr(1));
  return call[0];
}

// The first argument with the type of the second, which is not evaluated.
Term Default(Call& call) {
  if (call.TypeOf(0) != kString && !CanAssign(call.TypeOf(0), call.TypeOf(1))) call.Mismatch();
  return CastTerm(call[0], call.TypeOf(1), call.context);
}

// The distance of a frame's end, as DuckDB takes it. A number gets the type of the second argument,
// which is what the frame is measured in.
Term Distance(Call& call) {
  call.Fixed(0);
  if (call.TypeOf(0).IsInterval()) return Computed(call.function.kernel, kCalendar, {call[0]});
  if (call.TypeOf(0).IsNumeric() && call.TypeOf(1).IsNumeric()) call.Convert(0, call.TypeOf(1));
  return call[0];
}

constexpr Function Window(std::string_view name, std::string_view signature, std::string_view sql) {
  return Macro(name, signature, sql).With(kWindow);
}

#define LAKELET_PAIRS(call) call " FILTER (WHERE $1 IS NOT NULL AND $2 IS NOT NULL)"

constexpr std::array kFunctions = {
    Aggregate("count", "any -> bigint", "duckdb.count($1)"),
    Aggregate("count", "any, any, any... -> bigint", "duckdb.count($complete($all))"),
    Scalar("$complete", "any... -> binary",
           [](Row& row) {
             std::string key;
             AppendSortKey(row.arguments, key);
             return row.Keep(key);
           }),
    Aggregate("count_if", "boolean -> bigint", "duckdb.count_star() FILTER (WHERE $boolean($1))"),
    Aggregate("sum", "numeric", "$sum(duckdb.sum($summand($1)), duckdb.first($1))"),
    Aggregate("try_sum", "numeric", "$try_sum(duckdb.sum($summand($1)), duckdb.first($1))"),
    Aggregate("avg mean", "numeric",
              "$avg(duckdb.sum($summand($1)), duckdb.count($1), duckdb.first($1))"),
    Aggregate("try_avg", "numeric",
              "$try_avg(duckdb.sum($summand($1)), duckdb.count($1), duckdb.first($1))"),
    Composed("$summand", "any", Summand),
    Composed("$sum $try_sum", "any, any", Sum),
    Composed("$avg $try_avg", "any, any, any", Average),
    Aggregate("min", "T -> T", "$unkeyed(duckdb.min($keyed($1)))"),
    Aggregate("max", "T -> T", "$unkeyed(duckdb.max($keyed($1)))"),
    Composed("$keyed", "any", WithSortKey),
    Composed("$unkeyed", "any",
             [](Call& call) {
               return call.TypeOf(0) != kStruct
                          ? call[0]
                          : call.Apply("$member",
                                       {call[0], Constant(std::string_view("value"), kString)});
             }),
    Aggregate("max_by", "T, any -> T", "duckdb.arg_max_null($1, $ordered($2))"),
    Aggregate("min_by", "T, any -> T", "duckdb.arg_min_null($1, $ordered($2))"),
    Aggregate("max_by", "T, any, int -> array<T>",
              "duckdb.arg_max(($1 AS v, 0), $ordered($2), $count($3)).v"),
    Aggregate("min_by", "T, any, int -> array<T>",
              "duckdb.arg_min(($1 AS v, 0), $ordered($2), $count($3)).v"),
    Aggregate("first first_value any_value", "T -> T", "duckdb.first($1)"),
    Aggregate("last last_value", "T -> T", "duckdb.last($1)"),
    Aggregate("first first_value any_value", "T, boolean -> T",
              "duckdb.first($1) FILTER (WHERE NOT $flag($2) OR $1 IS NOT NULL)")
        .Shown("$name($1)"),
    Aggregate("last last_value", "T, boolean -> T",
              "duckdb.last($1) FILTER (WHERE NOT $flag($2) OR $1 IS NOT NULL)")
        .Shown("$name($1)"),
    Aggregate("bool_and every", "boolean -> boolean", "duckdb.bool_and($boolean($1))"),
    Aggregate("bool_or any some", "boolean -> boolean", "duckdb.bool_or($boolean($1))"),
    Aggregate("bit_and", "integral -> $1", "duckdb.bit_and($integral($1))"),
    Aggregate("bit_or", "integral -> $1", "duckdb.bit_or($integral($1))"),
    Aggregate("bit_xor", "integral -> $1", "duckdb.bit_xor($integral($1))"),
    Composed("$boolean", "boolean", [](Call& call) { return call[0]; }),
    Composed("$integral", "integral", [](Call& call) { return call[0]; }),
    Aggregate("collect_list array_agg", "T -> array<T>", "$present(duckdb.list($1))")
        .Shown("collect_list($*)"),
    Aggregate("collect_set", "T -> array<T>", "array_distinct($present(duckdb.list($1)))"),
    // With RESPECT NULLS.
    Aggregate("$collect_list $array_agg", "T", "coalesce(duckdb.list($1), array())")
        .Shown("collect_list($*) RESPECT NULLS"),
    Aggregate("$collect_set", "T", "array_distinct(coalesce(duckdb.list($1), array()))")
        .Shown("collect_set($*) RESPECT NULLS"),
    Scalar("$present", "array -> $1", [](Row& row) { return row.List(Present(row[0])); })
        .With(kSeesNulls),
    Aggregate("listagg string_agg", "string, any=NULL -> string", "$joined(duckdb.list($1), $2)"),
    Scalar("$joined", "array, any",
           [](Row& row) {
             std::vector<std::string> parts;
             for (const Datum& part : Present(row[0])) parts.emplace_back(part.Text());
             return parts.empty() ? Datum() : row.Keep(Join(parts, row.Text(1)));
           })
        .With(kSeesNulls)
        .Planned([](Call& call) {
          const Type type = call.TypeOf(0).Child(0) == kBinary ? kBinary : kString;
          if (call.TypeOf(1).IsNested() || (call.TypeOf(1) == kBinary && type != kBinary))
            call.Mismatch();
          call.Convert(0, Type::Array(type));
          call.Convert(1, type);
          return call.Run(type);
        }),
    Aggregate("regr_count", "numeric, numeric -> bigint", LAKELET_PAIRS("duckdb.count_star()")),
    Aggregate("regr_avgx", "numeric, numeric",
              "$avg(" LAKELET_PAIRS("duckdb.sum($summand($2))") ", " LAKELET_PAIRS(
                  "duckdb.count_star()") ", duckdb.first($2))"),
    Aggregate("regr_avgy", "numeric, numeric",
              "$avg(" LAKELET_PAIRS("duckdb.sum($summand($1))") ", " LAKELET_PAIRS(
                  "duckdb.count_star()") ", duckdb.first($1))"),
    Aggregate("median", "numeric", "$percentile(duckdb.list($1), 0.5, false)"),
    Aggregate("percentile", "numeric, any", "$percentile(duckdb.list($1), $2, false)")
        .Shown("percentile($*, 1)"),
    Aggregate("percentile", "numeric, any, integral",
              "$percentile(duckdb.list($1), $2, false, duckdb.list($integral($3)))"),
    Aggregate("percentile_cont percentile_disc", "double", "raise_error('WITHIN GROUP is missing')")
        .With(kOrderedSet),
    Aggregate("$percentile_cont", "any, any, any", "$percentile(duckdb.list($2), $1, $3)"),
    Aggregate("$percentile_disc", "any, any, any", "$discrete_percentile(duckdb.list($2), $1, $3)"),
    Aggregate("percentile_approx approx_percentile", "numeric, any, integral=10000",
              "$approx_percentile(duckdb.list($1), $2, false)"),
    Scalar("$percentile", "array, any, boolean, array?", Percentiles<Percentile::kContinuous>)
        .Planned(PercentileType),
    Scalar("$discrete_percentile", "array, any, boolean", Percentiles<Percentile::kDiscrete>)
        .Planned(PercentileType),
    Scalar("$approx_percentile", "array, any, boolean", Percentiles<Percentile::kApproximate>)
        .Planned(PercentileType),
    Aggregate("mode", "T?, boolean? -> T", "$most_frequent(duckdb.list($1), false)")
        .With(kOrderedSet)
        .Shown("mode($1)"),
    Aggregate("$mode", "any, any", "$most_frequent(duckdb.list($1), $2)"),
    Scalar("$most_frequent", "array, boolean -> element", Mode),
    Aggregate("approx_count_distinct", "any, double=0.05 -> bigint",
              "$estimate(duckdb.list(DISTINCT $register($1, $2)), $2)")
        .Shown("$name($1)"),
    Scalar("$register", "any, double -> int", Register),
    Scalar("$estimate", "array, double -> bigint", DistinctEstimate).With(kSeesNulls),
    Aggregate("vector_sum", "array<float> -> array<float>", "$vector_sum(duckdb.list($1))"),
    Aggregate("vector_avg", "array<float> -> array<float>", "$vector_avg(duckdb.list($1))"),
    Scalar("$vector_sum", "array<array<float>> -> element", VectorTotal<false>),
    Scalar("$vector_avg", "array<array<float>> -> element", VectorTotal<true>),
    Window("row_number", "-> int", "$int(duckdb.row_number())"),
    Window("rank", "any... -> int", "$int(duckdb.rank())").Shown("RANK()"),
    Window("dense_rank", "any... -> int", "$int(duckdb.dense_rank())").Shown("DENSE_RANK()"),
    Window("percent_rank", "any... -> double", "duckdb.percent_rank()").Shown("PERCENT_RANK()"),
    Window("cume_dist", "-> double", "duckdb.cume_dist()"),
    Window("ntile", "int=1 -> int", "$int(duckdb.ntile($count($same($1, 1))))"),
    Window("lag", "T, int=1, T=NULL -> T", "duckdb.lag($1, $offset($2), $default($3, $1))"),
    Window("lead", "T, int=1, T=NULL -> T", "duckdb.lead($1, $offset($2), $default($3, $1))"),
    Window("nth_value", "T, int -> T", "duckdb.nth_value($1, $count($2))"),
    Composed("$count", "int",
             [](Call& call) {
               if (call.Fixed(0).Long() < 1)
                 Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The number must be positive");
               return call[0];
             }),
    Composed("$offset", "int", Setting),
    Composed("$flag", "boolean", Setting),
    Composed("$default", "any, any", Default),
    Scalar("$distance", "any, any",
           [](Row& row) { return Span::Of(row[0], row.types[0].id).Packed(); })
        .Planned(Distance),
    Composed("$int", "bigint", [](Call& call) { return Native("cast", kInt, call.arguments); }),
};

#undef LAKELET_PAIRS

}  // namespace

Family AggregateFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
