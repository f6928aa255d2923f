#pragma once

#include "core/parallel/communicator.hpp"
#include "drivers/grids/grid_boundaries.hpp"
#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

/// Whether periodic pairs can still be made. They move points and join cells, so the mesh has to be whole.
enum class Pairs { open, settled };

/// Those of a mesh that is spread over the ranks. The share must outlive them.
class MeshBoundaries final : public GridBoundaries {
 public:
  MeshBoundaries(MeshShare& share, Pairs pairs, const Communicator& communicator)
      : share_(share), mesh_(share.mesh), pairs_(pairs), communicator_(communicator) {}

  int dimension() const override { return mesh_.dimension; }
  const std::vector<std::string>& names() const override { return mesh_.boundary_names; }
  Index numbered(const std::string& number) const override;
  bool is_flattened_away(const std::string& name) const override;
  bool is_periodic(Index boundary) const override;
  void for_open_faces(const std::function<void(const OpenFace&)>& visit) const override;
  bool select(const std::string& name, const Formula& where) override;
  void make_periodic(Index boundary, Index partner, Real tolerance) override;

 private:
  const MeshShare& share_;
  Mesh& mesh_;
  Pairs pairs_;
  Communicator communicator_;
};

}  // namespace eddyline
