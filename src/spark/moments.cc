#include "spark/moments.h"

namespace lakelet::spark {

void Moments::Add(double value) {
  const double gap = value - mean;
  const double step = gap / ++count;
  mean += step;
  squares += gap * (gap - step);
  cubes = cubes - (3 * step * squares) + (gap * ((gap * gap) - (step * step)));
  fourths = fourths - (4 * step * cubes) - (6 * (step * step) * squares) +
            (gap * ((gap * (gap * gap)) - (step * (step * step))));
}

void Moments::Merge(const Moments& other) {
  if (other.IsEmpty()) return;
  const double a = count;
  const double b = other.count;
  const double gap = other.mean - mean;
  const double step = gap / (a + b);
  fourths = fourths + other.fourths +
            (step * step * step * gap * a * b * ((a * a) - (a * b) + (b * b))) +
            (6 * step * step * ((a * a * other.squares) + (b * b * squares))) +
            (4 * step * ((a * other.cubes) - (b * cubes)));
  cubes = cubes + other.cubes + (step * step * gap * a * b * (a - b)) +
          (3 * step * ((a * other.squares) - (b * squares)));
  squares = squares + other.squares + (gap * step * a * b);
  mean += step * b;
  count += b;
}

void PairMoments::Add(double x_value, double y_value) {
  const double x_gap = x_value - x.mean;
  const double y_gap = y_value - y.mean;
  x.Add(x_value);
  y.Add(y_value);
  xy += x_gap * (y_value - y.mean);
  xx += x_gap * (x_value - x.mean);
  yy += y_gap * (y_value - y.mean);
}

void PairMoments::Merge(const PairMoments& other) {
  if (other.IsEmpty()) return;
  const double x_gap = other.x.mean - x.mean;
  const double y_gap = other.y.mean - y.mean;
  const auto between = [&](double first, double second) {
    return first * (second / (x.count + other.x.count)) * x.count * other.x.count;
  };
  xy = xy + other.xy + between(x_gap, y_gap);
  xx = xx + other.xx + between(x_gap, x_gap);
  yy = yy + other.yy + between(y_gap, y_gap);
  x.Merge(other.x);
  y.Merge(other.y);
}

}  // namespace lakelet::spark
