#pragma once

#include <utility>

#include "drivers/grids/grid.hpp"
#include "drivers/results/vtk_piece.hpp"
#include "meshes/subdomain.hpp"

namespace eddyline {

/// An unstructured mesh, which every rank holds whole.
class MeshGrid final : public Grid {
 public:
  /// Collective.
  MeshGrid(Mesh mesh, const Communicator& communicator)
      : mesh_(std::move(mesh)), communicator_(communicator), subdomain_(decompose(mesh_, communicator)) {}

  const Mesh& mesh() const { return mesh_; }

  int dimension() const override { return mesh_.dimension; }
  Index cell_count() const override { return mesh_.cell_count(); }
  CellShape cell_shape(Index cell) const override { return mesh_.cell_shape[cell]; }
  std::string describe_structure() const override { return {}; }

  std::unique_ptr<Flow> make_flow(Device& device, const FlowSettings& settings,
                                  const std::vector<Vec3>& probes) const override {
    return eddyline::make_flow(device, communicator_, mesh_, subdomain_, settings, probes);
  }

  Fingerprint fingerprint() const override { return fingerprint_of(mesh_); }

  Numbering numbering(Entity entity) const override {
    return {cell_count(), subdomain_.cells,
            [this, entity](Index cell) { return entity == Entity::cell ? cell : mesh_.cell_faces.start[cell]; }};
  }

  Index write_piece(const std::filesystem::path& file, FlowFields&& fields) const override {
    if (!subdomain_.cells.empty()) write_vtk_piece(file, mesh_, subdomain_.cells, fields);
    return static_cast<Index>(subdomain_.cells.size());
  }

 private:
  Mesh mesh_;
  Communicator communicator_;
  Subdomain subdomain_;
};

}  // namespace eddyline
