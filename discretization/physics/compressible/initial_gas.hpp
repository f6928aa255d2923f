/// The state of a compressible flow at t = 0.
#pragma once

#include <vector>

#include "discretization/input/formula.hpp"
#include "discretization/physics/compressible/given_gas_kernels.hpp"

namespace eddyline::compressible {

/// What `GasSettings::initial` holds if it comes from a case.
struct InitialGasFormulas {
  Formula density;
  VectorFormula velocity;
  Formula pressure;

  GasValues operator()(const Vec3& x) const { return {density(x), ComponentFormulas{velocity}(x), pressure(x)}; }
};

/// Collective. The means over each of the rank's cells, to the order of the scheme. Throws `InputError` if one is not
/// physical, or if the magnetic field has a divergence.
void store_initial_gas(const GasCells& gas, FieldView<Real> state);

/// Collective. The largest |B|.
Real strongest_field(const GasCells& gas, FieldView<Real> state);

/// The component of B across each.
std::vector<Real> fields_on_sides(const GasCells& gas, FieldView<Real> state, const std::vector<CellSide>& sides);

}  // namespace eddyline::compressible
