#include "drivers/io/vtk_images.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace eddyline {
namespace {

/// VTK's name for the flags of cells, and that of a cell which is not shown.
constexpr const char* ghost_array = "vtkGhostType";
constexpr std::uint8_t hidden_cell = 32;

std::vector<LeafImage> joined_along(int axis, std::vector<LeafImage> images) {
  const auto section_of = [a = (axis + 1) % 3, b = (axis + 2) % 3](const LeafImage& image) {
    const auto& [level, lower, upper] = image.box;
    return std::tuple(level, lower[a], upper[a], lower[b], upper[b]);
  };
  std::ranges::sort(images, {},
                    [&](const LeafImage& image) { return std::pair(section_of(image), image.box.lower[axis]); });
  std::vector<LeafImage> joined;
  for (LeafImage& image : images) {
    if (joined.empty() || section_of(joined.back()) != section_of(image) ||
        joined.back().box.upper[axis] != image.box.lower[axis]) {
      joined.push_back(std::move(image));
      continue;
    }
    joined.back().box.upper[axis] = image.box.upper[axis];
    joined.back().leaves.insert(joined.back().leaves.end(), image.leaves.begin(), image.leaves.end());
  }
  return joined;
}

/// The first and the last point along each axis.
std::string extent_of(const LeafBox& box, int dimension) {
  std::array<Index, 6> extent{};
  for (std::size_t axis = 0; axis < static_cast<std::size_t>(dimension); ++axis) {
    extent[2 * axis] = leaf_width * box.lower.component[axis];
    extent[2 * axis + 1] = leaf_width * box.upper.component[axis];
  }
  return fmt::to_string(fmt::join(extent, " "));
}

std::string attributes_of(const LeafBox& box, const Forest& forest) {
  if (forest.box().is_graded()) return fmt::format(R"(WholeExtent="{}")", extent_of(box, forest.dimension()));
  Vec3 origin = forest.box().lower;
  if (forest.dimension() == 2) origin[2] = 0;
  const Vec3 spacing = forest.cell_size(box.level);
  return fmt::format(R"(WholeExtent="{}" Origin="{}" Spacing="{}")", extent_of(box, forest.dimension()),
                     fmt::join(origin.component, " "), fmt::join(spacing.component, " "));
}

std::string type_of(const Forest& forest) { return forest.box().is_graded() ? "RectilinearGrid" : "ImageData"; }

void add_coordinates(const LeafBox& box, const Forest& forest, VtkXmlFile& xml) {
  xml.add_line("<Coordinates>");
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_flat = axis >= forest.dimension();
    const Index first = leaf_width * box.lower[axis];
    const auto coordinate = [=, &forest](Offset i) {
      return is_flat ? 0 : forest.grading().coordinate(axis, box.level, static_cast<Real>(first + i));
    };
    xml.add_values<double>(std::string(1, "xyz"[axis]), 1, is_flat ? 1 : leaf_width * box.upper[axis] - first + 1,
                           coordinate);
  }
  xml.add_line("</Coordinates>");
}

/// The row of each cell of an image, with x fastest.
std::vector<Index> rows_of(const LeafImage& image, const Forest& forest) {
  const Coordinates blocks = image.box.upper - image.box.lower;
  const Index lines_per_layer = leaf_width * blocks[1];
  const Offset line_length = Offset{leaf_width} * blocks[0];
  std::vector<Index> rows = large_vector<Index>(std::ssize(image.leaves) * forest.cells_per_leaf());
  const auto fill_line = [&](Index line) {
    const Index y = line % lines_per_layer;
    const Index z = line / lines_per_layer;
    const Index first_leaf = blocks[0] * (y / leaf_width + blocks[1] * (z / leaf_width));
    const Index first_cell = leaf_width * (y % leaf_width + leaf_width * (z % leaf_width));
    for (Index x = 0; x < line_length; ++x) {
      rows[line * line_length + x] =
          image.leaves[first_leaf + x / leaf_width] * forest.cells_per_leaf() + first_cell + x % leaf_width;
    }
  };
  parallel_for(static_cast<Index>(std::ssize(rows) / line_length), fill_line, 64);
  return rows;
}

}  // namespace

std::vector<LeafImage> images_of(const ForestShare& share) {
  std::vector<LeafImage> images;
  for (Index position = 0; const Leaf& leaf : share.own_leaves())
    images.push_back({{leaf.level, leaf.position, leaf.position + Coordinates{1, 1, 1}}, {position++}});
  for (int axis = 0; axis < share.forest.dimension(); ++axis) images = joined_along(axis, std::move(images));
  return images;
}

void write_vtk_image(const std::filesystem::path& file, const ForestShare& share, const LeafImage& image,
                     const FlowFields& fields, VtkTypes types) {
  const std::vector<Index> rows = rows_of(image, share.forest);
  const int cells = share.forest.cells_per_leaf();
  VtkXmlFile xml(type_of(share.forest), attributes_of(image.box, share.forest));
  xml.add_line(fmt::format("<Piece Extent=\"{}\">\n<CellData>", extent_of(image.box, share.forest.dimension())));
  xml.add_fields(fields.arrays, rows, types);
  xml.add_numbers([&](Index row) { return share.part.numbers[share.part.leaves[row / cells]] * cells + row % cells; },
                  rows, types);
  if (const std::vector<Real>& fluid_share = fields["fluid_share"].values; !fluid_share.empty()) {
    xml.add_values<std::uint8_t>(ghost_array, 1, std::ssize(rows),
                                 [&](Offset cell) { return fluid_share[rows[cell]] > 0 ? 0 : hidden_cell; });
  }
  xml.add_line("</CellData>");
  if (share.forest.box().is_graded()) add_coordinates(image.box, share.forest, xml);
  xml.add_line("</Piece>");
  xml.write(file);
}

std::string join_into_image(const Forest& forest, const std::vector<ImagePiece>& pieces, const FlowFields& fields,
                            VtkTypes types) {
  std::string lines = "<PCellData>\n" + declare_piece_arrays(fields.arrays, types);
  if (!fields["fluid_share"].name.empty())
    lines += fmt::format("  <PDataArray type=\"UInt8\" Name=\"{}\"/>\n", ghost_array);
  lines += "</PCellData>\n";
  if (forest.box().is_graded()) {
    lines += "<PCoordinates>\n";
    for (const char name : {'x', 'y', 'z'})
      lines += fmt::format("  <PDataArray type=\"Float64\" Name=\"{}\"/>\n", name);
    lines += "</PCoordinates>\n";
  }
  for (const auto& [box, file] : pieces)
    lines += fmt::format("<Piece Extent=\"{}\" Source=\"{}\"/>\n", extent_of(box, forest.dimension()), file);
  const LeafBox whole{forest.finest_level(), {}, block_counts(forest.box(), forest.finest_level())};
  return vtk_xml_text("P" + type_of(forest), attributes_of(whole, forest) + R"( GhostLevel="0")", lines);
}

std::string join_into_levels(const Forest& forest, const std::vector<ImagePiece>& pieces) {
  std::string lines;
  for (int level = 0; level <= forest.finest_level(); ++level) {
    lines += fmt::format("<Block index=\"{0}\" name=\"level_{0}\">\n", level);
    for (int index = 0; const auto& [box, file] : pieces) {
      if (box.level == level) lines += fmt::format("  <DataSet index=\"{}\" file=\"{}\"/>\n", index++, file);
    }
    lines += "</Block>\n";
  }
  return vtk_xml_text("vtkMultiBlockDataSet", "", lines);
}

}  // namespace eddyline
