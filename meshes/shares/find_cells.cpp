#include "meshes/shares/find_cells.hpp"

#include <algorithm>

#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/box_tree.hpp"
#include "meshes/unstructured/cell_reach.hpp"

namespace eddyline {
namespace {

/// A cell that may be a point's.
struct CellOffer {
  Index point = 0;
  Real distance = 0;
  FoundCell cell{.number = no_index};
};

/// One for each point that has any.
std::vector<CellOffer> best_offers(std::vector<CellOffer> offers) {
  std::ranges::sort(offers, {},
                    [](const CellOffer& offer) { return std::tuple(offer.point, offer.distance, offer.cell.number); });
  const auto is_same_point = [](const CellOffer& a, const CellOffer& b) { return a.point == b.point; };
  offers.erase(std::unique(offers.begin(), offers.end(), is_same_point), offers.end());
  return offers;
}

}  // namespace

std::vector<std::optional<FoundCell>> find_cells(const MeshShare& share, std::span<const Vec3> points,
                                                 const Communicator& communicator) {
  if (points.empty()) return {};
  const Mesh& mesh = share.mesh;
  std::vector<Bounds> places;
  for (Vec3 point : points) {
    if (mesh.dimension == 2) point[2] = 0;
    places.push_back({point, point});
  }
  const BoxTree tree(places);
  const auto offer_cell = [&](Index cell, std::vector<CellOffer>& offers) {
    if (!share.owns(cell)) return;
    tree.for_each_meeting(reach_of_cell(mesh, cell), [&](Index point) {
      const NearestCell nearest = nearest_cell(mesh, std::span(&cell, 1), points[point]);
      if (nearest.cell != no_index)
        offers.push_back({point, nearest.distance, {share.numbers[cell], mesh.cell_centre[cell]}});
    });
  };
  const std::vector<CellOffer> own = best_offers(collect<CellOffer>(mesh.cell_count(), offer_cell));
  std::vector<std::optional<FoundCell>> found(points.size());
  for (const CellOffer& offer : best_offers(communicator.all_gather_lists(own).values)) found[offer.point] = offer.cell;
  return found;
}

}  // namespace eddyline
