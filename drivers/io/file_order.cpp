#include "drivers/io/file_order.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/parallel/exchange.hpp"

namespace eddyline {

FileOrder::FileOrder(const Numbering& numbering, const Communicator& communicator) : communicator_(communicator) {
  const Runs groups = Runs::equal(numbering.groups, communicator);
  const Ragged<Numbering::Group> outgoing = group_by(
      numbering.own, communicator.size(), [&](const Numbering::Group& group) { return groups.rank_of(group.number); });
  local_runs_ = {.start = outgoing.start, .values = std::vector<Run>(numbering.own.size())};
  std::vector<Offset> next = outgoing.start;
  for (Offset position = 0; const Numbering::Group& group : numbering.own) {
    local_runs_.values[next[groups.rank_of(group.number)]++] = {position, group.length};
    position += group.length;
  }

  const Ragged<Numbering::Group> incoming = communicator.all_to_all(outgoing);
  std::vector<Offset> starts(groups.end() - groups.begin() + 1, 0);
  for (const Numbering::Group& group : incoming.values) starts[group.number - groups.begin() + 1] = group.length;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  slab_runs_.start = incoming.start;
  for (const Numbering::Group& group : incoming.values) {
    slab_runs_.values.push_back({starts[group.number - groups.begin()], group.length});
  }
  const Runs values(starts.back(), communicator);
  slab_ = {values.begin(), values.end(), values.total()};
}

std::vector<Real> FileOrder::to_slab(const std::vector<Real>& local) const {
  return exchange(local, local_runs_, slab_runs_);
}

std::vector<Real> FileOrder::from_slab(const std::vector<Real>& slab) const {
  return exchange(slab, slab_runs_, local_runs_);
}

std::vector<Real> FileOrder::exchange(const std::vector<Real>& values, const Ragged<Run>& from,
                                      const Ragged<Run>& to) const {
  Offset expected = 0;
  for (const Run& run : from.values) expected += run.length;
  if (std::ssize(values) != expected) throw std::logic_error("an array of a snapshot does not fit its grid");

  Ragged<Real> message;
  message.values.reserve(values.size());
  for (int rank = 0; rank < from.size(); ++rank) {
    for (const Run& run : from[rank]) {
      message.values.insert(message.values.end(), values.begin() + run.begin, values.begin() + run.begin + run.length);
    }
    message.close_list();
  }
  message = communicator_.all_to_all(message);

  std::vector<Real> result(message.values.size());
  for (auto next = message.values.begin(); const Run& run : to.values) {
    std::copy_n(next, run.length, result.begin() + run.begin);
    next += run.length;
  }
  return result;
}

}  // namespace eddyline
