#pragma once

#include "discretization/fields/cells.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// The subdomain must outlive them. Making them is collective.
class MeshCells final : public Cells {
 public:
  MeshCells(Device& device, const Communicator& communicator, const Subdomain& subdomain);

  CellLabel label_of(Index row) const override;
  Real volume_of(Index row) const override { return mesh_.cell_volume[subdomain_.cells[row]]; }
  Real total_volume() const override { return total_volume_; }
  Real inverse_width() const override;
  std::vector<Step> locate(std::span<const Vec3> points) const override;
  Index row_of(GlobalIndex number) const override;
  std::vector<Step> neighbours(Index row) const override;
  std::vector<Vec3> periods() const override;

 private:
  const Subdomain& subdomain_;
  const Mesh& mesh_;
  Real total_volume_ = 0;
};

}  // namespace eddyline
