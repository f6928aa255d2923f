/// SU2's native format: keywords with a value, each followed by as many lines of numbers as it says.

#include <fmt/core.h>

#include <map>

#include "core/spelling.hpp"
#include "core/text_file.hpp"
#include "meshes/io/cell_order.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

class Su2Parser {
 public:
  explicit Su2Parser(const std::filesystem::path& file) : in_(file, read_text_file(file)) { parts_.dimension = 0; }

  MeshParts parse() && {
    warn_if_cut_short(in_.place().file, in_.text());
    std::map<std::string_view, bool> is_read;
    for (; has_line(); in_.skip_line()) {
      const auto [key, value] = keyword();
      if (key == "NZONE" && count(value) > 1) in_.fail("the mesh has several zones", "export it as one zone");
      if (key == "NDIME") parts_.dimension = count(value);
      if (key != "NELEM" && key != "NPOIN" && key != "NMARK") continue;
      if (parts_.dimension != 2 && parts_.dimension != 3) in_.fail("NDIME must come first, and be 2 or 3");
      if (std::exchange(is_read[key], true))
        in_.fail(fmt::format("{} is given twice", key), "export the mesh as one zone");
      for (Index left = count(value); left > 0; --left)
        key == "NELEM" ? read_cell() : key == "NPOIN" ? read_point() : read_marker();
    }
    for (const char* key : {"NELEM", "NPOIN"}) {
      if (!is_read[key]) in_.fail(fmt::format("the file has no {}", key), "it is no SU2 mesh, or was cut short");
    }
    // The points may come after the cells.
    for (Index cell = 0; cell < cells_.size(); ++cell) parts_.add_cell(shapes_[cell], cells_[cell]);
    for (Index face = 0; face < faces_.size(); ++face) parts_.name_face(markers_[face], faces_[face]);
    return std::move(parts_);
  }

 private:
  /// Passes over comments and blank lines.
  bool has_line() {
    while (in_.peek().starts_with('%')) in_.skip_line();
    return !in_.peek().empty();
  }

  void next_line() {
    in_.skip_line();
    if (!has_line()) in_.fail_at_end();
  }

  /// What stands before and after the "=" of this line.
  std::pair<std::string_view, std::string_view> keyword() const {
    const std::string_view line = in_.rest_of_line();
    const std::size_t sign = line.find('=');
    if (sign == std::string_view::npos) return {};
    return {trimmed(line.substr(0, sign)), trimmed(line.substr(sign + 1))};
  }

  std::string_view value_of(std::string_view key) {
    next_line();
    if (keyword().first != key) in_.fail_on(in_.peek(), key);
    return keyword().second;
  }

  Index count(std::string_view value) const {
    const std::optional<std::int64_t> number = parse_number<std::int64_t>(value.substr(0, value.find_first_of(" \t%")));
    if (!number) in_.fail_on(value, "a whole number");
    return in_.plausible_count(*number, 1);
  }

  /// Lines may end with numbers of their own, so one that is too short must not borrow from the next.
  template <class T>
  T number_in_line() {
    if (trimmed(in_.rest_of_line()).empty()) in_.fail("the line has too few numbers");
    return in_.number<T>();
  }

  /// Appends the element's corners. Types and the order of corners are VTK's.
  CellShape read_element(int dimension, Ragged<Index>& corners) {
    static const std::map<int, CellShape> shapes{{5, CellShape::triangle},     {9, CellShape::quadrilateral},
                                                 {10, CellShape::tetrahedron}, {12, CellShape::hexahedron},
                                                 {13, CellShape::prism},       {14, CellShape::pyramid}};
    next_line();
    const int type = in_.number<int>();
    const auto found = shapes.find(type);
    if (dimension == 1 ? type != 3 : found == shapes.end() || dimension_of(found->second) != dimension)
      in_.fail(fmt::format("type {} is no element of {} dimensions", type, dimension));
    const CellShape shape = dimension == 1 ? CellShape::polygon : found->second;
    for (int left = dimension == 1 ? 2 : corner_count(shape); left > 0; --left)
      corners.values.push_back(number_in_line<Index>());
    corners.close_list();
    return shape;
  }

  void read_cell() { shapes_.push_back(read_element(parts_.dimension, cells_)); }

  void read_point() {
    next_line();
    Vec3& point = parts_.points.emplace_back();
    for (int axis = 0; axis < parts_.dimension; ++axis) point[axis] = number_in_line<Real>();
  }

  void read_marker() {
    const std::string name = as_utf8(value_of("MARKER_TAG"));
    if (name == "SEND_RECEIVE") in_.fail("the mesh has halo cells", "use the mesh as it was before SU2 divided it");
    const Index boundary = parts_.add_boundary(name);
    for (Index left = count(value_of("MARKER_ELEMS")); left > 0; --left) {
      read_element(parts_.dimension - 1, faces_);
      markers_.push_back(boundary);
    }
  }

  Scanner in_;
  MeshParts parts_;
  std::vector<CellShape> shapes_;
  Ragged<Index> cells_;
  Ragged<Index> faces_;
  std::vector<Index> markers_;  ///< Of each of `faces_`.
};

}  // namespace

Mesh read_su2(const std::filesystem::path& file) { return assemble_in_spatial_order(Su2Parser(file).parse()); }

}  // namespace eddyline
