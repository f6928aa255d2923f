/// The ranks of a job. No other layer calls MPI.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/ragged.hpp"
#include "core/types.hpp"

namespace eddyline {

/// How halos travel. Runs take the defaults, and the others are there to measure what those gain.
struct HaloMode {
  bool overlaps = true;  ///< Whether the inner rows are done while the messages travel.
  /// Whether a rank that is alone sends its periodic sides to itself through MPI, as if another rank held them.
  bool loops_back = false;
};

/// A cheap handle. Apart from the accessors, every call is collective: all ranks make it, in the same order.
class Communicator {
 public:
  /// One rank alone. It makes no MPI call.
  static Communicator serial() { return {}; }
  /// All ranks of the job. An `MpiSession` must be alive.
  static Communicator world();
  /// Whether this process has started, and not yet ended, the MPI that we were built with.
  static bool has_mpi();
  /// The ranks of another program's communicator, as `MPI_Comm_c2f` names it.
  static Communicator from_fortran_handle(int handle);

  /// The ranks that give the same `group`, in their order. Its messages never meet those of this communicator.
  Communicator split(int group) const;
  /// The ranks on this machine, as `split` would make them.
  Communicator node() const { return split(node_leader_); }
  /// Ends a communicator that `split` has made.
  void release() const;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// The number of this rank among those on its node.
  int node_rank() const { return node_rank_; }
  /// Collective. The most ranks that one machine has.
  int ranks_per_node() const { return static_cast<int>(max(node_rank_)) + 1; }
  /// For adapters of libraries that take an `MPI_Comm`: pass it to `MPI_Comm_f2c`. The serial form gives
  /// `MPI_COMM_SELF`, or -1 without MPI.
  int fortran_handle() const;

  const HaloMode& halo_mode() const { return halo_mode_; }
  /// The same ranks, with another mode.
  Communicator with(HaloMode mode) const;

  /// The calls of `combine` in this process so far, on one rank too.
  static long all_reduces();

  void barrier() const;
  /// As `barrier`, but a rank sleeps while it waits, and so takes nothing from those whose work is being timed.
  void barrier_at_rest() const;

  /// In place and in one message: the first `sum_count` values are summed over the ranks, the rest become maxima.
  void combine(std::span<Real> values, std::size_t sum_count) const;
  void sum(std::span<Real> values) const { combine(values, values.size()); }
  Real sum(Real value) const;
  Real max(Real value) const;
  bool any(bool condition) const { return max(condition ? 1 : 0) > 0; }

  /// Gives every rank the root's vector or string.
  template <class Container>
  void broadcast(Container& values) const {
    std::size_t count = values.size();
    broadcast_bytes(&count, sizeof count);
    values.resize(count);
    broadcast_bytes(values.data(), count * sizeof(typename Container::value_type));
  }

  /// One value from each rank, in the order of the ranks.
  template <class T>
  std::vector<T> all_gather(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    all_gather_bytes(&value, sizeof(T), all.data());
    return all;
  }

  /// A list from each rank: list `r` of the result is that of rank `r`.
  template <class T>
  Ragged<T> all_gather_lists(const std::vector<T>& list) const {
    Ragged<T> copies;
    for (int rank = 0; rank < size_; ++rank) copies.append(list);
    return all_to_all(copies);
  }

  /// Sends list `r` to rank `r`. List `r` of the result came from rank `r`.
  template <class T>
  Ragged<T> all_to_all(const Ragged<T>& outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    Ragged<T> incoming{.start = incoming_starts(outgoing.start), .values = {}};
    incoming.values.resize(incoming.start.back());
    all_to_all_items(outgoing.values.data(), outgoing.start, incoming.values.data(), incoming.start, sizeof(T));
    return incoming;
  }

 private:
  void broadcast_bytes(void* data, std::size_t bytes) const;
  void all_gather_bytes(const void* own, std::size_t bytes, void* all) const;
  std::vector<Offset> incoming_starts(const std::vector<Offset>& outgoing_starts) const;
  void all_to_all_items(const void* outgoing, const std::vector<Offset>& outgoing_starts, void* incoming,
                        const std::vector<Offset>& incoming_starts, std::size_t item_bytes) const;

  int rank_ = 0;
  int size_ = 1;
  int node_rank_ = 0;
  int node_leader_ = 0;  ///< The first rank on this machine.
  int handle_ = 0;
  HaloMode halo_mode_;
};

/// Messages between neighbouring ranks that travel while the caller works.
class Messages {
 public:
  explicit Messages(const Communicator& communicator);
  Messages(Messages&&) noexcept;
  Messages& operator=(Messages&&) noexcept;
  ~Messages();

  const Communicator& communicator() const;
  /// Whether MPI says that it takes pointers to GPU memory.
  static bool take_device_memory();

  void receive(int from_rank, std::span<std::byte> buffer);
  void send(int to_rank, std::span<const std::byte> buffer);
  void wait_for_all();

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

}  // namespace eddyline
