/// The case that the end-to-end tests run, in a folder of its own.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace eddyline {

/// Whether the program ended with that status, and its messages hold that text.
inline testing::AssertionResult ends(const Outcome& outcome, int status, const std::string& message = {}) {
  if (outcome.status == status && outcome.err.find(message) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << outcome;
}

inline const Words restart{"--restart"};
inline const Words stop_early{"--set", "time.max_steps=5"};

/// A developing 2D channel flow with every kind of monitor.
class Channel : public testing::Test {
 protected:
  Channel() {
    scratch_.write("channel.toml", R"toml(
      mesh = {kind = "box", lower = [0, 0], upper = [2, 1], cells = [12, 8], grading = [1, 2]}
      fluid.viscosity = 0.02
      turbulence.model = "smagorinsky"
      initial.velocity = ["6*y*(1 - y)", "0.3*sin(pi*x)*sin(pi*y)"]
      boundary.xmin = {type = "inflow", velocity = ["6*y*(1 - y)*(1 + t)", 0]}
      boundary.xmax = {type = "outflow"}
      boundary.default = {type = "wall"}
      time.end = 0.4
      pressure.tolerance = 1e-11
      forces.walls = {boundary = ["ymin", "ymax"], velocity = 1, area = 4}
      probes.mid = [1.1, 0.4]
      output = {every = 0.1, checkpoint_every = 0.15})toml");
  }

  std::filesystem::path path(const std::string& name) const { return scratch_.path() / name; }
  const Scratch& scratch() const { return scratch_; }

  Outcome program(const Words& arguments, int ranks = 1) const {
    return run_program(scratch_.path(), arguments, ranks);
  }

  Outcome run(const std::string& output, const Words& options = {}, int ranks = 1,
              const std::string& device = "cpu") const {
    return program(Words{"run", "channel.toml", "--output", output, "--device", device} + options, ranks);
  }

  /// Runs `script`, whose "$@" is a run into the folder "parts". Each rank first writes its number as a process.
  Outcome around_a_run(const std::string& script, const Words& options, int ranks = 1) const {
    scratch().write("rank.sh", R"(echo $$ > "pid${OMPI_COMM_WORLD_RANK:-0}"; exec "$@")");
    const Words launcher = ranks > 1 ? Words{"mpirun", "-n", std::to_string(ranks)} : Words{};
    return run_command(scratch().path(), Words{"bash", "-c", script, "job"} + launcher +
                                             Words{"sh", "rank.sh", program_path(), "run", "channel.toml", "--output",
                                                   "parts", "--device", "cpu"} +
                                             options);
  }

  /// The solves' tolerance of 1e-11 is amplified by the conditioning of the pressure, and by 1 / dt.
  void expect_same_flow(const std::string& output, const std::string& reference) const {
    for (const char* name : {"step", "time", "kinetic_energy", "walls.cd", "mid.u", "mid.v", "mid.p"}) {
      EXPECT_THAT(read_history(path(output)).column(name),
                  testing::Pointwise(testing::DoubleNear(1e-6), read_history(path(reference)).column(name)))
          << name;
    }
  }

  void expect_same_bytes(const std::string& output, const std::string& reference, const std::string& file) const {
    ASSERT_TRUE(std::filesystem::exists(path(reference) / file)) << file;
    EXPECT_TRUE(read_text(path(output) / file) == read_text(path(reference) / file)) << output << '/' << file;
  }

  void expect_exact_restart(const Words& options, int ranks, const std::string& device) const {
    ASSERT_TRUE(ends(run("whole", options, ranks, device), 0));
    ASSERT_TRUE(ends(run("parts", options + stop_early, ranks, device), 0));
    EXPECT_EQ(read_summary(path("parts")).at("status"), "stopped");
    ASSERT_TRUE(ends(run("parts", options + restart, ranks, device), 0, "Restarting from step 5"));
    expect_same_bytes("parts", "whole", "history.csv");
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(path("whole/fields"))) {
      if (!is_directory(file)) expect_same_bytes("parts", "whole", file.lexically_relative(path("whole")));
    }
    for (const char* key : {"status", "steps", "pressure_solves", "pressure_iterations", "final"}) {
      EXPECT_EQ(read_summary(path("parts")).at(key), read_summary(path("whole")).at(key));
    }
  }

 private:
  Scratch scratch_;
};

}  // namespace eddyline
