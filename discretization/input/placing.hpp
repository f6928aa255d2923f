#pragma once

#include "core/error.hpp"

namespace eddyline {

/// Calls code that knows nothing of case files, and gives `place` to an `InputError` of its that has none.
template <class Action>
auto with_place(const Place& place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (!error.place().file.empty()) throw;
    throw InputError(place, error.what(), error.hint());
  }
}

}  // namespace eddyline
