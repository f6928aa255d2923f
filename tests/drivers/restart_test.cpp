/// Checkpoints, `--restart` and partitioned meshes, through the built program.

#include <hdf5.h>

#include "drivers/grids/partition_file.hpp"
#include "drivers/simulation/checkpoint/checkpoint_file.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/support/meshes.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

using Restart = Channel;

/// Changes one bit near the end of an array, and nothing of HDF5's own records.
void flip_a_bit_of(const fs::path& path, const char* name) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t array = H5Oopen(file, name, H5P_DEFAULT);
  const haddr_t offset = H5Dget_offset(array) + H5Dget_storage_size(array) - sizeof(double);
  H5Oclose(array);
  H5Fclose(file);
  std::string bytes = read_text(path);
  bytes.at(offset) ^= 1;
  std::ofstream(path, std::ios::binary) << bytes;
}

void flip_a_bit(const fs::path& checkpoint) { flip_a_bit_of(checkpoint, "cells/pressure"); }

void set_version(const fs::path& path, const char* name, std::uint64_t version) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
  H5Awrite(attribute, H5T_NATIVE_UINT64, &version);
  H5Aclose(attribute);
  H5Fclose(file);
}

TEST_F(Restart, EqualsAnUnbrokenRunBitForBit) {
  for (const std::string& device : user_devices()) {
    expect_exact_restart({}, 1, device);
    expect_exact_restart({"--set", "time.scheme=rk3"}, 2, device);
    expect_exact_restart({"--set", "time.scheme=ab2", "--set", "time.step=0.007"}, 1, device);
  }
}

TEST_F(Restart, ExtendsARunThatEndedAtAnOutputTime) {
  ASSERT_TRUE(ends(run("whole"), 0));
  ASSERT_TRUE(ends(run("parts", {"--set", "time.end=0.3"}), 0));
  ASSERT_TRUE(ends(run("parts", restart), 0));
  ASSERT_TRUE(ends(run("parts", restart), 0, "no step is left"));
  expect_same_bytes("parts", "whole", "history.csv");
  expect_same_bytes("parts", "whole", "fields.pvd");
  EXPECT_EQ(read_summary(path("parts")).at("final"), read_summary(path("whole")).at("final"));
}

TEST_F(Restart, GoesOnWithOtherRanksAndDevices) {
  ASSERT_TRUE(ends(run("whole"), 0));
  ASSERT_TRUE(ends(run("parts", {"--set", "time.max_steps=2"}, 2), 0));
  ASSERT_TRUE(ends(run("parts", restart + Words{"--set", "time.max_steps=4"}, 3, "checking"), 0));
  ASSERT_TRUE(ends(run("parts", restart, 1, user_devices().back()), 0, "Restarting from step 4"));
  expect_same_flow("parts", "whole");
}

TEST_F(Restart, GoesOnWithAnotherPressureSolver) {
  const Words krylov{"--set", "pressure.solver=" + (source_folder() / "examples/solvers/aggregation.xml").string()};
  expect_exact_restart(krylov, 1, "cpu");
  ASSERT_TRUE(ends(run("mixed", krylov + Words{"--set", "time.max_steps=2"}), 0));
  ASSERT_TRUE(ends(run("mixed", restart + Words{"--set", "time.max_steps=4"}), 0));
  ASSERT_TRUE(ends(run("mixed", restart + krylov), 0, "Restarting from step 4"));
  expect_same_flow("mixed", "whole");
  const std::vector<double> iterations = read_history(path("mixed")).column("pressure_iterations");
  EXPECT_LT(iterations.at(4), read_history(path("whole")).column("pressure_iterations").at(4));
}

TEST_F(Restart, GoesOnWithAnotherScheme) {
  const Words fixed{"--set", "time.step=0.005"};
  ASSERT_TRUE(ends(run("whole", fixed), 0));
  ASSERT_TRUE(ends(run("parts", fixed + stop_early), 0));
  ASSERT_TRUE(ends(run("parts", fixed + restart + Words{"--set", "time.scheme=ab2"}), 0));
  const double whole = read_history(path("whole")).column("mid.u").back();
  const double parts = read_history(path("parts")).column("mid.u").back();
  EXPECT_NE(parts, whole);
  EXPECT_NEAR(parts, whole, 1e-3);  // The inflow grows by 7e-3 in one step, so one lost step would show.
}

