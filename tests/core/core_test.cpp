#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/error.hpp"
#include "core/math/eigenvalues.hpp"
#include "core/math/random.hpp"
#include "core/memory/array.hpp"
#include "core/parallel/row_order.hpp"
#include "core/spelling.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(LargestEigenvalue, IsBoundedClosely) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Vec3 values{random_number(seed, 0), random_number(seed, 1), random_number(seed, seed % 4 == 0 ? 1 : 2)};
    const Vec3 normal{random_number(seed, 3), random_number(seed, 4), random_number(seed, 5)};
    Tensor<Real, 3> reflection = (-2 / dot(normal, normal)) * outer(normal, normal);
    Tensor<Real, 3> diagonal{};
    for (int i = 0; i < 3; ++i) {
      reflection[i][i] += 1;
      diagonal[i][i] = values[i];
    }
    const auto [least, largest] = std::ranges::minmax(values.component);
    const Real excess = largest_eigenvalue(product(reflection, product(diagonal, reflection))) - largest;
    EXPECT_GT(excess, -1e-7);
    EXPECT_LT(excess, seed % 4 == 0 ? 1e-7 : 0.01 * (largest - least));
  }
}

using Arrays = OnDevices;
ON_ALL_DEVICES(Arrays);

TEST_P(Arrays, StartAsZerosAndKeepWhatIsUploaded) {
  Array<int> array(device(), 5);
  array.upload(std::vector{7, 8}, 2);
  EXPECT_THAT(array.download(), ElementsAre(0, 0, 7, 8, 0));
  EXPECT_THAT(array.download(3, 2), ElementsAre(8, 0));
}

TEST_P(Arrays, OfAFieldDoNotOverlap) {
  constexpr int size = 200'001;  // Enough for the CPU's huge pages.
  Field<Real> field(device(), size, 3);
  for (int i = 0; i < 3; ++i) field.upload(i, std::vector<Real>(size, i + 1));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(std::ranges::count(field.download(i, size), i + 1), size);
}

TEST_P(Arrays, AreCountedWhileTheyLive) {
  const std::size_t before = device().bytes_in_use();
  {
    Array<Real> first(device(), 100);
    const Array<Real> moved = std::move(first);
    const Array<Real> on_host(device(), 100, Memory::shared);
    EXPECT_EQ(device().bytes_in_use(), before + 800);
  }
  EXPECT_EQ(device().bytes_in_use(), before);
  EXPECT_EQ(device().peak_bytes(), before + 800);
}

