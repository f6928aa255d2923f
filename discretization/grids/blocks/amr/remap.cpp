#include "discretization/grids/blocks/amr/remap.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/blocks/amr/amr_kernels.hpp"
#include "meshes/forest/morton_curve.hpp"

namespace eddyline::blocks {
namespace {

/// Brings each old leaf to the ranks whose new leaves overlap it.
class RemapPlan {
 public:
  RemapPlan(Device& device, const ForestShare& from, const ForestShare& to, const Communicator& communicator)
      : device_(device), communicator_(communicator), cells_(to.forest.cells_per_leaf()) {
    const MortonCurve curve(to.forest.box());
    const auto first_key = [&](const Leaf& leaf) { return curve.first_key(leaf); };
    const std::vector<Leaf> new_leaves = to.own_leaves();
    const MortonRuns runs(to.forest.box(),
                          new_leaves.empty() ? nullptr : &*std::ranges::min_element(new_leaves, {}, first_key),
                          communicator);
    std::vector<RemapSource> sources = ship(from.own_leaves(), runs);
    const auto key_of = [&](const RemapSource& source) { return first_key(source.leaf); };
    if (!std::ranges::is_sorted(sources, {}, key_of)) std::ranges::sort(sources, {}, key_of);

    const auto target_of = [&](Index number) {
      const Leaf& leaf = new_leaves[number];
      const auto begin = std::ranges::partition_point(
          sources, [&](const RemapSource& source) { return curve.last_key(source.leaf) < first_key(leaf); });
      const auto end = std::ranges::upper_bound(begin, sources.end(), curve.last_key(leaf), {}, key_of);
      return RemapTarget{leaf,
                         {static_cast<Index>(begin - sources.begin()), static_cast<Index>(end - sources.begin())}};
    };
    targets_ = {device, tabulate(to.part.leaf_count(), target_of)};
    sources_ = {device, sources};
  }

  View<const RemapTarget> targets() const { return targets_.view(); }
  View<const RemapSource> sources() const { return sources_.view(); }

  /// The cells of the leaves that other ranks send.
  Array<Real> exchange(View<const Real> values) const {
    if (communicator_.size() == 1) return {};
    Array<Real> gathered(device_, sent_.size() * cells_);
    launch(device_, {0, static_cast<Index>(gathered.size())},
           GatherLeaves{cells_, sent_.view(), values, gathered.view()});
    Ragged<Real> outgoing{.start = sent_start_, .values = gathered.download()};
    for (Offset& start : outgoing.start) start *= cells_;
    return {device_, communicator_.all_to_all(outgoing).values};
  }

 private:
  /// Returns the leaves that stay, and those that arrive.
  std::vector<RemapSource> ship(const std::vector<Leaf>& old_leaves, const MortonRuns& runs) {
    struct Shipment {
      RemapSource source;
      int rank;
    };
    std::vector<RemapSource> sources;
    std::vector<Shipment> shipments;
    for (Index number = 0; number < std::ssize(old_leaves); ++number) {
      const RemapSource source{old_leaves[number], number};
      const Range ranks = runs.ranks_over(source.leaf);
      for (int rank = ranks.begin; rank < ranks.end; ++rank)
        rank == communicator_.rank() ? sources.push_back(source) : shipments.push_back({source, rank});
    }
    const Ragged<Shipment> sent =
        group_by(shipments, communicator_.size(), [](const Shipment& shipment) { return shipment.rank; });
    for (Index number = 0; const Shipment& shipment : communicator_.all_to_all(sent).values)
      sources.push_back({shipment.source.leaf, ~number++});
    sent_start_ = sent.start;
    sent_ = {device_,
             tabulate(static_cast<Index>(shipments.size()), [&](Index k) { return sent.values[k].source.number; })};
    return sources;
  }

  Device& device_;
  Communicator communicator_;
  int cells_;
  Array<Index> sent_;               ///< Old leaves.
  std::vector<Offset> sent_start_;  ///< Of those for each rank.
  Array<RemapTarget> targets_;
  Array<RemapSource> sources_;
};

}  // namespace

std::map<std::string, Array<Real>> remap(Device& device, const ForestShare& from, const ForestShare& to,
                                         std::span<const CellArray> arrays, Real gas_density,
                                         const Communicator& communicator) {
  const RemapPlan plan(device, from, to, communicator);
  const auto liquid = std::ranges::find(arrays, Remap::plic, &CellArray::remap);
  const bool has_phases = liquid != arrays.end();
  const Array<Real> arrived_liquid = has_phases ? plan.exchange(liquid->values) : Array<Real>();
  const OldValues fractions{has_phases ? liquid->values : View<Real>{}, arrived_liquid.view()};

  const Range rows{0, to.part.leaf_count() * to.forest.cells_per_leaf()};
  std::map<std::string, Array<Real>> remapped;
  for (const CellArray& array : arrays) {
    const Array<Real> arrived = plan.exchange(array.values);
    Array<Real>& values = remapped[array.name] = {device, rows.size()};
    launch(device, rows,
           RemapCells{to.forest.dimension(),
                      plan.targets(),
                      plan.sources(),
                      array.remap,
                      has_phases,
                      gas_density,
                      fractions,
                      {array.values, arrived.view()},
                      values.view()});
    device.wait(Stream::main);
  }
  return remapped;
}

}  // namespace eddyline::blocks
