#include "discretization/blocks/adaptation/carry_over.hpp"

#include <algorithm>
#include <cmath>

#include "discretization/blocks/leaves/leaf_shape.hpp"
#include "discretization/blocks/two_phase/mixture.hpp"
#include "meshes/blocks/morton_curve.hpp"

namespace eddyline::blocks {
namespace {

enum class Interpolation { constant, linear };

/// Brings each old leaf to the ranks whose new leaves overlap it.
class Carrier {
 public:
  Carrier(const ForestShare& from, const ForestShare& to, const Communicator& communicator)
      : communicator_(communicator), shape_{to.forest.dimension()}, new_leaves_(to.own_leaves()) {
    const MortonCurve curve(to.forest.box());
    const auto first_key = [&](const Leaf& leaf) { return curve.first_key(leaf); };
    const MortonRuns runs(to.forest.box(),
                          new_leaves_.empty() ? nullptr : &*std::ranges::min_element(new_leaves_, {}, first_key),
                          communicator);
    const std::vector<Leaf> old_leaves = from.own_leaves();
    std::vector<Shipment> shipments;
    for (Index leaf = 0; leaf < std::ssize(old_leaves); ++leaf) {
      const Range ranks = runs.ranks_over(old_leaves[leaf]);
      for (int rank = ranks.begin; rank < ranks.end; ++rank) shipments.push_back({old_leaves[leaf], leaf, rank});
    }
    sent_ = group_by(shipments, communicator.size(), [](const Shipment& shipment) { return shipment.rank; });
    std::vector<Shipment> arrived = communicator.all_to_all(sent_).values;
    for (Index number = 0; number < std::ssize(arrived); ++number) arrived[number].number = number;
    std::ranges::sort(arrived, {}, [&](const Shipment& shipment) { return first_key(shipment.leaf); });

    for (const Leaf& leaf : new_leaves_) {
      auto old = std::ranges::partition_point(
          arrived, [&](const Shipment& shipment) { return curve.last_key(shipment.leaf) < first_key(leaf); });
      for (; old != arrived.end() && first_key(old->leaf) <= curve.last_key(leaf); ++old)
        sources_.values.push_back(*old);
      sources_.close_list();
    }
  }

  /// With `weights`, which `ship` has made of the old cells', a merged cell takes the mean by them.
  std::vector<Real> carry(const std::vector<Real>& values, Interpolation interpolation,
                          const std::vector<Real>& weights = {}) const {
    const std::vector<Real> old = ship(values);
    std::vector<Real> result(new_leaves_.size() * shape_.cells());
    for (Index leaf = 0; leaf < sources_.size(); ++leaf) {
      Real* const cells = result.data() + Offset{leaf} * shape_.cells();
      const std::span<const Shipment> sources = sources_[leaf];
      if (sources.size() != 1 || sources[0].leaf.level > new_leaves_[leaf].level) {
        merge(sources, old, weights, new_leaves_[leaf], cells);
      } else {
        split(sources[0].leaf, old.data() + Offset{sources[0].number} * shape_.cells(), interpolation,
              new_leaves_[leaf], cells);
      }
    }
    return result;
  }

  std::vector<Real> ship(const std::vector<Real>& values) const {
    Ragged<Real> outgoing;
    for (int rank = 0; rank < sent_.size(); ++rank) {
      for (const Shipment& shipment : sent_[rank]) {
        const auto first = values.begin() + Offset{shipment.number} * shape_.cells();
        outgoing.values.insert(outgoing.values.end(), first, first + shape_.cells());
      }
      outgoing.close_list();
    }
    return communicator_.all_to_all(outgoing).values;
  }

 private:
  struct Shipment {
    Leaf leaf;
    Index number;  ///< Among the sender's leaves; after its arrival, among those that arrive.
    int rank;
  };

  void merge(std::span<const Shipment> sources, const std::vector<Real>& old, const std::vector<Real>& weights,
             const Leaf& leaf, Real* cells) const {
    std::vector<Real> totals(shape_.cells());
    for (const Shipment& source : sources) {
      const int levels = source.leaf.level - leaf.level;
      for (int cell = 0; cell < shape_.cells(); ++cell) {
        Coordinates place = leaf_width * source.leaf.position + shape_.place_of(cell);
        for (int axis = 0; axis < 3; ++axis) place[axis] = (place[axis] >> levels) % leaf_width;
        const Offset at = Offset{source.number} * shape_.cells() + cell;
        const Real weight = (weights.empty() ? 1 : weights[at]) / (Offset{1} << shape_.dimension * levels);
        cells[shape_.cell_at(place)] += weight * old[at];
        totals[shape_.cell_at(place)] += weight;
      }
    }
    for (int cell = 0; cell < shape_.cells(); ++cell) cells[cell] = totals[cell] > 0 ? cells[cell] / totals[cell] : 0;
  }

  void split(const Leaf& source, const Real* old, Interpolation interpolation, const Leaf& leaf, Real* cells) const {
    const int parts = 1 << (leaf.level - source.level);
    if (parts == 1) return (void)std::copy_n(old, shape_.cells(), cells);
    for (int cell = 0; cell < shape_.cells(); ++cell) {
      const Coordinates fine = leaf_width * leaf.position + shape_.place_of(cell);
      const Coordinates place{fine[0] / parts % leaf_width, fine[1] / parts % leaf_width, fine[2] / parts % leaf_width};
      const Real* const parent = old + shape_.cell_at(place);
      cells[cell] = *parent;
      for (int axis = 0; interpolation == Interpolation::linear && axis < shape_.dimension; ++axis) {
        const int stride = shape_.stride(axis);
        const Real* const middle = parent + (std::clamp(place[axis], 1, leaf_width - 2) - place[axis]) * stride;
        cells[cell] += ((fine[axis] % parts + 0.5) / parts - 0.5) *
                       limited_slope(middle[0] - middle[-stride], middle[stride] - middle[0]);
      }
    }
  }

  Communicator communicator_;
  LeafShape shape_;
  std::vector<Leaf> new_leaves_;
  Ragged<Shipment> sent_;     ///< To each rank.
  Ragged<Shipment> sources_;  ///< Of each new leaf.
};

}  // namespace

void carry_over(const ForestShare& from, const ForestShare& to, const std::optional<TwoPhaseSettings>& phases,
                const Communicator& communicator, Snapshot& snapshot) {
  const Carrier carrier(from, to, communicator);
  std::vector<Real> densities;
  if (phases) {
    const Mixture mixture(*phases);
    densities = carrier.ship(snapshot.cells.at("liquid"));
    for (Real& fraction : densities) fraction = mixture.density(fraction);
  }
  snapshot.cell_faces.clear();
  std::erase_if(snapshot.cells, [](const auto& entry) { return entry.first.starts_with("pressure_correction"); });
  for (auto& [name, values] : snapshot.cells) {
    values = name.starts_with("velocity")
                 ? carrier.carry(values, Interpolation::linear, densities)
                 : carrier.carry(values, name.starts_with("liquid") ? Interpolation::constant : Interpolation::linear);
  }
}

}  // namespace eddyline::blocks
