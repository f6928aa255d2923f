#include "core/parallel/rendezvous.hpp"

#include <mpi.h>

#include <chrono>
#include <thread>

#include "core/stopwatch.hpp"

namespace eddyline {

bool all_ranks_arrive(int fortran_handle) {
  constexpr double patience_seconds = 5;
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_Comm_f2c(fortran_handle), &arrival);
  int all_arrived = 0;
  for (const Stopwatch waited; waited.seconds() < patience_seconds;) {
    MPI_Test(&arrival, &all_arrived, MPI_STATUS_IGNORE);
    if (all_arrived != 0) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return all_arrived != 0;
}

}  // namespace eddyline
