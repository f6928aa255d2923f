#include <gmock/gmock.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "core/math/random.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "tests/support/threads.hpp"

namespace eddyline {
namespace {

TEST(Threads, WorkAtTheSameTime) {
  const WithThreads threads(3);
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  const auto meet = [&](Index /*item*/) {
    ++arrived;
    for (int tries = 0; arrived < 3 && tries < 10'000; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    met += arrived == 3 ? 1 : 0;
  };
  parallel_for(3, meet, 1);
  EXPECT_EQ(met, 3);
}

TEST(Threads, TakeEachItemOnceInWholeGrains) {
  const WithThreads threads(3);
  for (const Load load : {Load::even, Load::uneven}) {
    std::vector<int> visits(1003);
    for_each_span({3, 1003}, 32, load, [&](Range span) {
      EXPECT_EQ((span.begin - 3) % 32, 0);
      for (Index i = span.begin; i < span.end; ++i) ++visits[i];
    });
    EXPECT_EQ(std::count(visits.begin() + 3, visits.end(), 1), 1000);
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 0), 3);
  }
}

TEST(Threads, PassOnTheErrorThatAPlainLoopWouldMeet) {
  const WithThreads threads(4);
  const auto fail_late = [](Index i) {
    if (i >= 4321) throw std::runtime_error(std::to_string(i));
  };
  EXPECT_THAT([&] { parallel_for(100'000, fail_late, 7); }, testing::ThrowsMessage<std::runtime_error>("4321"));
}

TEST(Threads, CollectAndSortAsOneWould) {
  const WithThreads threads(3);
  constexpr Index count = 30'001;
  const auto push = [](Index i, std::vector<Index>& values) { values.insert(values.end(), i % 3, i); };
  Ragged<Index> expected;
  for (Index i = 0; i < count; ++i) {
    push(i, expected.values);
    expected.close_list();
  }
  Ragged<Index> lists = collect_lists<Index>(count, push, 100);
  EXPECT_EQ(lists.start, expected.start);
  EXPECT_EQ(lists.values, expected.values);

  const auto by_hash = [](Index a, Index b) { return random_number(1, a % 500) < random_number(1, b % 500); };
  std::stable_sort(expected.values.begin(), expected.values.end(), by_hash);
  parallel_sort(lists.values, by_hash);
  EXPECT_EQ(lists.values, expected.values);
}

TEST(ThreadsOnRanks, TakeNoMoreThanTheMachinesCores) {
  const Communicator world = Communicator::world();
  const int cores = cores_of_rank(world);
  EXPECT_GE(cores, 1);
  EXPECT_LE(world.sum(cores), std::max<int>(world.size(), static_cast<int>(std::thread::hardware_concurrency())));
}

}  // namespace
}  // namespace eddyline
