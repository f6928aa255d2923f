/// The metrics of a forest, on a device. Every call that is not `const` is collective.
#pragma once

#include <map>
#include <tuple>

#include "discretization/grids/blocks/block_cells.hpp"
#include "discretization/grids/blocks/block_faces.hpp"
#include "discretization/grids/blocks/cut_masses.hpp"
#include "discretization/grids/blocks/leaves/leaf_stencil.hpp"
#include "discretization/grids/blocks/wall_links.hpp"
#include "discretization/grids/blocks/wide_faces.hpp"
#include "discretization/grids/geometry.hpp"

namespace eddyline::blocks {

/// A vector of cells has the stencil's ghosts, then one for each link to a wall, and one for each opening.
class BlockGeometry final : public Geometry {
 public:
  /// The grid must outlive it. There is a condition for each of its boundaries.
  BlockGeometry(Device& device, const Communicator& communicator, const BlockGrid& grid,
                const std::vector<BoundaryCondition>& conditions, int order = 2);

  const BlockCells& cells() const override { return cells_; }
  Layout layout() const override;
  Boundaries& boundaries() override { return boundaries_; }
  void exchange_halo(FieldView<float> field, CoarseFine rule) override { stencil_.exchange_halo(field, rule); }
  void exchange_halo(FieldView<double> field, CoarseFine rule) override { stencil_.exchange_halo(field, rule); }
  Regularity regularity() const override;
  std::unique_ptr<MassMatrix> mass_matrix(Variable variable) const override {
    return make_mass_matrix(cells_, variable);
  }
  std::optional<Offset> leaf_fluxes() const override {
    return Offset{topology().leaf_count()} * topology().shape().faces();
  }
  std::vector<Offset> flux_positions() const override;
  std::optional<std::vector<Offset>> opening_positions() const override;

  const LeafTopology& topology() const { return cells_.topology(); }
  const Boundaries& boundaries() const { return boundaries_; }
  LeafStencil& stencil() { return stencil_; }
  CoefficientView<Real> apertures() const { return apertures_.view(); }

  int order() const override { return 2 * topology().layers(); }
  FourthOrder fourth_order() const { return {wide_faces_.view()}; }

  /// Each face's open area over the distance of its cells, as a multiple of that between whole cells of the mean size
  /// on its level. Without grading these are the apertures.
  FaceCoefficients poisson_coefficients() const;
  CoefficientView<Real> poisson_coefficients_on_device();

  /// Of a face in a side of the box.
  bool is_outflow(Index row, int side) const;

  /// The weights of the viscous links, with none on an outflow. A weakened link needs the link to a wall of a given
  /// value beside it, so a solid whose `robin` condition is Neumann's weakens none.
  FaceCoefficients viscous_weights(const std::function<Robin(const BoundaryCondition&)>& robin) const;

  template <class T, int D>
  BlockFaces<T, D> faces(Variable variable) {
    return {stencil_.view<D>(), apertures_in<T>(), weights_for(variable),
            walls_.view(),      openings_.view(),  metrics<T, D>()};
  }

  template <class T, Kernel K>
  auto run(FieldView<T> field, CoarseFine rule, const K& kernel) {
    return stencil_.run(field, rule, kernel);
  }

 private:
  template <class T, int D>
  MetricsView<T, D> metrics() {
    auto& spacings = std::get<Array<LeafSpacing<T>>>(spacings_);
    if (cells_.is_graded() && spacings.size() == 0) spacings = {device(), spacings_of<T>(topology())};
    const LeavesView<D> leaves = stencil_.view<D>();
    Vec<Real, D> size;
    std::copy_n(topology().cell_size(0).component, D, size.component);
    return {as<T>(size), as<T>(leaves.inverse_size), T(leaves.volume), T(std::pow(leaves.volume, 1.0 / D)),
            spacings.view()};
  }

  template <class T>
  CoefficientView<T> apertures_in() {
    if constexpr (std::is_same_v<T, Real>) {
      return apertures();
    } else {
      if (!rounded_apertures_) rounded_apertures_.emplace(device(), cells_.cuts().apertures);
      return rounded_apertures_->view();
    }
  }
  CoefficientView<float> weights_for(Variable variable);
  std::vector<BoundaryFace> boundary_faces() const;
  Index first_opening_ghost() const { return stencil_.size() + static_cast<Index>(cells_.cuts().walls.size()); }

  BoundaryFace face_on_side(Index row, int side) const;
  /// Sets a face's `distance` and `outer`.
  void find_samples(BoundaryFace& face) const;
  Vec3 face_centre(Index row, int side) const;

  BlockCells cells_;
  LeafStencil stencil_;
  DeviceCoefficients<Real> apertures_;
  std::optional<DeviceCoefficients<float>> rounded_apertures_;
  Array<WideFaceMasks> wide_faces_;
  WallLinks walls_;
  OpeningFaces openings_;
  bool has_openings_;  ///< On any rank.
  Boundaries boundaries_;
  std::map<Variable, DeviceCoefficients<float>> viscous_weights_;
  std::tuple<Array<LeafSpacing<float>>, Array<LeafSpacing<double>>> spacings_;
  std::optional<DeviceCoefficients<Real>> graded_coefficients_;
};

}  // namespace eddyline::blocks
