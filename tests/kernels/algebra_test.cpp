#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"
#include "kernels/vectors/vector_operations.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

/// Relative to the result's norm. The sums here have at most a few hundred terms of either sign.
template <class T>
constexpr Real round_off = 20 * std::numeric_limits<T>::epsilon();

template <class T>
Array<T> on_device(Device& device, const Numbers& values, Index size) {
  Array<T> array(device, size);
  array.upload(std::vector<T>(values.begin(), values.end()));
  return array;
}

/// Two products in a row, so that ghosts left from the first would spoil the second.
template <class T>
void expect_products(Device& device, const CsrMatrix& whole, Slicing slicing, Split split) {
  const auto columns = static_cast<Index>(whole.column_ids.size());
  const Range own_columns = own_share(columns, split);
  SellMatrix<T> A(device, part_of(whole, own_share(whole.rows(), split)),
                  Distribution(Communicator::world(), own_columns.size()), slicing);
  Array<T> x(device, A.columns());
  Array<T> y(device, A.rows());
  for (const int seed : {1, 2}) {
    const Numbers values = random_numbers(columns, seed);
    const Array<T> source = on_device<T>(device, part_of(values, own_columns), own_columns.size());
    device.copy(source.data(), source.bytes(), x.data(), Stream::main);  // Not waited for: the halo has to.
    A.multiply(x.view(), y.view());
    const Numbers expected = times(whole, values);
    EXPECT_LE(distance(joined(y.download()), expected), round_off<T> * length(expected));
  }
}

void expect_products_in_every_form(Device& device, const CsrMatrix& whole) {
  for (const Split split : all_splits) {
    for (const Slicing slicing : {Slicing::sliced, Slicing::ellpack}) {
      SCOPED_TRACE(testing::Message() << whole.rows() << " rows, split " << static_cast<int>(split) << ", slicing "
                                      << static_cast<int>(slicing));
      expect_products<float>(device, whole, slicing, split);
      expect_products<double>(device, whole, slicing, split);
    }
  }
}

using SpmvOnRanks = OnDevices;
ON_ALL_DEVICES(SpmvOnRanks);

TEST_P(SpmvOnRanks, EqualsCsrOnRandomMatrices) {
  for (const Index rows : {1, 2, 31, 32, 33, 1003})
    expect_products_in_every_form(device(), random_matrix(rows, rows, 9));
}

TEST_P(SpmvOnRanks, EqualsCsrOnRectangularMatricesAndLongRows) {
  expect_products_in_every_form(device(), random_matrix(700, 45, 4));
  expect_products_in_every_form(device(), random_matrix(45, 700, 40));
  expect_products_in_every_form(device(), random_matrix(70, 700, 400));
}

TEST_P(SpmvOnRanks, EqualsCsrOnGrids) {
  expect_products_in_every_form(device(), Grid{}.laplacian());
  expect_products_in_every_form(device(), Grid{.nx = 70, .ny = 3, .nz = 7, .walls = {40}}.laplacian());
  expect_products_in_every_form(device(), Grid{.nx = 301, .ny = 1, .nz = 1}.laplacian());
}

TEST_P(SpmvOnRanks, FusesItsSumsOverInnerAndInterfaceRows) {
  const CsrMatrix whole = Grid{}.laplacian();
  const Numbers x = random_numbers(whole.rows(), 1);
  const Numbers b = random_numbers(whole.rows(), 2);
  const Numbers Ax = times(whole, x);
  for (const Split split : all_splits) {
    const Range own = own_share(whole.rows(), split);
    SellMatrix<Real> A(device(), part_of(whole, own), Distribution(Communicator::world(), own.size()));
    Array<Real> own_x = on_device<Real>(device(), part_of(x, own), A.columns());
    const Array<Real> own_b(device(), part_of(b, own));
    const Array<float> threes(device(), std::vector<float>(own.size(), 3));
    Array<Real> y(device(), own.size());

    const Real energy =
        Communicator::world().sum(A.run(own_x.view(), MultiplyDot{A.view(), own_x.view(), y.view()}).sum(0));
    EXPECT_NEAR(energy / std::inner_product(x.begin(), x.end(), Ax.begin(), 0.0), 1, 1e-13);
    const Residual residual{A.view(), own_x.view(), own_b.view(), {threes.view()}, y.view()};
    EXPECT_NEAR(std::sqrt(Communicator::world().sum(A.run(own_x.view(), residual).sum(0))) / distance(b, Ax), 3, 1e-13);
  }
}

