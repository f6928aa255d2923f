#include "core/parallel/mpi_session.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "core/log.hpp"
#include "core/parallel/communicator.hpp"
#include "core/parallel/rendezvous.hpp"
#include "core/parallel/threads.hpp"

namespace eddyline {
namespace {

void start_mpi() {
  // Without mpirun there is one process on one node: OpenMPI need not start a daemon or probe the networks.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    // All such processes would share one temporary folder, which one that ends removes under one that starts.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

}  // namespace

MpiSession::MpiSession() : owns_mpi_(!Communicator::has_mpi()) {
  if (owns_mpi_) start_mpi();
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);
  failures_ = MPI_Comm_c2f(failures);
  if (!Communicator::world().is_root()) log::set_level(log::Level::silent);
  set_thread_count(cores_of_rank(Communicator::world()));
}

MpiSession::~MpiSession() {
  if (!Communicator::has_mpi()) return;  // The program that lent it has ended it.
  MPI_Comm failures = MPI_Comm_f2c(failures_);
  MPI_Comm_free(&failures);
  if (owns_mpi_) MPI_Finalize();
}

int MpiSession::fail(const std::string& message, int status) const {
  MPI_Comm failures = MPI_Comm_f2c(failures_);
  int rank = 0;
  MPI_Comm_rank(failures, &rank);

  if (!all_ranks_arrive(failures_)) {
    std::fputs(fmt::format("rank {}: {}\n", rank, message).c_str(), stderr);
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  if (rank == 0) std::fputs((message + '\n').c_str(), stderr);
  MPI_Bcast(&status, 1, MPI_INT, 0, failures);
  return status;
}

}  // namespace eddyline
