#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

using ThreadedRun = Channel;

/// The cases are large enough for set-up and kernels to be shared out.
TEST_F(ThreadedRun, GivesTheBitsOfOneThread) {
  const std::vector<std::pair<std::string, Words>> cases{
      {"channel", {"mesh.cells=[32, 24, 24]", "statistics.start=0", "time.scheme='rk4'"}},
      {"channel",
       {"mesh.cells=[32, 24, 24]", "scalar={diffusivity=0.01, buoyancy=[0, 1, 0]}", "initial.scalar='sin(x)'",
        "time.scheme='implicit'"}},
      {"ahmed-blocks",
       {"mesh.cells=[160, 24, 16]", "refine={body={level=1, lower=[-1.1, -0.2, 0], upper=[0.3, 0.2, 0.4]}}"}},
      {"bubble", {"adapt.level=3"}},
      {"dam-break", {}},
      {"riemann", {"mesh.cells=[128, 128]"}}};
  for (const auto& [example, changes] : cases) {
    SCOPED_TRACE(example);
    for (const char* threads : {"1", "3"}) {
      const Words run{"run",       source_folder() / "examples" / (example + ".toml"),
                      "--threads", threads,
                      "--output",  threads,
                      "--device",  "cpu"};
      ASSERT_TRUE(ends(program(run + setting(changes + Words{"time.max_steps=6", "output.checkpoint=false"})), 0));
    }
    expect_same_bytes("3", "1", "history.csv");
  }
}

TEST_F(ThreadedRun, RefusesNoThreads) { EXPECT_TRUE(ends(run("out", {"--threads", "0"}), 2, "--threads")); }

}  // namespace
}  // namespace eddyline
