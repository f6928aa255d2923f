#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// All that the next step reads, on the host, in a form that does not depend on the device.
struct Snapshot {
  using Table = std::map<std::string, std::vector<Real>>;

  Table numbers;     ///< The same on every rank.
  Table cells;       ///< A value for each of this rank's cells, in the order of `Subdomain::cells`.
  Table cell_faces;  ///< For each of those cells in turn, a value for each of its faces in `Mesh::cell_faces`.
};

/// Throws `InputError` if it is missing or has another length.
const std::vector<Real>& saved_entry(const Snapshot::Table& table, const std::string& name, std::size_t length);

}  // namespace eddyline
