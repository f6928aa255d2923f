#include "discretization/grids/blocks/leaves/refluxing.hpp"

#include <algorithm>
#include <unordered_map>

namespace eddyline::blocks {

Refluxing::Refluxing(Device& device, const LeafTopology& topology, int axis, const PositionOf& position_of,
                     int components)
    : device_(device) {
  const auto for_each_face = [&](Kind kind, const auto& visit) {
    topology.for_each_side_cell(
        [&](Index leaf, int side) { return axis_of(side) == axis && topology.kind_beyond(leaf, side) == kind; }, visit);
  };
  std::vector<FaceQuartet> fine;
  std::unordered_map<Index, Index> quartet_of_row;
  for_each_face(Kind::coarser, [&](Index row, int side) {
    const Adjacent siblings = topology.siblings_from(row, side);
    if (siblings.count == 0) return;
    quartet_of_row[row] = static_cast<Index>(fine.size());
    FaceQuartet& quartet = fine.emplace_back();
    for (int k = 0; k < 4; ++k)
      quartet.faces[k] =
          position_of(static_cast<Index>(siblings.ids[k % siblings.count] - topology.rows().first()), side);
  });

  const Distribution quartets(topology.rows().communicator(), static_cast<Index>(fine.size()));
  const auto quartet_of = topology.with_ghosts([&](Index row) {
    const auto found = quartet_of_row.find(row);
    return found == quartet_of_row.end() ? no_index : quartets.first() + found->second;
  });
  std::vector<GlobalIndex> needed;
  std::vector<FaceCopy> coarse;
  for_each_face(Kind::finer, [&](Index row, int side) {
    const Adjacent others = topology.adjacent(row, side);
    if (others.count == 0) return;
    needed.push_back(quartet_of(others.ids[0]));
    coarse.push_back({.face = position_of(row, side)});
  });

  const ColumnMap map(quartets, needed);
  for (std::size_t k = 0; k < coarse.size(); ++k) coarse[k].source = map.local(needed[k]);
  const auto is_own = [&](const FaceCopy& copy) { return copy.source < quartets.owned(); };
  own_count_ = static_cast<Index>(std::stable_partition(coarse.begin(), coarse.end(), is_own) - coarse.begin());
  fine_ = {device, fine};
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
