#include "meshes/unstructured/facts.hpp"

#include <fmt/core.h>

#include <numbers>
#include <numeric>

#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

std::map<std::string, Index> count_shapes(const Mesh& mesh) {
  std::map<std::string, Index> shapes;
  for (int number = 0; number < cell_shape_count; ++number) {
    const auto shape = static_cast<CellShape>(number);
    if (const auto count = std::ranges::count(mesh.cell_shape, shape); count > 0) shapes.emplace(name_of(shape), count);
  }
  return shapes;
}

std::vector<BoundaryFacts> boundaries_of(const Mesh& mesh) {
  std::vector<BoundaryFacts> boundaries;
  for (std::size_t k = 0; k < mesh.boundary_names.size(); ++k) {
    boundaries.push_back({.name = mesh.boundary_names[k], .number = mesh.boundary_numbers[k]});
  }
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] == no_index) continue;
    BoundaryFacts& boundary = boundaries[mesh.face_boundary[face]];
    boundary.periodic = (boundary.periodic || boundary.faces == 0) && mesh.twin[face] != no_index;
    ++boundary.faces;
  }
  return boundaries;
}

struct FaceQuality {
  Real non_orthogonality = 0;
  Real skewness = 0;
};

/// Of a face between two cells, or one with a periodic twin.
FaceQuality quality_of(const Mesh& mesh, Index face) {
  const Index twin = mesh.twin[face];
  const Index owner = mesh.owner[face];
  const Vec3 to_face = mesh.face_centre[face] - mesh.cell_centre[owner];
  const Vec3 d =
      to_face + (mesh.cell_centre[mesh.across(owner, face)] - mesh.face_centre[twin == no_index ? face : twin]);
  const Vec3& S = mesh.face_area[face];
  return {std::atan2(norm(cross(d, S)), dot(d, S)) * 180 / std::numbers::pi,
          norm(to_face - dot(to_face, S) / dot(d, S) * d) / norm(d)};
}

void measure_faces(const Mesh& mesh, MeshFacts& facts) {
  struct Summary {
    FaceQuality worst;
    Real angles = 0;
    Index count = 0;

    void add(const Summary& other) {
      worst = {std::max(worst.non_orthogonality, other.worst.non_orthogonality),
               std::max(worst.skewness, other.worst.skewness)};
      angles += other.angles;
      count += other.count;
    }
  };
  const auto measure = [&](Index face, Summary& summary) {
    if (mesh.neighbour[face] == no_index && mesh.twin[face] < face) return;
    const FaceQuality quality = quality_of(mesh, face);
    summary.add({quality, quality.non_orthogonality, 1});
  };
  Summary all;
  for (const Summary& part : in_parts<Summary>(mesh.face_count(), measure)) all.add(part);
  facts.max_non_orthogonality = all.worst.non_orthogonality;
  facts.max_skewness = all.worst.skewness;
  facts.mean_non_orthogonality = all.angles / std::max(all.count, 1);
}

Real aspect_ratio(const Mesh& mesh, Index cell) {
  Real nearest = std::numeric_limits<Real>::max();
  Real farthest = 0;
  for (const Index face : mesh.cell_faces[cell]) {
    const Vec3& S = mesh.face_area[face];
    const Real distance = std::abs(dot(mesh.face_centre[face] - mesh.cell_centre[cell], S)) / norm(S);
    nearest = std::min(nearest, distance);
    farthest = std::max(farthest, distance);
  }
  return farthest / nearest;
}

}  // namespace

void PoorCellTally::add(const PoorCellTally& other) {
  count += other.count;
  if (other.worst > worst ||
      (other.worst == worst && std::ranges::lexicographical_compare(other.position.component, position.component))) {
    worst = other.worst;
    position = other.position;
  }
}

void PoorCells::add(const PoorCells& other) {
  non_orthogonality.add(other.non_orthogonality);
  skewness.add(other.skewness);
  volume_ratio.add(other.volume_ratio);
}