TEST(CsrOnRanks, TransposeIsTheAdjoint) {
  const CsrMatrix whole = random_matrix(200, 77, 6);
  const Numbers x = random_numbers(77, 1);
  const Numbers y = random_numbers(200, 2);
  const Numbers Ax = times(whole, x);
  const Communicator world = Communicator::world();
  for (const Split split : all_splits) {
    const Range rows = own_share(200, split);
    const Range columns = own_share(77, split);
    const CsrMatrix transposed = transpose(part_of(whole, rows), {world, rows.size()}, {world, columns.size()});
    Numbers y_of_column;
    for (const GlobalIndex id : transposed.column_ids) y_of_column.push_back(y[id]);
    const Numbers ATy = joined(times(transposed, y_of_column));
    EXPECT_NEAR(std::inner_product(x.begin(), x.end(), ATy.begin(), 0.0),
                std::inner_product(y.begin(), y.end(), Ax.begin(), 0.0), round_off<Real> * length(y) * length(Ax));
  }
}

using HaloOnRanks = OnDevices;
ON_ALL_DEVICES(HaloOnRanks);

TEST_P(HaloOnRanks, FillsTheGhostsOfEveryComponent) {
  constexpr Index count = 500;
  const CsrMatrix whole = random_matrix(count, count, 3);
  for (const Split split : all_splits) {
    const Range own = own_share(count, split);
    const Distribution rows(Communicator::world(), own.size());
    const CsrMatrix part = part_of(whole, own);
    const ColumnMap map(rows, part.column_ids);
    const SellMatrix<Real> A(device(), part, rows);
    Halo<Real> halo(device(), map, 3);
    Field<Real> field(device(), map.size(), 3);
    for (int i = 0; i < 3; ++i) field.upload(i, part_of(random_numbers(count, i), own));

    Array<Real> y(device(), own.size());
    halo.overlap(field.view(), A.pattern().inner_rows(), A.pattern().interface_rows(),
                 Multiply<Real>{.A = A.view(), .x = field.view().component(2), .y = y.view()});
    const Numbers expected = times(whole, random_numbers(count, 2));
    EXPECT_LE(distance(joined(y.download()), expected), round_off<Real> * length(expected));
    for (int i = 0; i < 3; ++i) {
      const Numbers values = field.download(i, map.size());
      for (const GlobalIndex id : part.column_ids) EXPECT_EQ(values[map.local(id)], random_number(i, id));
    }
  }
}

/// Each rank needs all of the next one's entries, and a single rank its own. They are so many that a GPU's blocks
/// stride over them.
TEST_P(HaloOnRanks, CarriesLongMessagesOneAfterAnother) {
  const Communicator world = Communicator::world().with({.loops_back = true});
  const auto count_of = [](int rank) { return 20'001 + 10'000 * (rank % 2); };
  const Distribution rows(world, count_of(world.rank()));
  const int next = (world.rank() + 1) % world.size();
  std::vector<GlobalIndex> needed(count_of(next));
  std::iota(needed.begin(), needed.end(), rows.through_periodic_side(next == 0 ? 0 : rows.first() + rows.owned()));
  const ColumnMap map(rows, needed);
  Halo<Real> halo(device(), map, 3);

  const Range own{static_cast<Index>(rows.first()), static_cast<Index>(rows.first()) + rows.owned()};
  std::vector<Field<Real>> fields;
  for (int seed = 0; const int components : {3, 1, 2, 3}) {
    Field<Real>& field = fields.emplace_back(device(), map.size(), components);
    for (int i = 0; i < components; ++i) field.upload(i, part_of(random_numbers(own.end, seed++), own));
  }
  // Nothing waits in between, so an exchange finds the buffers still in use by the one before.
  for (Field<Real>& field : fields) halo.before(field.view(), {}, Axpy<Real>{});
  for (int seed = 0; const Field<Real>& field : fields) {
    for (int i = 0; i < field.components(); ++i, ++seed) {
      const Numbers values = field.download(i, map.size());
      const auto has_arrived = [&](GlobalIndex id) {
        return values[map.local(id)] == random_number(seed, rows.original(id));
      };
      EXPECT_TRUE(std::ranges::all_of(needed, has_arrived)) << "component " << i << " of " << field.components();
    }
  }
}

using VectorsOnRanks = OnDevices;
ON_ALL_DEVICES(VectorsOnRanks);

