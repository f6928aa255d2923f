#pragma once

#include "core/parallel/communicator.hpp"
#include "drivers/grids/grid_boundaries.hpp"
#include "meshes/mesh.hpp"

namespace eddyline {

/// Those of a mesh that every rank holds whole. It must outlive them.
class MeshBoundaries final : public GridBoundaries {
 public:
  MeshBoundaries(Mesh& mesh, const Communicator& communicator) : mesh_(mesh), communicator_(communicator) {}

  int dimension() const override { return mesh_.dimension; }
  const std::vector<std::string>& names() const override { return mesh_.boundary_names; }
  Index numbered(const std::string& number) const override;
  bool is_flattened_away(const std::string& name) const override;
  bool is_periodic(Index boundary) const override;
  void for_open_faces(const std::function<void(const OpenFace&)>& visit) const override;
  bool select(const std::string& name, const Formula& where) override;
  void make_periodic(Index boundary, Index partner, Real tolerance) override;

 private:
  Mesh& mesh_;
  Communicator communicator_;
};

}  // namespace eddyline
