#include "meshes/io/gmsh/msh_file.hpp"

#include <fmt/core.h>

#include <limits>
#include <set>

#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

struct ElementType {
  int dimension = 0;
  CellShape shape{};
  int nodes = 0;  ///< The corners come first.

  int corners() const { return dimension < 2 ? dimension + 1 : corner_count(shape); }
};

/// By Gmsh's number for the type.
const std::map<int, ElementType>& element_types() {
  static const std::map<int, ElementType> types = [] {
    std::map<int, ElementType> table;
    const auto add = [&](int dimension, CellShape shape, std::initializer_list<std::pair<int, int>> nodes_by_type) {
      for (const auto& [type, nodes] : nodes_by_type) table[type] = {dimension, shape, nodes};
    };
    add(0, {}, {{15, 1}});
    add(1, {}, {{1, 2}, {8, 3}, {26, 4}, {27, 5}, {28, 6}});
    add(2, CellShape::triangle, {{2, 3}, {9, 6}, {21, 10}, {23, 15}, {25, 21}});
    add(2, CellShape::quadrilateral, {{3, 4}, {10, 9}, {36, 16}, {37, 25}, {38, 36}});
    add(3, CellShape::tetrahedron, {{4, 4}, {11, 10}, {29, 20}, {30, 35}, {31, 56}});
    add(3, CellShape::pyramid, {{7, 5}, {14, 14}, {118, 30}, {119, 55}, {120, 91}});
    add(3, CellShape::prism, {{6, 6}, {13, 18}, {90, 40}, {91, 75}, {106, 126}});
    add(3, CellShape::hexahedron, {{5, 8}, {12, 27}, {92, 64}, {93, 125}, {94, 216}});
    // Incomplete elements have nodes on their edges alone.
    add(2, CellShape::triangle, {{20, 9}, {22, 12}, {24, 15}});
    add(2, CellShape::quadrilateral, {{16, 8}, {39, 12}, {40, 16}, {41, 20}});
    add(3, CellShape::tetrahedron, {{137, 16}, {32, 22}, {33, 28}});
    add(3, CellShape::pyramid, {{19, 13}, {125, 21}, {126, 29}, {127, 37}});
    add(3, CellShape::prism, {{18, 15}, {111, 24}, {112, 33}, {113, 42}});
    add(3, CellShape::hexahedron, {{17, 20}, {99, 32}, {100, 44}, {101, 56}});
    return table;
  }();
  return types;
}

class MshParser {
 public:
  explicit MshParser(Scanner in) : in_(std::move(in)) {}

  MshFile parse() && {
    if (!in_.peek().starts_with('$')) {
      in_.fail("this is neither a Gmsh nor a Fluent mesh: it does not begin with $MeshFormat or a parenthesis");
    }
    while (!in_.peek().empty()) {
      const std::string_view heading = in_.word();
      if (!heading.starts_with('$')) continue;  // Gmsh allows any text between sections.
      const std::string end = fmt::format("$End{}", heading.substr(1));
      in_.skip_line();
      if (read_section(heading)) {
        in_.expect(end);
      } else if (!in_.skip_past(end)) {
        in_.fail_on(heading, "a section that has an end");
      }
    }
    if (!has_elements_) {
      in_.fail("the file has no $Elements", "it may have been cut short, or saved before the geometry was meshed");
    }
    if (std::ssize(partitions_with_cells_) < partition_count_) {
      in_.fail(fmt::format("the file has {} of the {} partitions of its mesh", partitions_with_cells_.size(),
                           partition_count_),
               "save the mesh as one file, without -part_split");
    }
    return std::move(file_);
  }

 private:
  struct Entity {
    int origin = 0;  ///< Its own tag, or that of the entity which it is a partition of.
    std::vector<int> groups;
  };

