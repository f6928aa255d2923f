/// An OpenFOAM mesh as its files give it.
#pragma once

#include <vector>

#include "meshes/io/openfoam/foam_file.hpp"
#include "meshes/unstructured/assemble.hpp"

namespace eddyline {

struct PolyMesh {
  std::vector<Vec3> points;
  Ragged<Index> faces;  ///< Those between cells come first, then those of each patch.
  std::vector<Index> owner;
  std::vector<Index> neighbour;    ///< Only for the faces between cells.
  std::vector<FoamPatch> patches;  ///< Only those that have faces.
  Index cell_count = 0;
};

/// Turns a mesh that is one cell thick between `empty` patches into 2D parts, and returns what that leaves out.
Flattening flatten(const PolyMesh& mesh, MeshParts& parts);

}  // namespace eddyline
