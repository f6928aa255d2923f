/// Small distorted meshes of every kind of cell, and what must hold for any mesh.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "tests/support/meshes.hpp"

namespace eddyline {

/// For sums of up to some thousand terms, of lengths near 1.
constexpr Real round_off = 1e-12;

/// Six pyramids around the centre of each cell.
inline Mesh pyramid_box(const Box& box) {
  return cut_box(box, [](std::span<const Index> corners, Index, MeshParts& parts) {
    const auto apex = static_cast<Index>(parts.points.size());
    parts.points.push_back(Polygon{parts.points, corners}.mean());
    for_each_face(CellShape::hexahedron, corners, [&](std::span<const Index> f) {
      parts.add_cell(CellShape::pyramid, std::array{f[3], f[2], f[1], f[0], apex});
    });
  });
}

/// The faces around the cells that `is_inside` selects, pointing outwards.
inline Ragged<Index> surface_of(const Mesh& mesh, const std::function<bool(Index)>& is_inside) {
  Ragged<Index> surface;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    const bool has_neighbour = mesh.neighbour[face] != no_index && is_inside(mesh.neighbour[face]);
    if (is_inside(mesh.owner[face]) == has_neighbour) continue;
    surface.append(mesh.face_points[face]);
    if (has_neighbour) std::ranges::reverse(surface[surface.size() - 1]);
  }
  return surface;
}

/// Polyhedra of ten faces, each made of two cells of a box that has an even number along x.
inline Mesh polyhedron_box(const Box& box) {
  const Mesh grid = make_box(box);
  return cut_box(box, [&](std::span<const Index>, Index cell, MeshParts& parts) {
    if (cell % 2 == 0) parts.add_polyhedron(surface_of(grid, [&](Index other) { return other / 2 == cell / 2; }));
  });
}

struct Sample {
  std::string name;
  Box box;
  Mesh mesh;
};

/// One mesh of each mix of standard cells. The seed chooses the box, its periodic axes and the distortion.
inline std::vector<Sample> standard_samples(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<Real> uniform(0.5, 2);
  Box solid;
  for (int axis = 0; axis < 3; ++axis) {
    solid.lower[axis] = -uniform(random);
    solid.upper[axis] = uniform(random);
    solid.cells[axis] = static_cast<Index>(1 + random() % 4);
    solid.periodic[axis] = random() % 2 == 0;
    solid.grading[axis] = solid.cells[axis] >= 3 ? uniform(random) : 1;
  }
  Box plane = solid;
  plane.dimension = 2;
  std::vector<Sample> samples{{"triangles", plane, simplex_box(plane, seed)},
                              {"quadrilaterals", plane, make_box(plane)},
                              {"triangles and quadrilaterals", plane, mixed_box(plane)},
                              {"tetrahedra", solid, simplex_box(solid)},
                              {"pyramids", solid, pyramid_box(solid)},
                              {"prisms and hexahedra", solid, mixed_box(solid)},
                              {"hexahedra", solid, make_box(solid)}};
  for (Sample& sample : samples) {
    sample.name += ", seed " + std::to_string(seed);
    jitter(sample.mesh, 0.25, seed);
  }
  return samples;
}

inline Real volume_of(const Mesh& mesh) {
  return std::accumulate(mesh.cell_volume.begin(), mesh.cell_volume.end(), 0.0);
}

inline Index count_twins(const Mesh& mesh) {
  return mesh.face_count() - static_cast<Index>(std::ranges::count(mesh.twin, no_index));
}

inline std::map<std::string, Real> boundary_areas(const Mesh& mesh) {
  std::map<std::string, Real> areas;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] == no_index)
      areas[mesh.boundary_names[mesh.face_boundary[face]]] += norm(mesh.face_area[face]);
  }
  return areas;
}

inline bool have_equal_boundaries(const Mesh& a, const Mesh& b) {
  return std::ranges::equal(boundary_areas(a), boundary_areas(b), [](const auto& x, const auto& y) {
    return x.first == y.first && std::abs(x.second - y.second) < round_off * x.second;
  });
}

/// The first way in which a mesh breaks the promises of `Mesh`, or nothing.
inline std::string flaw_of(const Mesh& mesh, Real tolerance = round_off) {
  std::vector<int> uses(mesh.face_count(), 0);
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    Vec3 sum{};
    Real surface = 0;
    for (const Index face : mesh.cell_faces[cell]) {
      if (mesh.owner[face] != cell && mesh.neighbour[face] != cell) return "a cell lists a face of others";
      sum += outward_area(mesh, cell, face);
      surface += norm(mesh.face_area[face]);
      ++uses[face];
    }
    if (!(norm(sum) < tolerance * surface)) return "a cell is not closed";
    if (!(mesh.cell_volume[cell] > 0)) return "a cell has no volume";
  }
  for (Index face = 0; face < mesh.face_count(); ++face) {
    const bool is_inner = mesh.neighbour[face] != no_index;
    const Vec3& S = mesh.face_area[face];
    if (uses[face] != (is_inner ? 2 : 1)) return "a face is missing from a cell";
    if (is_inner != (mesh.face_boundary[face] == no_index)) return "a face is both or neither of inner and named";
    if (norm(Polygon{mesh.points, mesh.face_points[face]}.area() - S) > tolerance * norm(S))
      return "a face is reversed";
    const Index twin = mesh.twin[face];
    if (twin == no_index) continue;
    if (is_inner || mesh.twin[twin] != face) return "a twin is not mutual";
    if (norm(S + mesh.face_area[twin]) > tolerance * norm(S)) return "twins differ in area";
  }
  return {};
}

/// What the user is told about the InputError that `action` throws.
inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.describe();
  }
  return "accepted";
}

/// The notes and warnings that `action` prints.
inline std::string log_of(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  log::set_level(log::Level::info);
  const std::string refusal = refusal_of(action);
  log::set_level(log::Level::silent);
  return testing::internal::GetCapturedStderr() + (refusal == "accepted" ? "" : refusal);
}

}  // namespace eddyline
