/// What one rank holds of a mesh: its own cells, and the overlap of other ranks' cells around them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// The overlap reaches this many faces from the own cells. A face's pressure coefficient depends on the gradients of
/// cells three faces away, and those on the centres of their neighbours.
constexpr int overlap_layers = 4;

struct MeshShare {
  /// It has all boundaries of the whole mesh, with faces or without. A face at which the overlap ends has no neighbour,
  /// no twin and no boundary.
  Mesh mesh;
  std::vector<GlobalIndex> numbers;  ///< Of each cell in the whole mesh.
  std::vector<int> ranks;            ///< The one that owns each cell.
  int rank = 0;                      ///< The one that holds this share.
  GlobalIndex total_cells = 0;       ///< Of the whole mesh.
  /// The cell with each number, if the numbers do not ascend. Only a rank that is alone may have them so.
  std::vector<Index> cell_of_number;

  bool owns(Index cell) const { return ranks[cell] == rank; }
  std::vector<Index> own_cells() const;
  /// The same in the order of their numbers.
  std::vector<Index> own_cells_by_number() const { return cell_of_number.empty() ? own_cells() : cell_of_number; }
  /// The own cell that has this number in the whole mesh, or `no_index`.
  Index own_cell(GlobalIndex number) const;
};

/// The share of a rank that is alone.
MeshShare whole_share(Mesh mesh);

/// `cells` and those up to `layers` faces away from them, in ascending order.
std::vector<Index> with_surroundings(const Mesh& mesh, std::span<const Index> cells, int layers);

/// The other points keep their order.
void drop_unused_points(Mesh& mesh);

/// Drops the cells beyond the overlap.
void trim(MeshShare& share);

/// Collective. Of the whole mesh.
Bounds bounds_of(const MeshShare& share, const Communicator& communicator);

/// The numbers that `refine` would give in the whole mesh.
struct ChildNumbers {
  std::vector<GlobalIndex> first;  ///< Of each cell of a share.
  GlobalIndex total = 0;
};

/// Collective.
ChildNumbers number_children(const MeshShare& share, const Communicator& communicator);

/// Uniform refinement. Children stay with their parent's rank.
/// Each rank refines its overlap too, and so talks to no other.
MeshShare refine(const MeshShare& share, const ChildNumbers& children);

}  // namespace eddyline
