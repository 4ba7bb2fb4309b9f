// Variances, correlations and regressions. The engine has an aggregate for each kind of moments,
// which gives their bytes, or NULL for no rows.

#include <cmath>

#include "spark/functions/function.h"
#include "spark/moments.h"

namespace lakelet::spark {
namespace {

template <class Sums>
Sums SumsIn(const Row& row) {
  if (row.Text(0).size() != sizeof(Sums)) Refuse("sums that are not those of an aggregate");
  Sums sums;
  std::memcpy(&sums, row.Text(0).begin(), sizeof sums);
  return sums;
}

// The second argument is 1 for a sample, and 0 for a population.
Datum Averaged(const Row& row, double sum, double count) {
  return count == row.Real(1) ? Datum() : sum / (count - row.Real(1));
}

Datum Variance(Row& row) {
  const auto sums = SumsIn<Moments>(row);
  return Averaged(row, sums.squares, sums.count);
}

Datum Skewness(Row& row) {
  const auto sums = SumsIn<Moments>(row);
  if (sums.squares == 0) return {};
  return std::sqrt(sums.count) * sums.cubes / std::sqrt(sums.squares * sums.squares * sums.squares);
}

Datum Kurtosis(Row& row) {
  const auto sums = SumsIn<Moments>(row);
  if (sums.squares == 0) return {};
  return (sums.count * sums.fourths / (sums.squares * sums.squares)) - 3;
}

Datum Covariance(Row& row) {
  const auto sums = SumsIn<PairMoments>(row);
  return Averaged(row, sums.xy, sums.x.count);
}

Datum Correlation(Row& row) {
  const auto sums = SumsIn<PairMoments>(row);
  if (sums.x.count == 1) return {};
  const double spread = std::sqrt(sums.xx * sums.yy);
  if (spread == 0) Fail("DIVIDE_BY_ZERO", "A column of one value has no correlation");
  return sums.xy / spread;
}

// Its first column is the one that depends on the other.
Datum Determination(Row& row) {
  const auto sums = SumsIn<PairMoments>(row);
  if (sums.yy == 0) return {};
  if (sums.xx == 0) return 1.0;
  const double correlation = Correlation(row).Real();
  return correlation * correlation;
}

Datum Slope(Row& row) {
  const auto sums = SumsIn<PairMoments>(row);
  return sums.x.squares == 0 ? Datum() : sums.xy / sums.x.squares;
}

Datum Intercept(Row& row) {
  const auto sums = SumsIn<PairMoments>(row);
  const Datum slope = Slope(row);
  return slope.IsNull() ? slope : sums.y.mean - (slope.Real() * sums.x.mean);
}

#define LAKELET_MOMENTS "duckdb.lakelet_moments($double($1))"
#define LAKELET_PAIRS "duckdb.lakelet_pair_moments($double($1), $double($2))"
#define LAKELET_SWAPPED "duckdb.lakelet_pair_moments($double($2), $double($1))"

constexpr std::string_view kOfDouble = "double -> double";
constexpr std::string_view kOfPairs = "double, double -> double";
constexpr std::string_view kOfSums = "binary -> double";

constexpr std::array kFunctions = {
    Composed("$double", "double", [](Call& call) { return call[0]; }),
    Aggregate("stddev stddev_samp std", kOfDouble, "sqrt($variance(" LAKELET_MOMENTS ", 1))"),
    Aggregate("stddev_pop", kOfDouble, "sqrt($variance(" LAKELET_MOMENTS ", 0))"),
    Aggregate("variance var_samp", kOfDouble, "$variance(" LAKELET_MOMENTS ", 1)"),
    Aggregate("var_pop", kOfDouble, "$variance(" LAKELET_MOMENTS ", 0)"),
    Aggregate("skewness", kOfDouble, "$skewness(" LAKELET_MOMENTS ")"),
    Aggregate("kurtosis", kOfDouble, "$kurtosis(" LAKELET_MOMENTS ")"),
    Aggregate("covar_samp", kOfPairs, "$covariance(" LAKELET_PAIRS ", 1)"),
    Aggregate("covar_pop", kOfPairs, "$covariance(" LAKELET_PAIRS ", 0)"),
    Aggregate("corr", kOfPairs, "$corr(" LAKELET_PAIRS ")"),
    Aggregate("regr_r2", kOfPairs, "$r2(" LAKELET_PAIRS ")"),
    Aggregate("regr_sxy", kOfPairs, "$products(" LAKELET_PAIRS ")"),
    Aggregate("regr_syy", kOfPairs, "$squares(" LAKELET_PAIRS ")"),
    Aggregate("regr_sxx", kOfPairs, "$squares(" LAKELET_SWAPPED ")"),
    Aggregate("regr_slope", kOfPairs, "$slope(" LAKELET_SWAPPED ")"),
    Aggregate("regr_intercept", kOfPairs, "$intercept(" LAKELET_SWAPPED ")"),
    Scalar("$variance", "binary, double -> double", Variance),
    Scalar("$skewness", kOfSums, Skewness),
    Scalar("$kurtosis", kOfSums, Kurtosis),
    Scalar("$covariance", "binary, double -> double", Covariance),
    Scalar("$corr", kOfSums, Correlation),
    Scalar("$r2", kOfSums, Determination),
    Scalar("$products", kOfSums, [](Row& row) -> Datum { return SumsIn<PairMoments>(row).xy; }),
    Scalar("$squares", kOfSums,
           [](Row& row) -> Datum { return SumsIn<PairMoments>(row).x.squares; }),
    Scalar("$slope", kOfSums, Slope),
    Scalar("$intercept", kOfSums, Intercept),
};

#undef LAKELET_MOMENTS
#undef LAKELET_PAIRS
#undef LAKELET_SWAPPED

}  // namespace

Family StatisticFunctions() {
  return kFunctions;
}

}  // namespace lakelet::spark
