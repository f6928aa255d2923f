#include "drivers/grids/precision/grid_survey.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel/threaded_lists.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "drivers/grids/mesh_grid.hpp"

namespace eddyline {
namespace {

/// As in a box, the thickness is the volume over the largest face, and the length is twice the way to the farthest.
std::pair<Real, Real> sizes_of(const Mesh& mesh, Index cell) {
  Real squared_area = 0;
  Real squared_reach = 0;
  for (const Index face : mesh.cell_faces[cell]) {
    const Vec3 offset = mesh.face_centre[face] - mesh.cell_centre[cell];
    squared_area = std::max(squared_area, dot(mesh.face_area[face], mesh.face_area[face]));
    squared_reach = std::max(squared_reach, dot(offset, offset));
  }
  return {mesh.cell_volume[cell] / std::sqrt(squared_area), 2 * std::sqrt(squared_reach)};
}

std::pair<Real, Real> sizes_of(const Bounds& cell, int dimension) {
  const Vec3 sides = cell.upper - cell.lower;
  const auto [thickness, length] = std::ranges::minmax(std::span(sides.component, dimension));
  return {thickness, length};
}

}  // namespace

GridSurvey survey_grid(const Grid& grid, Real aspect_ratio, const Communicator& communicator) {
  const auto* unstructured = dynamic_cast<const MeshGrid*>(&grid);
  // A leaf's first and last cell stand for the others.
  const int run = unstructured != nullptr ? 1 : blocks::LeafShape{grid.dimension()}.cells() / 2;
  const auto add_cell = [&](Index i, GridSurvey& part) {
    const Index row = i * run + i % 2 * (run - 1);
    const auto [thickness, length] =
        unstructured != nullptr ? sizes_of(unstructured->subdomain().mesh, unstructured->subdomain().cells[row])
                                : sizes_of(grid.bounds_of(row), grid.dimension());
    part.centres.include(grid.centre_of(row));
    part.thinnest = std::min(part.thinnest, thickness);
    part.longest = std::max(part.longest, length);
    part.stretched_share += length > aspect_ratio * thickness ? run : 0;
  };
  const auto joined = [](const std::vector<GridSurvey>& parts) {
    GridSurvey whole;
    for (const GridSurvey& part : parts) {
      if (part.longest == 0) continue;
      whole.centres.include(part.centres.lower);
      whole.centres.include(part.centres.upper);
      whole.thinnest = std::min(whole.thinnest, part.thinnest);
      whole.longest = std::max(whole.longest, part.longest);
      whole.stretched_share += part.stretched_share;
    }
    return whole;
  };
  GridSurvey survey = joined(communicator.all_gather(joined(in_parts<GridSurvey>(grid.row_count() / run, add_cell))));
  survey.stretched_share /= static_cast<Real>(grid.cell_count());
  return survey;
}

}  // namespace eddyline
