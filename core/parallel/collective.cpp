#include "core/parallel/collective.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace eddyline {

void collective_try(const Communicator& communicator, const std::function<void()>& action) {
  collective_try_in_order(communicator, [&](GlobalIndex& /*number*/) { action(); });
}

void collective_try_in_order(const Communicator& communicator, const std::function<void(GlobalIndex& number)>& action) {
  struct Outcome {
    bool failed = false;
    bool is_input = false;
    long line = 0;
    long column = 0;
    GlobalIndex number = 0;
  };
  Outcome own;
  Error error({}, "");
  try {
    action(own.number);
  } catch (const Error& thrown) {
    error = thrown;
    own = {true, dynamic_cast<const InputError*>(&thrown) != nullptr, thrown.place().line, thrown.place().column,
           own.number};
  } catch (const std::exception& thrown) {
    error = Error({}, thrown.what());
    own.failed = true;
  }

  const std::vector<Outcome> outcomes = communicator.all_gather(own);
  const auto first = std::ranges::min_element(
      outcomes, {}, [](const Outcome& outcome) { return std::pair(!outcome.failed, outcome.number); });
  if (!first->failed) return;
  const auto from_first = [&](const std::string& text) {
    return gather_texts(communicator, text)[first - outcomes.begin()];
  };
  const std::string file = from_first(error.place().file);
  const std::string cause = from_first(error.what());
  const std::string hint = from_first(error.hint());
  if (first->is_input) throw InputError({file, first->line, first->column}, cause, hint);
  throw ComputationError(cause, hint);
}

void on_root(const Communicator& communicator, const std::function<void()>& action) {
  collective_try(communicator, [&] {
    if (communicator.is_root()) action();
  });
}

std::vector<std::string> gather_texts(const Communicator& communicator, const std::string& text) {
  const Ragged<char> letters = communicator.all_gather_lists(std::vector<char>(text.begin(), text.end()));
  std::vector<std::string> texts(communicator.size());
  for (int rank = 0; rank < communicator.size(); ++rank) texts[rank].assign(letters[rank].begin(), letters[rank].end());
  return texts;
}

}  // namespace eddyline
