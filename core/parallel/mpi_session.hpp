#pragma once

#include <string>

namespace eddyline {

/// Starts MPI and ends it. If the program has started MPI already, a session only borrows it, and leaves it running.
/// All ranks of the job make it and end it together. It also shares the cores among the ranks' threads.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  /// Prints `message` and ends the job with `status`, whether all ranks failed or only this one.
  /// If all of them arrive here within a few seconds, the first prints and each returns the first's status.
  /// Otherwise this rank prints and aborts the job, since the others wait for it in some other call.
  [[nodiscard]] int fail(const std::string& message, int status) const;

 private:
  bool owns_mpi_;
  int failures_ = 0;  ///< A communicator for `fail` alone, so that it cannot meet a call that other ranks are stuck in.
};

}  // namespace eddyline
