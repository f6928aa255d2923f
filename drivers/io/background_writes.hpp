/// Files that are written while the steps go on.
#pragma once

#include <deque>
#include <functional>
#include <future>

#include "core/parallel/communicator.hpp"
#include "core/wall_phases.hpp"

namespace eddyline {

/// Each job has a thread of its own, which never calls MPI. The caller's thread commits the jobs in their order, once
/// all ranks have written them. If one fails on any rank, all throw its error, and the later ones are discarded.
/// Every call is collective, but for `salvage` and the destructor.
class BackgroundWrites {
 public:
  struct Job {
    WallPhase phase;                ///< That waiting for it counts as.
    std::function<void()> write;    ///< This rank's part. It is destroyed, with what it holds, when it returns.
    std::function<void()> commit;   ///< Collective.
    std::function<void()> discard;  ///< In the place of `commit`. It throws nothing, and may be left out.
  };

  explicit BackgroundWrites(const Communicator& communicator);
  BackgroundWrites(const BackgroundWrites&) = delete;
  BackgroundWrites& operator=(const BackgroundWrites&) = delete;
  ~BackgroundWrites();

  void start(Job job);
  /// Commits those that are ready, without waiting. With no job under way it costs nothing.
  void poll();
  /// Waits for the jobs of a phase, and for all before them.
  void complete(WallPhase phase);
  void complete();
  /// After a failure, which other ranks may not know of. Completes the jobs if all ranks come here. It throws nothing.
  void salvage();

 private:
  struct Started {
    Job job;
    std::future<void> written;
  };

  void complete_first();
  void discard_all();

  Communicator communicator_;
  Communicator failures_;  ///< For `salvage` alone.
  std::deque<Started> jobs_;
};

}  // namespace eddyline
