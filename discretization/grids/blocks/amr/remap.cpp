#include "discretization/grids/blocks/amr/remap.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/math/limiter.hpp"
#include "discretization/grids/blocks/leaves/leaf_shape.hpp"
#include "discretization/grids/blocks/leaves/wide_view.hpp"
#include "discretization/grids/blocks/plic.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/morton_curve.hpp"

namespace eddyline::blocks {
namespace {

/// Brings each old leaf to the ranks whose new leaves overlap it, and splits or merges its cells. A velocity merges by
/// mass, and has no slope in a cell with both phases. That keeps momentum.
class Remapper {
 public:
  Remapper(const ForestShare& from, const ForestShare& to, const Communicator& communicator)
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
    std::vector<Shipment> arrived;
    std::ranges::copy_if(shipments, std::back_inserter(arrived),
                         [&](const Shipment& shipment) { return shipment.rank == communicator.rank(); });
    std::erase_if(shipments, [&](const Shipment& shipment) { return shipment.rank == communicator.rank(); });
    sent_ = group_by(shipments, communicator.size(), [](const Shipment& shipment) { return shipment.rank; });
    for (Index number = from.part.leaf_count(); Shipment shipment : communicator.all_to_all(sent_).values) {
      shipment.number = number++;
      arrived.push_back(shipment);
    }
    std::ranges::sort(arrived, {}, [&](const Shipment& shipment) { return first_key(shipment.leaf); });

    for (const Leaf& leaf : new_leaves_) {
      auto old = std::ranges::partition_point(
          arrived, [&](const Shipment& shipment) { return curve.last_key(shipment.leaf) < first_key(leaf); });
      for (; old != arrived.end() && first_key(old->leaf) <= curve.last_key(leaf); ++old)
        sources_.values.push_back(*old);
      sources_.close_list();
    }
  }

  void take_phases(Real gas_density, const std::vector<Real>& fractions) {
    gas_density_ = gas_density;
    fractions_ = with_arrivals(fractions);
  }

  std::vector<Real> remapped(std::vector<Real> values, Remap quantity) const {
    const std::vector<Real> old = with_arrivals(std::move(values));
    std::vector<Real> result(new_leaves_.size() * shape_.cells());
    for (Index leaf = 0; leaf < sources_.size(); ++leaf) {
      Real* const cells = result.data() + Offset{leaf} * shape_.cells();
      const std::span<const Shipment> sources = sources_[leaf];
      if (sources.size() != 1 || sources[0].leaf.level > new_leaves_[leaf].level) {
        merge(sources, old, quantity, new_leaves_[leaf], cells);
      } else {
        split(sources[0], old, quantity, new_leaves_[leaf], cells);
      }
    }
    return result;
  }

 private:
  struct Shipment {
    Leaf leaf;
    Index number;  ///< Among the sender's leaves. Those that arrive follow the receiver's own.
    int rank;
  };

  std::vector<Real> with_arrivals(std::vector<Real> values) const {
    Ragged<Real> outgoing;
    for (int rank = 0; rank < sent_.size(); ++rank) {
      for (const Shipment& shipment : sent_[rank]) {
        const auto first = values.begin() + Offset{shipment.number} * shape_.cells();
        outgoing.values.insert(outgoing.values.end(), first, first + shape_.cells());
      }
      outgoing.close_list();
    }
    const std::vector<Real> arrived = communicator_.all_to_all(outgoing).values;
    values.insert(values.end(), arrived.begin(), arrived.end());
    return values;
  }

  void merge(std::span<const Shipment> sources, const std::vector<Real>& old, Remap quantity, const Leaf& leaf,
             Real* cells) const {
    const bool is_by_mass = quantity == Remap::by_mass && !fractions_.empty();
    std::vector<Real> totals(shape_.cells());
    for (const Shipment& source : sources) {
      const int levels = source.leaf.level - leaf.level;
      for (int cell = 0; cell < shape_.cells(); ++cell) {
        Coordinates place = leaf_width * source.leaf.position + shape_.place_of(cell);
        for (int axis = 0; axis < 3; ++axis) place[axis] = (place[axis] >> levels) % leaf_width;
        const Offset at = Offset{source.number} * shape_.cells() + cell;
        const Real weight = (is_by_mass ? std::lerp(gas_density_, 1.0, std::max(fractions_[at], 0.0)) : 1) /
                            (Offset{1} << shape_.dimension * levels);
        cells[shape_.cell_at(place)] += weight * old[at];
        totals[shape_.cell_at(place)] += weight;
      }
    }
    for (int cell = 0; cell < shape_.cells(); ++cell) cells[cell] = totals[cell] > 0 ? cells[cell] / totals[cell] : 0;
  }

