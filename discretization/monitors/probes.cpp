#include "discretization/monitors/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "kernels/krylov/dense_inverse.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {
namespace {

constexpr std::size_t pressure_cells = 12;
constexpr std::size_t velocity_cells(int dimension) { return dimension == 2 ? 12 : 27; }

struct Sample {
  GlobalIndex cell;
  Vec3 offset;  ///< From the point to the cell's centre, through periodic faces too.
  int ring;     ///< The faces between it and the point's cell.
};

/// The fluid neighbours of each cell of a ring in turn, as the ranks that own those cells list them.
std::vector<Sample> next_ring(const Cells& cells, std::span<const Sample> ring) {
  struct Reached {
    std::size_t from;
    Sample sample;
  };
  std::vector<Reached> reached;
  for (std::size_t from = 0; from < ring.size(); ++from) {
    const Index row = cells.row_of(ring[from].cell);
    if (row == no_index) continue;
    for (const Cells::Step& step : cells.neighbours(row)) {
      if (step.is_fluid) reached.push_back({from, {step.cell, ring[from].offset + step.offset, ring[from].ring + 1}});
    }
  }
  reached = cells.communicator().all_gather_lists(reached).values;
  std::ranges::stable_sort(reached, {}, &Reached::from);
  std::vector<Sample> samples(reached.size());
  std::ranges::transform(reached, samples.begin(), &Reached::sample);
  return samples;
}

/// The cells around a point, found through faces so that none lies behind a wall. The point's cell and its neighbours
/// come first, since in flat cells the nearest ones all lie on a line; the others follow by distance.
std::vector<Sample> cells_around(const Cells& cells, const Cells::Step& home) {
  constexpr std::size_t enough = 80;
  std::vector<Sample> samples{{home.cell, home.offset, 0}};
  for (std::size_t first = 0; first < samples.size() && samples.size() < enough;) {
    const std::size_t end = samples.size();
    for (const Sample& sample : next_ring(cells, std::span(samples).subspan(first))) {
      if (std::ranges::find(samples, sample.cell, &Sample::cell) == samples.end()) samples.push_back(sample);
    }
    first = end;
  }
  if (!home.is_fluid) samples.erase(samples.begin());
  std::ranges::stable_sort(samples, {}, [](const Sample& s) { return std::pair(s.ring > 1, norm(s.offset)); });
  return samples;
}

/// The mean of the samples' offsets, and the rows of a matrix that makes their spread about it the same in every
/// direction. A direction in which they do not spread has no row.
std::pair<Vec3, std::vector<Vec3>> principal_frame(std::span<const Sample> samples) {
  Vec3 mean{};
  for (const Sample& sample : samples) mean += sample.offset / static_cast<Real>(samples.size());
  std::vector<Vec3> rest;
  for (const Sample& sample : samples) rest.push_back(sample.offset - mean);

  std::vector<Vec3> axes;
  const Real extent = norm(std::ranges::max(rest, {}, norm));
  while (axes.size() < 3) {
    const Vec3 longest = std::ranges::max(rest, {}, norm);
    if (norm(longest) <= 1e-7 * extent) break;
    const Vec3 axis = longest / dot(longest, longest);
    for (Vec3& offset : rest) offset -= dot(offset, axis) * longest;
    axes.push_back(axis);
  }
  return {mean, axes};
}

/// The weights of the samples in the value of their fitted polynomial at the point.
std::vector<Real> fit(std::span<const Sample> samples, int degree) {
  const auto frame = principal_frame(samples);
  const std::vector<Vec3>& axes = frame.second;
  const auto monomials = [&](const Vec3& offset) {
    std::vector<Real> terms{1};
    for (const Vec3& axis : axes) terms.push_back(dot(axis, offset - frame.first));
    for (std::size_t i = 1; degree == 2 && i <= axes.size(); ++i) {
      for (std::size_t j = 1; j <= i; ++j) terms.push_back(terms[i] * terms[j]);
    }
    return terms;
  };
  // The floor keeps the equations well conditioned when the point is a cell's centre.
  const Real floor =
      1e-4 * square(norm(std::ranges::max(samples, {}, [](const Sample& s) { return norm(s.offset); }).offset));
  const auto importance = [&](const Sample& s) { return floor > 0 ? floor / (dot(s.offset, s.offset) + floor) : 1; };

  const std::vector<Real> at_point = monomials({});
  const std::size_t n = at_point.size();
  std::vector<Real> normal_matrix(n * n, 0);
  for (const Sample& sample : samples) {
    const std::vector<Real> terms = monomials(sample.offset);
    for (std::size_t k = 0; k < n * n; ++k) normal_matrix[k] += importance(sample) * terms[k / n] * terms[k % n];
  }
  // A curvature that the cells do not determine is taken as zero.
  for (std::size_t i = axes.size() + 1; i < n; ++i) normal_matrix[i * (n + 1)] += 1e-8;
  const std::vector<Real> inverse = pseudo_inverse(normal_matrix, static_cast<int>(n), 1e-14);

  std::vector<Real> weights;
  for (const Sample& sample : samples) {
    const std::vector<Real> terms = monomials(sample.offset);
    Real weight = 0;
    for (std::size_t k = 0; k < n * n; ++k) weight += at_point[k / n] * inverse[k] * terms[k % n];
    weights.push_back(importance(sample) * weight);
  }
  return weights;
}

/// Collective.
bool is_cut(const Cells& cells, const Cells::Step& home) {
  if (!home.is_fluid || !cells.has_solids()) return !home.is_fluid;
  const Index row = cells.row_of(home.cell);
  return cells.communicator().any(row != no_index && cells.fluid_share(row) < 1);
}

}  // namespace

