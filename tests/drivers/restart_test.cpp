/// Checkpoints and `--restart`, through the built program.

#include <hdf5.h>

#include "drivers/checkpoint/checkpoint_file.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

using Restart = Channel;

/// Changes one bit of the first array over the cells, and nothing of HDF5's own records.
void flip_a_bit(const fs::path& checkpoint) {
  const hid_t file = H5Fopen(checkpoint.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t array = H5Oopen_by_idx(file, "cells", H5_INDEX_NAME, H5_ITER_INC, 0, H5P_DEFAULT);
  const haddr_t offset = H5Dget_offset(array) + H5Dget_storage_size(array) - sizeof(double);
  H5Oclose(array);
  H5Fclose(file);
  std::string bytes = read_text(checkpoint);
  bytes.at(offset) ^= 1;
  std::ofstream(checkpoint, std::ios::binary) << bytes;
}

void set_version(const fs::path& checkpoint, std::uint64_t version) {
  const hid_t file = H5Fopen(checkpoint.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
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

TEST_F(Restart, BeginsANewHistoryWhenItsColumnsChange) {
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  const std::string first = read_text(path("out/history.csv"));
  ASSERT_TRUE(ends(run("out", restart + Words{"--set", "probes.new=[1, 0.5]"}), 0, "columns have changed"));
  EXPECT_EQ(read_text(path("out/history-until-5.csv")), first);
  EXPECT_EQ(read_history(path("out")).column("step").front(), 5);
  EXPECT_GT(read_history(path("out")).column("new.u").front(), 1);
}

TEST_F(Restart, RefusesWhatDoesNotFitAndLeavesTheResults) {
  EXPECT_TRUE(ends(run("out", restart), 2, "no checkpoint"));
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.refine=1"}), 2, "96 cells, not 384"));
  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.cells=[8, 12]"}), 2, "joined differently"));
  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.grading=[1, 2.0001]"}), 2, "points lie elsewhere"));
  EXPECT_EQ(read_summary(path("out")).at("status"), "stopped");

  EXPECT_TRUE(ends(run("out", restart + Words{"--set", "mesh.scale=1+1e-13"}), 0));
  set_version(path("out/checkpoint.h5"), checkpoint_version + 1);
  EXPECT_TRUE(ends(run("out", restart), 2, "newer program"));
}

}  // namespace
}  // namespace eddyline
