/// The direct solver's own shares of a box. A rank's *slab* is some whole planes across the last axis of the plan, and
/// its *columns* are some whole lines along that axis. A lone rank has all of both, and moves nothing.
#pragma once

#include "core/memory/array.hpp"
#include "kernels/direct/box_system.hpp"
#include "kernels/direct/copy_kernels.hpp"
#include "kernels/direct/lines.hpp"

namespace eddyline::direct {

/// Every call that is not `const` is collective.
template <class T>
class Slabs {
 public:
  Slabs(Device& device, const Communicator& communicator, const BoxSystem& system, const std::array<int, 3>& order);

  Index planes() const { return planes_.size(); }
  Range columns() const { return columns_of(communicator_.rank()); }
  /// The length of a vector that holds the rank's rows, its slab or its columns.
  Index vector_size() const { return vector_size_; }
  /// Those along the first axis of the slab: in the rows of a lone rank, or else in what `gather_cells` leaves.
  const Lines& cell_lines() const { return cell_lines_; }

  void gather_cells(View<const T> rows, View<T> cells);
  void scatter_cells(View<const T> cells, Move move, View<T> rows);
  void gather_columns(View<const T> slab, View<T> columns);
  void scatter_columns(View<const T> columns, View<T> slab);

 private:
  /// Where the parts for each rank, and those from each, begin.
  struct Route {
    std::vector<Offset> sent{0};
    std::vector<Offset> received{0};
  };

  Range planes_of(int rank) const;
  Range columns_of(int rank) const;
  std::vector<Index> index_own_bricks(const BoxSystem& system, const std::array<int, 3>& order);
  std::vector<Index> route_cells(const BoxSystem& system, const std::array<int, 3>& order, std::vector<Index>& runs);
  void move_runs(Move move, View<const T> from, View<T> to);
  void move_columns(Move move, View<const T> from, View<T> to);
  void exchange(const T* from, const std::vector<Offset>& sent, const std::vector<Offset>& received, T* to);

  Device& device_;
  Communicator communicator_;
  Messages messages_;
  Vec<Index, 3> counts_;  ///< Of the cells, in the order of the plan.
  Range planes_;
  Index chunk_;  ///< The columns of a rank, but for the last ones.
  Index vector_size_ = 0;
  Lines cell_lines_;
  Array<Index> brick_starts_;

  Route of_cells_;
  Route of_columns_;
  Index run_ = 1;  ///< Cells travel in runs along the first axis.
  Index run_step_ = 1;
  Array<Index> run_starts_;
  Array<T> buffer_;
  std::array<Array<T>, 2> on_host_;  ///< What is sent and received, if MPI cannot reach the device's memory.
};

}  // namespace eddyline::direct
