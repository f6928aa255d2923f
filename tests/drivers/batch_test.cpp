/// Runs in batch jobs: their ends by the clock or a signal, the loss of a rank, and the overlap switch.

#include <csignal>

#include "core/error.hpp"
#include "drivers/simulation/interruption.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

class Batch : public Channel {
 protected:
  /// Starts a run that would not end, and signals its last rank once it writes its history.
  Outcome signal_a_run(const std::string& signal, int ranks) const {
    const std::string script = R"("$@" & until [ -e parts/history.csv ]; do sleep 0.02; done; kill -)" + signal +
                               " $(cat pid" + std::to_string(ranks - 1) + "); wait $!";
    fs::remove_all(path("parts"));
    return around_a_run(script, endless_, ranks);
  }

  /// Goes on for five steps, beside a run that was never stopped.
  void expect_exact_sequel(int ranks) const {
    const Words few_more =
        endless_ +
        Words{"--set", "time.max_steps=" + std::to_string(read_summary(path("parts")).at("steps").get<int>() + 5)};
    ASSERT_TRUE(ends(run("parts", few_more + restart, ranks), 0));
    ASSERT_TRUE(ends(run("whole", few_more, ranks), 0));
    expect_same_bytes("parts", "whole", "history.csv");
  }

  const Words& endless() const { return endless_; }

 private:
  Words endless_{
      "--set", "time.end=1e5", "--set", "output={checkpoint = false}", "--set", "boundary.xmin.velocity=[1, 0]"};
};

TEST_F(Batch, ASignalToAnyRankStopsAllWithACheckpoint) {
  for (const auto& [signal, ranks] : {std::pair("TERM", 1), {"USR1", 2}, {"INT", 1}, {"HUP", 2}}) {
    ASSERT_TRUE(ends(signal_a_run(signal, ranks), 0));
    EXPECT_EQ(read_summary(path("parts")).at("status"), "stopped");
    EXPECT_EQ(read_summary(path("parts")).at("stopped_by"), std::string("SIG") + signal);
    expect_exact_sequel(ranks);
  }
}

/// The ranks are killed before mpirun's SIGTERM could reach them.
TEST_F(Batch, TheFirstSignalOfMpirunBringsACheckpoint) {
  const std::string script = R"("$@" & until [ -e parts/history.csv ]; do sleep 0.02; done; kill -CONT $(cat pid1)
      until [ -e parts/checkpoint.h5 ]; do sleep 0.02; done; kill -KILL $(cat pid0); ! wait $!)";
  const Words options = endless() + Words{"--set", "output.checkpoint=true"};
  ASSERT_TRUE(ends(around_a_run(script, options, 2), 0));
  EXPECT_FALSE(fs::exists(path("parts/summary.json")));  // It went on.
  EXPECT_TRUE(ends(run("parts", options + restart + Words{"--wall-limit", "0s"}), 0, "Restarting from step"));
}

TEST_F(Batch, AClosedPipeOrTerminalStopsARunWithACheckpoint) {
  ASSERT_TRUE(ends(around_a_run(R"(set -o pipefail; "$@" 2>&1 | true)", endless()), 0));
  EXPECT_EQ(read_summary(path("parts")).at("stopped_by"), "SIGPIPE");
  expect_exact_sequel(1);
  // Every write fails, as on a terminal that has gone.
  EXPECT_TRUE(ends(around_a_run(R"("$@" >/dev/full 2>&1)", stop_early), 0));
  EXPECT_EQ(read_summary(path("parts")).at("steps"), 5);
}

TEST_F(Batch, ARunUnderNohupOutlivesItsTerminal) {
  const std::string script = R"(nohup "$@" & until [ -e parts/history.csv ]; do sleep 0.02; done
      kill -HUP $!; sleep 0.2; kill -TERM $!; wait $!)";
  ASSERT_TRUE(ends(around_a_run(script, endless()), 0));
  EXPECT_EQ(read_summary(path("parts")).at("stopped_by"), "SIGTERM");
}

