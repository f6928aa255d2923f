/// What is read off a flow at every step.
#pragma once

#include <optional>
#include <vector>

#include "core/math/tensor.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

struct ProbeValue {
  Vec3 velocity{};
  Real pressure = 0;
  Real scalar = 0;  ///< In a compressible flow, the density.
};

/// Integrals over what one phase fills.
struct PhaseIntegrals {
  Real volume = 0;
  Vec3 position{};
  Vec3 velocity{};
};

struct PhaseObservation {
  PhaseIntegrals liquid;
  PhaseIntegrals gas;
  Real interface_area = 0;
};

/// Rates of change of the mean kinetic energy, in m^2/s^3: three losses and a gain.
struct EnergyRates {
  Real viscous = 0;
  Real subgrid = 0;
  Real numerical = 0;
  Real input = 0;
};

/// Integrals over a boundary.
struct ScalarExchange {
  Real area = 0;
  Real value = 0;
  Real flux = 0;  ///< By diffusion, into the fluid.
};

/// Integrals over a compressible flow.
struct GasObservation {
  Real mass = 0;
  Vec3 momentum{};
  Real total_energy = 0;
  Real magnetic_energy = 0;
  Real troubled_share = 0;  ///< Of the cells, as a mean over the stages of the last step.
};

/// With two phases, pressures are in Pa, and forces are over the liquid's density.
struct Observation {
  std::vector<Vec3> forces;        ///< Of the fluid on some boundaries, per unit density.
  std::vector<ProbeValue> probes;  ///< At the points that the flow was made with.
  std::optional<PhaseObservation> phases;
  std::optional<EnergyRates> budget;
  std::vector<ScalarExchange> exchanges;  ///< For each boundary that drives the scalar.

  // All ranks know these, so they are not summed.
  Real bulk_velocity = 0;
  Real driving_force = 0;  ///< That held it in the last step.
  Real mean_scalar = 0;
  std::optional<GasObservation> gas;
};

/// Collective. Completes the ranks' parts in one all-reduce.
void sum_over_ranks(const Communicator& communicator, Observation& seen);

}  // namespace eddyline
