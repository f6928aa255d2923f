/// Work that may fail on some ranks only.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Collective, while `action` must not be. If it throws anywhere, all ranks throw the error of the first that failed.
void collective_try(const Communicator& communicator, const std::function<void()>& action);

/// As `collective_try`, for an action that goes through numbered things in ascending order and keeps `number` at the
/// one it works on. The failure at the lowest number counts, so the error does not depend on the ranks.
void collective_try_in_order(const Communicator& communicator, const std::function<void(GlobalIndex& number)>& action);

/// As `collective_try`, for an action that the root carries out alone.
void on_root(const Communicator& communicator, const std::function<void()>& action);

/// Collective. The text of every rank, in their order.
std::vector<std::string> gather_texts(const Communicator& communicator, const std::string& text);

}  // namespace eddyline
