#include "core/parallel/default_threads.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>

#include "core/parallel/communicator.hpp"
#include "core/parse_number.hpp"

namespace eddyline {

bool is_whole_job(int ranks) {
  int size = 1;
  if (Communicator::has_mpi()) {
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size <= ranks;
  }
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* text = std::getenv(name)) size = std::max(size, parse_number<int>(text).value_or(1));
  }
  return size <= ranks;
}

}  // namespace eddyline
