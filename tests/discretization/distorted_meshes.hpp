#pragma once

#include <vector>

#include "tests/support/meshes.hpp"

namespace eddyline {

inline const Box duct{.periodic = {false, false, true}};

inline Mesh jittered(Mesh mesh, Real fraction = 0.3, unsigned seed = 3) {
  jitter(mesh, fraction, seed);
  return mesh;
}

/// Triangles, quadrilaterals among triangles, tetrahedra, hexahedra among prisms, graded and uniform hexahedra.
inline std::vector<Mesh> distorted_meshes(Box box, Index cells_in_2d, Index cells_in_3d) {
  std::vector<Mesh> meshes;
  for (const int dimension : {2, 3}) {
    box.dimension = dimension;
    box.cells.fill(dimension == 2 ? cells_in_2d : cells_in_3d);
    meshes.push_back(jittered(simplex_box(box)));
    meshes.push_back(jittered(mixed_box(box), 0.2));
  }
  meshes.push_back(make_box(box));
  box.grading = {1, 4, 2};
  meshes.push_back(make_box(box));
  return meshes;
}

}  // namespace eddyline
