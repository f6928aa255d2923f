/// I-DEAS universal files, as Salome and Gmsh write them: numbered data sets, each between two lines "-1".

#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "core/spelling.hpp"
#include "core/text_file.hpp"
#include "meshes/io/cell_order.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

struct UnvType {
  int dimension;
  CellShape shape;
  std::vector<int> corners;  ///< Their positions among the nodes, in VTK's order.
};

/// By the type's number and its count of nodes. Plane elements of several kinds share their shapes.
const UnvType* unv_type(int number, Index nodes) {
  static const std::map<std::pair<int, Index>, UnvType> types{
      {{1, 2}, {1, {}, {0, 1}}},
      {{1, 3}, {1, {}, {0, 2}}},
      {{2, 3}, {2, CellShape::triangle, {0, 1, 2}}},
      {{2, 6}, {2, CellShape::triangle, {0, 2, 4}}},
      {{2, 4}, {2, CellShape::quadrilateral, {0, 1, 2, 3}}},
      {{2, 8}, {2, CellShape::quadrilateral, {0, 2, 4, 6}}},
      {{3, 4}, {3, CellShape::tetrahedron, {0, 1, 2, 3}}},
      {{3, 10}, {3, CellShape::tetrahedron, {0, 2, 4, 9}}},
      {{3, 5}, {3, CellShape::pyramid, {0, 1, 2, 3, 4}}},
      {{3, 6}, {3, CellShape::prism, {0, 2, 1, 3, 5, 4}}},
      {{3, 15}, {3, CellShape::prism, {0, 4, 2, 9, 13, 11}}},
      {{3, 8}, {3, CellShape::hexahedron, {0, 1, 2, 3, 4, 5, 6, 7}}},
      {{3, 20}, {3, CellShape::hexahedron, {0, 2, 4, 6, 12, 14, 16, 18}}}};
  const bool is_solid = (number >= 111 && number <= 119) || number == 312;
  const int dimension = is_solid ? 3 : number >= 41 && number <= 96 ? 2 : number >= 11 && number <= 32 ? 1 : 0;
  const auto found = types.find({dimension, nodes});
  return found == types.end() ? nullptr : &found->second;
}

class UnvParser {
 public:
  explicit UnvParser(const std::filesystem::path& file) : in_(file, read_text_file(file)) {}

  MeshParts parse() && {
    while (!in_.peek().empty()) {
      in_.expect("-1");
      const int set = in_.number<int>();
      const bool has_groups = set == 2435 || set == 2452 || set == 2467 || set == 2477;
      while (!ends_set())
        set == 2411 ? read_node() : set == 2412 ? read_element() : has_groups ? read_group() : in_.skip_line();
    }
    parts_.dimension = 2;
    for (const Element& element : elements_) parts_.dimension = std::max(parts_.dimension, element.type->dimension);
    add_cells();
    for (const auto& [name, members] : groups_) add_boundary(name, members);
    return std::move(parts_);
  }

 private:
  struct Element {
    std::int64_t label;
    const UnvType* type;
    bool is_curved;
  };

  bool ends_set() {
    if (in_.peek().empty()) in_.fail_at_end();
    return trimmed(in_.rest_of_line()) == "-1" && in_.accept("-1");
  }

  void skip_numbers(int count) {
    for (; count > 0; --count) in_.number<std::int64_t>();
  }

  /// Fortran writes D for the exponent.
  Real coordinate() {
    std::string digits = lower_case(in_.word());
    std::ranges::replace(digits, 'd', 'e');
    const std::optional<Real> value = parse_number<Real>(digits);
    if (!value || !std::isfinite(*value)) in_.fail_on(digits, "a finite number");
    return *value;
  }

  void read_node() {
    point_of_[in_.number<std::int64_t>()] = static_cast<Index>(parts_.points.size());
    skip_numbers(3);
    parts_.points.push_back({coordinate(), coordinate(), coordinate()});
  }

  void read_element() {
    const auto label = in_.number<std::int64_t>();
    const int number = in_.number<int>();
    skip_numbers(3);
    std::vector<Index> nodes(in_.plausible_count(in_.number<std::int64_t>(), 2));
    const UnvType* type = unv_type(number, static_cast<Index>(nodes.size()));
    if (type == nullptr && nodes.size() != 1)
      in_.fail(fmt::format("element type {} with {} nodes is not supported", number, nodes.size()));
    if (type != nullptr && type->dimension == 1) skip_numbers(3);  // The orientation and sections of a beam.
    for (Index& node : nodes) {
      const auto found = point_of_.find(in_.number<std::int64_t>());
      if (found == point_of_.end()) in_.fail(fmt::format("a node of element {} is not among the nodes", label));
      node = found->second;
    }
    if (type == nullptr) return;
    element_of_[label] = corners_.size();
    elements_.push_back({label, type, nodes.size() > type->corners.size()});
    for (const int corner : type->corners) corners_.values.push_back(nodes[corner]);
    corners_.close_list();
  }

  void read_group() {
    constexpr int finite_element = 8;
    skip_numbers(7);
    const Index count = in_.plausible_count(in_.number<std::int64_t>(), 8);
    in_.skip_line();
    auto& members = groups_.emplace_back(as_utf8(trimmed(in_.rest_of_line())), std::vector<std::int64_t>()).second;
    in_.skip_line();
    for (Index k = 0; k < count; ++k) {
      const bool is_element = in_.number<int>() == finite_element;
      const auto label = in_.number<std::int64_t>();
      skip_numbers(2);
      if (is_element) members.push_back(label);
    }
  }

  void add_cells() {
    Index curved = 0;
    for (Index k = 0; k < corners_.size(); ++k) {
      if (elements_[k].type->dimension != parts_.dimension) continue;
      parts_.cell_numbers.push_back(elements_[k].label);
      parts_.add_cell(elements_[k].type->shape, corners_[k]);
      curved += elements_[k].is_curved;
    }
    report_curved_cells(curved);
    require_volume_or_plane("export the volume mesh, and not only its surface", parts_);
  }

  void add_boundary(const std::string& name, const std::vector<std::int64_t>& members) {
    for (const std::int64_t label : members) {
      const auto found = element_of_.find(label);
      if (found == element_of_.end() || elements_[found->second].type->dimension != parts_.dimension - 1) continue;
      parts_.name_face(parts_.add_boundary(name), corners_[found->second]);
    }
  }

  Scanner in_;
  MeshParts parts_;
  std::unordered_map<std::int64_t, Index> point_of_;  ///< By label.
  std::unordered_map<std::int64_t, Index> element_of_;
  std::vector<Element> elements_;
  Ragged<Index> corners_;
  std::vector<std::pair<std::string, std::vector<std::int64_t>>> groups_;
};

}  // namespace

Mesh read_unv(const std::filesystem::path& file) { return assemble_in_spatial_order(UnvParser(file).parse()); }

}  // namespace eddyline
