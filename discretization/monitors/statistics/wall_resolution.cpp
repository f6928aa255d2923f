#include "discretization/monitors/statistics/wall_resolution.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/math/random.hpp"
#include "discretization/monitors/statistics/wall_values.hpp"

namespace eddyline {
namespace {

constexpr Real walks_per_wall = 64;
constexpr Real edge_slope = 0.05;

/// A walk from cell to cell along the normal of a wall.
struct NormalWalk {
  Index boundary;
  Vec3 direction;
  Vec3 wall_velocity;
  Real area;  ///< That it stands for.
  GlobalIndex cell;
  Vec3 position;   ///< Of that cell's centre, from the wall.
  Real step = 0;   ///< The length of the last one.
  Real cells = 0;  ///< Between the wall and there.

  /// The last place at which the speed still grew.
  struct {
    Real height = 0;
    Real speed = 0;
    Real cells = 0;
  } inside{};

  /// Takes in the velocity of its cell, and moves on. Returns false at the edge of the layer.
  bool advance(const Vec3& velocity, const std::vector<Cells::Step>& neighbours) {
    const Real height = dot(position, direction);
    const Vec3 relative = velocity - wall_velocity;
    const Real speed = norm(relative - dot(relative, direction) * direction);
    const Real rise = height - inside.height;
    if (step == 0) {
      inside.speed = speed;
    } else if (rise > step / 2) {
      if (!(speed - inside.speed > edge_slope * speed * rise / height)) return false;
      inside = {height, speed, cells};
    }
    const std::optional<Cells::Step> next = best_of(neighbours);
    if (!next) return false;
    const Real length = norm(next->offset);
    if (step == 0) {
      cells = height / length;
      inside.cells = inside.height / length;
    }
    cell = next->cell;
    position += next->offset;
    step = length;
    cells += dot(next->offset, direction) / length;
    return true;
  }

  /// The step that leads away from the wall, and most nearly back to the normal.
  std::optional<Cells::Step> best_of(const std::vector<Cells::Step>& neighbours) const {
    const Vec3 aside = position - dot(position, direction) * direction;
    std::optional<Cells::Step> best;
    Real best_score = 0;
    for (const Cells::Step& neighbour : neighbours) {
      const Real length = norm(neighbour.offset);
      const Real cosine = dot(neighbour.offset, direction) / length;
      const Real score = cosine - dot(neighbour.offset, aside) / (length * std::max(length, 2 * norm(aside)));
      if (!neighbour.is_fluid || cosine < 0.1 || (best && score <= best_score)) continue;
      best = neighbour;
      best_score = score;
    }
    return best;
  }
};

/// A face is drawn by its area and its cell's number, so all numbers of ranks draw the same.
std::vector<NormalWalk> first_walks(const Boundaries& boundaries, const Cells& cells, const std::vector<Real>& areas,
                                    Real time) {
  std::vector<NormalWalk> walks;
  for (Index number = 0; number < boundaries.all().end; ++number) {
    const BoundaryFace& face = boundaries.faces()[number];
    if (!boundaries.condition_of(face).is_wall() || face.area == 0) continue;
    const CellLabel label = cells.label_of(face.cell);
    const Real share = areas[face.boundary] / walks_per_wall;
    if (share * std::abs(random_number(0, label.number)) >= face.area) continue;
    NormalWalk& walk = walks.emplace_back(
        NormalWalk{face.boundary, -face.normal, boundaries.condition_of(face).velocity.at(face.centre, time),
                   std::max(share, face.area), label.number, label.centre - face.centre});
    walk.inside.height = face.distance;
  }
  return walks;
}

/// Collective. All ranks get all walks, at their ends.
std::vector<NormalWalk> traced(std::vector<NormalWalk> walks, const Cells& cells, const Moments& moments) {
  const Communicator& communicator = cells.communicator();
  std::vector<NormalWalk> ended;
  while (!(walks = communicator.all_gather_lists(walks).values).empty()) {
    std::vector<NormalWalk> leaving;
    for (NormalWalk& walk : walks) {
      Index row = cells.row_of(walk.cell);
      if (row == no_index) continue;
      while (row != no_index &&
             walk.advance({moments[0][row], moments[1][row], moment_in(moments, 2, row)}, cells.neighbours(row)))
        row = cells.row_of(walk.cell);
      (row == no_index ? leaving : ended).push_back(walk);
    }
    walks = std::move(leaving);
  }
  return communicator.all_gather_lists(ended).values;
}

/// Over the area past which fluid flows.
Real median_cells(std::span<NormalWalk> walks) {
  std::ranges::sort(walks, {}, [](const NormalWalk& walk) { return walk.inside.cells; });
  const auto area_of = [](const NormalWalk& walk) { return walk.inside.speed > 0 ? walk.area : 0; };
  Real rest = 0;
  for (const NormalWalk& walk : walks) rest += area_of(walk) * (0.5 + 1e-9);  // Round-off must not decide a tie.
  for (const NormalWalk& walk : walks) {
    if ((rest -= area_of(walk)) < 0) return walk.inside.cells;
  }
  return 0;
}

}  // namespace

std::vector<WallResolution> resolution_of_walls(Geometry& geometry, const Moments& moments,
                                                const std::vector<WallLoad>& loads, Real viscosity, Real time) {
  const Boundaries& boundaries = geometry.boundaries();
  const auto count = static_cast<Index>(boundaries.conditions().size());
  std::vector<Real> areas(count);
  std::vector<Real> y_plus(2 * areas.size());  // The integrals, and then the maxima.
  for (Index number = 0; number < boundaries.all().end; ++number) {
    const BoundaryFace& face = boundaries.faces()[number];
    if (!boundaries.condition_of(face).is_wall() || face.area == 0) continue;
    const Real own = y_plus_of(face, loads[number].shear, viscosity);
    areas[face.boundary] += face.area;
    y_plus[face.boundary] += face.area * own;
    y_plus[count + face.boundary] = std::max(y_plus[count + face.boundary], own);
  }
  geometry.communicator().sum(areas);
  geometry.communicator().combine(y_plus, count);

  Ragged<NormalWalk> walks =
      group_by(traced(first_walks(boundaries, geometry.cells(), areas, time), geometry.cells(), moments), count,
               [](const NormalWalk& walk) { return walk.boundary; });
  std::vector<WallResolution> walls;
  for (Index wall = 0; wall < count; ++wall) {
    if (areas[wall] > 0)
      walls.push_back({wall, y_plus[wall] / areas[wall], y_plus[count + wall], median_cells(walks[wall])});
  }
  return walls;
}

}  // namespace eddyline
