#include "discretization/grids/blocks/cut_masses.hpp"

#include <algorithm>
#include <unordered_map>
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {
namespace {

bool is_cut(Real fluid_share) { return fluid_share > 0 && fluid_share < 1 - 1e-9; }

/// Each cut cell with its fullest neighbour on the same level, or with itself if none is fuller.
std::vector<CutCell> cut_cells_of(const BlockCells& cells, Variable variable) {
  const LeafTopology& topology = cells.topology();
  const FaceCoefficients& apertures = cells.cuts().apertures;
  const auto share_of = topology.with_ghosts([&](Index row) { return cells.fluid_share(row); });
  const auto with_host = [&](Index row, Real share) {
    const std::array<Real, 6> open = apertures.around(row);
    CutCell cell{row, topology.rows().first() + row, {share, share, share}};
    Real best = 0;
    for (int side = 0; side < topology.shape().sides(); ++side) {
      if (variable == Variable::velocity) cell.masses[axis_of(side)] = (open[side] + open[opposite(side)]) / 2;
      const Adjacent others = topology.adjacent(row, side);
      if (others.kind != Kind::same || others.count == 0) continue;
      // Among equally full ones, the one along the wall's normal is the nearest.
      const Real gain = (share_of(others.ids[0]) - share) * (open[side] - open[opposite(side)] / 2);
      if (share_of(others.ids[0]) <= share || gain <= best) continue;
      best = gain;
      cell.host = topology.rows().original(others.ids[0]);
    }
    return cell;
  };
  const auto push_cells = [&](Index leaf, std::vector<CutCell>& found) {
    for (Index row = leaf * topology.shape().cells(); const Real share : cells.cuts().shares[leaf]) {
      if (is_cut(share)) found.push_back(with_host(row, share));
      ++row;
    }
  };
  std::vector<CutCell> cut = collect<CutCell>(topology.leaf_count(), push_cells, leaf_grain);
  // The pressure on an opening pushes its cell as hard as a whole one.
  for (const Opening& opening : cells.cuts().openings) {
    const auto found = std::ranges::lower_bound(cut, opening.row, {}, &CutCell::row);
    if (variable == Variable::velocity && found != cut.end() && found->row == opening.row) found->masses = {1, 1, 1};
  }
  return cut;
}

/// Moves each host on to its own host, until all stay.
void follow_hosts(const Distribution& ids, std::vector<CutCell>& cut) {
  const auto host_of = [&](GlobalIndex id) {
    const auto found = std::ranges::lower_bound(cut, id - ids.first(), {}, &CutCell::row);
    return found != cut.end() && found->row == id - ids.first() ? found->host : id;
  };
  for (bool has_moved = true; has_moved;) {
    const auto count = static_cast<Index>(cut.size());
    const std::vector<GlobalIndex> hosts = tabulate(count, [&](Index i) { return cut[i].host; });
    const ColumnMap map(ids, hosts);
    const std::vector<GlobalIndex> of_ghosts = map.ghost_values([&](Index row) { return host_of(ids.first() + row); });
    const std::vector<GlobalIndex> next = tabulate(count, [&](Index i) {
      return ids.owns(hosts[i]) ? host_of(hosts[i]) : of_ghosts[map.local(hosts[i]) - ids.owned()];
    });
    for (std::size_t i = 0; i < cut.size(); ++i) cut[i].host = next[i];
    has_moved = ids.communicator().any(next != hosts);
  }
}

}  // namespace

std::unique_ptr<MassMatrix> make_mass_matrix(const BlockCells& cells, Variable variable) {
  if (!cells.has_solids()) return nullptr;
  std::vector<CutCell> cut = cut_cells_of(cells, variable);
  follow_hosts(cells.topology().rows(), cut);
  return std::make_unique<MassMatrix>(cells, cells.topology().rows(), cut,
                                      variable == Variable::velocity ? cells.dimension() : 1);
}

}  // namespace eddyline::blocks
