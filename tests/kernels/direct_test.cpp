#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "core/math/random.hpp"
#include "kernels/direct/box_solver.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

enum class Ends { periodic, closed, fixed, lower_fixed, upper_fixed };
constexpr std::array all_ends{Ends::periodic, Ends::closed, Ends::fixed, Ends::lower_fixed, Ends::upper_fixed};

/// Its widths differ at random by up to that share.
BoxAxis axis_with(Index n, Ends ends, Real unevenness = 0) {
  BoxAxis axis{{}, std::vector<Real>(n + 1), ends == Ends::periodic};
  for (Index j = 0; j < n; ++j) axis.widths.push_back((1 + unevenness * random_number(n, j)) / (n + 3));
  for (Index j = axis.is_periodic ? 0 : 1; j < n + axis.is_periodic; ++j)
    axis.links[j] = 2 / (axis.widths[j % n] + axis.widths[(j + n - 1) % n]);
  if (ends == Ends::fixed || ends == Ends::lower_fixed) axis.links[0] = 2 / axis.widths[0];
  if (ends == Ends::fixed || ends == Ends::upper_fixed) axis.links[n] = 2 / axis.widths[n - 1];
  return axis;
}

/// A box whose bricks are dealt out to the ranks in turn, and on several ranks or with wide bricks backwards.
class DealtBox {
 public:
  DealtBox(const BoxAxes& axes, const Vec<Index, 3>& brick) : system_{axes, brick} {
    const Vec<Index, 3> bricks{n(0) / brick[0], n(1) / brick[1], n(2) / brick[2]};
    for (Index k = world_.rank(); k < cells() / system_.brick_cells(); k += world_.size())
      system_.places.push_back(site_of(k, bricks));
    if (world_.size() > 1 || brick[0] > 1) std::ranges::reverse(system_.places);
    for (const Vec<Index, 3>& place : system_.places) {
      for (Index k = 0; k < system_.brick_cells(); ++k)
        own_.push_back(
            cell_at(site_of(k, brick) + Vec<Index, 3>{place[0] * brick[0], place[1] * brick[1], place[2] * brick[2]}));
    }
  }

  /// The residual of a backward stable solve is a few roundings of the terms of A x. A long chain of sums has more.
  template <class T>
  void expect_solved(Device& device, const BoxPlan& plan) const {
    constexpr Real roundings = 100 * std::numeric_limits<T>::epsilon();
    std::vector<T> b(own_.size());
    std::ranges::transform(own_, b.begin(), rhs<T>);
    BoxSolver<T> solver(device, world_, system_, plan);
    const Array<T> given(device, b);
    Array<T> found(device, given.size());
    const auto outcome = solver.solve(given.view(), found.view());
    solver.spare().upload(b);
    solver.correct(found.view());
    std::vector<Real> x(cells());
    for (std::size_t row = 0; const T twice : found.download()) x[own_[row++]] = twice / 2;
    world_.sum(x);

    const bool is_singular = std::ranges::all_of(system_.axes, &BoxAxis::is_singular);
    const Real volume = system_.axes[0].length() * system_.axes[1].length() * system_.axes[2].length();
    Real net = 0;
    for (Index cell = 0; is_singular && cell < cells(); ++cell) net += rhs<T>(cell);
    Real residual = 0;
    Real terms = 0;
    Real mean = 0;
    Real largest = 0;
    for (Index cell = 0; cell < cells(); ++cell) {
      const auto [product, diagonal, own_volume] = row_of(cell, x);
      residual += square(rhs<T>(cell) - net * own_volume / volume - product);
      terms += square(diagonal * x[cell]) + square(rhs<T>(cell));
      mean += x[cell] * own_volume / volume;
      largest = std::max(largest, std::abs(x[cell]));
    }
    EXPECT_LT(std::sqrt(residual / terms), roundings);
    EXPECT_NEAR(outcome.net, net, roundings * cells());
    EXPECT_LE(is_singular ? std::abs(mean) : 0, roundings * largest);
    EXPECT_LE(outcome.magnitude, 1.01 * largest);
    EXPECT_GE(outcome.magnitude, 0.05 * largest);
  }

  void expect_solved(Device& device, const std::array<AxisMethod, 3>& methods, const std::array<int, 3>& order) const {
    expect_solved<float>(device, {order, methods});
    expect_solved<double>(device, {order, methods});
  }

 private:
  template <class T>
  static T rhs(Index cell) {
    return static_cast<T>(0.3 + random_number(1, cell));
  }
  static Vec<Index, 3> site_of(Index k, const Vec<Index, 3>& counts) {
    return {k % counts[0], k / counts[0] % counts[1], k / counts[0] / counts[1]};
  }
  Index n(int axis) const { return system_.axes[axis].size(); }
  Index cells() const { return n(0) * n(1) * n(2); }
  Index cell_at(const Vec<Index, 3>& site) const { return site[0] + n(0) * (site[1] + n(1) * site[2]); }

