#include "drivers/simulation/results/field_files.hpp"

#include <fmt/core.h>

#include <limits>

#include "core/parallel/collective.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/vtk_file.hpp"

namespace eddyline {

std::string FieldState::stem() const { return fmt::format("step-{:08}", step); }

std::string FieldState::file(FieldLayout layout) const {
  if (layout == FieldLayout::levels) return stem() + ".vtm";
  return stem() + (ranks > 1 ? ".pvt" : ".vt") +
         (layout == FieldLayout::image         ? 'i'
          : layout == FieldLayout::rectilinear ? 'r'
                                               : 'u');
}

FieldFiles::FieldFiles(std::filesystem::path folder, const FieldState& state, const Format& format,
                       std::shared_ptr<const Grid> grid, const Communicator& communicator)
    : folder_(std::move(folder)),
      state_(state),
      format_(format),
      grid_(std::move(grid)),
      communicator_(communicator),
      types_{format.has_doubles, grid_->cell_count() > std::numeric_limits<std::int32_t>::max()} {
  const bool has_subfolder = !is_one_file() && format.layout != FieldLayout::unstructured;
  on_root(communicator, [&] { create_directories(has_subfolder ? folder_ / state.stem() : folder_); });
}

const BlockGrid& FieldFiles::blocks() const { return dynamic_cast<const ForestGrid&>(*grid_).blocks(); }

std::string FieldFiles::piece(int rank, Index number) const {
  if (is_one_file()) return state_.file(format_.layout);
  if (format_.layout == FieldLayout::unstructured) return fmt::format("{}-{}.vtu", state_.stem(), rank);
  return fmt::format("{0}/{0}-{1}-{2}.vt{3}", state_.stem(), rank, number,
                     blocks().forest.box().is_graded() ? 'r' : 'i');
}

void FieldFiles::write_pieces(const FlowFields& fields) {
  using Path = std::filesystem::path;
  const int rank = communicator_.rank();
  for (const NamedField& field : fields.arrays) names_.arrays.push_back({field.name, field.components});
  if (format_.has_interface)
    write_through_draft(folder_ / state_.interface(rank),
                        [&](const Path& draft) { write_vtk_polygons(draft, fields.interface); });
  if (format_.layout == FieldLayout::unstructured) {
    write_through_draft(folder_ / piece(rank, 0), [&](const Path& draft) {
      if (grid_->write_piece(draft, fields, types_) > 0) pieces_.emplace_back();
    });
    return;
  }
  const std::vector<LeafImage> images = images_of(blocks());
  const auto write_image = [&](Index i) {
    write_through_draft(folder_ / piece(rank, i),
                        [&](const Path& draft) { write_vtk_image(draft, blocks(), images[i], fields, types_); });
  };
  parallel_for(static_cast<Index>(images.size()), write_image, 1);
  for (const LeafImage& image : images) pieces_.push_back(image.box);
}

void FieldFiles::join_pieces() const {
  if (is_one_file()) return;
  const Ragged<LeafBox> boxes = communicator_.all_gather_lists(pieces_);
  on_root(communicator_, [&] {
    std::vector<ImagePiece> images;
    std::vector<std::string> names;
    for (int rank = 0; rank < boxes.size(); ++rank) {
      for (Index i = 0; i < boxes.length(rank); ++i)
        images.push_back({boxes[rank][i], names.emplace_back(piece(rank, i))});
    }
    const std::string text = format_.layout == FieldLayout::unstructured ? join_vtk_pieces(names, names_, types_)
                             : format_.layout != FieldLayout::levels
                                 ? join_into_image(blocks().forest, images, names_, types_)
                                 : join_into_levels(blocks().forest, images);
    replace_file(folder_ / state_.file(format_.layout), text, Sync::no);
  });
}

}  // namespace eddyline
