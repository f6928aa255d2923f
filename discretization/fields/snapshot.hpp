#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"

namespace eddyline {

/// All that the next step reads, on the host, in a form that does not depend on the device.
struct Snapshot {
  using Table = std::map<std::string, std::vector<Real>>;

  Table numbers;     ///< The same on every rank.
  Table cells;       ///< A value for each of this rank's cells, in the order of their rows.
  Table cell_faces;  ///< For each of those cells, or on blocks each leaf, in turn, a value for each of its faces.
};

/// Throws `InputError` if it is missing or has another length.
inline const std::vector<Real>& saved_entry(const Snapshot::Table& table, const std::string& name, std::size_t length) {
  const auto found = table.find(name);
  if (found == table.end()) throw InputError({}, fmt::format("the saved state lacks '{}'", name));
  if (found->second.size() != length) {
    throw InputError({}, fmt::format("the saved '{}' has {} values, not {}", name, found->second.size(), length));
  }
  return found->second;
}

/// A part of a flow that carries more from step to step than its registered fields. Both calls are collective.
class Stateful {
 public:
  virtual ~Stateful() = default;
  virtual void save(Snapshot& /*snapshot*/) const {}
  virtual void restore(const Snapshot& /*snapshot*/) {}
};

}  // namespace eddyline
