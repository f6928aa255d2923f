#include "drivers/solver_api/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "core/error.hpp"
#include "core/parallel/default_threads.hpp"
#include "core/parallel/threads.hpp"
#include "core/spelling.hpp"

namespace eddyline {
namespace {

constexpr std::size_t longest_message = std::size_t{1} << 30;

Communicator ranks_of(const eddyline_options& options) {
  if (options.ranks == EDDYLINE_SERIAL || options.ranks == EDDYLINE_TRANSPORT) return Communicator::serial();
  if (options.ranks != EDDYLINE_MPI_WORLD && options.ranks != EDDYLINE_MPI_COMMUNICATOR) {
    throw InputError({}, fmt::format("'ranks' is {}, which is no eddyline_ranks", options.ranks));
  }
  if (!Communicator::has_mpi()) {
    throw InputError({}, "the MPI that Eddyline was built with has not been started",
                     "call MPI_Init first, or with another MPI use EDDYLINE_TRANSPORT");
  }
  if (options.ranks == EDDYLINE_MPI_WORLD) return Communicator::world();
  return Communicator::from_fortran_handle(options.mpi_communicator);
}

}  // namespace

SolverError current_failure() {
  const auto text = [](const Error& error) {
    const std::string place = to_string(error.place());
    return place + (place.empty() ? "" : ": ") + error.what() + (error.hint().empty() ? "" : "; ") + error.hint();
  };
  try {
    throw;
  } catch (const SolverError& error) {
    return error;
  } catch (const InputError& error) {
    return {EDDYLINE_BAD_INPUT, text(error)};
  } catch (const OutOfMemory& error) {
    return {EDDYLINE_OUT_OF_MEMORY, text(error)};
  } catch (const Error& error) {
    return {EDDYLINE_FAILED, text(error)};
  } catch (const std::bad_alloc&) {
    return {EDDYLINE_OUT_OF_MEMORY, "the host is out of memory"};
  } catch (const std::exception& error) {
    return {EDDYLINE_FAILED, error.what()};
  } catch (...) {
    return {EDDYLINE_FAILED, "a library threw something that is no exception"};
  }
}

RankGroup group_of(int node_rank, int node_size, int gpus, int ranks_per_solver) {
  if (ranks_per_solver > 0) {
    const int first = node_rank - node_rank % ranks_per_solver;
    return {node_rank / ranks_per_solver, {first, first + std::min(ranks_per_solver, node_size - first)}};
  }
  const int groups = gpus > 0 ? std::min(gpus, node_size) : node_size;
  const int number = node_rank * groups / node_size;
  const auto first_of = [&](int group) { return (group * node_size + groups - 1) / groups; };
  return {number, {first_of(number), first_of(number + 1)}};
}

Team::Team(const eddyline_options& options) : options_(options) {
  const Communicator given = ranks_of(options);
  kind_ = find_device_kind(lower_case(options.device != nullptr ? options.device : "auto"), given);
  // Ranks that we cannot ask may be using the same cores.
  const bool knows_all = is_whole_job(given.size()) && (options.ranks != EDDYLINE_TRANSPORT || options.rank_count == 1);
  const int cores = cores_of_rank(given);
  set_default_thread_count(knows_all ? cores : 1);
  if (options.ranks != EDDYLINE_TRANSPORT) {
    all_ = given.split(0);
    form_groups();
    return;
  }
  if (options.send == nullptr || options.receive == nullptr || !Range{0, options.rank_count}.contains(options.rank)) {
    throw InputError({}, "EDDYLINE_TRANSPORT needs 'send', 'receive', and a 'rank' below 'rank_count'");
  }
  rank_ = options.rank;
  group_end_ = options.rank_count;
}

Team::~Team() {
  leaders_.release();
  all_.release();
}

void Team::form_groups() {
  rank_ = all_.rank();
  const std::vector<int> on_node = all_.all_gather(all_.node_rank());
  Range node{rank_, rank_ + 1};
  while (on_node[node.begin] != 0) --node.begin;
  while (node.end < all_.size() && on_node[node.end] != 0) ++node.end;

  const int gpus = all_.all_gather(kind_ == DeviceKind::gpu ? gpu_count() : 0)[node.begin];
  const int ranks_per_solver = all_.all_gather(options_.ranks_per_solver)[node.begin];
  const RankGroup group = group_of(rank_ - node.begin, node.size(), gpus, ranks_per_solver);
  group_on_node_ = group.number;
  leader_ = node.begin + group.ranks.begin;
  group_end_ = node.begin + group.ranks.end;
  leaders_ = all_.split(leads() ? 0 : 1);
}

std::unique_ptr<Device> Team::open_own_device() const {
  if (options_.ranks_per_solver < 0) throw InputError({}, "the ranks per solver cannot be negative");
  if (!kind_)
    throw InputError({}, fmt::format("there is no device '{}'", options_.device), "choose from: auto, cpu, gpu");
  if (!leads()) return open_device(DeviceKind::cpu);
  try {
    return open_device(*kind_, group_on_node_);
  } catch (const InputError& error) {
    throw InputError({}, error.what(), "choose the device cpu");
  }
}

void Team::send(int to_rank, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size(); done += longest_message) {
    const auto part = bytes.subspan(done, std::min(longest_message, bytes.size() - done));
    if (options_.ranks != EDDYLINE_TRANSPORT) {
      Messages messages(all_);
      messages.send(to_rank, part);
      messages.wait_for_all();
    } else if (options_.send(options_.context, to_rank, part.data(), part.size()) != 0) {
      throw ComputationError(fmt::format("the transport failed to send to rank {}", to_rank));
    }
  }
}

void Team::receive(int from_rank, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size(); done += longest_message) {
    const auto part = bytes.subspan(done, std::min(longest_message, bytes.size() - done));
    if (options_.ranks != EDDYLINE_TRANSPORT) {
      Messages messages(all_);
      messages.receive(from_rank, part);
      messages.wait_for_all();
    } else if (options_.receive(options_.context, from_rank, part.data(), part.size()) != 0) {
      throw ComputationError(fmt::format("the transport failed to receive from rank {}", from_rank));
    }
  }
}

/// A failure travels as its status, its message and a closing zero.
void Team::agree(const std::function<void()>& action) const {
  std::string own;
  try {
    action();
  } catch (...) {
    const SolverError failure = current_failure();
    own = static_cast<char>(failure.status()) + (rank_ > 0 ? fmt::format("rank {}: ", rank_) : "") + failure.what() +
          '\0';
  }
  const std::vector<char> failures = join(std::vector<char>(own.begin(), own.end()));
  if (!failures.empty()) throw SolverError(static_cast<eddyline_status>(failures[0]), &failures[1]);
}

void Team::require_same(std::string_view what, const std::string& value) const {
  const std::vector<std::size_t> hashes = join(std::vector{std::hash<std::string>{}(value)});
  const auto other = std::ranges::find_if(hashes, [&](std::size_t hash) { return hash != hashes.front(); });
  if (other == hashes.end()) return;
  throw InputError({}, fmt::format("ranks 0 and {} differ in {}", other - hashes.begin(), what));
}

}  // namespace eddyline
