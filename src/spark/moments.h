#pragma once

// The running sums behind variances and their like. Each step rounds as Spark's does, so rows that
// come in one order give the same bits.
namespace lakelet::spark {

struct Moments {
  void Add(double value);
  void Merge(const Moments& other);
  bool IsEmpty() const { return count == 0; }

  double count = 0;
  double mean = 0;
  // Sums of the powers of the distances from the mean.
  double squares = 0;
  double cubes = 0;
  double fourths = 0;
};

struct PairMoments {
  void Add(double x_value, double y_value);
  void Merge(const PairMoments& other);
  bool IsEmpty() const { return x.IsEmpty(); }

  Moments x;
  Moments y;
  // Sums of the products of those distances. `xx` is `x.squares` as a correlation rounds it.
  double xy = 0;
  double xx = 0;
  double yy = 0;
};

}  // namespace lakelet::spark
