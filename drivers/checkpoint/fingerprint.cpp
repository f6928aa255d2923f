#include "drivers/checkpoint/fingerprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "drivers/checkpoint/checksum.hpp"
#include "meshes/geometry.hpp"

namespace eddyline {

Fingerprint fingerprint_of(const Mesh& mesh) {
  std::uint64_t topology = checksum<Offset>(mesh.cell_faces.start);
  for (const std::vector<Index>* list : {&mesh.cell_points.values, &mesh.cell_faces.values, &mesh.owner, &mesh.twin}) {
    topology = scramble(topology) + checksum<Index>(*list);
  }

  Bounds bounds;
  Vec3 sum{};
  for (std::uint64_t i = 0; const Vec3& point : mesh.points) {
    sum += scramble(i++) % 2 == 0 ? point : -point;
    bounds.include(point);
  }
  sum = sum / std::sqrt(static_cast<Real>(mesh.points.size()));
  return {static_cast<std::uint64_t>(mesh.cell_count()), topology, {bounds.longest_side(), sum[0], sum[1], sum[2]}};
}

std::optional<std::string> find_difference(const Fingerprint& saved, const Fingerprint& present) {
  if (saved.cells != present.cells) return fmt::format("it has {} cells, not {}", saved.cells, present.cells);
  if (saved.topology != present.topology) return "its cells are numbered or joined differently";
  const Real tolerance = 1e-9 * present.geometry.front();
  const auto agree = [&](Real a, Real b) { return std::abs(a - b) <= tolerance; };
  if (!std::ranges::equal(saved.geometry, present.geometry, agree)) return "its points lie elsewhere";
  return std::nullopt;
}

}  // namespace eddyline
