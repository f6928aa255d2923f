/// The VTK files of one state of a flow.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "drivers/grids/grid.hpp"
#include "drivers/io/vtk_images.hpp"

namespace eddyline {

enum class FieldLayout {
  unstructured,  ///< A VTU file for each rank.
  image,         ///< Of blocks that fill their box on one level.
  rectilinear,   ///< The same, if they are graded.
  levels         ///< Of any blocks: images in a multiblock file.
};

struct FieldState {
  long step = 0;
  Real time = 0;
  int ranks = 1;

  std::string stem() const;
  /// The one that the index lists. It gets its name last, so a state is whole if it exists.
  std::string file(FieldLayout layout) const;
  std::string interface(int rank) const { return stem() + "-interface-" + std::to_string(rank) + ".vtu"; }
};

class FieldFiles {
 public:
  struct Format {
    FieldLayout layout = FieldLayout::unstructured;
    bool has_doubles = false;
    bool has_interface = false;
  };

  FieldFiles(std::filesystem::path folder, const FieldState& state, const Format& format,
             std::shared_ptr<const Grid> grid, const Communicator& communicator);

  /// This rank's, on any thread. Throws `ComputationError`.
  void write_pieces(const FlowFields& fields);
  /// Collective, once all ranks have. Writes the state's own file, unless that is its one piece.
  void join_pieces() const;

 private:
  bool is_one_file() const { return state_.ranks == 1 && format_.layout != FieldLayout::levels; }
  std::string piece(int rank, Index number) const;
  const BlockGrid& blocks() const;

  std::filesystem::path folder_;
  FieldState state_;
  Format format_;
  std::shared_ptr<const Grid> grid_;
  Communicator communicator_;
  VtkTypes types_;
  FlowFields names_;             ///< Without their values.
  std::vector<LeafBox> pieces_;  ///< Those that were written. An unstructured one has an empty box.
};

}  // namespace eddyline