  /// Returns false for a section that a mesh does not need.
  bool read_section(std::string_view heading) {
    if (heading == "$MeshFormat") {
      read_format();
    } else if (heading == "$PhysicalNames") {
      read_group_names();
    } else if (heading == "$Entities" && version_ == 4) {
      read_entities();
    } else if ((heading == "$Nodes" || heading == "$ParametricNodes") && version_ > 0) {
      version_ == 2 ? read_nodes(heading) : read_node_blocks();
      index_nodes();
    } else if (heading == "$Elements" && version_ > 0) {
      version_ == 4 ? read_element_blocks() : is_binary_ ? read_binary_elements() : read_text_elements();
      has_elements_ = true;
    } else if (heading == "$Periodic" && version_ > 0) {
      read_periodic_links();
    } else if (heading == "$Nodes" || heading == "$Elements") {
      in_.fail_on(heading, "$MeshFormat first");
    } else if (heading == "$NOD") {
      refuse_version("1");
    } else if (heading == "$PartitionedEntities" && version_ == 4) {
      read_partitioned_entities();
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void refuse_version(std::string_view version) const {
    in_.fail(fmt::format("MSH version {} is not supported, only 2.2, 4.1, and 4.0 in ASCII", version),
             "convert it with: gmsh FILE -save -format msh41 -o NEW.msh");
  }

  void read_format() {
    const auto version = in_.number<Real>();
    is_version_4_0_ = version == 4;
    if (version != 2.2 && version != 4.1 && !is_version_4_0_) refuse_version(fmt::format("{:.1f}", version));
    version_ = static_cast<int>(version);
    is_binary_ = in_.number<int>() != 0;
    const int data_size = in_.number<int>();
    if (!is_binary_) return;
    if (is_version_4_0_) refuse_version("4.0 in binary");
    in_.skip_line();
    if (data_size != 8 || in_.binary<std::int32_t>() != 1) {
      in_.fail("the binary data are from a 32-bit or big-endian machine", "save the mesh as ASCII");
    }
  }

  template <class T>
  T value() {
    return is_binary_ ? in_.binary<T>() : in_.number<T>();
  }
  int integer() { return value<std::int32_t>(); }
  std::int64_t tag() { return is_binary_ && version_ == 2 ? integer() : value<std::int64_t>(); }
  Vec3 position() { return {value<Real>(), value<Real>(), value<Real>()}; }
  /// The length of a list whose items have at least that many numbers.
  Index count(int numbers_each) { return in_.plausible_count(tag(), 2 * numbers_each); }

  /// A count that is text even in a binary file.
  Index count_line(int numbers_each) {
    const Index n = in_.plausible_count(in_.number<std::int64_t>(), 2 * numbers_each);
    if (is_binary_) in_.skip_line();
    return n;
  }

  int dimension(int given) const {
    if (given < 0 || given > 3) in_.fail_on(std::to_string(given), "a dimension from 0 to 3");
    return given;
  }

  template <class T>
  void skip(Index values) {
    for (Index k = 0; k < values; ++k) value<T>();
  }

  void read_group_names() {
    for (Index left = count_line(3); left > 0; --left) {
      const std::pair<int, int> group{in_.number<int>(), in_.number<int>()};
      const std::string_view name = unquoted(in_.word());
      if (!name.empty()) file_.group_names[group] = name;
    }
  }

  /// An entity without extent may have bounds that are not finite, so they are not read as numbers.
  void skip_bounds(int values) {
    if (is_binary_) return skip<std::int64_t>(values);
    for (int k = 0; k < values; ++k) in_.word();
  }

  /// What follows an entity's tag.
  Entity read_entity(int d, int origin) {
    skip_bounds(d == 0 && !is_version_4_0_ ? 3 : 6);
    Entity entity{origin, std::vector<int>(count(1))};
    for (int& group : entity.groups) group = integer();
    if (d > 0) skip<std::int32_t>(count(1));  // The entities around it.
    return entity;
  }

  /// The dimension and tag that a block of nodes or elements begins with.
  std::pair<int, int> block_entity() {
    const std::pair<int, int> given{integer(), integer()};
    return is_version_4_0_ ? std::pair(dimension(given.second), given.first)
                           : std::pair(dimension(given.first), given.second);
  }

  void read_entities() {
    const std::array<Index, 4> counts{count(5), count(9), count(9), count(9)};
    file_.has_volumes = counts[3] > 0;
    for (int d = 0; d <= 3; ++d) {
      for (Index left = counts[d]; left > 0; --left) {
        const int number = integer();
        entities_[{d, number}] = read_entity(d, number);
      }
    }
  }

  /// The pieces into which partitions cut the entities. Those where partitions meet have a parent of a higher
  /// dimension, and repeat its groups.
  void read_partitioned_entities() {
    partition_count_ = tag();
    skip<std::int32_t>(2 * count(2));  // Ghost entities.
    const std::array<Index, 4> counts{count(5), count(9), count(9), count(9)};
    for (int d = 0; d <= 3; ++d) {
      if (counts[d] > 0) partitions_with_cells_.clear();
      for (Index left = counts[d]; left > 0; --left) {
        const int piece = integer();
        const std::pair<int, int> parent{integer(), integer()};
        for (Index partitions = count(1); partitions > 0; --partitions) partitions_with_cells_.insert(integer());
        Entity& entity = entities_[{d, piece}] = read_entity(d, parent.second);
        if (parent.first != d) entity = {};
      }
    }
  }

  void add_node_tag() { nodes_.emplace_back(tag(), static_cast<Index>(nodes_.size())); }

  /// A parametric node also has the dimension and tag of its entity, and its place on that curve or surface.
  void read_nodes(std::string_view heading) {
    for (Index left = count_line(4); left > 0; --left) {
      add_node_tag();
      file_.points.push_back(position());
      if (heading != "$ParametricNodes") continue;
      const int entity_dimension = dimension(integer());
      skip<std::int32_t>(1);
      skip<Real>(entity_dimension < 3 ? entity_dimension : 0);
    }
  }

  /// Reads the first line of $Nodes or $Elements in version 4, and returns the number of blocks.
  Index block_count() {
    const Index blocks = count(4);
    count(2);
    if (!is_version_4_0_) skip<std::int64_t>(2);  // The range of the tags.
    return blocks;
  }

  void read_node_blocks() {
    for (Index blocks = block_count(); blocks > 0; --blocks) {
      const int entity_dimension = block_entity().first;
      const int parameters = integer() != 0 ? entity_dimension : 0;
      const Index n = count(4);
      for (Index k = 0; k < n && !is_version_4_0_; ++k) add_node_tag();
      for (Index k = 0; k < n; ++k) {
        if (is_version_4_0_) add_node_tag();
        file_.points.push_back(position());
        skip<Real>(parameters);
      }
    }
  }

  void index_nodes() {
    tags_are_positions_ = std::ranges::all_of(nodes_, [](const Node& node) { return node.first == node.second + 1; });
    if (tags_are_positions_) return;
    std::sort(nodes_.begin(), nodes_.end());
    const auto twice = std::ranges::adjacent_find(nodes_, {}, &Node::first);
    if (twice != nodes_.end()) in_.fail(fmt::format("node {} is defined twice", twice->first));
  }

  /// The point of a node, or `no_index`. Tags mostly count from 1 without gaps.
  Index point_of(std::int64_t wanted) const {
    if (tags_are_positions_)
      return wanted >= 1 && wanted <= std::ssize(nodes_) ? static_cast<Index>(wanted - 1) : no_index;
    if (wanted >= 1 && wanted <= std::ssize(nodes_) && nodes_[wanted - 1].first == wanted)
      return nodes_[wanted - 1].second;
    const auto found = std::ranges::lower_bound(nodes_, wanted, {}, &Node::first);
    return found == nodes_.end() || found->first != wanted ? no_index : found->second;
  }

  /// Reads a node's tag and returns its point.
  Index node() {
    const std::int64_t wanted = tag();
    const Index point = point_of(wanted);
    if (point == no_index) in_.fail(fmt::format("node {} is not among the nodes", wanted));
    return point;
  }

  const ElementType& element_type() {
    const int number = integer();
    const auto found = element_types().find(number);
    if (found == element_types().end()) {
      in_.fail(fmt::format("element type {} is not supported", number), "make the mesh with -order 1");
    }
    return found->second;
  }

  void read_element_nodes(const ElementType& type, std::int64_t element, int entity, std::span<const int> groups) {
    std::array<Index, 8> corners{};
    for (int k = 0; k < type.nodes; ++k) {
      const Index point = node();
      if (k < type.corners()) corners[k] = point;
    }
    MshElements& elements = file_.elements[type.dimension];
    for (const int group : groups) {
      if (group == std::numeric_limits<int>::min()) in_.fail_on(std::to_string(group), "the number of a group");
      // A negative number only says that the entity is in the group with its orientation reversed.
      elements.list.push_back({element, entity, std::abs(group), type.shape, type.nodes > type.corners()});
      elements.corners.append(std::span(corners).first(type.corners()));
    }
  }

  /// In version 2.2 the first two labels are the group and the entity.
  void read_labelled_element(const ElementType& type, std::int64_t element, Index labels) {
    const int group = labels > 0 ? integer() : 0;
    const int entity = labels > 1 ? integer() : 0;
    skip<std::int32_t>(labels - 2);
    read_element_nodes(type, element, entity, {&group, 1});
  }

  void read_text_elements() {
    for (Index left = count_line(4); left > 0; --left) {
      const std::int64_t element = tag();
      const ElementType& type = element_type();
      read_labelled_element(type, element, count(1));
    }
  }

  void read_binary_elements() {
    for (Index left = count_line(4); left > 0;) {
      const ElementType& type = element_type();
      const Index n = count(2);
      const Index labels = count(1);
      for (Index k = 0; k < n; ++k) read_labelled_element(type, tag(), labels);
      left -= n;
    }
  }

  /// For a large block. Small ones leave the growth to the lists, or each would copy them.
  void make_room(const ElementType& type, std::size_t added) {
    MshElements& elements = file_.elements[type.dimension];
    if (added < elements.list.size()) return;
    elements.list.reserve(elements.list.size() + added);
    elements.corners.start.reserve(elements.corners.start.size() + added);
    elements.corners.values.reserve(elements.corners.values.size() + added * type.corners());
  }

  void read_element_blocks() {
    for (Index blocks = block_count(); blocks > 0; --blocks) {
      const std::pair<int, int> key = block_entity();
      const ElementType& type = element_type();
      auto& [origin, groups] = entities_.try_emplace(key, Entity{key.second}).first->second;
      if (groups.empty()) groups.push_back(0);
      const Index n = count(2);
      make_room(type, n);
      for (Index k = 0; k < n; ++k) read_element_nodes(type, tag(), origin, groups);
    }
  }

  void read_periodic_links() {
    const bool was_binary = std::exchange(is_binary_, is_binary_ && version_ == 4);  // Version 2.2 has only text here.
    const Place place = in_.place();
    for (Index left = count(4); left > 0; --left) {
      MshPeriodicLink link{.place = place, .dimension = dimension(integer()), .entity = integer()};
      skip<std::int32_t>(1);  // The master.
      link.transform.resize(version_ == 4 && !is_version_4_0_ ? count(1) : in_.accept("Affine") ? 16 : 0);
      if (!link.transform.empty() && link.transform.size() != 16) in_.fail("a periodic transform needs 16 numbers");
      for (Real& entry : link.transform) entry = value<Real>();
      link.nodes.resize(count(2));
      for (std::array<Index, 2>& pair : link.nodes) pair = {point_of(tag()), point_of(tag())};
      // Gmsh also writes the links of entities that it does not save, since they are in no physical group.
      const auto is_saved = [](const std::array<Index, 2>& pair) { return pair[0] != no_index && pair[1] != no_index; };
      if (std::ranges::all_of(link.nodes, is_saved)) file_.periodic_links.push_back(std::move(link));
    }
    is_binary_ = was_binary;
  }

  using Node = std::pair<std::int64_t, Index>;  ///< A tag and its point.

  Scanner in_;
  MshFile file_;
  int version_ = 0;
  bool is_version_4_0_ = false;
  bool is_binary_ = false;
  bool has_elements_ = false;
  std::vector<Node> nodes_;
  bool tags_are_positions_ = false;                 ///< Whether the file lists the nodes from 1 on, in order.
  std::map<std::pair<int, int>, Entity> entities_;  ///< By dimension and tag.
  std::int64_t partition_count_ = 0;
  std::set<int> partitions_with_cells_;
};

}  // namespace

MshFile parse_msh(Scanner in) { return MshParser(std::move(in)).parse(); }

}  // namespace eddyline
