#pragma once

#include <eddyline/solver.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// The status and message of the exception that is being handled.
SolverError current_failure();

/// Ranks of a node that share a solver, and the number that chooses its GPU.
struct RankGroup {
  int number;
  Range ranks;
};

/// The group of one of a node's ranks. Without `ranks_per_solver`, the groups are as even as can be, and one for each
/// GPU or, if there is none, for each rank.
RankGroup group_of(int node_rank, int node_size, int gpus, int ranks_per_solver);

/// The caller's ranks, in groups of consecutive ones. The first of each group, its leader, solves for it.
class Team {
 public:
  /// Collective. It refuses only those options without which the ranks cannot talk to each other.
  explicit Team(const eddyline_options& options);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  int rank() const { return rank_; }
  int leader() const { return leader_; }
  bool leads() const { return rank_ == leader_; }
  /// The other ranks of a leader's group.
  Range followers() const { return {rank_ + 1, leads() ? group_end_ : rank_ + 1}; }
  const Communicator& leaders() const { return leaders_; }

  /// A leader's is the one that the options ask for. The others copy on the CPU, and leave the GPU alone. It refuses
  /// the rest of the wrong options, and so belongs inside `agree`.
  std::unique_ptr<Device> open_own_device() const;

  void send(int to_rank, std::span<const std::byte> bytes) const;
  void receive(int from_rank, std::span<std::byte> bytes) const;

  template <class T>
  void send_list(int to_rank, const std::vector<T>& list) const {
    const std::size_t count = list.size();
    send(to_rank, std::as_bytes(std::span(&count, 1)));
    send(to_rank, std::as_bytes(std::span(list)));
  }
  template <class T>
  std::vector<T> receive_list(int from_rank) const {
    std::size_t count = 0;
    receive(from_rank, std::as_writable_bytes(std::span(&count, 1)));
    std::vector<T> list(count);
    receive(from_rank, std::as_writable_bytes(std::span(list)));
    return list;
  }

  /// The lists of all ranks, end to end. Collective.
  template <class T>
  std::vector<T> join(std::vector<T> list) const {
    if (!leads()) {
      send_list(leader_, list);
      return receive_list<T>(leader_);
    }
    for (int rank = followers().begin; rank < followers().end; ++rank) {
      for (const T& item : receive_list<T>(rank)) list.push_back(item);
    }
    list = leaders_.all_gather_lists(list).values;
    for (int rank = followers().begin; rank < followers().end; ++rank) send_list(rank, list);
    return list;
  }

  /// If `action` throws anywhere, all ranks throw the `SolverError` of the first that failed. Collective.
  void agree(const std::function<void()>& action) const;

  /// Throws `InputError` on all ranks unless they give the same `value`. Collective.
  void require_same(std::string_view what, const std::string& value) const;

 private:
  void form_groups();

  eddyline_options options_;
  std::optional<DeviceKind> kind_;
  Communicator all_ = Communicator::serial();
  Communicator leaders_ = Communicator::serial();
  int rank_ = 0;
  int leader_ = 0;
  int group_end_ = 1;
  int group_on_node_ = 0;
};

}  // namespace eddyline
