#include "discretization/boundaries/boundary_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/type_list.hpp"
#include "discretization/boundaries/kinds.inc"

namespace eddyline {
namespace {

using BoundaryKinds = TypeList<Wall, Slip, Inflow, Outflow>;

/// For each key, the kinds that take it.
std::map<std::string_view, std::vector<std::string_view>> kinds_of_keys() {
  std::map<std::string_view, std::vector<std::string_view>> kinds;
  for_each_type(BoundaryKinds{}, [&]<class Kind> {
    for (const TableKeys& table : Kind::keys()) {
      for (const Key& key : table.keys) kinds[key.name].push_back(Kind::name);
    }
  });
  return kinds;
}

}  // namespace

std::vector<TableKeys> boundary_keys() {
  Key type{.name = "type", .type = KeyType::choice, .meaning = "The boundary condition."};
  std::vector<TableKeys> tables{{.name = "boundary", .is_named = true}};
  for_each_type(BoundaryKinds{}, [&]<class Kind> {
    type.choices.emplace_back(Kind::name, type.choices.size());
    std::ranges::copy(Kind::keys(), std::back_inserter(tables));
  });
  type.choices.emplace_back("periodic", type.choices.size());
  tables.front().keys.push_back(type);
  return tables;
}

std::optional<BoundaryCondition> read_boundary_condition(const Section& boundary) {
  const std::string_view type = boundary.word("type");
  for (const auto& [key, kinds] : kinds_of_keys()) {
    if (std::ranges::count(kinds, type) > 0 || boundary.says(key, "false")) continue;
    boundary.refuse(key, fmt::format("applies only where the type is \"{}\"", fmt::join(kinds, "\" or \"")));
  }
  std::optional<BoundaryCondition> condition;
  for_each_type(BoundaryKinds{}, [&]<class Kind> {
    if (Kind::name == type) condition = Kind::read(boundary);
  });
  return condition;
}

}  // namespace eddyline