PoorCells find_poor_cells(const Mesh& mesh, std::span<const Index> cells) {
  const auto consider = [&](Index number, PoorCells& poor) {
    const Index cell = cells[number];
    Real angle = 0;
    Real skewness = 0;
    Real ratio = 0;
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      if (other == no_index) continue;
      const FaceQuality quality = quality_of(mesh, face);
      angle = std::max(angle, quality.non_orthogonality);
      skewness = std::max(skewness, quality.skewness);
      ratio = std::max(ratio, mesh.cell_volume[other] / mesh.cell_volume[cell]);
    }
    const Vec3& centre = mesh.cell_centre[cell];
    if (angle > PoorCells::non_orthogonality_threshold) poor.non_orthogonality.add({1, angle, centre});
    if (skewness > PoorCells::skewness_threshold) poor.skewness.add({1, skewness, centre});
    if (ratio > PoorCells::volume_ratio_threshold) poor.volume_ratio.add({1, ratio, centre});
  };
  PoorCells all;
  for (const PoorCells& part : in_parts<PoorCells>(static_cast<Index>(cells.size()), consider)) all.add(part);
  return all;
}

std::string describe_poor_cells(const PoorCells& poor, int dimension) {
  std::string lines;
  const auto add_line = [&](const PoorCellTally& tally, const std::string& measure, const std::string& worst) {
    if (tally.count == 0) return;
    lines += fmt::format("  {} with {}; the worst has {}, at {}\n", tally.count, measure, worst,
                         position_text(tally.position, dimension));
  };
  add_line(poor.non_orthogonality,
           fmt::format("non-orthogonality above {:g} degrees", PoorCells::non_orthogonality_threshold),
           fmt::format("{:.1f}", poor.non_orthogonality.worst));
  add_line(poor.skewness, fmt::format("skewness above {:g}", PoorCells::skewness_threshold),
           fmt::format("{:.3g}", poor.skewness.worst));
  add_line(poor.volume_ratio,
           fmt::format("a volume ratio to a neighbour beyond 1:{:g}", PoorCells::volume_ratio_threshold),
           fmt::format("1:{:.0f}", poor.volume_ratio.worst));
  return lines.empty() ? "Poor cells: none\n" : "Poor cells:\n" + lines;
}

DisjointSets connected_parts(const Mesh& mesh, PeriodicPairs pairs) {
  DisjointSets parts(mesh.cell_count());
  for (Index face = 0; face < mesh.face_count(); ++face) {
    const Index other = pairs == PeriodicPairs::join ? mesh.across(mesh.owner[face], face) : mesh.neighbour[face];
    if (other != no_index) parts.join(mesh.owner[face], other);
  }
  return parts;
}

Index count_regions(const Mesh& mesh) {
  DisjointSets parts = connected_parts(mesh, PeriodicPairs::join);
  Index regions = 0;
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) regions += parts.of(cell) == cell ? 1 : 0;
  return regions;
}

MeshFacts facts_of(const Mesh& mesh) {
  const Bounds bounds = bounds_of(mesh.points);
  MeshFacts facts{.dimension = mesh.dimension,
                  .cells = mesh.cell_count(),
                  .shapes = count_shapes(mesh),
                  .faces = mesh.face_count(),
                  .points = static_cast<Index>(mesh.points.size()),
                  .lower = bounds.lower,
                  .upper = bounds.upper,
                  .volume = static_cast<Real>(std::accumulate(mesh.cell_volume.begin(), mesh.cell_volume.end(), 0.0L)),
                  .boundaries = boundaries_of(mesh),
                  .smallest_cell = std::ranges::min(mesh.cell_volume),
                  .largest_cell = std::ranges::max(mesh.cell_volume)};
  measure_faces(mesh, facts);
  std::vector<Index> cells(mesh.cell_count());
  std::iota(cells.begin(), cells.end(), 0);
  facts.poor_cells = find_poor_cells(mesh, cells);
  facts.max_aspect_ratio =
      std::ranges::max(tabulate(mesh.cell_count(), [&](Index cell) { return aspect_ratio(mesh, cell); }));
  if (mesh.flattening) {
    facts.area = facts.volume;
    facts.thickness = mesh.flattening->thickness;
    facts.volume *= mesh.flattening->thickness;
    for (const Flattening::Patch& patch : mesh.flattening->patches) {
      facts.boundaries.push_back({.name = patch.name, .faces = patch.faces, .empty = true});
    }
  }
  return facts;
}

}  // namespace eddyline
