/// Halos and sums in their turn on a stream. A rank that is alone loops back, on a GPU through NCCL if that is there.

#include "kernels/halo/connection.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/warning_list.hpp"
#include "kernels/halo/collectives.hpp"
#include "kernels/halo/halo.hpp"
#include "kernels/solvers/linear_solver.hpp"
#include "kernels/vectors/vector_kernels.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

Communicator looped_world() { return Communicator::world().with({.loops_back = true}); }

/// Each rank's ghosts are all the entries of the next one.
class Ring {
 public:
  static constexpr Index length = 3001;

  explicit Ring(Device& device) : device_(device), halo_(device, map_, 2) {}

  /// Entry i of a component is `first + i`, counted over all ranks and then over the components.
  Field<float> field_from(int first, int components) {
    Field<float> field(device_, map_.size(), components);
    for (int i = 0; i < components; ++i) field.upload(i, counting_from(first + i * rows_.total() + rows_.first()));
    return field;
  }
  void exchange(Field<float>& field) { halo_.before(field.view(), {}, Axpy<float>{}); }
  bool has_ghosts_from(int first, const Field<float>& field) const {
    bool has_all = true;
    for (int i = 0; i < field.components(); ++i) {
      has_all &=
          part_of(field.download(i, map_.size()), map_.ghosts()) == counting_from(first + i * rows_.total() + next_);
    }
    return has_all;
  }

 private:
  static std::vector<float> counting_from(GlobalIndex first) {
    std::vector<float> values(length);
    std::iota(values.begin(), values.end(), static_cast<float>(first));
    return values;
  }
  std::vector<GlobalIndex> needed() const {
    std::vector<GlobalIndex> ids(length);
    std::iota(ids.begin(), ids.end(), rows_.through_periodic_side(next_));
    return ids;
  }

  Device& device_;
  Distribution rows_{looped_world(), length};
  GlobalIndex next_ = (rows_.first() + length) % rows_.total();
  ColumnMap map_{rows_, needed()};
  Halo<float> halo_;
};

class ConnectionOnRanks : public OnDevices {
 protected:
  ConnectionOnRanks() { connect_devices(device(), ranks); }

  const Communicator ranks = looped_world();
};
ON_ALL_DEVICES(ConnectionOnRanks);

TEST_P(ConnectionOnRanks, CarriesHalosOneAfterAnother) {
  Ring ring(device());
  std::vector<Field<float>> fields;
  for (const int components : {2, 1, 2, 1})
    fields.push_back(ring.field_from(7 * static_cast<int>(fields.size()), components));
  for (Field<float>& field : fields) ring.exchange(field);
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(ring.has_ghosts_from(7 * i, fields[i])) << i;
}

TEST_P(ConnectionOnRanks, AllReducesBetweenKernels) {
  const Real rank = ranks.rank();
  const Real size = ranks.size();
  Array<Real> values(device(), Numbers{rank, 0.5, rank, 3 - rank});
  const Axpy<Real> doubling{{2, values.view()}, {}, values.view()};
  launch(device(), {0, 4}, doubling);
  all_reduce(device(), ranks, {values.data(), 4}, 2);
  launch(device(), {0, 4}, doubling);
  EXPECT_EQ(values.download(), (Numbers{2 * size * (size - 1), 2 * size, 4 * (size - 1), 12}));
}

TEST_P(ConnectionOnRanks, KeepsHalosAndSumsInARecording) {
  if (!is_stream_ordered(device(), ranks)) return;
  Ring ring(device());
  Field<float> field = ring.field_from(0, 2);
  const Field<float> later = ring.field_from(5, 2);
  Array<Real> sum(device(), Numbers{1});
  const auto replay = device().record([&] {
    ring.exchange(field);
    all_reduce(device(), ranks, {sum.data(), 1}, 1);
  });
  replay();
  EXPECT_TRUE(ring.has_ghosts_from(0, field));
  for (int i = 0; i < 2; ++i) field.upload(i, later.download(i, Ring::length));
  replay();
  EXPECT_TRUE(ring.has_ghosts_from(5, field));
  EXPECT_EQ(sum.download()[0], ranks.size() * ranks.size());
}

