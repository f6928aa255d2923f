#include "discretization/grids/geometry.hpp"

#include "core/memory/large_vector.hpp"

namespace eddyline {

template <class T>
void save_fluxes(const Geometry& geometry, const Array<T>& f, const std::string& name, Snapshot& snapshot) {
  std::vector<Real> fluxes = download_reals(geometry.device(), f.view(), f.size());
  const auto gathered = [&](const std::vector<Offset>& positions) {
    return large_vector<Real>(std::ssize(positions),
                              [&](Offset i) { return positions[i] == no_index ? 0 : fluxes[positions[i]]; });
  };
  if (const auto openings = geometry.opening_positions()) snapshot.cells["opening_" + name] = gathered(*openings);
  const std::optional<Offset> of_leaves = geometry.leaf_fluxes();
  if (of_leaves) fluxes.resize(*of_leaves);
  snapshot.cell_faces[name] = of_leaves ? std::move(fluxes) : gathered(geometry.flux_positions());
}

template <class T>
void restore_fluxes(const Geometry& geometry, const Snapshot& snapshot, const std::string& name, Array<T>& f) {
  std::vector<T> fluxes = large_vector<T>(f.size());
  const auto scatter = [&](const Snapshot::Table& table, const std::string& entry, const std::vector<Offset>& to) {
    const std::vector<Real>& saved = saved_entry(table, entry, to.size());
    for (std::size_t i = 0; i < to.size(); ++i) {
      if (to[i] != no_index) fluxes[to[i]] = static_cast<T>(saved[i]);
    }
  };
  const auto saved = snapshot.cell_faces.find(name);
  if (saved != snapshot.cell_faces.end() && std::ssize(saved->second) == geometry.leaf_fluxes()) {
    std::ranges::copy(saved->second, fluxes.begin());
  } else {
    scatter(snapshot.cell_faces, name, geometry.flux_positions());
  }
  if (const auto openings = geometry.opening_positions(); openings && snapshot.cells.contains("opening_" + name))
    scatter(snapshot.cells, "opening_" + name, *openings);
  f.upload(fluxes);
}

template void save_fluxes(const Geometry&, const Array<float>&, const std::string&, Snapshot&);
template void save_fluxes(const Geometry&, const Array<double>&, const std::string&, Snapshot&);
template void restore_fluxes(const Geometry&, const Snapshot&, const std::string&, Array<float>&);
template void restore_fluxes(const Geometry&, const Snapshot&, const std::string&, Array<double>&);

}  // namespace eddyline