/// The run waits for its case, which comes through a pipe.
TEST_F(Batch, ASecondCtrlCEndsARunAtOnce) {
  const std::string script = R"(rm channel.toml; mkfifo channel.toml; "$@" 2>log & exec 3>channel.toml
      kill -INT $!; until grep -q again log; do sleep 0.02; done; sleep 0.1; kill -INT $! && wait $!)";
  EXPECT_TRUE(ends(around_a_run(script, {}), 128 + SIGINT));
}

TEST_F(Batch, TheLossOfARankEndsTheOthers) {
  const int status = signal_a_run("KILL", 3).status;
  EXPECT_NE(status, 0);
  EXPECT_NE(status, 124);  // The time limit.
}

TEST_F(Batch, TheWallLimitStopsARunThatThenEndsAsAnUnbrokenOne) {
  ASSERT_TRUE(ends(run("whole", {"--wall-limit", "1-00:00:00"}, 2), 0));
  EXPECT_EQ(read_summary(path("whole")).at("status"), "finished");
  ASSERT_TRUE(ends(run("parts", stop_early, 2), 0));
  ASSERT_TRUE(ends(run("parts", restart + Words{"--wall-limit", "0s"}, 2), 0));
  EXPECT_EQ(read_summary(path("parts")).at("stopped_by"), "wall_limit");
  ASSERT_TRUE(ends(run("parts", restart, 2), 0, "Restarting from step 5"));
  for (const char* file : {"history.csv", "fields.pvd"}) expect_same_bytes("parts", "whole", file);
  EXPECT_TRUE(ends(run("none", {"--wall-limit", "90"}), 2, "--wall-limit: error: '90' is not a duration"));
}

TEST_F(Batch, TheSlurmExampleSubmitsItselfUntilTheCaseHasFinished) {
  const std::string script = R"(
    srun() { "$@"; }
    sbatch() { echo submitted >&2; WALL_LIMIT=1h bash "$@"; }
    export -f srun sbatch
    PATH="$1:$PATH" WALL_LIMIT=0s bash "$2" channel.toml)";
  const Words job{"bash", "-c", script, "job", program_path().parent_path(), source_folder() / "examples/job.slurm"};
  const Outcome outcome = run_command(scratch().path(), job);
  EXPECT_TRUE(ends(outcome, 0, "Restarting from step 0"));
  EXPECT_EQ(outcome.err.find("submitted"), outcome.err.rfind("submitted"));
  EXPECT_EQ(read_summary(path("channel.out")).at("status"), "finished");
}

TEST_F(Batch, ALoneRunNeedsNoTemporaryFolderOfMpi) {
  // The runs of a sweep would remove it under each other. Here a file stands in its place.
  const std::string script = R"(OMPI_MCA_orte_tmpdir_base="$PWD/channel.toml" "$@")";
  EXPECT_TRUE(ends(around_a_run(script, stop_early), 0));
  EXPECT_TRUE(ends(around_a_run(script, restart), 0, "Restarting from step 5"));
}

TEST_F(Batch, OverlapChangesNoBit) {
  const Words blocks{"--set", "mesh={kind = 'blocks', lower = [0, 0], upper = [2, 1], cells = [64, 32]}"};
  for (const Words& options : {stop_early, stop_early + blocks}) {
    ASSERT_TRUE(ends(run("with", options, 2, "checking"), 0));
    ASSERT_TRUE(ends(run("without", options + Words{"--no-overlap"}, 2, "checking"), 0));
    expect_same_bytes("with", "without", "history.csv");
  }
}

TEST(Duration, IsReadWithAUnitOrAsSlurmWritesIt) {
  for (const char* text : {"5400s", "90m", "1.5H", "1.5 h", "90:00", "1:30:00", "0-01:30:00"}) {
    EXPECT_EQ(parse_duration(text), 5400) << text;
  }
  EXPECT_EQ(parse_duration("2-03:00:01"), parse_duration("2d") + parse_duration("3h") + 1);
  for (const char* text : {"", "90", "-5m", "1:75", "h", "1h30m"})
    EXPECT_THROW(parse_duration(text), InputError) << text;
}

}  // namespace
}  // namespace eddyline
