/// A mesh's size and quality.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/disjoint_sets.hpp"
#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

struct BoundaryFacts {
  std::string name;
  int number = 0;  ///< Of its group in the file, or 0.
  Index faces = 0;
  bool periodic = false;  ///< Whether all its faces have twins.
  bool empty = false;     ///< Whether it is the front or back of a flattened mesh, and so needs no condition.
};

/// The cells that are beyond the threshold of one measure of quality.
struct PoorCellTally {
  GlobalIndex count = 0;
  Real worst = 0;   ///< The largest value among them.
  Vec3 position{};  ///< The centre of the cell that has it. Of several, the first by x, then y, then z.

  void add(const PoorCellTally& other);
};

/// A cell is as non-orthogonal and as skewed as the worst of its faces. The thresholds are those of OpenFOAM's
/// checkMesh.
struct PoorCells {
  static constexpr Real non_orthogonality_threshold = 70;
  static constexpr Real skewness_threshold = 4;
  static constexpr Real volume_ratio_threshold = 100;

  PoorCellTally non_orthogonality;
  PoorCellTally skewness;
  PoorCellTally volume_ratio;  ///< The volume of a cell's largest neighbour over its own.

  void add(const PoorCells& other);
};

struct MeshFacts {
  int dimension = 3;
  Index cells = 0;
  std::map<std::string, Index> shapes;  ///< How many cells are a "tetrahedron", and so on.
  Index faces = 0;
  Index points = 0;
  Vec3 lower{};  ///< Of the bounding box.
  Vec3 upper{};

  Real volume = 0;                ///< The area in 2D, except that a flattened mesh gives the volume of its file.
  std::optional<Real> area;       ///< Of a flattened mesh.
  std::optional<Real> thickness;  ///< Of a flattened mesh.
  std::vector<BoundaryFacts> boundaries;

  Real smallest_cell = 0;  ///< By volume, or area in 2D.
  Real largest_cell = 0;
  /// The angle in degrees between a face's normal and the line d that joins the centres of its two cells.
  Real max_non_orthogonality = 0;
  Real mean_non_orthogonality = 0;
  /// The distance from a face's centre to where d crosses it, over the length of d.
  Real max_skewness = 0;
  /// The largest distance from a cell's centre to the plane of one of its faces, over the smallest.
  Real max_aspect_ratio = 0;
  PoorCells poor_cells;
};

MeshFacts facts_of(const Mesh& mesh);

/// Among `cells`, whose neighbours the mesh must have.
PoorCells find_poor_cells(const Mesh& mesh, std::span<const Index> cells);

/// Whole lines, and just one if there are none.
std::string describe_poor_cells(const PoorCells& poor, int dimension);

enum class PeriodicPairs { join, ignored };

/// The sets of cells that faces join.
DisjointSets connected_parts(const Mesh& mesh, PeriodicPairs pairs);

/// The number of parts that no face and no periodic pair joins.
Index count_regions(const Mesh& mesh);

}  // namespace eddyline
