#pragma once

#include <utility>

#include "discretization/unstructured/mesh_flow.hpp"
#include "drivers/grids/grid.hpp"
#include "drivers/io/vtk_file.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// An unstructured mesh, of which each rank holds its share.
class MeshGrid final : public Grid {
 public:
  /// Collective.
  MeshGrid(MeshShare share, const Communicator& communicator)
      : communicator_(communicator), subdomain_(make_subdomain(std::move(share), communicator)) {}

  const Subdomain& subdomain() const { return subdomain_; }

  int dimension() const override { return subdomain_.mesh.dimension; }
  GlobalIndex cell_count() const override { return subdomain_.total_cells; }
  std::string describe_structure() const override { return {}; }

  Index row_count() const override { return subdomain_.cell_count(); }
  Vec3 centre_of(Index row) const override { return subdomain_.mesh.cell_centre[subdomain_.cells[row]]; }
  Bounds bounds_of(Index row) const override {
    return eddyline::bounds_of(subdomain_.mesh.points, subdomain_.mesh.cell_points[subdomain_.cells[row]]);
  }
  Ragged<Vec3> faces_of(Index row) const override {
    const Mesh& mesh = subdomain_.mesh;
    Ragged<Vec3> faces;
    for (const Index face : mesh.cell_faces[subdomain_.cells[row]]) {
      for (const Index point : mesh.face_points[face]) faces.values.push_back(mesh.points[point]);
      faces.close_list();
    }
    return faces;
  }

  std::unique_ptr<Flow> make_flow(Device& device, const FlowSettings& settings) const override {
    return eddyline::make_flow(device, communicator_, subdomain_, settings);
  }

  Fingerprint fingerprint() const override { return fingerprint_of(subdomain_, communicator_); }

  Numbering numbering(Entity entity) const override {
    const auto group_of = [&](Offset row) {
      const Index cell = subdomain_.cells[row];
      return Numbering::Group{subdomain_.numbers[cell],
                              entity == Entity::cell ? 1 : subdomain_.mesh.cell_faces.length(cell)};
    };
    return {cell_count(), large_vector<Numbering::Group>(row_count(), group_of)};
  }

  Index write_piece(const std::filesystem::path& file, const FlowFields& fields, VtkTypes types) const override {
    if (!subdomain_.cells.empty()) write_vtk_piece(file, subdomain_, fields, types);
    return subdomain_.cell_count();
  }

 private:
  Communicator communicator_;
  Subdomain subdomain_;
};

}  // namespace eddyline
