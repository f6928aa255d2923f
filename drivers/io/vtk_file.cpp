#include "drivers/io/vtk_file.hpp"

#include <fmt/core.h>
#include <vtkCellType.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <numeric>
#include <span>
#include <unordered_map>
#include <utility>

#include "core/parallel/threaded_lists.hpp"
#include "drivers/io/checksum.hpp"

namespace eddyline {
namespace {

struct VtkCells {
  std::vector<Vec3> points;
  std::vector<std::uint8_t> types;
  Ragged<Index> corners;
  /// For a polyhedron, the count of its faces; then, for each, the count of its points and those, anticlockwise from
  /// outside.
  Ragged<Index> faces;
};

void write_cells(const std::filesystem::path& file, const VtkCells& cells,
                 const std::function<void(VtkXmlFile&)>& add_cell_data) {
  const Offset count = std::ssize(cells.types);
  VtkXmlFile xml("UnstructuredGrid", "");
  xml.add_line(
      fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<CellData>", cells.points.size(), count));
  add_cell_data(xml);
  xml.add_line("</CellData>\n<Points>");
  xml.add_values<double>("Points", 3, 3 * std::ssize(cells.points),
                         [&](Offset i) { return cells.points[i / 3].component[i % 3]; });
  xml.add_line("</Points>\n<Cells>");
  const auto add_lists = [&](const char* name, const char* ends, const Ragged<Index>& lists) {
    xml.add_array(name, 1, std::ssize(lists.values), [&lists] { return std::span(lists.values); });
    with_integer(lists.start.back() > std::numeric_limits<std::int32_t>::max(), [&]<class T>(T /*zero*/) {
      xml.add_values<T>(ends, 1, count, [&lists](Index i) { return lists.length(i) > 0 ? lists.start[i + 1] : -1; });
    });
  };
  add_lists("connectivity", "offsets", cells.corners);
  xml.add_array("types", 1, count, [&] { return std::span(cells.types); });
  if (!cells.faces.values.empty()) add_lists("faces", "faceoffsets", cells.faces);
  xml.add_line("</Cells>\n</Piece>");
  xml.write(file);
}

std::vector<Index> first_rows(Index count) {
  return large_vector<Index>(count, [](Offset row) { return row; });
}

/// VTK 9.1 and 9.7 want opposite orders of a wedge's corners, so a prism is given by its faces.
VTKCellType vtk_type(CellShape shape) {
  switch (shape) {
    case CellShape::triangle: return VTK_TRIANGLE;
    case CellShape::quadrilateral: return VTK_QUAD;
    case CellShape::polygon: return VTK_POLYGON;
    case CellShape::tetrahedron: return VTK_TETRA;
    case CellShape::pyramid: return VTK_PYRAMID;
    case CellShape::hexahedron: return VTK_HEXAHEDRON;
    case CellShape::prism:
    case CellShape::polyhedron: break;
  }
  return VTK_POLYHEDRON;
}

/// Keeps the points that `cells` use, and returns the new number of each.
std::vector<Index> take_points(const Mesh& mesh, const std::vector<Index>& cells, std::vector<Vec3>& points) {
  std::vector<Index> number(mesh.points.size());
  parallel_for(static_cast<Index>(cells.size()), [&](Index row) {
    for (const Index point : mesh.cell_points[cells[row]])
      std::atomic_ref(number[point]).store(1, std::memory_order_relaxed);
  });
  points.reserve(mesh.points.size());
  for (std::size_t point = 0; point < number.size(); ++point) {
    if (std::exchange(number[point], static_cast<Index>(points.size())) != 0) points.push_back(mesh.points[point]);
  }
  return number;
}

VtkCells cells_of(const Mesh& mesh, const std::vector<Index>& cells) {
  const auto count = static_cast<Index>(cells.size());
  VtkCells made;
  const std::vector<Index> number = take_points(mesh, cells, made.points);
  made.types = large_vector<std::uint8_t>(count, [&](Offset row) { return vtk_type(mesh.cell_shape[cells[row]]); });
  made.corners = collect_lists<Index>(count, [&](Index row, std::vector<Index>& list) {
    for (const Index point : mesh.cell_points[cells[row]]) list.push_back(number[point]);
  });
  made.faces = collect_lists<Index>(count, [&](Index row, std::vector<Index>& list) {
    if (made.types[row] != VTK_POLYHEDRON) return;
    list.push_back(mesh.cell_faces.length(cells[row]));
    for (const Index face : mesh.cell_faces[cells[row]]) {
      const std::span<const Index> points = mesh.face_points[face];
      list.push_back(static_cast<Index>(points.size()));
      for (std::size_t i = 0; i < points.size(); ++i)
        list.push_back(number[points[mesh.owner[face] == cells[row] ? i : points.size() - 1 - i]]);
    }
  });
  return made;
}

/// Gives each corner of a cell one number, whichever leaves and levels share it.
class Corners {
 public:
  Corners(const Forest& forest, std::vector<Vec3>& points)
      : box_(forest.box()), grading_(forest.grading()), points_(points) {}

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
      x[axis] = grading_.is_graded(axis) ? grading_.coordinate(axis, level, position[axis])
                                         : (1 - share) * box_.lower[axis] + share * box_.upper[axis];
    }
    points_.push_back(x);
    return static_cast<Index>(points_.size()) - 1;
  }