  void split(const Shipment& source, const std::vector<Real>& old, Remap quantity, const Leaf& leaf,
             Real* cells) const {
    const int parts = 1 << (leaf.level - source.leaf.level);
    const Offset first = Offset{source.number} * shape_.cells();
    if (parts == 1) return (void)std::copy_n(old.begin() + first, shape_.cells(), cells);
    for (int cell = 0; cell < shape_.cells(); ++cell) {
      const Coordinates fine = leaf_width * leaf.position + shape_.place_of(cell);
      const Coordinates place{fine[0] / parts % leaf_width, fine[1] / parts % leaf_width, fine[2] / parts % leaf_width};
      const Offset parent = first + shape_.cell_at(place);
      Vec3 offset{};
      for (int axis = 0; axis < shape_.dimension; ++axis) offset[axis] = (fine[axis] % parts + 0.5) / parts - 0.5;
      const bool holds_both = !fractions_.empty() && is_mixed(fractions_[parent]);
      cells[cell] = old[parent];
      if (quantity == Remap::plic) {
        if (holds_both) cells[cell] = fraction_of_part(&old[first], place, offset, parts);
      } else if (quantity == Remap::by_volume || !holds_both) {
        cells[cell] += dot(offset, slope_at(&old[parent], place));
      }
    }
  }

  /// At the sides of a leaf it is that of the next cell inward.
  Vec3 slope_at(const Real* value, const Coordinates& place) const {
    Vec3 slope{};
    for (int axis = 0; axis < shape_.dimension; ++axis) {
      const int stride = shape_.stride(axis);
      const Real* const middle = value + (std::clamp(place[axis], 1, leaf_width - 2) - place[axis]) * stride;
      slope[axis] = limited_slope(middle[0] - middle[-stride], middle[stride] - middle[0]);
    }
    return slope;
  }

  /// Under the parent's plane, whose normal is Youngs' from the fluid cells of its leaf.
  Real fraction_of_part(const Real* fractions, const Coordinates& place, const Vec3& offset, int parts) const {
    const Real own = fractions[shape_.cell_at(place)];
    Vec3 normal{};
    for_each_site(cube_of(3, shape_.dimension), [&](const Coordinates& site) {
      const Coordinates step = site - Coordinates{1, 1, shape_.dimension - 2};
      Coordinates other = place + step;
      for (Index& coordinate : other.component) coordinate = std::clamp(coordinate, 0, leaf_width - 1);
      const Real fraction = fractions[shape_.cell_at(other)];
      if (fraction > no_fluid) normal -= std::ldexp(fraction - own, -dot(step, step)) * as<Real>(step);
    });
    if (norm(normal) < 1e-9) return own;
    const PlicPlane<3> cut(normal);
    return cut.fraction_at(parts * (cut.offset_for(own) - dot(normal, offset)));
  }

  Communicator communicator_;
  LeafShape shape_;
  std::vector<Leaf> new_leaves_;
  Ragged<Shipment> sent_;     ///< To each rank.
  Ragged<Shipment> sources_;  ///< Of each new leaf.
  Real gas_density_ = 1;
  std::vector<Real> fractions_;  ///< Of the old cells. Empty with one phase.
};

}  // namespace

void remap(const ForestShare& from, const ForestShare& to, Real gas_density, const Communicator& communicator,
           Snapshot& snapshot) {
  Remapper remapper(from, to, communicator);
  std::erase_if(snapshot.cells, [&](const auto& entry) { return snapshot.remaps[entry.first] == Remap::none; });
  for (const auto& [name, values] : snapshot.cells) {
    if (snapshot.remaps[name] == Remap::plic) remapper.take_phases(gas_density, values);
  }
  for (auto& [name, values] : snapshot.cells) values = remapper.remapped(std::move(values), snapshot.remaps[name]);
}

}  // namespace eddyline::blocks