  /// A x, the diagonal and the volume.
  std::array<Real, 3> row_of(Index cell, const std::vector<Real>& x) const {
    const Vec<Index, 3> site = site_of(cell, {n(0), n(1), n(2)});
    Real product = 0;
    Real diagonal = 0;
    Real volume = 1;
    for (int a = 0; a < 3; ++a) {
      const BoxAxis& axis = system_.axes[a];
      volume *= axis.widths[site[a]];
      for (const int upper : {0, 1}) {
        Vec<Index, 3> other = site;
        other[a] = (site[a] + n(a) + 2 * upper - 1) % n(a);
        const bool is_end = !axis.is_periodic && site[a] == upper * (n(a) - 1);
        const Real link = axis.links[site[a] + upper] / axis.widths[site[a]];
        product += link * (x[cell] - (is_end ? 0 : x[cell_at(other)]));
        diagonal += link;
      }
    }
    return {volume * product, volume * diagonal, volume};
  }

  Communicator world_ = Communicator::world();
  BoxSystem system_;
  std::vector<Index> own_;
};

using enum AxisMethod;
using DirectOnRanks = OnDevices;
ON_ALL_DEVICES(DirectOnRanks);

TEST_P(DirectOnRanks, TransformsEveryRadixWithEveryPairOfEnds) {
  for (const Ends ends : all_ends) {
    for (const auto [x, y, z] : {std::array{14, 15, 4}, {64, 3, 9}, {1, 2, 1}, {5, 1, 96}}) {
      SCOPED_TRACE(testing::Message() << x << " cells with ends " << static_cast<int>(ends));
      const DealtBox box({axis_with(x, ends), axis_with(y, ends), axis_with(z, ends)}, {1, 1, 1});
      box.expect_solved(device(), {fourier, fourier, fourier}, {0, 1, 2});
    }
  }
}

TEST_P(DirectOnRanks, TakesGradedAxesAndPrimeLengths) {
  for (const Ends ends : all_ends) {
    for (const Index z : {1, 2, 37}) {
      SCOPED_TRACE(testing::Message() << z << " cells with ends " << static_cast<int>(ends));
      const DealtBox box({axis_with(11, ends, 0.6), axis_with(13, ends), axis_with(z, ends, 0.6)}, {1, 1, 1});
      box.expect_solved(device(), {dense, dense, tridiagonal}, {0, 1, 2});
    }
  }
}

TEST_P(DirectOnRanks, ReadsLeavesAlongAnyAxis) {
  const BoxAxis closed = axis_with(24, Ends::closed);
  const DealtBox solid({axis_with(40, Ends::periodic), closed, axis_with(8, Ends::closed)}, {8, 8, 8});
  const DealtBox flat({axis_with(48, Ends::upper_fixed), closed, BoxAxis()}, {8, 8, 1});
  std::array order{0, 1, 2};
  do {
    solid.expect_solved(device(), {fourier, fourier, tridiagonal}, order);
    flat.expect_solved(device(), {fourier, dense, fourier}, order);
  } while (std::ranges::next_permutation(order).found);
}

TEST_P(DirectOnRanks, TransformsTheLongestLines) {
  const DealtBox box({axis_with(4096, Ends::periodic), axis_with(3, Ends::fixed), BoxAxis()}, {1, 1, 1});
  box.expect_solved(device(), {fourier, fourier, tridiagonal}, {0, 2, 1});
  box.expect_solved(device(), {fourier, fourier, fourier}, {1, 2, 0});
}

TEST(BoxPlan, LeavesToMultigridWhatWouldBeSlower) {
  const auto plan = [](const BoxAxes& axes, DeviceKind device = DeviceKind::cpu, int ranks = 1) {
    return plan_box(axes, sizeof(double), device, ranks);
  };
  const BoxAxis periodic = axis_with(192, Ends::periodic);
  const BoxAxes channel{periodic, axis_with(128, Ends::closed, 0.5), periodic};
  for (const DeviceKind device : {DeviceKind::cpu, DeviceKind::gpu}) {
    EXPECT_TRUE(plan(channel, device)->beats_multigrid);
    EXPECT_EQ(plan(channel, device)->methods, (std::array{fourier, fourier, tridiagonal}));
  }
  EXPECT_TRUE(plan(channel, DeviceKind::cpu, 16)->beats_multigrid);
  EXPECT_TRUE(
      plan({axis_with(12, Ends::fixed), axis_with(8, Ends::closed), BoxAxis()}, DeviceKind::cpu, 3)->beats_multigrid);
  EXPECT_FALSE(plan(channel, DeviceKind::cpu, 4096)->beats_multigrid);
  EXPECT_FALSE(plan(channel, DeviceKind::gpu, 2)->beats_multigrid);

  const BoxAxis long_axis = axis_with(100'003, Ends::periodic);
  const BoxAxes duct{long_axis, axis_with(8, Ends::closed), axis_with(8, Ends::closed)};
  EXPECT_TRUE(plan(duct)->beats_multigrid);
  EXPECT_EQ(plan(duct)->order[2], 0);
  EXPECT_FALSE(plan(duct, DeviceKind::gpu)->beats_multigrid);
  EXPECT_FALSE(plan({long_axis, long_axis, BoxAxis()}));
}

}  // namespace
}  // namespace eddyline