  const Box& box_;
  const Grading& grading_;
  std::vector<Vec3>& points_;
  std::unordered_map<Key, std::vector<Index>, Hash> blocks_;
  Key last_key_{no_index};
  std::vector<Index>* last_block_ = nullptr;
};

/// The cells of one leaf follow each other.
VtkCells cells_of(const Forest& forest, const std::vector<Index>& cells) {
  constexpr int row = leaf_width + 1;
  const int corner_count = 1 << forest.dimension();
  VtkCells made;
  made.types.assign(cells.size(), forest.dimension() == 3 ? VTK_VOXEL : VTK_PIXEL);
  made.corners = {large_vector<Offset>(std::ssize(cells) + 1, [&](Offset i) { return corner_count * i; }),
                  large_vector<Index>(corner_count * std::ssize(cells))};
  auto next = made.corners.values.begin();

  Corners corners(forest, made.points);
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
  return made;
}

}  // namespace

void write_vtk_piece(const std::filesystem::path& file, const Subdomain& subdomain, const FlowFields& fields,
                     VtkTypes types) {
  const std::vector<Index> rows = first_rows(subdomain.cell_count());
  write_cells(file, cells_of(subdomain.mesh, subdomain.cells), [&](VtkXmlFile& xml) {
    xml.add_fields(fields.arrays, rows, types);
    xml.add_numbers([&subdomain](Index row) { return subdomain.numbers[subdomain.cells[row]]; }, rows, types);
  });
}

Index write_vtk_block_piece(const std::filesystem::path& file, const ForestShare& share, const FlowFields& fields,
                            VtkTypes types) {
  const int per_leaf = share.forest.cells_per_leaf();
  const auto cell_of = [&](Index row) { return share.part.leaves[row / per_leaf] * per_leaf + row % per_leaf; };
  const std::vector<Real>& fluid_share = fields["fluid_share"].values;
  const std::vector<Index> rows = collect<Index>(share.part.leaf_count() * per_leaf, [&](Index row, auto& kept) {
    if (fluid_share.empty() || fluid_share[row] > 0) kept.push_back(row);
  });
  if (rows.empty()) return 0;
  const std::vector<Index> cells = large_vector<Index>(std::ssize(rows), [&](Offset i) { return cell_of(rows[i]); });
  const auto number_of = [&](Index row) { return share.part.number_of_cell(share.forest, cell_of(row)); };
  write_cells(file, cells_of(share.forest, cells), [&](VtkXmlFile& xml) {
    xml.add_fields(fields.arrays, rows, types);
    xml.add_numbers(number_of, rows, types);
  });
  return static_cast<Index>(rows.size());
}

void write_vtk_polygons(const std::filesystem::path& file, Ragged<Vec3> polygons,
                        const std::vector<NamedField>& fields) {
  VtkCells cells;
  cells.types = large_vector<std::uint8_t>(polygons.size(),
                                           [&](Index i) { return polygons.length(i) == 2 ? VTK_LINE : VTK_POLYGON; });
  const std::vector<Index> rows = first_rows(polygons.size());
  cells.corners = {std::move(polygons.start), first_rows(static_cast<Index>(polygons.values.size()))};
  cells.points = std::move(polygons.values);
  write_cells(file, cells, [&](VtkXmlFile& xml) { xml.add_fields(fields, rows, {}); });
}

std::string join_vtk_pieces(const std::vector<std::string>& pieces, const FlowFields& fields, VtkTypes types) {
  std::string lines = fmt::format(R"(<PPoints>
  <PDataArray type="Float64" Name="Points" NumberOfComponents="3"/>
</PPoints>
<PCellData>
{}</PCellData>
)",
                                  declare_piece_arrays(fields.arrays, types));
  for (const std::string& piece : pieces) lines += fmt::format("<Piece Source=\"{}\"/>\n", piece);
  return vtk_xml_text("PUnstructuredGrid", R"(GhostLevel="0")", lines);
}

}  // namespace eddyline
