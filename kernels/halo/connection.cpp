#include "kernels/halo/connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <thread>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory/array.hpp"
#include "core/parallel/collective.hpp"
#include "core/stopwatch.hpp"

namespace eddyline {
namespace {

bool exchanges_nothing(const Communicator& ranks) { return ranks.size() == 1 && !ranks.halo_mode().loops_back; }

void require_own_devices(const std::string& identity, const Communicator& ranks) {
  std::vector<std::string> all = gather_texts(ranks, identity);
  std::ranges::sort(all);
  if (std::ranges::adjacent_find(all) != all.end()) throw ComputationError("some ranks share a GPU");
}

/// The ranks watch each other meanwhile. Once one has failed, the others leave their threads behind.
std::unique_ptr<StreamLink> open_together(const LinkSteps& steps, double patience, const Communicator& ranks) {
  std::string key;
  on_root(ranks, [&] { key = steps.make_key(); });
  ranks.broadcast(key);

  const auto is_cancelled = std::make_shared<std::atomic<bool>>(false);
  std::packaged_task task([open = steps.open, key, is_cancelled] { return open(key, *is_cancelled); });
  std::future opened = task.get_future();
  std::unique_ptr<StreamLink> link;
  const Stopwatch watch;
  try {
    collective_try(ranks, [&] { std::thread(std::move(task)).detach(); });
    while (ranks.any(!link)) {
      collective_try(ranks, [&] {
        if (link) return;
        if (opened.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready) link = opened.get();
        if (!link && watch.seconds() > patience)
          throw ComputationError(fmt::format("rank {} did not connect within {} s", ranks.rank(), patience));
      });
    }
  } catch (const Error&) {
    *is_cancelled = true;
    throw;
  }
  return link;
}

/// Each rank sends numbers of its own to the next, and combines them with those of all, once through MPI and once
/// through the link. They are whole, so the order of a sum cannot matter.
void verify(StreamLink& link, Device& device, const Communicator& ranks) {
  constexpr std::size_t length = 1001;
  constexpr std::size_t sum_count = 600;
  const int next = (ranks.rank() + 1) % ranks.size();
  const int previous = (ranks.rank() + ranks.size() - 1) % ranks.size();
  std::vector<Real> own(length);
  std::iota(own.begin(), own.end(), static_cast<Real>(length) * ranks.rank() + 1);
  Array<Real> sent;
  Array<Real> received;
  collective_try(ranks, [&] {
    sent = {device, own};
    received = {device, length};
  });

  std::vector<Real> by_mpi(length);
  Messages messages(ranks);
  messages.receive(previous, std::as_writable_bytes(std::span(by_mpi)));
  messages.send(next, std::as_bytes(std::span(own)));
  messages.wait_for_all();
  ranks.combine(own, sum_count);

  collective_try(ranks, [&] {
    link.receive(previous, std::as_writable_bytes(std::span(received.data(), length)));
    link.send(next, std::as_writable_bytes(std::span(sent.data(), length)));
    link.queue(Stream::main);
    link.combine({sent.data(), length}, sum_count, Stream::main);
    if (received.download() == by_mpi && sent.download() == own) return;
    throw ComputationError(
        fmt::format("rank {} got other numbers through {} than through MPI", ranks.rank(), link.description()));
  });
}

}  // namespace

void connect_devices(Device& device, const Communicator& ranks) {
  constexpr double patience = 120;
  remove_link(device);
  if (device.kind() == DeviceKind::cpu || exchanges_nothing(ranks)) return;
  LinkSteps steps;
  collective_try(ranks, [&] { steps = link_steps(device, ranks); });
  connect_devices(device, ranks, steps, patience);
}

void connect_devices(Device& device, const Communicator& ranks, const LinkSteps& steps, double patience) {
  log::Level level = log::Level::info;
  try {
    require_own_devices(steps.device_identity, ranks);
    collective_try(ranks, steps.load);
    level = log::Level::warning;
    std::unique_ptr<StreamLink> link = open_together(steps, patience, ranks);
    verify(*link, device, ranks);
    log::info("Halos pass through {}", link->description());
    set_link(device, ranks, std::move(link));
  } catch (const ComputationError& error) {
    log::write(level, fmt::format("Halos pass through MPI: {}", error.what()));
  }
}

bool is_stream_ordered(const Device& device, const Communicator& ranks) {
  return exchanges_nothing(ranks) || link_of(device, ranks) != nullptr;
}

}  // namespace eddyline
