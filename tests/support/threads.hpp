#pragma once

#include "core/parallel/threads.hpp"

namespace eddyline {

/// Sets the number of threads while it lives.
class WithThreads {
 public:
  explicit WithThreads(int count) { set_thread_count(count); }
  WithThreads(const WithThreads&) = delete;
  WithThreads& operator=(const WithThreads&) = delete;
  ~WithThreads() { set_thread_count(before_); }

 private:
  int before_ = thread_count();
};

}  // namespace eddyline
