#include "discretization/physics/two_phase/cut_liquid.hpp"

#include <algorithm>
#include <array>

#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "discretization/grids/blocks/plic_cut.hpp"

namespace eddyline::blocks {
namespace {

/// Of each round. Pure cells are the last resort, since they would smear the interface.
constexpr std::array<Real, 4> any_room{0, 1e-6, 1, 1};

CutPlicPlane<3> cut_plane(const BlockCells& cells, Index row, const Vec3& normal) {
  Vec<Real, 6> apertures{};
  std::copy_n(cells.cuts().apertures.around(row).begin(), 2 * cells.dimension(), apertures.component);
  return {normal, apertures, cells.fluid_share(row)};
}

}  // namespace

template <int D>
CutLiquid<D>::CutLiquid(BlockGeometry& geometry) : geometry_(geometry) {
  const BlockCells& cells = geometry.cells();
  if (!cells.has_solids()) return;
  const auto share_of = geometry.topology().with_ghosts([&](Index row) { return cells.fluid_share(row); });
  constexpr LeafShape shape{D};
  const LeafTopology& topology = geometry.topology();
  const auto push_rows = [&](Index leaf, std::vector<Index>& rows) {
    for (Index row = leaf * shape.cells(); row < (leaf + 1) * shape.cells(); ++row) {
      bool is_near = cells.fluid_share(row) < 1;
      for (int side = 0; side < 2 * D && !is_near; ++side) {
        if (!cells.cuts().apertures.is_stored(leaf) && shape.place_of(row)[axis_of(side)] != shape.end_at(side))
          continue;
        const Adjacent others = topology.adjacent(row, side);
        is_near = std::ranges::any_of(others.cells(), [&](GlobalIndex id) { return share_of(id) < 1; });
      }
      if (is_near && cells.fluid_share(row) > 0) rows.push_back(row);
    }
  };
  const std::vector<Index> rows = collect<Index>(topology.leaf_count(), push_rows, leaf_grain);
  const std::vector<Real> shares = tabulate(
      geometry.layout().cells_and_ghosts, [&](Index row) { return row < cells.count() ? cells.fluid_share(row) : 1; });
  Device& device = geometry.device();
  shares_ = {device, shares};
  geometry.exchange_halo(FieldView<Real>{shares_.data()}, CoarseFine::neighbour);
  rows_ = {device, rows};
  rest_ = {device, std::ssize(rows)};
  weights_ = {device, std::ssize(shares), 2};
  portions_ = {device, std::ssize(shares), 2};
}

template <int D>
Real CutLiquid<D>::of_whole_cell(const Vec3& normal, Index row, Real fraction) const {
  if (geometry_.cells().fluid_share(row) == 1) return fraction;
  return PlicPlane<3>(normal).fraction_at(cut_plane(geometry_.cells(), row, normal).offset_for(fraction));
}

template <int D>
void CutLiquid<D>::redistribute(View<const Real> before, View<Real> fraction) {
  if (!geometry_.cells().has_solids()) return;
  Device& device = geometry_.device();
  for (std::size_t round = 0; round < any_room.size(); ++round) {
    launch(device, rows(),
           OfferLiquid<D>{cells(), round == 0 ? before : View<const Real>{}, any_room[round], fraction, rest_.view(),
                          weights_.view()});
    geometry_.exchange_halo(weights_.view(), CoarseFine::neighbour);
    launch(device, rows(), DivideLiquid<D>{cells(), weights_.view(), rest_.view(), portions_.view()});
    geometry_.exchange_halo(portions_.view(), CoarseFine::neighbour);
    const Real lowest = round + 1 == any_room.size() ? 0 : -INFINITY;
    launch(device, rows(),
           ReceiveLiquid<D>{cells(), weights_.view(), rest_.view(), portions_.view(), lowest, fraction});
  }
}

template class CutLiquid<2>;
template class CutLiquid<3>;

}  // namespace eddyline::blocks
