#include "drivers/io/file_order.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/memory/large_vector.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

/// Where each group begins if they are laid end to end, and where the last one ends.
std::vector<Offset> starts_of_groups(const std::vector<Numbering::Group>& groups) {
  return starts_of(static_cast<Index>(groups.size()), [&](Index i) { return groups[i].length; });
}

}  // namespace

std::vector<Real> FileOrder::Shuffle::apply(std::vector<Real> values, Direction direction) const {
  if (std::ssize(values) != in_message.back()) throw std::logic_error("an array of a snapshot does not fit its grid");
  if (std::equal(in_array.begin(), in_array.end(), in_message.begin())) return values;
  const std::vector<Offset>& from = direction == Direction::pack ? in_array : in_message;
  const std::vector<Offset>& to = direction == Direction::pack ? in_message : in_array;
  std::vector<Real> result = large_vector<Real>(std::ssize(values));
  parallel_for(static_cast<Index>(in_array.size()), [&](Index group) {
    const Offset length = in_message[group + 1] - in_message[group];
    for (Offset i = 0; i < length; ++i) result[to[group] + i] = values[from[group] + i];
  });
  return result;
}

/// A rank that is alone takes its own order for that of the message.
FileOrder::FileOrder(Numbering numbering, const Communicator& communicator) : communicator_(communicator) {
  const Runs numbers = Runs::equal(numbering.groups, communicator);
  std::vector<Numbering::Group> groups = std::move(numbering.own);
  std::vector<Offset> first_of_rank{0, std::ssize(groups)};
  if (communicator.size() > 1) {
    const std::vector<Offset> starts = starts_of_groups(groups);
    const Ragged<Index> order =
        group_by(large_vector<Index>(std::ssize(groups), [](Offset i) { return i; }), communicator.size(),
                 [&](Index i) { return numbers.rank_of(groups[i].number); });
    const Ragged<Numbering::Group> outgoing{
        order.start,
        large_vector<Numbering::Group>(std::ssize(groups), [&](Offset i) { return groups[order.values[i]]; })};
    local_ = {large_vector<Offset>(std::ssize(groups), [&](Offset i) { return starts[order.values[i]]; }),
              starts_of_groups(outgoing.values)};
    for (const Offset first : outgoing.start) local_.of_rank.push_back(local_.in_message[first]);
    Ragged<Numbering::Group> incoming = communicator.all_to_all(outgoing);
    groups = std::move(incoming.values);
    first_of_rank = std::move(incoming.start);
  }

  const auto place_of = [&](Offset i) { return groups[i].number - numbers.begin(); };
  std::vector<Offset> starts = large_vector<Offset>(numbers.end() - numbers.begin() + 1);
  parallel_for(static_cast<Index>(groups.size()), [&](Index i) { starts[place_of(i) + 1] = groups[i].length; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  in_slab_ = {large_vector<Offset>(std::ssize(groups), [&](Offset i) { return starts[place_of(i)]; }),
              starts_of_groups(groups)};
  for (const Offset first : first_of_rank) in_slab_.of_rank.push_back(in_slab_.in_message[first]);
  const Runs values(starts.back(), communicator);
  slab_ = {values.begin(), values.end(), values.total()};
}

std::vector<Real> FileOrder::to_slab(std::vector<Real> local) const {
  if (communicator_.size() > 1)
    local = communicator_.all_to_all<Real>({local_.of_rank, local_.apply(std::move(local), Direction::pack)}).values;
  return in_slab_.apply(std::move(local), Direction::unpack);
}

std::vector<Real> FileOrder::from_slab(std::vector<Real> slab) const {
  std::vector<Real> message = in_slab_.apply(std::move(slab), Direction::pack);
  if (communicator_.size() == 1) return message;
  return local_.apply(communicator_.all_to_all<Real>({in_slab_.of_rank, std::move(message)}).values, Direction::unpack);
}

}  // namespace eddyline
