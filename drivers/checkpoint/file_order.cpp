#include "drivers/checkpoint/file_order.hpp"

#include <algorithm>
#include <stdexcept>

namespace eddyline {

FileOrder::FileOrder(const Numbering& numbering, const Communicator& communicator) : communicator_(communicator) {
  const int ranks = communicator.size();
  const Offset groups_per_slab = (Offset{numbering.groups} + ranks - 1) / ranks;
  const auto slab_begin = [&](Offset rank) {
    return numbering.first_value(static_cast<Index>(std::min<Offset>(rank * groups_per_slab, numbering.groups)));
  };
  slab_ = {slab_begin(communicator.rank()), slab_begin(communicator.rank() + 1), slab_begin(ranks)};

  std::vector<std::vector<Run>> here(ranks);
  std::vector<std::vector<Run>> there(ranks);
  for (Offset position = 0; const Index group : numbering.own) {
    const Offset rank = group / groups_per_slab;
    const Offset first = numbering.first_value(group);
    const Offset length = numbering.first_value(group + 1) - first;
    here[rank].push_back({position, length});
    there[rank].push_back({first - slab_begin(rank), length});
    position += length;
  }
  Ragged<Run> destinations;
  for (int rank = 0; rank < ranks; ++rank) {
    local_runs_.append(here[rank]);
    destinations.append(there[rank]);
  }
  slab_runs_ = communicator.all_to_all(destinations);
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
