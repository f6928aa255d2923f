#include "drivers/io/vtk_block_piece.hpp"

#include <vtkCellArray.h>
#include <vtkCellType.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkTypeInt32Array.h>
#include <vtkTypeInt64Array.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_map>
#include <utility>

#include "drivers/io/checksum.hpp"
#include "drivers/io/vtk_file.hpp"

namespace eddyline {
namespace {

/// Gives each corner of a cell one number, whichever leaves and levels share it.
class Corners {
 public:
  Corners(const Box& box, vtkPoints& points) : box_(box), points_(points) {}

  /// `position` counts the cells of that level.
  Index number(int level, Coordinates position) {
    // A point belongs to the coarsest level that has it.
    for (; level > 0 && (position[0] | position[1] | position[2]) % 2 == 0; --level) {
      for (int axis = 0; axis < 3; ++axis) position[axis] /= 2;
    }
    const Key key{level, position[0] / leaf_width, position[1] / leaf_width, position[2] / leaf_width};
    if (key != last_key_) {
      last_key_ = key;
      last_block_ = &blocks_.try_emplace(key, square(leaf_width) * (box_.dimension == 3 ? leaf_width : 1), no_index)
                         .first->second;
    }
    Index slot = 0;
    for (int axis = 2; axis >= 0; --axis) slot = slot * leaf_width + position[axis] % leaf_width;
    Index& known = (*last_block_)[slot];
    if (known == no_index) known = add_point(level, position);
    return known;
  }

 private:
  using Key = std::array<Index, 4>;  ///< The level, and the position of a block of points.
  struct Hash {
    std::size_t operator()(const Key& key) const { return checksum<Index>(key); }
  };

  Index add_point(int level, const Coordinates& position) {
    Vec3 x{};
    for (int axis = 0; axis < box_.dimension; ++axis) {
      const Real share = position[axis] / static_cast<Real>(Offset{box_.cells[axis]} << level);
      x[axis] = (1 - share) * box_.lower[axis] + share * box_.upper[axis];
    }
    return static_cast<Index>(points_.InsertNextPoint(x.component));
  }

  const Box& box_;
  vtkPoints& points_;
  std::unordered_map<Key, std::vector<Index>, Hash> blocks_;
  Key last_key_{no_index};
  std::vector<Index>* last_block_ = nullptr;
};

/// `Array` holds the connectivity. The cells of one leaf follow each other.
template <class Array>
void set_cells(const Forest& forest, const std::vector<Index>& cells, vtkUnstructuredGrid& grid) {
  constexpr int row = leaf_width + 1;
  const int corner_count = 1 << forest.dimension();
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  vtkNew<Array> starts;
  vtkNew<Array> connectivity;
  auto* start = starts->WritePointer(0, std::ssize(cells) + 1);
  auto* next = connectivity->WritePointer(0, corner_count * std::ssize(cells));
  for (Offset i = 0; i <= std::ssize(cells); ++i) start[i] = corner_count * i;

  Corners corners(forest.box(), *points);
  std::array<Index, row * row * row> of_leaf{};  // Spares most look-ups.
  for (Index last_leaf = no_index; const Index cell : cells) {
    const Index leaf = cell / forest.cells_per_leaf();
    if (std::exchange(last_leaf, leaf) != leaf) of_leaf.fill(no_index);
    const Coordinates first = forest.cell_position(cell);
    const Index first_slot = first[0] % leaf_width + row * (first[1] % leaf_width + row * (first[2] % leaf_width));
    for (int corner = 0; corner < corner_count; ++corner) {  // With x fastest, as VTK orders them.
      const Coordinates step{corner & 1, corner >> 1 & 1, corner >> 2};
      Index& number = of_leaf[first_slot + step[0] + row * (step[1] + row * step[2])];
      if (number == no_index) number = corners.number(forest.leaves()[leaf].level, first + step);
      *next++ = number;
    }
  }

  vtkNew<vtkCellArray> cell_array;
  cell_array->SetData(starts, connectivity);
  grid.SetPoints(points);
  grid.SetCells(forest.dimension() == 3 ? VTK_VOXEL : VTK_PIXEL, cell_array);
}

template <class T>
void keep_fluid(const std::vector<Real>& fluid_share, std::vector<T>& values, int components = 1) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (fluid_share[i / components] > 0) values[kept++] = values[i];
  }
  values.resize(kept);
}

}  // namespace

Index write_vtk_block_piece(const std::filesystem::path& file, const ForestShare& share, FlowFields fields) {
  const Forest& forest = share.forest;
  std::vector<Index> cells;
  cells.reserve(share.part.leaves.size() * forest.cells_per_leaf());
  for (const Index leaf : share.part.leaves) {
    for (int i = 0; i < forest.cells_per_leaf(); ++i) cells.push_back(leaf * forest.cells_per_leaf() + i);
  }
  if (const std::vector<Real> fluid_share = fields["fluid_share"].values; !fluid_share.empty()) {
    keep_fluid(fluid_share, cells);
    for (NamedField& field : fields.arrays) keep_fluid(fluid_share, field.values, field.components);
  }
  if (cells.empty()) return 0;

  vtkNew<vtkUnstructuredGrid> grid;
  if (std::ssize(cells) << forest.dimension() <= std::numeric_limits<std::int32_t>::max()) {
    set_cells<vtkTypeInt32Array>(forest, cells, *grid);
  } else {
    set_cells<vtkTypeInt64Array>(forest, cells, *grid);
  }
  std::vector<GlobalIndex> numbers(cells.size());
  std::ranges::transform(cells, numbers.begin(), [&](Index cell) { return share.part.number_of_cell(forest, cell); });
  write_vtk_file(file, numbers, fields, *grid);
  return static_cast<Index>(cells.size());
}

}  // namespace eddyline
