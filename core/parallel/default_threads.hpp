/// Threads for a library, whose program has no `MpiSession`.
#pragma once

namespace eddyline {

/// As `set_thread_count`, unless that has been called.
void set_default_thread_count(int count);

/// Whether the job has no other ranks than so many, as far as MPI or its launcher tells.
bool is_whole_job(int ranks);

}  // namespace eddyline