std::optional<std::vector<ProbeWeight>> weights_around(const Cells& cells, const Cells::Step& home) {
  const std::vector<Sample> samples = cells_around(cells, home);
  if (samples.empty()) return {};
  const auto nearest = [&](std::size_t count) { return std::span(samples).first(std::min(count, samples.size())); };
  const std::vector<Real> velocity = fit(nearest(velocity_cells(cells.dimension())), 2);
  // A line that is carried out to a solid's surface would miss the peak of the pressure.
  const std::vector<Real> pressure = is_cut(cells, home) ? velocity : fit(nearest(pressure_cells), 1);
  std::vector<ProbeWeight> weights;
  for (std::size_t i = 0; i < velocity.size(); ++i) {
    const Index row = cells.row_of(samples[i].cell);
    if (row != no_index) weights.push_back({row, velocity[i], i < pressure.size() ? pressure[i] : 0});
  }
  return weights;
}

Probes::Probes(const Cells& cells, const std::vector<Vec3>& points, Interpolation interpolation)
    : device_(cells.device()), count_(static_cast<Index>(points.size())) {
  Ragged<ProbeWeight> weights;
  for (const Cells::Step& home : cells.locate(points)) {
    const Vec3& point = points[weights.size()];
    const auto refusal = [&](const char* where) {
      return InputError({}, fmt::format("the probe at {} is {}", position_text(point, cells.dimension()), where));
    };
    if (home.cell == no_index) throw refusal("outside the mesh");
    if (interpolation == Interpolation::least_squares) {
      const std::optional<std::vector<ProbeWeight>> found = weights_around(cells, home);
      if (!found) throw refusal("inside a solid");
      weights.values.insert(weights.values.end(), found->begin(), found->end());
    } else if (const Index row = cells.row_of(home.cell); row != no_index) {
      weights.values.push_back({row, 1, 1});
    }
    weights.close_list();
  }
  start_ = {device_, weights.start};
  weights_ = {device_, weights.values};
  values_ = {device_, Offset{count_} * SampleProbes<Real>::most_fields};
}

}  // namespace eddyline
