#include "drivers/io/background_writes.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/parallel/rendezvous.hpp"

namespace eddyline {

BackgroundWrites::BackgroundWrites(const Communicator& communicator)
    : communicator_(communicator), failures_(communicator.split(0)) {}

BackgroundWrites::~BackgroundWrites() {
  discard_all();
  failures_.release();
}

/// If the system has no thread to give, the job is written when it is committed.
void BackgroundWrites::start(Job job) {
  auto write = std::make_shared<std::function<void()>>(std::exchange(job.write, {}));
  jobs_.push_back({std::move(job),
                   std::async(std::launch::async | std::launch::deferred, [write] { std::exchange(*write, {})(); })});
}

void BackgroundWrites::poll() {
  const auto is_busy = [&] {
    return jobs_.front().written.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  };
  while (!jobs_.empty() && !communicator_.any(is_busy())) complete_first();
}

void BackgroundWrites::complete(WallPhase phase) {
  while (std::ranges::any_of(jobs_, [&](const Started& one) { return one.job.phase == phase; })) complete_first();
}

void BackgroundWrites::complete() {
  while (!jobs_.empty()) complete_first();
}

void BackgroundWrites::salvage() {
  if (jobs_.empty() || (failures_.size() > 1 && !all_ranks_arrive(failures_.fortran_handle()))) return;
  try {
    complete();
  } catch (const std::exception& error) {
    log::warning("{}", error.what());
  }
}

void BackgroundWrites::complete_first() {
  Started& first = jobs_.front();
  const InPhase phase(first.job.phase);
  try {
    collective_try(communicator_, [&] { first.written.get(); });
    first.job.commit();
  } catch (const std::exception&) {
    discard_all();
    throw;
  }
  jobs_.pop_front();
}

void BackgroundWrites::discard_all() {
  for (const auto& [job, written] : jobs_) {
    if (written.valid()) written.wait();
    if (job.discard) job.discard();
  }
  jobs_.clear();
}

}  // namespace eddyline
