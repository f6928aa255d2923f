/// Sets a case up from its text, without running the program.
#pragma once

#include <string>
#include <vector>

#include "drivers/simulation/simulation.hpp"

namespace eddyline {

using Overrides = std::vector<std::string>;

inline Problem set_up(const std::string& toml, const Overrides& overrides = {}) {
  return set_up_problem(parse_case(toml, "case.toml", overrides), Communicator::serial());
}

inline std::string refusal_of(const std::string& toml, const Overrides& overrides = {}) {
  try {
    set_up(toml, overrides);
  } catch (const InputError& error) {
    return error.describe();
  }
  return "accepted";
}

}  // namespace eddyline
