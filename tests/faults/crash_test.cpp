/// What befalls a long run: it is killed, the disk fills, a file is damaged, or a second run is started on top of it.

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <random>

#include "core/error.hpp"
#include "drivers/io/hdf5_file.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/faults/effort.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

class Crash : public Channel {
 protected:
  /// Most of its time goes into writing.
  const Words busy{"--set", "time.end=1.5",        "--set", "output={every = 0.05, checkpoint_every = 0.04}",
                   "--set", "statistics.start=0.2"};
  const Words endless{"--set", "time.end=1e5", "--set", "output={}", "--set", "boundary.xmin.velocity=[1, 0]"};

  void expect_same_results() const {
    for (const char* file : {"history.csv", "fields.pvd"}) expect_same_bytes("parts", "whole", file);
    for (const char* folder : {"fields", "walls"}) {
      for (const fs::path& file : fs::directory_iterator(path("whole") / folder))
        expect_same_bytes("parts", "whole", folder / file.filename());
    }
    for (const char* key : {"final", "statistics", "changes"})
      EXPECT_EQ(read_summary(path("parts")).at(key), read_summary(path("whole")).at(key));
    expect_no_drafts();
  }

  void expect_no_drafts() const {
    for (const fs::path& file : fs::recursive_directory_iterator(path("parts"))) EXPECT_NE(file.extension(), ".part");
  }
};

/// An effort of 25 makes a hundred kills.
TEST_F(Crash, ARunThatIsKilledAtAnyMomentEndsAsAnUnbrokenOne) {
  constexpr std::array signals{SIGKILL, SIGINT, SIGHUP, SIGTERM};
  std::mt19937 random(3);
  int kills = 0;
  for (const int ranks : {1, 2}) {
    ASSERT_TRUE(ends(run("whole", busy, ranks), 0));
    const fs::file_time_type began =
        fs::last_write_time(path("whole/fields") / (ranks > 1 ? "step-00000000.pvtu" : "step-00000000.vtu"));
    std::chrono::duration<double> length = fs::last_write_time(path("whole/report.html")) - began;
    while (kills < 2 * ranks * effort()) {
      fs::remove_all(path("parts"));
      // A restart is killed too, until one ends before its moment has come. The first kill may precede any checkpoint.
      for (Words options = busy;; options = busy + restart, ++kills) {
        const double delay = 1e-4 + length.count() * square(std::uniform_real_distribution()(random));
        const int signal = signals[kills % signals.size()];
        const Outcome outcome = around_a_run(fmt::format(R"(touch launched; "$@" &
            until [ parts/history.csv -nt launched ] || ! kill -0 $!; do sleep 0.002; done
            timeout {:.4f} tail --pid=$! -s 0.01 -f /dev/null || kill -{} $(cat pid{}); wait $!)",
                                                         delay, signal, random() % ranks),
                                             options, ranks);
        const bool is_finished = outcome.status == 0 && read_summary(path("parts")).at("status") == "finished";
        if (is_finished && options == busy) length *= 0.8;  // The machine has less to do than before.
        if (is_finished) break;
        ASSERT_EQ(outcome.status, signal == SIGKILL ? 128 + SIGKILL : 0) << outcome;
      }
      expect_same_results();
    }
  }
  RecordProperty("kills", kills);
}

TEST_F(Crash, ARunThatWasKilledBeforeItsFirstCheckpointBeginsAnew) {
  around_a_run(R"("$@" & until [ -e parts/history.csv ]; do sleep 0.01; done; kill -KILL $!; wait)", endless);
  ASSERT_TRUE(ends(run("parts", busy + restart), 0, "beginning anew"));
  ASSERT_TRUE(ends(run("whole", busy), 0));
  expect_same_results();
}

TEST_F(Crash, ABlowUpLeavesTheLastCheckpointByTheClock) {
  const Words doomed{"--set", "time={end=1, step=0.01}", "--set", "output={checkpoint_minutes=1e-9}"};
  EXPECT_TRUE(ends(run("parts", doomed + Words{"--set", "boundary.xmin.velocity=['sqrt(0.505 - t)', 0]"}), 3));
  EXPECT_TRUE(ends(run("parts", doomed + restart), 0, "Restarting from step"));
}

TEST_F(Crash, ASecondRunIsKeptOutOfTheFolder) {
  const Outcome outcome = around_a_run(R"("$@" & until [ -e parts/history.csv ]; do sleep 0.01; done
      "$@"; first=$?; "$@" --restart; second=$?; kill $!; wait $! && exit $((10 * first + second)))",
                                       endless);
  EXPECT_TRUE(ends(outcome, 22, "another run is writing its results here"));
  EXPECT_EQ(read_summary(path("parts")).at("stopped_by"), "SIGTERM");
  EXPECT_FALSE(fs::exists(path("parts/previous-1")));
}