TEST_P(Arrays, ThatDoNotFitSayHowMuchIsNeeded) {
  EXPECT_THAT([&] { Array<std::byte>(device(), 1'000'000'000'000'000); },
              testing::ThrowsMessage<ComputationError>(HasSubstr("1000000000000000 bytes are needed")));
  EXPECT_THAT(Array<int>(device(), 3).download(), Each(0));
}

/// Writes a value on the main stream, and reads it on the halo stream.
int read_across_streams(Device& device, bool is_ordered) {
  const Array<int> source(device, std::vector{42});
  Array<int> target(device, 1);
  Array<int> result(device, 1, Memory::shared);
  device.copy(source.data(), sizeof(int), target.data(), Stream::main);
  if (is_ordered) device.order(Stream::main, Stream::halo);
  device.copy(target.data(), sizeof(int), result.data(), Stream::halo);
  device.wait(Stream::halo);
  return *result.data();
}

using Streams = OnDevices;
ON_ALL_DEVICES(Streams);

TEST_P(Streams, FollowTheOrderTheyAreGiven) { EXPECT_EQ(read_across_streams(device(), true), 42); }

TEST(CheckingDevice, CatchesAMissingOrder) {
  EXPECT_EQ(read_across_streams(*open_device(DeviceKind::checking), false), 0);
}

TEST(CheckingDevice, CatchesAMissingWait) {
  const auto device = open_device(DeviceKind::checking);
  const Array<int> source(*device, std::vector{42});
  int result = 0;
  device->copy(source.data(), sizeof(int), &result, Stream::main);
  EXPECT_EQ(result, 0);
  device->wait(Stream::main);
  EXPECT_EQ(result, 42);
}

TEST(CheckingDeviceDeathTest, CatchesAMissingCopy) {
  const auto device = open_device(DeviceKind::checking);
  const Array<int> array(*device, std::vector{42});
  const volatile int* on_device = array.data();
  EXPECT_DEATH(std::exit(*on_device - 42), "");
}

TEST(Devices, AMissingGpuIsBadInput) {
  if (gpu_count() > 0) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_THROW(open_device(DeviceKind::gpu), InputError);
}

TEST(CommunicatorOnRanks, CombinesSumsAndMaximaInOneCall) {
  const Communicator world = Communicator::world();
  const Real own = world.rank() + 1;
  const Real ranks = world.size();
  std::vector<Real> values{own, 1, own, -own};
  world.combine(values, 2);
  EXPECT_THAT(values, ElementsAre(ranks * (ranks + 1) / 2, ranks, ranks, -1));
  EXPECT_TRUE(world.any(own == ranks));
  EXPECT_FALSE(world.any(false));
}

TEST(CommunicatorOnRanks, DeliversListsOfAnyLength) {
  const Communicator world = Communicator::world();
  const auto message = [](int from, int to) { return std::vector<int>(from + 2 * to, 10 * from + to); };
  Ragged<int> outgoing;
  for (int to = 0; to < world.size(); ++to) outgoing.append(message(world.rank(), to));
  const Ragged<int> incoming = world.all_to_all(outgoing);
  const Ragged<int> gathered = world.all_gather_lists(message(world.rank(), 0));
  for (int from = 0; from < world.size(); ++from) {
    EXPECT_TRUE(std::ranges::equal(incoming[from], message(from, world.rank())));
    EXPECT_TRUE(std::ranges::equal(gathered[from], message(from, 0)));
  }
  std::string text = world.is_root() ? "from the root" : "";
  world.broadcast(text);
  EXPECT_EQ(text, "from the root");
}

TEST(CommunicatorOnRanks, InItsSerialFormIgnoresTheOthers) {
  const Real own = Communicator::world().rank() + 1;
  EXPECT_EQ(Communicator::serial().sum(own), own);
  EXPECT_THAT(Communicator::serial().all_gather(own), ElementsAre(own));
}

TEST(RowOrder, PutsInterfaceRowsLastAndLongRowsFirst) {
  std::vector<Index> rows(8);
  std::iota(rows.begin(), rows.end(), 0);
  order_for_slices([](Index row) { return row % 4 == 0; }, [](Index row) { return row % 3; }, rows);
  EXPECT_THAT(rows, ElementsAre(2, 5, 1, 7, 3, 6, 4, 0));
}

TEST(RandomNumbers, AreUniformAndIndependentBetweenSeeds) {
  constexpr int count = 10'000;
  Real mean = 0;
  Real variance = 0;
  Real covariance = 0;
  for (int i = 0; i < count; ++i) {
    mean += random_number(1, i) / count;
    variance += square(random_number(1, i)) / count;
    covariance += random_number(1, i) * random_number(2, i) / count;
  }
  constexpr Real four_deviations = 0.024;  // Of the mean, which scatters most: 4 / sqrt(3 count).
  EXPECT_NEAR(mean, 0, four_deviations);
  EXPECT_NEAR(variance, 1.0 / 3, four_deviations);
  EXPECT_NEAR(covariance, 0, four_deviations);
}

TEST(Errors, SayWhereWhatAndWhatToTry) {
  const std::vector<std::string> known{"force", "viscosity"};
  EXPECT_EQ(InputError({"a.toml", 14, 1}, "no such key", spelling_hint("Viscocity", known)).describe(),
            "a.toml:14:1: error: no such key\n  hint: did you mean 'viscosity'?");
  EXPECT_EQ(spelling_hint("temperature", known), "choose from: force, viscosity");
  EXPECT_EQ(ComputationError("it blew up").describe(), "error: it blew up");
}

}  // namespace
}  // namespace eddyline
