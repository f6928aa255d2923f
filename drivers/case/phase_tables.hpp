/// The tables and keys of two-phase flow. Each function throws `InputError`.
#pragma once

#include "drivers/case/tables.hpp"

namespace eddyline {

/// Sets the case's phases, if it has any, and refuses what does not go with them.
void read_phases(const Tables& tables, Case& definition);

/// After the boundaries: their contact angles, and what the inflows bring.
void read_wetting(const Tables& tables, Case& definition);

}  // namespace eddyline
