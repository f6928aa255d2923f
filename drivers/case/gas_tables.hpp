/// Reads the keys of a compressible flow, and refuses them in any other. Faults throw `InputError`.
#pragma once

#include "drivers/case/case.hpp"
#include "drivers/case/tables.hpp"

namespace eddyline {

/// [compressible] and [initial].
void read_gas(const Tables& tables, Case& definition);
/// After the boundaries.
void read_gas_boundaries(const Tables& tables, Case& definition);

}  // namespace eddyline