/// The root passes the barrier only after its exchange, and the others begin theirs only after the barrier.
TEST_P(ConnectionOnRanks, DoesNotMakeTheHostWait) {
  if (GetParam() != DeviceKind::checking) return;
  ASSERT_TRUE(is_stream_ordered(device(), ranks));
  Ring ring(device());
  Field<float> field = ring.field_from(0, 1);
  if (ranks.is_root()) ring.exchange(field);
  ranks.barrier();
  if (!ranks.is_root()) ring.exchange(field);
  EXPECT_TRUE(ring.has_ghosts_from(0, field));
}

TEST_P(ConnectionOnRanks, GivesTheMultigridTheSameBitsAsMpi) {
  const CsrMatrix A = Grid{}.laplacian();
  const auto solve = [&](Device& on, Split split) {
    const Range own = own_share(A.rows(), split);
    LinearSolver solver(on, Communicator::world(), {.matrix = part_of(A, own)}, {});
    Array<Real> b(on, part_of(random_numbers(A.rows(), 1), own));
    Array<Real> x(on, solver.vector_size());
    EXPECT_TRUE(solver.solve(b.view(), 1e-8, x.view()).converged());
    return x.download(0, own.size());
  };
  const std::unique_ptr<Device> unlinked = open_device(GetParam(), ranks.node_rank());
  for (const Split split : all_splits) EXPECT_EQ(solve(device(), split), solve(*unlinked, split));
}

/// Its messages never leave.
class SilentLink final : public StreamLink {
  std::string description() const override { return "a silent link"; }
  void combine(std::span<Real> /*values*/, std::size_t /*sum_count*/, Stream /*stream*/) override {}
  void exchange(std::span<const Message> /*outgoing*/, std::span<const Message> /*incoming*/,
                Stream /*stream*/) override {}
};

class FailedConnectionOnRanks : public testing::Test {
 protected:
  /// Returns the warnings.
  std::vector<std::string> expect_mpi(double patience = 60) {
    std::vector<std::string> warnings;
    const log::WarningList listed(warnings);
    connect_devices(*device, ranks, steps, patience);
    EXPECT_FALSE(is_stream_ordered(*device, ranks));
    Ring ring(*device);
    Field<float> field = ring.field_from(3, 2);
    ring.exchange(field);
    EXPECT_TRUE(ring.has_ghosts_from(3, field));
    return warnings;
  }

  /// As NCCL does while it waits for a rank that has failed.
  static std::unique_ptr<StreamLink> hang(const std::string& /*key*/, const std::atomic<bool>& is_cancelled) {
    while (!is_cancelled) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return {};
  }

  const Communicator ranks = looped_world();
  const bool is_last = ranks.rank() == ranks.size() - 1;
  std::unique_ptr<Device> device = open_device(DeviceKind::checking);
  LinkSteps steps = link_steps(*device, ranks);
};

TEST_F(FailedConnectionOnRanks, TakesMpiIfOneRankLacksTheLibrary) {
  if (is_last) steps.load = [] { throw ComputationError("absent"); };
  EXPECT_THAT(expect_mpi(), testing::IsEmpty());
}

TEST_F(FailedConnectionOnRanks, TakesMpiIfTwoRanksShareADevice) {
  if (ranks.size() == 1) return;
  if (is_last) steps.device_identity = "0";
  steps.load = [] { ADD_FAILURE() << "the library is loaded in vain"; };
  EXPECT_THAT(expect_mpi(), testing::IsEmpty());
}

TEST_F(FailedConnectionOnRanks, TakesMpiIfOneRankFailsWhileTheOthersWaitForIt) {
  steps.open = hang;
  if (is_last) steps.open = [](auto&&...) -> std::unique_ptr<StreamLink> { throw ComputationError("no network"); };
  EXPECT_THAT(expect_mpi(), testing::ElementsAre(testing::HasSubstr("no network")));
}

TEST_F(FailedConnectionOnRanks, TakesMpiIfOneRankNeverConnects) {
  if (is_last) steps.open = hang;
  EXPECT_THAT(expect_mpi(0.2), testing::ElementsAre(testing::HasSubstr("did not connect")));
}

TEST_F(FailedConnectionOnRanks, TakesMpiIfTheLinkCarriesOtherNumbers) {
  steps.open = [](auto&&...) { return std::make_unique<SilentLink>(); };
  EXPECT_THAT(expect_mpi(), testing::ElementsAre(testing::HasSubstr("other numbers through a silent link")));
}

}  // namespace
}  // namespace eddyline
