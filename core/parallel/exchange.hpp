/// Messages between ranks while a grid or a solver is set up. Every call is collective.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Where a rank's run begins when `count` things are cut into runs of equal length, give or take one.
constexpr GlobalIndex run_start(GlobalIndex count, int rank, int ranks) {
  return count / ranks * rank + count % ranks * rank / ranks;
}

/// The numbers of things that the ranks hold in runs, one after the other.
class Runs {
 public:
  Runs(GlobalIndex own_count, const Communicator& communicator)
      : start_(communicator.all_gather(own_count)), rank_(communicator.rank()) {
    start_.push_back(0);
    std::exclusive_scan(start_.begin(), start_.end(), start_.begin(), GlobalIndex{0});
  }

  static Runs equal(GlobalIndex total, const Communicator& communicator) {
    const auto start_of = [&](int rank) { return run_start(total, rank, communicator.size()); };
    return {start_of(communicator.rank() + 1) - start_of(communicator.rank()), communicator};
  }

  GlobalIndex begin() const { return start_[rank_]; }
  GlobalIndex end() const { return start_[rank_ + 1]; }
  GlobalIndex total() const { return start_.back(); }
  int rank_of(GlobalIndex number) const {
    return static_cast<int>(std::ranges::upper_bound(start_, number) - start_.begin()) - 1;
  }

 private:
  std::vector<GlobalIndex> start_;
  int rank_;
};

/// Sends each item to the rank `rank_of(item)`. Returns those that arrive, in the order of their senders.
template <class T, class RankOf>
std::vector<T> deliver(const std::vector<T>& items, const RankOf& rank_of, const Communicator& communicator) {
  return communicator.all_to_all(group_by(items, communicator.size(), rank_of)).values;
}

/// Sends a whole list to one rank. Returns the lists that arrive, end to end in the order of their senders.
template <class T>
std::vector<T> deliver_to(int rank, const std::vector<T>& list, const Communicator& communicator) {
  const auto receiver = [&](const T& /*item*/) { return rank; };
  return deliver(list, receiver, communicator);
}

/// For each question `answer(question)`, as the rank `rank_of(question)` gives it.
template <class Question, class RankOf, class Answer>
auto ask(const std::vector<Question>& questions, const RankOf& rank_of, const Answer& answer,
         const Communicator& communicator) {
  using Reply = decltype(answer(questions.front()));
  const Ragged<Question> asked = communicator.all_to_all(group_by(questions, communicator.size(), rank_of));
  Ragged<Reply> replies{.start = asked.start, .values = {}};
  for (const Question& question : asked.values) replies.values.push_back(answer(question));
  replies = communicator.all_to_all(replies);

  std::vector<Reply> in_order;
  in_order.reserve(questions.size());
  for (const Question& question : questions) in_order.push_back(replies.values[replies.start[rank_of(question)]++]);
  return in_order;
}

template <class T>
void sort_and_drop_repeats(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// How many of the sorted values are below `value`: its position, if it is among them.
template <class T>
Index count_below(const std::vector<T>& sorted, const T& value) {
  return static_cast<Index>(std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
}

}  // namespace eddyline
