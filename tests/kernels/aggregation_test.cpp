#include <gmock/gmock.h>

#include "core/error.hpp"
#include "kernels/amg/coarsening.hpp"
#include "kernels/solvers/linear_solver.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/threads.hpp"

namespace eddyline {
namespace {

/// `change(row, column, value)` in the place of each coupling. The rows keep their sums.
template <class Change>
CsrMatrix with_couplings(CsrMatrix A, const Change& change) {
  for (Index row = 0; row < A.rows(); ++row) {
    const Offset diagonal = A.row_start[row + 1] - 1;
    for (Offset k = A.row_start[row]; k < diagonal; ++k) {
      const Real changed = change(row, A.column[k], A.value[k]);
      A.value[diagonal] += std::exchange(A.value[k], changed) - changed;
    }
  }
  return A;
}

/// Layers along z that thin out by 1.4 from each to the next, as at a wall.
CsrMatrix with_layers(const Grid& grid) {
  const Index plane = grid.nx * grid.ny;
  return with_couplings(grid.laplacian(), [&](Index row, Index column, Real a) {
    const Index layer = std::min(row, column) / plane;
    return a * std::pow(1.4, std::abs(row - column) == plane ? layer : -layer);
  });
}

/// The last row is coupled to every `stride`th.
CsrMatrix with_hub(const CsrMatrix& A, Index stride) {
  CsrMatrix result = matrix_without_rows(A.rows() + 1);
  for (Index row = 0; row < A.rows(); ++row) {
    if (row % stride == 0) result.add(A.rows(), -0.08);
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) result.add(A.column[k], A.value[k]);
    if (row % stride == 0) result.value.back() += 0.08;
    result.close_row();
  }
  Real sum = 0;
  for (Index row = 0; row < A.rows(); row += stride, sum += 0.08) result.add(row, -0.08);
  result.add(A.rows(), sum);
  result.close_row();
  return result;
}

/// Row i becomes row 7919 i, so that hardly any neighbours share a rank.
CsrMatrix shuffled(const CsrMatrix& A) {
  const auto place_of = [&](Index row) { return static_cast<Index>(Offset{row} * 7919 % A.rows()); };
  std::vector<Index> rows(A.rows());
  for (Index row = 0; row < A.rows(); ++row) rows[place_of(row)] = row;
  CsrMatrix result = matrix_without_rows(A.rows());
  for (const Index row : rows) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) result.add(place_of(A.column[k]), A.value[k]);
    result.close_row();
  }
  return result;
}

/// The rows of all ranks, with global columns.
CsrMatrix whole_of(const Ragged<RowEntry<Real>>& rows, const SellLayout& layout) {
  std::vector<int> lengths(rows.size());
  std::vector<RowEntry<Real>> entries;
  for (Index row = 0; row < rows.size(); ++row) lengths[row] = rows.length(row);
  for (const auto& [column, value] : rows.values)
    entries.push_back({static_cast<Index>(global_id(layout.columns, layout.map, column)), value});
  CsrMatrix whole;
  for (const auto& [column, value] : Communicator::world().all_gather_lists(entries).values) whole.add(column, value);
  for (const int length : Communicator::world().all_gather_lists(lengths).values)
    whole.row_start.push_back(whole.entries() + length);
  return whole;
}

class AggregationOnRanks : public OnDevices {
 protected:
  /// The iterations and this rank's part of the solution.
  std::pair<int, Numbers> solve(const CsrMatrix& A, const SolverSettings& settings = {}) {
    const Range own = own_share(A.rows(), Split::even);
    LinearSolver solver(device(), Communicator::world(), {part_of(A, own)}, settings);
    const Numbers b = times(A, random_numbers(A.rows(), 1));
    Array<Real> own_b(device(), part_of(b, own));
    Array<Real> x(device(), solver.vector_size());
    const int iterations = solver.solve(own_b.view(), 1e-10 * length(b), x.view()).iterations;
    EXPECT_LE(distance(times(A, joined(x.download(0, own.size()))), b), 1.01e-10 * length(b));
    return {iterations, x.download(0, own.size())};
  }
};
ON_ALL_DEVICES(AggregationOnRanks);

/// The hub's coarse rows overflow both of a GPU's tables.
TEST_P(AggregationOnRanks, KeepsConstantsAndMultipliesExactly) {
  const Grid closed{.nx = 21, .ny = 19, .nz = 17, .is_open = false};
  const Grid large{.nx = 36, .ny = 33, .nz = 31, .is_open = false};
  for (const CsrMatrix& A : {closed.laplacian(), with_layers(closed), with_hub(large.laplacian(), 41)}) {
    const Range own = own_share(A.rows(), Split::last_rank_empty);
    const SellMatrix<Real> fine(device(), part_of(A, own), {Communicator::world(), own.size()});
    Couplings couplings(device(), fine, {});
    RowGroups aggregates = aggregate_rows(device(), fine, couplings, 0.1);
    Coarsening coarsening(device(), fine, std::move(couplings), std::move(aggregates), {0.1, 2, 0, ValueUse::fixed});
    const SellMatrix<Real>& coarse = coarsening.coarse();
    std::vector<Index> rows(own.size());
    std::iota(rows.begin(), rows.end(), 0);
    const ListedRows<float> own_P = coarsening.prolongation().own;
    const CsrMatrix P = whole_of(RowFetcher(device(), own_P, rows).fetch(own_P), *coarse.layout());
    const CsrMatrix RAP = whole_of(fetcher_of(device(), coarse).fetch(rows_of(coarse)), *coarse.layout());

    EXPECT_LT(2 * RAP.rows(), A.rows());
    EXPECT_THAT(times(P, Numbers(RAP.rows(), 1)), testing::Each(1));
    const Numbers x = random_numbers(RAP.rows(), 1);
    const Numbers APx = times(A, times(P, x));
    Numbers expected(RAP.rows(), 0);
    for (Index row = 0; row < P.rows(); ++row) {
      for (Offset k = P.row_start[row]; k < P.row_start[row + 1]; ++k) expected[P.column[k]] += P.value[k] * APx[row];
    }
    EXPECT_LE(distance(times(RAP, x), expected), 1e-14 * length(expected));
  }
}