TEST_F(Restart, FallsBackToThePreviousCheckpointAndCutsTheResultsBack) {
  ASSERT_TRUE(ends(run("whole"), 0));
  const std::vector<void (*)(const fs::path&)> accidents{
      flip_a_bit, [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); },
      [](const fs::path& file) { fs::remove(file); }};
  fs::copy(path("whole"), path("hurt"), fs::copy_options::recursive);
  for (const auto accident : accidents) {
    accident(path("hurt/checkpoint.h5"));
    std::ofstream(path("hurt/history.csv"), std::ios::app) << "1";  // As left by a job that was killed within a row.
    ASSERT_TRUE(ends(run("hurt", restart), 0, "restarting from hurt/checkpoint-previous.h5"));
    expect_same_bytes("hurt", "whole", "history.csv");
    expect_same_bytes("hurt", "whole", "fields.pvd");
  }

  for (const char* file : {"hurt/checkpoint.h5", "hurt/checkpoint-previous.h5"}) flip_a_bit(path(file));
  EXPECT_TRUE(ends(run("hurt", restart, 2), 2, "fails its checksum"));
}

TEST_F(Restart, WritesTheLastFieldsIfTheRunWasKilledAfterItsLastCheckpoint) {
  const Words blocks = setting({"mesh={kind='blocks', lower=[0, 0], upper=[2, 1], cells=[16, 8]}", "statistics={}"});
  for (const Words& options : {stop_early, stop_early + blocks}) {
    ASSERT_TRUE(ends(run("whole", options), 0));
    fs::remove_all(path("parts"));
    fs::copy(path("whole"), path("parts"), fs::copy_options::recursive);
    const std::string last = options == stop_early ? "fields/step-00000005.vtu" : "fields/step-00000005.vti";
    fs::rename(path("parts/" + last), path("parts/" + last + ".part"));
    ASSERT_TRUE(ends(run("parts", options + restart), 0));
    for (const char* file : {"fields.pvd", last.c_str()}) expect_same_bytes("parts", "whole", file);
  }
}

TEST_F(Restart, BeginsANewHistoryWhenItsColumnsChange) {
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  const std::string first = read_text(path("out/history.csv"));
  ASSERT_TRUE(ends(run("out", restart + Words{"--set", "probes.new=[1, 0.5]"}), 0, "columns have changed"));
  EXPECT_EQ(read_text(path("out/history-until-5.csv")), first);
  EXPECT_EQ(read_history(path("out")).column("step").front(), 5);
  EXPECT_GT(read_history(path("out")).column("new.u").front(), 1);
}

TEST_F(Restart, LosesNoRowWhenItGoesBackOverChangesOfColumns) {
  ASSERT_TRUE(ends(run("whole"), 0));
  const auto with_probe = [](const std::string& name, int steps) {
    return restart + Words{"--set", "probes." + name + "=[1, 0.5]", "--set", "time.max_steps=" + std::to_string(steps)};
  };
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  const std::string first = read_text(path("out/history.csv"));
  fs::copy(path("out/checkpoint.h5"), path("of-step-5.h5"));
  for (const Words& trial : {with_probe("a", 5), with_probe("b", 7), with_probe("c", 9)}) {
    ASSERT_TRUE(ends(run("out", trial), 0, "columns have changed"));
    EXPECT_EQ(read_text(path("out/history-until-5.csv")), first);
  }

  fs::rename(path("of-step-5.h5"), path("out/checkpoint.h5"));
  ASSERT_TRUE(ends(run("out", restart), 0, "after step 5 are dropped"));
  expect_same_bytes("out", "whole", "history.csv");
  for (const char* part : {"out/history-until-5.csv", "out/history-until-7.csv"}) EXPECT_FALSE(fs::exists(path(part)));
}