/// A limit on a file's size stands for the disk. Each is first met by another kind of file.
TEST_F(Crash, AFullDiskIsNamedAndARestartLosesNothing) {
  ASSERT_TRUE(ends(run("whole", busy), 0));
  for (const int kilobytes : {4, 16, 24}) {
    fs::remove_all(path("parts"));
    ASSERT_TRUE(ends(run("parts", busy + stop_early), 0));
    const std::string script = fmt::format(R"(set -o pipefail; (ulimit -f {}; exec "$@") 2>&1 | cat >&2)", kilobytes);
    EXPECT_TRUE(ends(around_a_run(script, busy + restart), 3, "File too large")) << kilobytes;
    ASSERT_TRUE(ends(run("parts", busy + restart), 0));
    expect_same_bytes("parts", "whole", "history.csv");
  }
}

TEST_F(Crash, ADiskThatFillsBeforeTheFirstCheckpointLetsARestartBeginAnew) {
  ASSERT_TRUE(ends(run("whole", busy), 0));
  for (const int kilobytes : {0, 4, 32}) {
    fs::remove_all(path("parts"));
    const std::string script =
        fmt::format(R"(set -o pipefail; (ulimit -f {}; exec "${{@:3}}") 2>&1 | cat >&2)", kilobytes);
    EXPECT_TRUE(ends(around_a_run(script, busy), 3, "File too large")) << kilobytes;
    expect_no_drafts();
    EXPECT_TRUE(ends(run("parts", busy + restart + setting({"time.cfl=1e-12"})), 2));
    ASSERT_TRUE(ends(run("parts", busy + restart), 0, "beginning anew"));
    expect_same_results();
  }
}

TEST_F(Crash, ADamagedCheckpointNeverChangesTheResult) {
  ASSERT_TRUE(ends(run("whole"), 0));
  ASSERT_TRUE(ends(run("stopped", {"--set", "time.max_steps=12"}), 0));
  const std::string sound = read_text(path("stopped/checkpoint.h5"));
  std::mt19937 random(4);
  for (int trial = 0; trial < 4 * effort(); ++trial) {
    fs::remove_all(path("parts"));
    fs::copy(path("stopped"), path("parts"), fs::copy_options::recursive);
    std::string bytes = sound;
    const std::size_t at = random() % (trial % 2 == 0 ? bytes.size() : 4096);  // HDF5's root comes first.
    if (trial % 4 == 0) bytes.resize(at + 1);
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
    scratch().write("parts/checkpoint.h5", bytes);
    ASSERT_TRUE(ends(run("parts", restart), 0)) << at;
    expect_same_bytes("parts", "whole", "history.csv");
  }
}

/// HDF5's own records lie all over the file: the headers of objects, and the heaps and trees of a large group.
TEST_F(Crash, DamageToAnyRecordOfACheckpointIsAnError) {
  ASSERT_TRUE(ends(run("stopped", stop_early + setting({"statistics.start=0"})), 0));
  const std::string sound = read_text(path("stopped/checkpoint.h5"));
  const auto read_all = [&](const std::string& bytes) {
    const Hdf5Reader reader(scratch().write("trial.h5", bytes));
    for (const std::string& name : reader.arrays()) reader.read_whole<Real>(name);
  };
  EXPECT_NO_THROW(read_all(sound));
  for (const char* signature : {"OHDR", "OCHK", "FRHP", "FHDB", "BTHD", "BTLF"}) {
    ASSERT_NE(sound.find(signature), std::string::npos) << signature;
    for (std::size_t at = sound.find(signature); at != std::string::npos; at = sound.find(signature, at + 1)) {
      std::string bytes = sound;
      bytes.at(at + 8) ^= 1;
      EXPECT_THROW(read_all(bytes), ComputationError) << signature << " at " << at;
    }
  }
}

TEST_F(Crash, ACaseBeyondTheMemoryIsRefusedWithTheBytes) {
  for (const char* kind : {"box", "blocks"}) {
    const Words large{"--set", fmt::format("mesh={{kind='{}', lower=[0, 0], upper=[2, 1], cells=[8192, 4096]}}", kind)};
    const Outcome outcome = around_a_run(R"(ulimit -v 2929688; exec "$@")", large);
    EXPECT_TRUE(ends(outcome, 2, "GB of memory, and 3.0 GB are free"));
    EXPECT_FALSE(fs::exists(path("parts")));
  }
}

}  // namespace
}  // namespace eddyline
