#include <gtest/gtest.h>

#include "core/log.hpp"
#include "core/parallel/communicator.hpp"
#include "core/parallel/mpi_session.hpp"

int main(int argc, char** argv) {
  const eddyline::MpiSession session;
  eddyline::log::set_level(eddyline::log::Level::silent);
  if (!eddyline::Communicator::world().is_root()) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
