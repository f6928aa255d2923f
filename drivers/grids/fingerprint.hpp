/// What a checkpoint remembers of its grid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "meshes/forest/block_grid.hpp"
#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

struct Fingerprint {
  std::uint64_t cells = 0;
  std::uint64_t topology = 0;  ///< A checksum.
  /// Lengths, of which the first is the bounding box's longest side. Round-off in the grid stays round-off in these.
  std::vector<Real> geometry;
};

/// Collective. The topology is each cell's shape and its neighbours, periodic ones too. The geometry has, for each
/// axis, the coordinates of the cells' centres summed with pseudo-random signs and divided by the root of their count.
Fingerprint fingerprint_of(const MeshShare& share, const Communicator& communicator);

/// Collective. The topology is the box's cells and periodicity, and the leaves. The geometry has the box's two corners
/// and, for each axis, such a sum of the closed shares of the faces across it, times their cells' size.
Fingerprint fingerprint_of(const BlockGrid& grid, const Communicator& communicator);

/// How the mesh of a checkpoint differs from the present one, if it does.
std::optional<std::string> find_difference(const Fingerprint& saved, const Fingerprint& present);

}  // namespace eddyline
