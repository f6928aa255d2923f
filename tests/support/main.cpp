#include <gtest/gtest.h>

#include "core/log.hpp"
#include "core/parallel/communicator.hpp"
#include "core/parallel/mpi_session.hpp"
#include "tests/support/files.hpp"

std::filesystem::path eddyline::source_folder() { return folder_from("EDDYLINE_SOURCE_DIR", EDDYLINE_SOURCE_DIR); }
std::filesystem::path eddyline::shared_folder() { return folder_from("EDDYLINE_SHARED_DIR", EDDYLINE_SHARED_DIR); }

int main(int argc, char** argv) {
  const eddyline::MpiSession session;
  eddyline::log::set_level(eddyline::log::Level::silent);
  if (!eddyline::Communicator::world().is_root()) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
