/// The states of cells on the host, for a gas of any kind.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "discretization/grids/blocks/block_cells.hpp"
#include "discretization/physics/compressible/gas_settings.hpp"
#include "discretization/physics/compressible/ideal_gas.hpp"
#include "discretization/physics/compressible/polynomials.hpp"

namespace eddyline::compressible {

/// All that a cell can store, of which a flow has some.
using WholeGas = IdealGas<3, true>;
using WholeState = Vec<Real, WholeGas::stored>;

class GasCells {
 public:
  GasCells(const GasSettings& settings, const blocks::BlockCells& cells);

  const GasSettings& settings() const { return settings_; }
  const blocks::BlockCells& cells() const { return cells_; }

  /// For each stored component, its place in a `WholeState`.
  const std::vector<int>& places() const { return places_; }
  int components() const { return static_cast<int>(places_.size()); }
  /// A magnetic field can drive a plane flow across its plane.
  int velocity_components() const { return settings_.is_magnetic() ? 3 : dimension_; }
  /// Where a field of states has the two `Hydrostatic` parts of each axis, after the stored components. Zero for an
  /// axis without gravity.
  const Coordinates& hydrostatic_components() const { return hydrostatic_components_; }
  /// With those parts.
  int field_components() const { return field_components_; }
  bool has_gravity() const { return field_components_ > components(); }
  /// g h, along each axis.
  Vec3 head() const { return times_size(settings_.gravity); }
  /// Where an inflow across an axis is sampled, from the centre of a face.
  const std::vector<GaussPoint>& face_points(int axis) const { return face_points_[axis]; }
  /// Where the initial state is sampled, from the centre of a cell and in units of its size.
  std::vector<GaussPoint> cell_points() const;
  /// That of a component in a snapshot.
  std::string name_of(int component) const;
  const Vec3& inverse_size() const { return inverse_size_; }

  GasValues values_of(const WholeState& state) const;
  /// Infinite if the values are not physical.
  Real signal_rate(const GasValues& values) const;

 private:
  Vec3 times_size(const Vec3& a) const { return {a[0] * size_[0], a[1] * size_[1], a[2] * size_[2]}; }
  /// As `gauss_points`, but in metres.
  std::vector<GaussPoint> points_for(int degree, unsigned axes) const;

  const GasSettings& settings_;
  const blocks::BlockCells& cells_;
  int dimension_;
  WholeGas gas_;
  Vec3 size_;
  Vec3 inverse_size_{};  ///< Zero along an axis that the grid lacks.
  std::vector<int> places_;
  Coordinates hydrostatic_components_{};
  int field_components_ = 0;
  /// A bit for each axis along which hydrostatic balance needs the means of the formulas. A magnetic field is sampled
  /// at the centres, and the gas that it carries with it.
  unsigned stratified_axes_ = 0;
  std::array<std::vector<GaussPoint>, 3> face_points_;
};

}  // namespace eddyline::compressible
