/// eddyline init

#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

TEST(Init, ListsTheExamplesAndCopiesOneWithItsFiles) {
  const Scratch scratch;
  const std::string list = '\n' + run_program(scratch.path(), {"init"}).out;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(source_folder() / "examples")) {
    if (file.extension() != ".toml") continue;
    EXPECT_THAT(list, testing::ContainsRegex('\n' + file.stem().string() + " +[A-Z]"));
  }
  EXPECT_THAT(run_program(scratch.path(), {"init", "sphere"}).out, testing::HasSubstr("gmsh -3 sphere.geo"));
  ASSERT_TRUE(ends(run_program(scratch.path(), {"init", "ball.toml", "--output", "new/folder"}), 0));
  for (const std::filesystem::path file :
       {"sphere.toml", "sphere.geo", "new/folder/ball.toml", "new/folder/ball.stl"}) {
    EXPECT_TRUE(read_text(scratch.path() / file) == read_text(source_folder() / "examples" / file.filename())) << file;
  }
}

TEST(Init, OverwritesNothing) {
  const Scratch scratch;
  scratch.write("ball.toml", "mine");
  EXPECT_TRUE(ends(run_program(scratch.path(), {"init", "ball"}), 2, "ball.toml: error: this file exists"));
  EXPECT_TRUE(ends(run_program(scratch.path(), {"init", "jet", "--output", "ball.toml"}), 2, "cannot create"));
  EXPECT_TRUE(ends(run_program(scratch.path(), {"init", "cylindre"}), 2, "did you mean 'cylinder'"));
  EXPECT_EQ(read_text(scratch.path() / "ball.toml"), "mine");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

}  // namespace
}  // namespace eddyline
