#include "core/parallel/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <mutex>
#include <optional>

#include "core/host_limits.hpp"
#include "core/parallel/default_threads.hpp"

namespace eddyline {
namespace {

/// An arena of our own, which leaves the threads of a program that embeds us as they are.
struct ThreadPool {
  int count = 1;
  bool is_chosen = false;
  std::optional<tbb::global_control> beyond_the_cores;
  std::optional<tbb::task_arena> arena;
};

ThreadPool& thread_pool() {
  static ThreadPool pool;
  return pool;
}

/// Keeps the error of the span that begins first.
class FirstFailure {
 public:
  void attempt(const SpanBody& body, Range span) {
    try {
      body(span);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (error_ && begin_ < span.begin) return;
      begin_ = span.begin;
      error_ = std::current_exception();
    }
  }
  void pass_on() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  Index begin_ = 0;
  std::exception_ptr error_;
};

}  // namespace

int thread_count() { return thread_pool().count; }

void set_thread_count(int count) {
  ThreadPool& pool = thread_pool();
  pool.is_chosen = true;
  if (count == pool.count) return;
  pool.count = count;
  pool.arena.reset();
  pool.beyond_the_cores.reset();
  if (count > tbb::info::default_concurrency())
    pool.beyond_the_cores.emplace(tbb::global_control::max_allowed_parallelism, count);
  if (count > 1) pool.arena.emplace(count);
}

void set_default_thread_count(int count) {
  if (!thread_pool().is_chosen) set_thread_count(count);
}

int cores_of_rank(const Communicator& communicator) {
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  const Communicator node = communicator.node();
  const std::vector<cpu_set_t> of_ranks = node.all_gather(own);
  node.release();

  double cores = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto may_use = [core](const cpu_set_t& set) { return CPU_ISSET(core, &set); };
    if (may_use(own)) cores += 1 / static_cast<double>(std::ranges::count_if(of_ranks, may_use));
  }
  cores = std::min(cores, processor_quota() / static_cast<double>(of_ranks.size()));
  return std::max(1, static_cast<int>(cores + 1e-6));
}

void for_each_span(Range items, Index grain, Load load, SpanBody body) {
  if (items.size() <= 0) return;
  ThreadPool& pool = thread_pool();
  if (!pool.arena || items.size() <= grain) return body(items);

  using Grains = tbb::blocked_range<Index>;
  const Grains all(0, (items.size() - 1) / grain + 1);
  const auto first_of = [&](Index number) {
    return items.begin + static_cast<Index>(std::min<Offset>(Offset{number} * grain, items.size()));
  };
  FirstFailure failure;
  const auto work = [&](const Grains& some) { failure.attempt(body, {first_of(some.begin()), first_of(some.end())}); };
  pool.arena->execute([&] {
    // Isolated, so that a thread that waits for a nested loop takes up no item of the loop around it.
    tbb::this_task_arena::isolate([&] {
      load == Load::even ? tbb::parallel_for(all, work, tbb::static_partitioner()) : tbb::parallel_for(all, work);
    });
  });
  failure.pass_on();
}

}  // namespace eddyline