TEST_F(Restart, RefusesWhatDoesNotFitAndLeavesTheResults) {
  EXPECT_TRUE(ends(run("out", restart), 2, "no checkpoint"));
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.refine=1"}), 2, "96 cells, not 384"));
  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.cells=[8, 12]"}), 2, "joined differently"));
  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.grading=[1, 2.0001]"}), 2, "points lie elsewhere"));
  EXPECT_EQ(read_summary(path("out")).at("status"), "stopped");

  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.scale=1+1e-13"}), 0));
  set_version(path("out/checkpoint.h5"), "format_version", checkpoint_version + 1);
  EXPECT_TRUE(ends(run("out", restart), 2, "newer program"));
}

/// The channel on 576 triangles from a file, which are refined. The case makes part of its walls a periodic pair.
class Partition : public Channel {
 protected:
  Partition() {
    Mesh mesh = simplex_box({.dimension = 2, .upper = {4, 2, 1}, .cells = {24, 12, 1}});
    jitter(mesh, 0.2, 1);
    write_gmsh(mesh, path("channel.msh"));
  }

  static Words on(const std::string& file) {
    return {"--set", "mesh={file='" + file + "', scale=0.5, refine=1}",
            "--set", "boundary.low={type='periodic', partner='high', where='y < 1e-6 && abs(x - 1) < 0.5'}",
            "--set", "boundary.high={type='periodic', partner='low', where='y > 0.999999 && abs(x - 1) < 0.5'}",
            "--set", "time.max_steps=6"};
  }

  Outcome partition(const Words& options) const { return program(Words{"partition", "channel.toml"} + options); }
  Outcome check(const Words& options, int ranks = 1) const {
    return program(Words{"check", "channel.toml"} + options, ranks);
  }
};

TEST_F(Partition, GivesTheFlowOfTheOriginalOnAnyRanksAndSharesItsCheckpoints) {
  ASSERT_TRUE(ends(run("whole", on("channel.msh")), 0));
  ASSERT_TRUE(ends(partition(on("channel.msh")), 0));
  ASSERT_TRUE(ends(run("parts", on("channel.mesh.h5") + Words{"--set", "time.max_steps=2"}, 3), 0));
  ASSERT_TRUE(ends(run("parts", on("channel.msh") + restart + Words{"--set", "time.max_steps=4"}, 2), 0));
  ASSERT_TRUE(ends(run("parts", on("channel.mesh.h5") + restart), 0, "Restarting from step 4"));
  expect_same_flow("parts", "whole");

  const auto limit = [](const Outcome& outcome) { return outcome.out.substr(outcome.out.find("Stable step")); };
  EXPECT_EQ(limit(check(on("channel.mesh.h5"), 2)), limit(check(on("channel.msh"))));
  EXPECT_EQ(nlohmann::json::parse(program({"mesh", "channel.mesh.h5", "--json"}).out).at("cells"), 576);
}

TEST_F(Partition, RefusesWhatItCannotCutAndFilesThatDoNotFit) {
  const Words plain{"--set", "mesh={file='channel.msh'}"};
  EXPECT_TRUE(ends(partition({}), 2, "only a mesh file"));
  EXPECT_TRUE(ends(partition(plain + Words{"--output", "channel.toml"}), 2, "must end in .h5"));
  ASSERT_TRUE(ends(partition(plain + Words{"--output", "cut.h5"}), 0));
  EXPECT_TRUE(ends(check(on("cut.h5"), 2), 2, "partitioned without the periodic pair of"));

  flip_a_bit_of(path("cut.h5"), "records");
  EXPECT_TRUE(ends(check(on("cut.h5"), 3), 2, "cut.h5: error: this file is damaged"));
  set_version(path("cut.h5"), "partition_version", partition_version + 1);
  EXPECT_TRUE(ends(check(on("cut.h5")), 2, "format version 2"));
  fs::resize_file(path("cut.h5"), 2000);
  EXPECT_TRUE(ends(check(on("cut.h5")), 2, "damaged"));
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  EXPECT_TRUE(ends(check(on("out/checkpoint.h5")), 2, "is not a partitioned mesh"));
}

}  // namespace
}  // namespace eddyline