TEST_P(AggregationOnRanks, RestoresWhatALargeLevelFreesBetweenUpdates) {
  const CsrMatrix A = Grid{}.laplacian();
  const Range own = own_share(A.rows(), Split::even);
  const SellMatrix<Real> fine(device(), part_of(A, own), {Communicator::world(), own.size()});
  for (const int merged_ranks : {0, 2}) {
    Couplings couplings(device(), fine, {});
    RowGroups aggregates = aggregate_rows(device(), fine, couplings, 0.1);
    Coarsening coarsening(device(), fine, std::move(couplings), std::move(aggregates),
                          {0.1, 2, merged_ranks, ValueUse::changing, true});
    const Numbers first = download(device(), coarsening.coarse()).value;
    const std::size_t bytes = device().bytes_in_use();
    coarsening.rest();
    EXPECT_LT(device().bytes_in_use(), bytes);
    std::optional<float> growth;
    coarsening.update(2, growth);
    EXPECT_TRUE(download(device(), coarsening.coarse()).value == first);
  }
}

TEST_P(AggregationOnRanks, NeedsAboutAsManyIterationsAsMueLu) {
  const Grid cube{.nx = 20, .ny = 19, .nz = 18, .is_open = false};
  const auto in_two_fluids = [&](Index row, Index column, Real a) {
    const auto is_light = [&](Index cell) { return cell % cube.nx / 4 % 2 + cell / (cube.nx * cube.ny) / 3 % 2 == 2; };
    return is_light(row) && is_light(column) ? 1000 * a : a;
  };
  int number = 0;
  for (const CsrMatrix& A : {cube.laplacian(), Grid{.nx = 90, .ny = 80, .nz = 1}.laplacian(), with_layers(cube),
                             with_couplings(cube.laplacian(), in_two_fluids)}) {
    EXPECT_LE(solve(A).first, 1.3 * solve(A, {.preconditioner = PreconditionerType::muelu}).first) << number;
    ++number;
  }
}

/// The round-off of the light fluid's rows must not pass for a pivot among the heavy one's.
TEST_P(AggregationOnRanks, FindsTheNullSpaceUnderADensityRatio) {
  const Grid tank{.nx = 21, .ny = 18, .nz = 20, .is_open = false};
  for (const bool is_light_first : {true, false}) {
    const auto in_two_fluids = [&](Index row, Index column, Real a) {
      return (std::max(row, column) < tank.cells() / 2) == is_light_first ? 1e5 * a : a;
    };
    EXPECT_LE(solve(with_couplings(tank.laplacian(), in_two_fluids)).first, 18);
  }
}

TEST_P(AggregationOnRanks, BearsMatricesThatNoMeshMakes) {
  const CsrMatrix A = Grid{.nx = 18, .ny = 17, .nz = 16}.laplacian();
  EXPECT_LE(solve(shuffled(A)).first, 25);
  EXPECT_LE(solve(with_hub(A, 1)).first, 25);
  EXPECT_LE(solve(with_hub(Grid{.is_open = false}.laplacian(), 1)).first, 25);
  EXPECT_LE(solve(with_couplings(A, [](Index /*row*/, Index /*column*/, Real /*a*/) { return 0.0; })).first, 4);

  CsrMatrix positive = A;
  for (Real& value : positive.value) value = value < 0 ? -value : 1.5 * value;
  EXPECT_LE(solve(positive).first, 20);
  const auto upwind = [](Index row, Index column, Real a) { return column == row + 1 ? a - 2 : a; };
  EXPECT_LE(solve(with_couplings(A, upwind), {.method = KrylovMethod::gmres}).first, 30);
}

TEST_P(AggregationOnRanks, GivesTheSameBitsOnAnyNumberOfThreads) {
  if (GetParam() != DeviceKind::cpu || Communicator::world().size() > 1) GTEST_SKIP() << "one CPU rank shows it";
  const CsrMatrix A = with_layers({.nx = 50, .ny = 40, .nz = 20, .walls = {9, 30}});
  const auto on_threads = [&](int count) {
    const WithThreads threads(count);
    return solve(A).second;
  };
  EXPECT_TRUE(on_threads(3) == on_threads(1));
}

using PrefixSums = OnDevices;
ON_ALL_DEVICES(PrefixSums);

TEST_P(PrefixSums, StartEachListAfterTheEarlierOnes) {
  for (const Index lists : {0, 1, 63, 64, 65, 4095, 4096, 300'001}) {
    std::vector<Index> lengths(lists + 1, 0);
    for (Index i = 0; i < lists; ++i) lengths[i] = i % 11;
    Offsets offsets(device(), lists);
    device().copy(lengths.data(), lists * sizeof(Index), offsets.view().data, Stream::main);
    const Index total = offsets.accumulate();
    std::exclusive_scan(lengths.begin(), lengths.end(), lengths.begin(), 0);
    EXPECT_EQ(total, lengths.back());
    EXPECT_TRUE(offsets.download() == lengths) << lists;
  }
  const std::vector<Index> huge(200, 1 << 24);
  Offsets offsets(device(), 200);
  device().copy(huge.data(), huge.size() * sizeof(Index), offsets.view().data, Stream::main);
  EXPECT_THROW(offsets.accumulate(), ComputationError);
}

}  // namespace
}  // namespace eddyline
