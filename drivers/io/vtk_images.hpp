/// The fields of a block grid as images: boxes of equal cells, whose geometry is a corner and a spacing. Those of a
/// graded grid are rectilinear grids instead, with a list of coordinates along each axis.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/io/vtk_xml.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline {

/// Leaves of one level that fill a box. The corners count blocks, as a leaf's position does.
struct LeafBox {
  int level = 0;
  Coordinates lower{};
  Coordinates upper{};  ///< Just beyond it.
};

struct LeafImage {
  LeafBox box;
  std::vector<Index> leaves;  ///< Their positions among the rank's own, with x fastest.
};

/// A rank's leaves in few boxes: they are joined along x, then y, then z. Leaves that fill one box give that.
std::vector<LeafImage> images_of(const ForestShare& share);

/// A VTI or VTR file. `fields` has a value for each cell of the own leaves. Cells without fluid are marked as hidden.
/// Throws `ComputationError`.
void write_vtk_image(const std::filesystem::path& file, const ForestShare& share, const LeafImage& image,
                     const FlowFields& fields, VtkTypes types);

struct ImagePiece {
  LeafBox box;
  std::string file;  ///< Relative to the one that joins them. It needs no escaping.
};

/// The text of the PVTI or PVTR file that joins images which fill the forest's box on its finest level.
std::string join_into_image(const Forest& forest, const std::vector<ImagePiece>& pieces, const FlowFields& fields,
                            VtkTypes types);

/// The text of the VTM file that lists any images, in a block for each level.
std::string join_into_levels(const Forest& forest, const std::vector<ImagePiece>& pieces);

}  // namespace eddyline
