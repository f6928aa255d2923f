#include "kernels/direct/box_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/direct/axis_modes.hpp"
#include "kernels/direct/transform_kernel.hpp"

namespace eddyline {
namespace {

// Costs are for each cell, in units of a Fourier transform along one axis and back.
constexpr double impossible = std::numeric_limits<double>::infinity();
constexpr double multigrid_cost = 25;
/// A dense product along this many cells costs one unit.
constexpr double dense_cells = 32;
/// Of the first pass, if the cells of its lines are not neighbours in memory, or are few.
constexpr double scattering_cost = 1;
/// Of the four exchanges between cores, and between GPUs, which are far faster than their links.
constexpr double cpu_exchange_cost = 4;
constexpr double gpu_exchange_cost = 150;
/// In units times cells of a rank: the latency of the messages to one rank, and of a multigrid solve.
constexpr double cost_of_messages = 4e3;
constexpr double cpu_multigrid_latency = 1e5;
constexpr double gpu_multigrid_latency = 6e7;
/// With so few lines, a GPU takes twice as long for each in a tridiagonal solve, and in a dense product.
constexpr double few_lines_to_eliminate = 3e4;
constexpr double few_lines_to_multiply = 2e3;
/// Finding the modes of a graded axis takes a tenth of a second at the first length, and 64 times that at the second.
constexpr Index long_graded_axis = 512;
constexpr Index longest_dense_axis = 2048;

struct AxisCost {
  AxisMethod method;
  double cost;
};

AxisCost transform_cost(const BoxAxis& axis, std::size_t number_bytes, double lines, bool is_gpu) {
  const Index n = axis.size();
  const bool has_waves = is_uniform(axis);
  if (has_waves && radices_of(n) && 2 * n * number_bytes <= direct::most_tile_bytes) return {AxisMethod::fourier, 1};
  if (n > longest_dense_axis) return {AxisMethod::dense, impossible};
  const double products = n / dense_cells * (is_gpu ? 1 + few_lines_to_multiply / lines : 1);
  return {AxisMethod::dense, 1 + products + (!has_waves && n > long_graded_axis ? multigrid_cost : 0)};
}

AxisCost solve_cost(const BoxAxis& axis, const AxisCost& transform, double lines, bool is_gpu) {
  constexpr double fused_cost = 0.8;
  if (transform.method == AxisMethod::fourier) return {AxisMethod::fourier, fused_cost};
  return {AxisMethod::tridiagonal, (axis.is_periodic ? 1.5 : 1) * (is_gpu ? 1 + few_lines_to_eliminate / lines : 1)};
}

}  // namespace

std::optional<BoxPlan> plan_box(const BoxAxes& axes, std::size_t number_bytes, DeviceKind device, int ranks) {
  const bool is_gpu = device == DeviceKind::gpu;
  const double cells = 1.0 * axes[0].size() * axes[1].size() * axes[2].size();
  const double exchanges =
      ranks == 1 ? 0
                 : (is_gpu ? gpu_exchange_cost : cpu_exchange_cost) + cost_of_messages * square(1.0 * ranks) / cells;
  std::array<AxisCost, 3> transforms{};
  for (int axis = 0; axis < 3; ++axis)
    transforms[axis] = transform_cost(axes[axis], number_bytes, cells / axes[axis].size() / ranks, is_gpu);

  std::optional<BoxPlan> best;
  double least = impossible;
  std::array order{0, 1, 2};
  do {
    const auto [first, second, last] = order;
    const double planes = axes[last].size();
    const double slab = std::ceil(planes / ranks) * cells / planes;
    if (slab > std::numeric_limits<Index>::max()) continue;
    const bool is_scattered = first != 0 || axes[first].size() < 8;
    const double in_slabs = transforms[first].cost + (is_scattered ? scattering_cost : 0) +
                            (axes[second].size() > 1 ? transforms[second].cost : 0);
    const double lines = cells / planes / ranks;
    const AxisCost solve = solve_cost(axes[last], transforms[last], lines, is_gpu);
    // A rank's lines are a multiple of those of a tile.
    const double idling = std::max(1.0, std::min<double>(ranks, direct::most_tile_lines / lines));
    const double cost = in_slabs * slab * ranks / cells + solve.cost * idling + exchanges;
    if (cost >= least) continue;
    least = cost;
    best = {order,
            {transforms[first].method, transforms[second].method, solve.method},
            cost < multigrid_cost + (is_gpu ? gpu_multigrid_latency : cpu_multigrid_latency) * ranks / cells};
  } while (std::ranges::next_permutation(order).found);
  return best;
}

}  // namespace eddyline
