#include "discretization/monitors/statistics/wall_values.hpp"

#include <cmath>

#include "core/memory/large_vector.hpp"
#include "discretization/grids/blocks/link_areas.hpp"

namespace eddyline {
namespace {

std::vector<Index> links_to_solids(const Boundaries& boundaries) {
  std::vector<Index> numbers;
  for (Index number = 0; const BoundaryFace& face : boundaries.faces()) {
    if (face.cuts_cell && boundaries.condition_of(face).is_wall()) numbers.push_back(number);
    ++number;
  }
  return numbers;
}

}  // namespace

Real y_plus_of(const BoundaryFace& face, const Vec3& shear, Real viscosity) {
  return norm(shear) > 0 ? std::sqrt(norm(shear)) * face.distance / viscosity : 0;
}

WallValues::WallValues(Geometry& geometry)
    : geometry_(geometry),
      boundaries_(geometry.boundaries()),
      links_(links_to_solids(boundaries_)),
      patches_(boundaries_, geometry.cells(), links_) {}

std::vector<WallLoad> WallValues::loads(const std::vector<WallLoad>& of_links) const {
  if (!geometry_.cells().has_solids()) return of_links;
  const std::vector<Real> surplus = curvature_surplus(dynamic_cast<const blocks::BlockCells&>(geometry_.cells()));
  struct Share {
    WallLoad load;  ///< Integrated.
    Real area;      ///< That it stands for.
  };
  const std::vector<Share> shares = patches_.on_sites([&](Index number) {
    const BoundaryFace& face = boundaries_.faces()[number];
    const Real area = 2 * face.a * face.distance;
    return Share{{area * of_links[number].shear, area * of_links[number].flux}, area - surplus[face.cell]};
  });
  std::vector<WallLoad> loads = of_links;
  parallel_for(static_cast<Index>(links_.size()), [&](Index site) {
    const BoundaryFace& face = boundaries_.faces()[links_[site]];
    if (face.area == 0) return;
    Share sum{};
    for (const auto& [member, weight] : patches_.around(site)) {
      // Each shear is turned with its normal, which keeps its size.
      const Vec3 shear = shares[member].load.shear;
      const Vec3 n = patches_.sites()[member].normal;
      sum.load.shear += weight * (shear - (dot(shear, face.normal) / (1 + dot(n, face.normal))) * (n + face.normal));
      sum.load.flux += weight * shares[member].load.flux;
      sum.area += weight * shares[member].area;
    }
    if (sum.area <= 0) return;
    WallLoad& load = loads[links_[site]];
    load.shear = sum.load.shear / sum.area;
    if (!boundaries_.condition_of(face).scalar.robin.is_neumann()) load.flux = sum.load.flux / sum.area;
  });
  return loads;
}

std::vector<Real> WallValues::pressures(const std::vector<Real>& of_cells) const {
  const Cells& cells = geometry_.cells();
  std::vector<Real> pressures = boundaries_.on_faces([&](const BoundaryFace& face) { return of_cells[face.cell]; });
  if (!cells.has_solids()) return pressures;
  Array<Real> with_ghosts(geometry_.device(), geometry_.layout().cells_and_ghosts);
  with_ghosts.upload(std::span(of_cells).first(cells.count()));
  geometry_.exchange_halo(FieldView<Real>{with_ghosts.data()}, CoarseFine::slope);
  const std::vector<Real> p = download_reals(geometry_.device(), with_ghosts.view(), with_ghosts.size());

  struct Pair {
    Vec3 to_cell;  ///< From the centroid of the wall.
    Vec3 to_outer;
    Real own;
    Real outer;
    Real fluid_share;
  };
  const std::vector<Pair> pairs = patches_.on_sites([&](Index number) {
    const BoundaryFace& face = boundaries_.faces()[number];
    return Pair{cells.label_of(face.cell).centre - face.centre - face.to_centroid, face.to_outer, p[face.cell],
                p[face.outer.cell], cells.fluid_share(face.cell)};
  });
  parallel_for(static_cast<Index>(links_.size()), [&](Index site) {
    const BoundaryFace& face = boundaries_.faces()[links_[site]];
    if (face.area == 0) return;
    LinearFit<Real> fit;
    for (const auto& [member, weight] : patches_.around(site)) {
      const Pair& pair = pairs[member];
      const WallPatches::Site& other = patches_.sites()[member];
      const Vec3 cell = other.centroid - patches_.sites()[site].centroid + pair.to_cell;
      fit.add(weight * other.area * pair.fluid_share, cell, pair.own);
      if (norm(pair.to_outer) > 0) fit.add(weight * other.area, cell + pair.to_outer, pair.outer);
    }
    if (fit.has_samples()) pressures[links_[site]] = fit.at_origin(fit.slopes(0.01 * face.width));
  });
  return pressures;
}

}  // namespace eddyline
