// Mathematics, rounding and random numbers.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "base/uuid.h"
#include "spark/functions/function.h"
#include "spark/functions/quick.h"
#include "spark/hashing.h"

namespace lakelet::spark {
namespace {

template <double (*function)(double)>
Datum OfDouble(Row& row) {
  return function(row.Real(0));
}

template <double (*function)(double)>
constexpr Function Real(std::string_view names) {
  return Batched(names, "double -> double", EachRow<OfDouble<function>>).Shown(kInCapitals);
}

template <double (*function)(double)>
Datum Logarithm(Row& row) {
  return row.Real(0) <= 0 ? Datum() : function(row.Real(0));
}

double Sign(double x) {
  return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
}

Datum SignOfInterval(Row& row) {
  return Sign(static_cast<double>(row.Long(0)));
}

Datum Power(Row& row) {
  // Unlike C, Java has no answer for 1 to an infinite or unknown power.
  return std::abs(row.Real(0)) == 1 && !std::isfinite(row.Real(1))
             ? NAN
             : std::pow(row.Real(0), row.Real(1));
}

int64_t ScaleOf(const Row& row) {
  return row.Count() > 1 ? row.Long(1) : 0;
}

[[gnu::noinline]] Datum RoundedInFull(Row& row, Rounding rounding) {
  const Type& type = row.result;
  if (type.IsFloating() && !std::isfinite(row.Real(0))) return row[0];
  // Spark computes the power of ten, which Java cannot hold from here on.
  constexpr int64_t kMostDigits = 646'456'992;
  const bool is_zero = type.IsFloating() ? row.Real(0) == 0 : row[0].Whole() == 0;
  if (!is_zero && (type.IsFloating() ? std::abs(ScaleOf(row)) : -ScaleOf(row)) > kMostDigits)
    Fail("ARITHMETIC_OVERFLOW", "Nothing can be rounded to {} places", ScaleOf(row));
  const auto scale = static_cast<int>(std::clamp<int64_t>(ScaleOf(row), -400, 400));
  if (type.IsFloating()) {
    const Numeral number = Numeral::Of(row.Real(0)).Rounded(scale, rounding);
    return *ParseDouble(number.Plain(number.Scale()), type == kFloat);
  }
  const std::optional<Int128> digits =
      scale >= 0 ? Rescale(row.Exact(0), kMaxPrecision, type.scale, rounding)
                 : Numeral::Of(row.Exact(0)).Rounded(scale, rounding).ToDecimal(kMaxPrecision, 0);
  if (digits && (type == kDecimal || FitsBits(*digits, type.Bits()))) return *digits;
  Fail(type == kDecimal ? "NUMERIC_VALUE_OUT_OF_RANGE" : "ARITHMETIC_OVERFLOW",
       "{} does not fit {} once it is rounded", DecimalText(row.Exact(0)), type.Sql());
}

template <Rounding rounding>
Datum Rounded(Row& row) {
  return RoundedInFull(row, rounding);
}

template <Rounding rounding>
auto RoundedDouble(const Row& row) {
  return [scale = static_cast<int>(ScaleOf(row))](int64_t word, int64_t) {
    const int64_t digits = ShortRounded(RealOfWord(word), scale, rounding);
    if (digits == kNotShort) return kNotShort;
    return std::bit_cast<int64_t>(static_cast<double>(digits) /
                                  static_cast<double>(static_cast<int64_t>(Pow10(scale))));
  };
}

template <Rounding rounding>
auto RoundedDecimal(const Row& row) {
  return [in_fraction = ScaleOf(row) >= 0, exponent = row.result.scale - row.types[0].scale](
             int64_t digits, int64_t) {
    return in_fraction ? ShortQuotient(digits, 1, exponent, kMaxPrecision, rounding) : kNotShort;
  };
}

template <Rounding rounding>
Term RoundedTo(const Type& type, const Terms& arguments) {
  if (type == kDouble)
    return Computed(Quick<RoundedDouble<rounding>, Rounded<rounding>>, type, arguments, kQuick);
  if (type == kDecimal)
    return Computed(Quick<RoundedDecimal<rounding>, Rounded<rounding>>, type, arguments, kQuick);
  return Computed(Rounded<rounding>, type, arguments);
}

template <Rounding rounding>
Datum RealToWhole(Row& row) {
  const bool has_fraction = std::abs(row.Real(0)) < 0x1p52;
  if (!has_fraction) return SaturatedLong(row.Real(0));
  const auto cut = static_cast<int64_t>(row.Real(0));
  const auto back = static_cast<double>(cut);
  return rounding == Rounding::kFloor ? cut - (back > row.Real(0)) : cut + (back < row.Real(0));
}

template <Rounding rounding>
Term ToScale(Call& call) {
  Type type = call.TypeOf(0);
  const int64_t scale = call.Fixed(1).Long();
  if ((call.Fixed(1).IsNull() || call.TypeOf(1) != kInt) && !call.name.ends_with("round"))
    Fail("NON_FOLDABLE_ARGUMENT", "The scale must be an INT, and not NULL");
  if (type == kDecimal) {
    // Java's difference wraps around.
    const int64_t whole =
        std::max(type.precision - type.scale + 1, static_cast<int32_t>(1 - scale));
    const auto kept = static_cast<int>(std::clamp<int64_t>(scale, 0, type.scale));
    type = Type::Decimal(static_cast<int>(std::min<int64_t>(whole + kept, kMaxPrecision)), kept);
  }
  return RoundedTo<rounding>(type, call.arguments);
}

template <Rounding rounding>
Term ToWhole(Call& call) {
  const Type type = call.TypeOf(0);
  if (type == kLong || (type == kDecimal && type.scale == 0)) return call[0];
  if (type == kDecimal)
    return RoundedTo<rounding>(Type::Decimal(type.precision - type.scale + 1, 0), call.arguments);
  call.Convert(0, kDouble);
  return Computed(EachRow<RealToWhole<rounding>>, kLong, call.arguments, kBatch);
}

std::string InBase(uint64_t value, uint64_t base) {
  std::string digits;
  do {
    digits.insert(digits.begin(), "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % base]);
  } while ((value /= base) != 0);
  return digits;
}

// Numbers are unsigned unless the base of the result is negative.
Datum Conv(Row& row) {
  Cursor text{Trimmed(row.Text(0))};
  const int64_t from = row.Long(1);
  const int64_t to = std::abs(row.Long(2));
  if (from < 2 || from > 36 || to < 2 || to > 36 || text.rest.empty()) return {};
  bool negative = text.Take('-');
  UInt128 wide = 0;
  for (const char c : text.rest) {
    if (DigitValue(c) < 0 || DigitValue(c) >= from) break;
    wide = (wide * from) + DigitValue(c);
    if (wide > UINT64_MAX) Fail("ARITHMETIC_OVERFLOW", "'{}' takes more than 64 bits", row.Text(0));
  }
  auto value = static_cast<uint64_t>(wide);
  if (row.Long(2) > 0)
    return row.Keep(InBase(!negative ? value : value > INT64_MAX ? UINT64_MAX : -value, to));
  if (value > INT64_MAX) {
    value = -value;
    negative = true;
  }
  return row.Keep((negative ? "-" : "") + InBase(value, to));
}

Datum WidthBucket(Row& row) {
  const auto real = [&](size_t i) {
    return row.types[i].IsInterval() ? static_cast<double>(row.Long(i)) : row.Real(i);
  };
  const double value = real(0);
  const double first = real(1);
  const double last = real(2);
  const int64_t buckets = row.Long(3);
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(value) || first == last ||
      !std::isfinite(first) || !std::isfinite(last)) {
    return {};
  }
  if (first < last ? value < first : value > first) return 0;
  if (first < last ? value >= last : value <= last) return buckets + 1;
  return SaturatedLong(static_cast<double>(buckets) * (value - first) / (last - first)) + 1;
}

// Spark's generator, so that a seed gives its numbers for as long as one thread does the work.
int64_t RandomBits(Row& row, int bits, size_t seed_argument) {
  if (!row.state) {
    const uint64_t seed = row.Count() > seed_argument
                              ? row.Long(seed_argument) + row.partition
                              : (uint64_t{std::random_device()()} << 32) | std::random_device()();
    const uint64_t reversed = __builtin_bswap64(seed);
    const std::string_view bytes(reinterpret_cast<const char*>(&reversed), sizeof reversed);
    const uint32_t low = Murmur3(bytes, 0x3c074a61);
    row.state = (uint64_t{Murmur3(bytes, low)} << 32) | low;
  }
  uint64_t& state = *row.state;
  state ^= state << 21;
  state ^= state >> 35;
  state ^= state << 4;
  return static_cast<int64_t>(state & ((uint64_t{1} << bits) - 1));
}

double RandomFraction(Row& row, size_t seed_argument) {
  const int64_t high = RandomBits(row, 26, seed_argument);
  return static_cast<double>((high << 27) + RandomBits(row, 27, seed_argument)) * 0x1p-53;
}

Datum RandomNormal(Row& row) {
  const double radius = std::sqrt(-2 * std::log1p(-RandomFraction(row, 0)));
  return radius * std::cos(2 * std::numbers::pi * RandomFraction(row, 0));
}

Datum RandomText(Row& row) {
  constexpr std::string_view kCharacters =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (row.Long(0) < 0) Fail("INVALID_PARAMETER_VALUE", "A length cannot be negative");
  CheckSize(row.Long(0));
  std::string text(row.Long(0), ' ');
  for (char& c : text) c = kCharacters[std::abs(static_cast<int32_t>(RandomBits(row, 32, 1)) % 62)];
  return row.Keep(text);
}

Datum Shuffled(Row& row) {
  Datums items(row.Items(0).begin(), row.Items(0).end());
  for (size_t i = items.size(); i > 1; --i)
    std::swap(items[i - 1], items[RandomBits(row, 48, 1) % i]);
  return row.List(items);
}

Term Uniform(Call& call) {
  const Term low = CastTerm(call[0], kDouble, call.context);
  const Term range = call.Apply("-", {CastTerm(call[1], kDouble, call.context), low});
  const Term fraction = call.Apply("rand", Terms(call.arguments.begin() + 2, call.arguments.end()));
  const Type type = std::max(call.TypeOf(0).id, call.TypeOf(1).id) == call.TypeOf(0).id
                        ? call.TypeOf(0)
                        : call.TypeOf(1);
  return CastTerm(call.Apply("+", {low, call.Apply("*", {range, fraction})}), type, call.context);
}

// Spark adds the products of vectors up as floats. Nothing if an element is NULL.
std::optional<float> VectorSum(const Datum& a, const Datum& b, float (*term)(float, float)) {
  if (a.Items().size() != b.Items().size()) {
    Fail("VECTOR_DIMENSION_MISMATCH", "The vectors have {} and {} elements", a.Items().size(),
         b.Items().size());
  }
  float sum = 0;
  for (size_t i = 0; i < a.Items().size(); ++i) {
    if (a[i].IsNull() || b[i].IsNull()) return std::nullopt;
    sum += term(static_cast<float>(a[i].Real()), static_cast<float>(b[i].Real()));
  }
  return sum;
}

std::optional<float> Dot(const Datum& a, const Datum& b) {
  return VectorSum(a, b, [](float x, float y) { return x * y; });
}

Datum Norm(Row& row) {
  const double degree = row.Real(1);
  if (degree != 1 && degree != 2 && degree != INFINITY) {
    Fail("INVALID_VECTOR_NORM_DEGREE", "The degree of a norm is 1, 2 or infinity");
  }
  const std::optional<float> sum =
      VectorSum(row[0], row[0], [](float x, float) { return std::abs(x); });
  if (!sum || degree == 1) return sum ? *sum : Datum();
  double largest = 0;
  for (const Datum& item : row.Items(0)) largest = std::max(largest, std::abs(item.Real()));
  return degree == 2 ? std::sqrt(*Dot(row[0], row[0])) : largest;
}

Term OfFloats(Call& call) {
  for (const Term& argument : call.arguments) {
    if (argument->type != (argument->type == kArray ? Type::Array(kFloat) : kFloat))
      call.Mismatch();
  }
  return call.Run(call.result);
}

constexpr unsigned kRandom = kVolatile | kSeesNulls;

constexpr std::array kFunctions = {
    Real<std::acos>("acos"),
    Real<std::acosh>("acosh"),
    Real<std::asin>("asin"),
    Real<std::asinh>("asinh"),
    Real<std::atan>("atan"),
    Real<std::atanh>("atanh"),
    Real<std::cos>("cos"),
    Real<std::cosh>("cosh"),
    Real<std::exp>("exp"),
    Real<std::expm1>("expm1"),
    Real<std::sin>("sin"),
    Real<std::sinh>("sinh"),
    Real<std::sqrt>("sqrt"),
    Real<std::tan>("tan"),
    Real<std::tanh>("tanh"),
    Real<Sign>("signum"),
    Real<Sign>("sign").Shown(""),
    Scalar("sign signum", "months -> double", SignOfInterval),
    Scalar("sign signum", "micros -> double", SignOfInterval),
    Real<std::rint>("rint").Shown(""),
    // In doubles, the C library's root of 27 is not 3.
    Scalar("cbrt", "double -> double",
           [](Row& row) -> Datum {
             return static_cast<double>(std::cbrt(static_cast<long double>(row.Real(0))));
           })
        .Shown(kInCapitals),
    Scalar("cot", "double -> double", [](Row& row) -> Datum { return 1 / std::tan(row.Real(0)); })
        .Shown(kInCapitals),
    Scalar("csc", "double -> double", [](Row& row) -> Datum { return 1 / std::sin(row.Real(0)); })
        .Shown(kInCapitals),
    Scalar("sec", "double -> double", [](Row& row) -> Datum { return 1 / std::cos(row.Real(0)); })
        .Shown(kInCapitals),
    Scalar("degrees", "double -> double",
           [](Row& row) -> Datum { return row.Real(0) * (180 / std::numbers::pi); })
        .Shown(kInCapitals),
    Scalar("radians", "double -> double",
           [](Row& row) -> Datum { return row.Real(0) * (std::numbers::pi / 180); })
        .Shown(kInCapitals),
    Scalar("atan2", "double, double -> double",
           [](Row& row) -> Datum { return std::atan2(row.Real(0) + 0.0, row.Real(1) + 0.0); })
        .Shown(kInCapitals),
    Scalar("hypot", "double, double -> double",
           [](Row& row) -> Datum { return std::hypot(row.Real(0), row.Real(1)); })
        .Shown(kInCapitals),
    Scalar("pow", "double, double -> double", Power),
    Scalar("power", "double, double -> double", Power).Shown(kInCapitals),
    Scalar("ln", "double -> double", Logarithm<std::log>),
    Scalar("log", "double -> double", Logarithm<std::log>).Shown("LOG(E(), $1)"),
    Scalar("log10", "double -> double", Logarithm<std::log10>).Shown(kInCapitals),
    Macro("log2", "double -> double", "log(2, $1)").Shown(kInCapitals),
    Scalar("log1p", "double -> double",
           [](Row& row) { return row.Real(0) <= -1 ? Datum() : std::log1p(row.Real(0)); })
        .Shown(kInCapitals),
    Scalar("log", "double, double -> double",
           [](Row& row) {
             return row.Real(0) <= 0 || row.Real(1) <= 0
                        ? Datum()
                        : std::log(row.Real(1)) / std::log(row.Real(0));
           })
        .Shown(kInCapitals),
    Macro("e", "-> double", "2.718281828459045D").Shown(kInCapitals),
    Macro("pi", "-> double", "3.141592653589793D").Shown(kInCapitals),
    Scalar("factorial", "int -> bigint",
           [](Row& row) -> Datum {
             if (row.Long(0) < 0 || row.Long(0) > 20) return {};
             int64_t product = 1;
             for (int64_t i = 2; i <= row.Long(0); ++i) product *= i;
             return product;
           }),
    Composed("round", "numeric, int=0", ToScale<Rounding::kHalfUp>),
    Composed("bround", "numeric, int=0", ToScale<Rounding::kHalfEven>),
    Composed("ceil", "numeric", ToWhole<Rounding::kCeiling>).Shown(kInCapitals),
    Composed("ceiling", "numeric", ToWhole<Rounding::kCeiling>),
    Composed("floor", "numeric", ToWhole<Rounding::kFloor>).Shown(kInCapitals),
    Composed("ceil ceiling", "exact, integral", ToScale<Rounding::kCeiling>),
    Composed("floor", "exact, integral", ToScale<Rounding::kFloor>),
    Scalar("bin", "bigint -> string", [](Row& row) { return row.Keep(InBase(row.Long(0), 2)); }),
    Scalar("conv", "string, int, int -> string", Conv),
    Scalar("width_bucket", "double, double, double, bigint -> bigint", WidthBucket),
    Scalar("width_bucket", "months, months, months, bigint -> bigint", WidthBucket)
        .With(kTypedNulls),
    Scalar("width_bucket", "micros, micros, micros, bigint -> bigint", WidthBucket)
        .With(kTypedNulls),
    Scalar("rand random", "integral? -> double",
           [](Row& row) -> Datum { return RandomFraction(row, 0); })
        .With(kRandom)
        .Shown("rand($*)"),
    Scalar("randn", "integral? -> double", RandomNormal).With(kRandom),
    Scalar("randstr", "int, integral? -> string", RandomText).With(kRandom),
    Scalar("shuffle", "array, integral? -> $1", Shuffled).With(kVolatile),
    Composed("uniform", "numeric, numeric, integral?", Uniform).With(kVolatile),
    Scalar("uuid", "-> string", [](Row& row) { return row.Keep(UuidText(RandomUuid())); })
        .With(kVolatile),
    Scalar("monotonically_increasing_id", "-> bigint",
           [](Row& row) -> Datum {
             row.state = row.state ? *row.state + 1 : row.partition << 33;
             return *row.state;
           })
        .With(kVolatile),
    Macro("spark_partition_id", "-> int", "0").Shown(kInCapitals),
    Scalar("vector_inner_product", "array, array -> float",
           [](Row& row) {
             const std::optional<float> product = Dot(row[0], row[1]);
             return product ? *product : Datum();
           })
        .Planned(OfFloats),
    Scalar("vector_l2_distance", "array, array -> float",
           [](Row& row) {
             const auto sum =
                 VectorSum(row[0], row[1], [](float x, float y) { return (x - y) * (x - y); });
             return sum ? std::sqrt(*sum) : Datum();
           })
        .Planned(OfFloats),
    Scalar("vector_cosine_similarity", "array, array -> float",
           [](Row& row) {
             const std::optional<float> product = Dot(row[0], row[1]);
             const float norms =
                 product ? std::sqrt(*Dot(row[0], row[0]) * *Dot(row[1], row[1])) : 0;
             return norms == 0 ? Datum() : *product / norms;
           })
        .Planned(OfFloats),
    Scalar("vector_norm", "array, any=2.0F -> float", Norm).Planned(OfFloats),
    Scalar("vector_normalize", "array, any=2.0F -> $1",
           [](Row& row) {
             const double norm = Norm(row).Real();
             Datums items;
             for (const Datum& item : row.Items(0))
               items.emplace_back(static_cast<float>(item.Real() / norm));
             return norm == 0 && !items.empty() ? Datum() : row.List(items);
           })
        .Planned(OfFloats),
};

}  // namespace

Family MathFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
