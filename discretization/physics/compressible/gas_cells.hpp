/// The states of cells on the host, for a gas of any kind.
#pragma once

#include <string>
#include <vector>

#include "discretization/grids/blocks/block_cells.hpp"
#include "discretization/physics/compressible/gas_settings.hpp"
#include "discretization/physics/compressible/ideal_gas.hpp"

namespace eddyline::compressible {

/// All that a cell can store, of which a flow has some.
using WholeGas = IdealGas<3, true>;
using WholeState = Vec<Real, WholeGas::stored>;

/// The component of B across one of a cell's faces.
inline Real field_on_side(const WholeState& state, int side) {
  return state[WholeGas::field + axis_of(side)] + (is_upper(side) ? 1 : -1) * state[WholeGas::count + axis_of(side)];
}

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
  int energy_component() const { return 1 + velocity_components(); }
  /// That of a component in a snapshot.
  std::string name_of(int component) const;
  const Vec3& inverse_size() const { return inverse_size_; }

  WholeState state_of(const GasValues& values) const;
  GasValues values_of(const WholeState& state) const;
  /// Infinite if the values are not physical.
  Real signal_rate(const GasValues& values) const;

  /// Collective. The means over each of the rank's cells, to the order of the scheme. Throws `InputError` if one is not
  /// physical, or if the magnetic field has a divergence.
  std::vector<WholeState> initial_states() const;

 private:
  /// Sets B and its half rises.
  void set_field(const Vec3& centre, WholeState& state) const;
  void require_sound(const std::vector<WholeState>& states) const;
  /// The largest difference of the field across a face, if the cell lies at a lower periodic side, from the upper
  /// one's.
  Real periodic_jump(Index row, const WholeState& state) const;

  const GasSettings& settings_;
  const blocks::BlockCells& cells_;
  int dimension_;
  WholeGas gas_;
  Vec3 size_;
  Vec3 inverse_size_{};  ///< Zero along an axis that the grid lacks.
  std::vector<int> places_;
};

}  // namespace eddyline::compressible
