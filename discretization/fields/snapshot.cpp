#include "discretization/fields/snapshot.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace eddyline {

const std::vector<Real>& saved_entry(const Snapshot::Table& table, const std::string& name, std::size_t length) {
  const auto found = table.find(name);
  if (found == table.end()) throw InputError({}, fmt::format("the saved state lacks '{}'", name));
  if (found->second.size() != length) {
    throw InputError({}, fmt::format("the saved '{}' has {} values, not {}", name, found->second.size(), length));
  }
  return found->second;
}

}  // namespace eddyline
