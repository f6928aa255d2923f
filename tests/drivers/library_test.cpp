/// A case that another program runs in its own process, on an MPI that it has started itself.

#include <mpi.h>

#include <csignal>

#include "core/parallel/mpi_session.hpp"
#include "drivers/simulation/run.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

class InProcess : public Channel {
 protected:
  RunOptions options() const { return {.input = {path("channel.toml")}, .device = "cpu", .output = path("own")}; }

  static Communicator callers_ranks() { return Communicator::from_fortran_handle(MPI_Comm_c2f(MPI_COMM_SELF)); }
};

TEST_F(InProcess, ARunGivesWhatTheProgramGivesAndLeavesTheCallerAsItWas) {
  ASSERT_TRUE(ends(run("program"), 0));
  std::signal(SIGUSR1, SIG_DFL);
  testing::internal::CaptureStdout();
  const RunOutcome outcome = [&] {
    const MpiSession borrowed;
    return run_case(options(), callers_ranks());
  }();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_TRUE(Communicator::has_mpi());
  EXPECT_EQ(std::signal(SIGUSR1, SIG_DFL), SIG_DFL);

  EXPECT_EQ(outcome.folder, path("own"));
  EXPECT_EQ(outcome.summary.status, RunStatus::finished);
  EXPECT_EQ(outcome.summary.last.values, read_history(path("program")).rows.back());
  expect_same_bytes("own", "program", "history.csv");
}

TEST_F(InProcess, TheCallerRunsACaseTwiceAndKeepsItsMpi) {
  for (const char* folder : {"first", "second"}) {
    RunOptions given = options();
    given.output = path(folder);
    const MpiSession borrowed;
    EXPECT_EQ(run_case(given, callers_ranks()).summary.status, RunStatus::finished);
  }
  expect_same_bytes("first", "second", "history.csv");

  int ranks = 1;
  EXPECT_EQ(MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
  EXPECT_EQ(ranks, Communicator::world().size());
}

TEST_F(InProcess, TheCallerStopsARunAndGoesOnWithIt) {
  const std::atomic<int> signal = SIGTERM;
  RunOptions given = options();
  given.stop_signal = &signal;
  const Summary stopped = run_case(given, callers_ranks()).summary;
  EXPECT_EQ(stopped.status, RunStatus::stopped);
  EXPECT_EQ(stopped.stopped_by, "SIGTERM");

  given = options();
  given.restart = true;
  EXPECT_EQ(run_case(given, callers_ranks()).summary.clock.time, 0.4);
}

TEST_F(InProcess, FailuresAreThrown) {
  RunOptions given = options();
  given.input.overrides = {"fluid.viscosity=-1"};
  EXPECT_THROW(run_case(given, callers_ranks()), InputError);
  given.input.overrides = {"time={end=1000, step=1, scheme='rk4'}"};
  EXPECT_THROW(run_case(given, callers_ranks()), ComputationError);
  EXPECT_EQ(read_summary(path("own")).at("status"), "failed");
}

}  // namespace
}  // namespace eddyline
