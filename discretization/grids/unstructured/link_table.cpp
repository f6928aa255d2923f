#include "discretization/grids/unstructured/link_table.hpp"

#include "core/device/launch.hpp"
#include "core/memory/mirror.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {

LinkTable::LinkTable(Device& device, const Subdomain& subdomain, const std::vector<BoundaryCondition>& conditions)
    : device_(device) {
  const Mesh& mesh = subdomain.mesh;
  const Index count = mesh.cell_count();
  std::vector<Index> cells = subdomain.cells;
  for (Index cell = 0; std::ssize(cells) < count; ++cell) {
    if (!subdomain.owns(cell)) cells.push_back(cell);
  }
  std::vector<Index> places(count);
  parallel_for(count, [&](Index row) { places[cells[row]] = row; });
  const std::vector<Offset> start = starts_of(count, [&](Index row) { return mesh.cell_faces.length(cells[row]); });
  std::vector<char> open(conditions.size());
  std::ranges::transform(conditions, open.begin(), &BoundaryCondition::is_open);

  start_ = {device, start};
  links_ = {device, start.back()};
  reverses_ = {device, checked_index(start.back())};
  volumes_ = {device, tabulate(count, [&](Index row) { return mesh.cell_volume[cells[row]]; })};
  open_boundaries_ = {device, open};
  view_ = {mesh.dimension,         static_cast<float>(start.back()) / static_cast<float>(std::max(count, 1)),
           start_.view(),          links_.view(),
           reverses_.view(),       volumes_.view(),
           open_boundaries_.view()};

  // The mirrors live until the end of the expression that launches the kernel and waits for it.
  const auto mirror = [&]<class T>(const std::vector<T>& values) { return Mirror<T>(device, values); };
  is_irregular_ = reduce(device, this->cells(),
                         FindLinks{{mirror(mesh.owner).view(), mirror(mesh.neighbour).view(), mirror(mesh.twin).view(),
                                    mirror(mesh.face_boundary).view(), mirror(mesh.face_centre).view(),
                                    mirror(mesh.face_area).view(), mirror(mesh.cell_centre).view()},
                                   mirror(mesh.cell_faces.start).view(),
                                   mirror(mesh.cell_faces.values).view(),
                                   mirror(places).view(),
                                   view_,
                                   links_.view(),
                                   reverses_.view()})
                      .maximum(0) > 0;
}

}  // namespace eddyline
