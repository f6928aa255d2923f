#pragma once

#include "core/type_list.hpp"
#include "discretization/sources/kinds.inc"

namespace eddyline {

using SourceKinds = TypeList<BodyForce, BulkVelocity>;

}  // namespace eddyline
