/// A snapshot in a file that any number of ranks can read. docs/user/running.md describes the format.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include "core/parallel/communicator.hpp"
#include "discretization/fields/snapshot.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline {

constexpr std::uint64_t checkpoint_version = 2;

/// A checkpoint that is being written. The root lays the file out, and each rank then writes its parts of the arrays as
/// plain bytes. That takes neither MPI nor HDF5, so any thread can do it.
class CheckpointDraft {
 public:
  /// Collective. Throws `ComputationError` on all ranks.
  CheckpointDraft(std::filesystem::path file, Snapshot snapshot, const Grid& grid, const Communicator& communicator);

  /// Whether the file has its room on the disk, and the hosts have memory for the fields beside it. The same on all
  /// ranks.
  bool is_safe_beside_fields() const { return is_safe_; }
  /// Not collective. Returns when this rank's parts are on the disk, and frees them. Throws `ComputationError`.
  void fill();

 private:
  struct Part {
    std::string name;
    std::vector<Real> values;
    Offset first = 0;  ///< Its place in the whole array.
    Hdf5Writer::Room room;
  };

  void add_parts(std::string_view group, Snapshot::Table table, const FileOrder& order,
                 const Communicator& communicator);

  std::filesystem::path file_;
  std::vector<Part> parts_;
  std::vector<Offset> places_;  ///< Of the whole arrays in the file, in bytes.
  bool is_safe_ = false;
};

/// Collective. What all ranks share, for which no grid is needed. It throws as the next function does.
Snapshot::Table read_checkpoint_numbers(const std::filesystem::path& file, const Communicator& communicator);

/// The arrays of the cells' centres, which every checkpoint has, or can derive, beside those of its snapshot.
constexpr std::array<const char*, 3> centre_arrays{"centre_x", "centre_y", "centre_z"};

/// Not collective. Those of the named arrays of cells that the file has, whole. It throws as the next function does.
Snapshot::Table read_whole_cell_arrays(const std::filesystem::path& file, const std::vector<std::string>& names);

/// Collective. All ranks throw `InputError` if the file is of another mesh or a newer version, and `ComputationError`
/// if it is damaged.
Snapshot read_checkpoint(const std::filesystem::path& file, const Grid& grid, const Communicator& communicator);

}  // namespace eddyline
