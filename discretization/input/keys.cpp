#include "discretization/input/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace eddyline {

std::string Limits::describe() const {
  if (std::isinf(lowest)) return {};
  if (std::isinf(highest)) return is_open ? fmt::format("above {:g}", lowest) : fmt::format("at least {:g}", lowest);
  return is_open ? fmt::format("above {:g} and below {:g}", lowest, highest)
                 : fmt::format("from {:g} to {:g}", lowest, highest);
}

std::string_view to_string(Physics physics) {
  switch (physics) {
    case Physics::one_phase: return "one incompressible phase";
    case Physics::two_phases: return "two phases";
    case Physics::incompressible: return "an incompressible flow";
    case Physics::compressible: return "a compressible flow";
    case Physics::all: break;
  }
  return "any flow";
}

std::vector<std::string> Key::words() const {
  std::vector<std::string> all(choices.size());
  std::ranges::transform(choices, all.begin(), &Choice::word);
  return all;
}

const Key* TableKeys::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(keys, [&](const Key& other) { return other.name == key || other.name == Key::any_name; });
  return found == keys.end() ? nullptr : &*found;
}

void Declarations::add(const std::vector<TableKeys>& parts) {
  for (const TableKeys& part : parts) {
    auto table = std::ranges::find(tables_, part.name, &TableKeys::name);
    if (table == tables_.end()) table = tables_.insert(table, {part.name, part.is_named, part.physics});
    table->physics = static_cast<Physics>(static_cast<int>(table->physics) | static_cast<int>(part.physics));
    for (Key key : part.keys) {
      key.physics = part.physics;
      if (table->find(key.name) == nullptr) table->keys.push_back(key);
    }
  }
}

const TableKeys* Declarations::find(std::string_view table) const {
  const auto found = std::ranges::find(tables_, table, &TableKeys::name);
  return found == tables_.end() ? nullptr : &*found;
}

std::string Declarations::homes_of(std::string_view key) const {
  std::string homes;
  for (const TableKeys& table : tables_) {
    if (std::ranges::count(table.keys, key, &Key::name) == 0) continue;
    homes += fmt::format("{}[{}{}]", homes.empty() ? "" : " or ", table.name, table.is_named ? ".NAME" : "");
  }
  return homes;
}

}  // namespace eddyline