/// Small whole numbers, so that every sum is exact in any order. The longest needs a GPU's blocks to stride.
TEST_P(VectorsOnRanks, AxpyAndDotAreExactOnIntegers) {
  const Communicator world = Communicator::world();
  for (const Index size : {0, 1, 3, 4, 5, 8, 257, 400'003}) {
    Numbers x(size + 1);
    Numbers y(size + 1);
    for (Index i = 0; i <= size; ++i) {
      x[i] = 1 + i % 7;
      y[i] = i % 5 + world.rank();
    }
    const Array<Real> own_x(device(), x);
    Array<Real> own_y(device(), y);
    const Array<float> single_x = on_device<float>(device(), x, size + 1);
    Array<float> single_y = on_device<float>(device(), y, size + 1);
    axpy(device(), {0, size}, -2, own_x.view(), own_y.view());
    launch(device(), {0, size}, Axpy<float>{{-2, single_x.view()}, {1, single_y.view()}, single_y.view()});

    for (Index i = 0; i < size; ++i) y[i] -= 2 * x[i];  // The last entry lies outside the range.
    EXPECT_TRUE(own_y.download() == y) << size;
    EXPECT_TRUE(std::ranges::equal(single_y.download(), y)) << size;
    const Real expected = world.sum(std::inner_product(x.begin(), x.end() - 1, y.begin(), 0.0));
    EXPECT_EQ(dot(device(), world, {0, size}, own_x.view(), own_y.view()), expected);
    EXPECT_EQ(reduce(device(), world, {0, size}, Dot<float>{single_x.view(), single_y.view()}).sum(0), expected);
  }
}

TEST_P(VectorsOnRanks, DotGivesTheSameBitsEachTime) {
  constexpr Index size = 400'003;
  const Array<Real> x(device(), random_numbers(size, 1));
  const auto square_of_x = [&] { return dot(device(), Communicator::world(), {0, size}, x.view(), x.view()); };
  const Real first = square_of_x();
  for (int repeat = 0; repeat < 5; ++repeat) EXPECT_EQ(square_of_x(), first);
}

using Counters = OnDevices;
ON_ALL_DEVICES(Counters);

TEST_P(Counters, HoldTheCallsBytesAndFlopsOfEachName) {
  const Array<Real> x(device(), 100);
  Array<Real> y(device(), 100);
  Profile& profile = device().profile();
  axpy(device(), {0, 100}, 2, x.view(), y.view());
  axpy(device(), {0, 50}, 2, x.view(), y.view());
  {
    const Profile::Scope scope(profile, "inner");
    dot(device(), Communicator::serial(), {0, 100}, x.view(), y.view());
  }
  ASSERT_EQ(profile.kernels().size(), 2);
  const KernelCount& updates = profile.kernels()[0];
  const KernelCount& sums = profile.kernels()[1];
  EXPECT_EQ(std::tuple(updates.name, updates.family, updates.calls, updates.cost.bytes),
            std::tuple("axpy", Family::axpy, 2, 150 * 24));
  EXPECT_EQ(std::tuple(sums.name, sums.family, sums.calls, sums.cost.bytes, sums.cost.flops),
            std::tuple("inner.dot", Family::dot, 1, 100 * 16, 200));
  profile.reset();
  EXPECT_EQ(updates.calls + updates.cost.bytes, 0);
}

TEST_P(Counters, CountEachReplayOfARecording) {
  const Array<Real> x(device(), Numbers(10, 1));
  Array<Real> y(device(), 10);
  const auto replay = device().record([&] { axpy(device(), {0, 10}, 2, x.view(), y.view()); });
  replay();
  replay();
  device().set_timing(true);
  replay();
  device().set_timing(false);
  EXPECT_THAT(y.download(), testing::Each(6));
  const KernelCount& count = device().profile().counter("axpy", Family::axpy);
  EXPECT_EQ(std::tuple(count.calls, count.cost.bytes, count.timed_bytes), std::tuple(3, 720, 240));
}

TEST_P(Counters, ShowThatAGridNeedsFewColumnNumbers) {
  const auto bytes_per_entry = [&](const CsrMatrix& matrix) {
    SellMatrix<Real> A(device(), matrix, Distribution(Communicator::serial(), matrix.rows()));
    Array<Real> x(device(), matrix.rows());
    Array<Real> y(device(), matrix.rows());
    device().profile().reset();
    A.multiply(x.view(), y.view());
    const double bytes = device().profile().counter("spmv", Family::spmv).cost.bytes;
    return (bytes - 2 * sizeof(Real) * matrix.rows()) / matrix.entries();
  };
  EXPECT_NEAR(bytes_per_entry(random_matrix(4096, 4096, 12)), 12.1, 0.1);  // A value, a column, and the slices' starts.
  EXPECT_NEAR(bytes_per_entry(Grid{.nx = 256, .ny = 4, .nz = 4}.laplacian()), 8.5, 0.5);
}

}  // namespace
}  // namespace eddyline
