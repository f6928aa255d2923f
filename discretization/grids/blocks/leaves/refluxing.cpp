#include "discretization/grids/blocks/leaves/refluxing.hpp"

#include <algorithm>
#include <unordered_map>
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {

Refluxing::Refluxing(Device& device, const LeafTopology& topology, int axis, const PositionOf& position_of,
                     int components)
    : device_(device) {
  const auto across_axis = [&](Kind kind) {
    return
        [&, kind](Index leaf, int side) { return axis_of(side) == axis && topology.kind_beyond(leaf, side) == kind; };
  };
  struct FineFaces {
    Index row;  ///< Of the first.
    FaceQuartet quartet;
  };
  const auto push_fine = [&](Index row, int side, std::vector<FineFaces>& faces) {
    const Adjacent siblings = topology.siblings_from(row, side);
    if (siblings.count == 0) return;
    FaceQuartet& quartet = faces.emplace_back(FineFaces{row, {}}).quartet;
    for (int k = 0; k < 4; ++k)
      quartet.faces[k] =
          position_of(static_cast<Index>(siblings.ids[k % siblings.count] - topology.rows().first()), side);
  };
  // Only one of a leaf's sides along an axis can have a coarser leaf beyond it, so the rows ascend.
  const std::vector<FineFaces> fine = collect_on_sides<FineFaces>(topology, across_axis(Kind::coarser), push_fine);

  const Distribution quartets(topology.rows().communicator(), static_cast<Index>(fine.size()));
  const auto quartet_of = topology.with_ghosts([&](Index row) {
    return quartets.first() + (std::ranges::lower_bound(fine, row, {}, &FineFaces::row) - fine.begin());
  });
  struct CoarseFace {
    Offset position;
    GlobalIndex quartet;
  };
  const auto push_coarse = [&](Index row, int side, std::vector<CoarseFace>& faces) {
    const Adjacent others = topology.adjacent(row, side);
    if (others.count > 0) faces.push_back({position_of(row, side), quartet_of(others.ids[0])});
  };
  const std::vector<CoarseFace> found = collect_on_sides<CoarseFace>(topology, across_axis(Kind::finer), push_coarse);
  const auto count = static_cast<Index>(found.size());

  const ColumnMap map(quartets, tabulate(count, [&](Index k) { return found[k].quartet; }));
  std::vector<FaceCopy> coarse = tabulate(count, [&](Index k) {
    return FaceCopy{found[k].position, map.local(found[k].quartet)};
  });
  const auto is_own = [&](const FaceCopy& copy) { return copy.source < quartets.owned(); };
  own_count_ = static_cast<Index>(std::stable_partition(coarse.begin(), coarse.end(), is_own) - coarse.begin());
  fine_ = {device, tabulate(quartets.owned(), [&](Index k) { return fine[k].quartet; })};
  coarse_ = {device, coarse};
  means_ = {device, map.size(), components};
  if (quartets.total() > 0) halo_.emplace(device, map, components);
}

void Refluxing::match(FieldView<Real> faces) {
  if (!halo_) return;
  launch(device_, {0, static_cast<Index>(fine_.size())}, AverageFaces{fine_.view(), faces, means_.view()});
  halo_->overlap(means_.view(), {0, own_count_}, {own_count_, static_cast<Index>(coarse_.size())},
                 CopyToFaces{coarse_.view(), means_.view(), faces}, [] {});
}

}  // namespace eddyline::blocks
