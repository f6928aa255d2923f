/// Reads what drives, models and measures a turbulent flow: the keys of docs/les.md.
#pragma once

#include "drivers/case/case.hpp"
#include "drivers/case/tables.hpp"

namespace eddyline {

/// After all else. Faults throw `InputError`.
void read_les(const Tables& tables, Case& definition);

}  // namespace eddyline
