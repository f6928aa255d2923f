#pragma once

namespace eddyline {

/// After a failure, whether all ranks make this call within a few seconds: the others may be waiting in another one.
/// The communicator, as `Communicator::fortran_handle` names it, must be kept for this purpose.
bool all_ranks_arrive(int fortran_handle);

}  // namespace eddyline
