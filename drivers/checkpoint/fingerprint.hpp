/// What a checkpoint remembers of its mesh.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "meshes/mesh.hpp"

namespace eddyline {

struct Fingerprint {
  std::uint64_t cells = 0;
  std::uint64_t topology = 0;  ///< A checksum of the cells' corners and faces, and of the periodic pairs.
  /// The bounding box's longest side; then, for each axis, the points' coordinates summed with pseudo-random signs and
  /// divided by the root of their count. Round-off in the points stays round-off in these.
  std::vector<Real> geometry;
};

Fingerprint fingerprint_of(const Mesh& mesh);

/// How the mesh of a checkpoint differs from the present one, if it does.
std::optional<std::string> find_difference(const Fingerprint& saved, const Fingerprint& present);

}  // namespace eddyline
