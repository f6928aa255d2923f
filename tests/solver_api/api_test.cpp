#include <fmt/core.h>
#include <gmock/gmock.h>

#include <eddyline/solver.hpp>

#include "core/error.hpp"
#include "core/memory/array.hpp"
#include "drivers/solver_api/dump.hpp"
#include "drivers/solver_api/team.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/threads.hpp"

namespace eddyline {
namespace {

using testing::HasSubstr;

/// A rank's share of a symmetric matrix, in both of the library's formats.
struct Share {
  Range own;
  std::vector<Index> row_start{0}, columns, lower, upper, coupled, ranks, neighbours;
  Numbers values, diagonal, triangle, coupling;

  /// Couplings between cells that are `cyclic` apart are given as those of a cyclic patch.
  Share(const CsrMatrix& A, Range rows, Index cyclic = 14) : own(rows) {
    const std::vector<Index> firsts = Communicator::world().all_gather(own.begin);
    for (Index row = own.begin; row < own.end; ++row) {
      for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
        const Index column = A.column[k];
        columns.push_back(column);
        values.push_back(A.value[k]);
        if (column == row) {
          diagonal.push_back(A.value[k]);
        } else if (!own.contains(column) || std::abs(column - row) == cyclic) {
          coupled.push_back(row - own.begin);
          ranks.push_back(static_cast<Index>(std::ranges::upper_bound(firsts, column) - firsts.begin()) - 1);
          neighbours.push_back(column - firsts[ranks.back()]);
          coupling.push_back(-A.value[k]);
        } else if (column > row) {
          lower.push_back(row - own.begin);
          upper.push_back(column - own.begin);
          triangle.push_back(A.value[k]);
        }
      }
      row_start.push_back(static_cast<Index>(columns.size()));
    }
  }

  eddyline_csr csr() const { return {0, own.size(), row_start.data(), columns.data(), nullptr, values.data()}; }
  eddyline_ldu ldu() const {
    return {0,
            own.size(),
            static_cast<Index>(lower.size()),
            lower.data(),
            upper.data(),
            diagonal.data(),
            triangle.data(),
            static_cast<Index>(coupled.size()),
            coupled.data(),
            ranks.data(),
            neighbours.data(),
            coupling.data()};
  }
};

/// `sign` S A S, where S runs from 1 to 1 + `spread` along the rows.
CsrMatrix rescaled(CsrMatrix A, Real sign, Real spread = 0) {
  const auto S = [&](Index row) { return 1 + spread * row / A.rows(); };
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) A.value[k] *= sign * S(row) * S(A.column[k]);
  }
  return A;
}

template <class Action>
std::string refusal_of(eddyline_status status, const Action& action) {
  try {
    action();
  } catch (const SolverError& error) {
    EXPECT_EQ(error.status(), status);
    return error.what();
  }
  return "no error";
}

class LibraryOnRanks : public OnDevices {
 protected:
  const std::string kind{to_string(GetParam())};
  eddyline_options options{.device = kind.c_str(), .quiet = 1, .ranks = EDDYLINE_MPI_WORLD};
  const CsrMatrix A = Grid{.nz = 6}.laplacian();
  Range own = own_share(A.rows(), Split::even);
  const Numbers exact = random_numbers(A.rows(), 1);

  /// The result, and the whole solution.
  std::pair<SolverResult, Numbers> solve(const Numbers& b, const eddyline_stop& stop, Solver& solver,
                                         Real guess = 0) const {
    Numbers x(own.size(), guess);
    const SolverResult result = solver.solve(part_of(b, own).data(), stop, x.data());
    return {result, joined(x)};
  }

  SolverResult expect_solved(const CsrMatrix& matrix, Solver& solver) const {
    const Numbers b = times(matrix, exact);
    const auto [result, x] = solve(b, {.relative = 1e-9}, solver);
    EXPECT_EQ(result.failure, "");
    EXPECT_LE(distance(times(matrix, x), b), 1.01e-9 * length(b));
    EXPECT_LE(result.iterations, 25);
    return result;
  }
};
ON_ALL_DEVICES(LibraryOnRanks);

using Library = LibraryOnRanks;
ON_ALL_DEVICES(Library);

TEST_P(LibraryOnRanks, SolvesBothFormatsWithRanksMergedOrNot) {
  for (const int merged : {1, 2, 4}) {
    options.ranks_per_solver = merged;
    own = own_share(A.rows(), merged == 2 ? Split::first_rank_empty : Split::even);
    Solver solver(options);
    solver.set(Share(A, own).csr());
    expect_solved(A, solver);

    solver.set(Share(rescaled(A, -1), own).ldu());
    expect_solved(rescaled(A, -1), solver);
    const Share changed(rescaled(A, -1, 0.3), own);
    solver.update(changed.diagonal.data(), changed.triangle.data(), changed.coupling.data());
    const SolverResult result = expect_solved(rescaled(A, -1, 0.3), solver);
    EXPECT_EQ(result.set_ups, 1);
    EXPECT_EQ(result.updates, 1);
  }
}

TEST_P(LibraryOnRanks, MergesThroughTheCallersTransport) {
  Messages messages(Communicator::world());
  options.ranks = EDDYLINE_TRANSPORT;
  options.rank = Communicator::world().rank();
  options.rank_count = Communicator::world().size();
  options.context = &messages;
  options.send = [](void* context, int rank, const void* data, size_t bytes) {
    static_cast<Messages*>(context)->send(rank, {static_cast<const std::byte*>(data), bytes});
    static_cast<Messages*>(context)->wait_for_all();
    return 0;
  };
  options.receive = [](void* context, int rank, void* data, size_t bytes) {
    static_cast<Messages*>(context)->receive(rank, {static_cast<std::byte*>(data), bytes});
    static_cast<Messages*>(context)->wait_for_all();
    return 0;
  };
  Solver solver(options);
  solver.set(Share(A, own).ldu());
  expect_solved(A, solver);
}

TEST_P(LibraryOnRanks, KeepsItsPreconditionerUntilTheMatrixTurnsSingular) {
  Solver solver(options);
  solver.set(Share(A, own).csr());
  solver.update(Share(rescaled(A, 7), own).values.data());
  EXPECT_EQ(expect_solved(rescaled(A, 7), solver).updates, 0);

  const CsrMatrix closed = Grid{.nz = 6, .is_open = false}.laplacian();
  solver.update(Share(closed, own).values.data());
  EXPECT_EQ(expect_solved(closed, solver).singular_regions, 1);
  EXPECT_THAT(solve(Numbers(A.rows(), 1), {.relative = 1e-8}, solver).first.failure, HasSubstr("singular"));
  solver.update(Share(A, own).values.data());
  EXPECT_EQ(expect_solved(A, solver).singular_regions, 0);
}

TEST_P(LibraryOnRanks, MeasuresInTheNormAskedForAndCountsIterations) {
  const CsrMatrix negative = rescaled(A, -1);
  const Numbers b = times(negative, exact);
  const Numbers of_guess = times(negative, Numbers(A.rows(), 3));
  Solver solver(options);
  solver.set(Share(negative, own).ldu());
  for (const eddyline_norm norm : {EDDYLINE_NORM_1, EDDYLINE_NORM_MAX, EDDYLINE_NORM_OPENFOAM}) {
    const auto [result, x] = solve(b, {.norm = norm, .absolute = 1e-4}, solver, 3);
    const Numbers product = times(negative, x);
    Real sum = 0, largest = 0, factor = 0;
    for (Index row = 0; row < A.rows(); ++row) {
      sum += std::abs(b[row] - product[row]);
      largest = std::max(largest, std::abs(b[row] - product[row]));
      factor += std::abs(b[row] - of_guess[row]);  // The guess is its own mean.
    }
    EXPECT_NEAR(result.residual,
                norm == EDDYLINE_NORM_1     ? sum
                : norm == EDDYLINE_NORM_MAX ? largest
                                            : sum / factor,
                1e-11);
    EXPECT_LE(result.residual, 1e-4);
    EXPECT_FALSE(solve(b, {.norm = norm, .max_iterations = result.iterations - 1, .absolute = 1e-4}, solver, 3)
                     .first.converged());
  }
  EXPECT_EQ(solve(b, {.absolute = 1e9}, solver).first.iterations, 0);
  EXPECT_EQ(solve(b, {.min_iterations = 3, .absolute = 1e9}, solver).first.iterations, 3);
}

/// Two cells are sealed off, and the right-hand side is one in both.
TEST_P(LibraryOnRanks, CountsWhatNoSolutionMeetsInASmallRegion) {
  const CsrMatrix chain = Grid{.nx = A.rows(), .ny = 1, .nz = 1, .walls = {2}}.laplacian();
  Numbers b = times(chain, exact);
  b[0] = b[1] = 1;
  Solver solver(options);
  solver.set(Share(chain, own).csr());
  for (const auto& [norm, least] :
       {std::pair{EDDYLINE_NORM_2, std::sqrt(2.0)}, {EDDYLINE_NORM_1, 2}, {EDDYLINE_NORM_MAX, 1}}) {
    EXPECT_EQ(solve(b, {.norm = norm, .absolute = 1.001 * least}, solver).first.failure, "");
    const auto [result, x] = solve(b, {.norm = norm, .absolute = 0.999 * least}, solver);
    EXPECT_THAT(result.failure, HasSubstr("sums to 2 "));
    if (norm != EDDYLINE_NORM_2) continue;
    EXPECT_NEAR(result.initial_residual, length(b), 1e-12);
    EXPECT_NEAR(result.residual, distance(times(chain, x), b), 1e-12);
  }
}

TEST_P(Library, EndsAtRoundOffIfAskedForMore) {
  const Scratch scratch;
  const std::string gmres = scratch.write("gmres", "solver=FGMRES");
  for (const char* settings : {static_cast<const char*>(nullptr), gmres.c_str()}) {
    options.settings_file = settings;
    Solver solver(options);
    for (const CsrMatrix& matrix : {A, Grid{.nz = 6, .is_open = false}.laplacian()}) {
      solver.set(Share(matrix, own).csr());
      const Numbers b = times(matrix, exact);
      const auto [result, x] = solve(b, {.max_iterations = 1000}, solver);
      EXPECT_THAT(result.failure, HasSubstr("no longer falls"));
      EXPECT_LE(distance(times(matrix, x), b), 1e-15 * length(b));
      const Numbers forced = solve(b, {.min_iterations = 100, .relative = 0.1}, solver).second;
      EXPECT_LE(distance(times(matrix, forced), b), 1e-15 * length(b));
    }
  }
  Solver solver({.device = kind.c_str(), .quiet = 1});
  solver.set(Share(A, own).csr());
  EXPECT_LE(solve(Numbers(A.rows(), 0), {.max_iterations = 1000}, solver, 1).first.residual, 1e-300);
}

/// Powers of two round nothing, so the bits are the same.
TEST_P(Library, IsBlindToTheSizeOfTheRightHandSide) {
  const auto scaled = [](Numbers numbers, int exponent) {
    for (Real& number : numbers) number = std::ldexp(number, exponent);
    return numbers;
  };
  const Numbers b = times(A, exact);
  for (const Real unit : {1e-30, 1.0, 1e30}) {
    Solver solver(options);
    solver.set(Share(rescaled(A, unit), own).csr());
    const auto [result, x] = solve(b, {.relative = 1e-10}, solver);
    EXPECT_EQ(result.failure, "");
    for (const int exponent : {-700, -127, 127, 700}) {
      EXPECT_TRUE(solve(scaled(b, exponent), {.relative = 1e-10}, solver).second == scaled(x, exponent))
          << unit << ' ' << exponent;
    }
  }
}

TEST_P(LibraryOnRanks, StaysUsableAfterRunningOutOfMemory) {
  const CsrMatrix large = Grid{.nz = 80}.laplacian();
  const Share too_much(large, own_share(large.rows(), Split::even));
  for (const int merged : {4, 2}) {
    options.ranks_per_solver = merged;
    const bool is_in_last_group = Communicator::world().rank() + merged >= Communicator::world().size();
    options.memory_limit = is_in_last_group ? 1'500'000 : 0;
    Solver solver(options);
    solver.set(Share(A, own).csr());
    const auto bytes = expect_solved(A, solver).device_bytes;
    EXPECT_THAT(refusal_of(EDDYLINE_OUT_OF_MEMORY, [&] { solver.set(too_much.csr()); }), HasSubstr("bytes are needed"));
    solver.set(Share(A, own).csr());
    EXPECT_EQ(expect_solved(A, solver).device_bytes, bytes);
  }
}

TEST_P(LibraryOnRanks, RefusesOnAllRanksTheArgumentsOfOne) {
  const bool is_last = own.end == A.rows();
  const auto on_last = [&](auto wrong, auto right) { return is_last ? wrong : right; };
  const auto unless_last = [&](auto* pointer) { return is_last ? nullptr : pointer; };
  const auto expect_refused = [](eddyline_status status, const char* cause) {
    EXPECT_EQ(status, EDDYLINE_BAD_INPUT);
    EXPECT_THAT(eddyline_last_error(), HasSubstr(cause));
  };
  options.size = sizeof options;
  eddyline_solver* made = nullptr;
  const auto create_with = [&](auto eddyline_options::*member, auto value) {
    eddyline_options changed = options;
    if (is_last) changed.*member = value;
    return eddyline_create(&changed, &made);
  };
  expect_refused(eddyline_create(&options, unless_last(&made)), "'solver' is null");
  expect_refused(create_with(&eddyline_options::device, "abacus"), "no device 'abacus'");
  expect_refused(create_with(&eddyline_options::ranks_per_solver, -1), "negative");

  Solver solver(options);
  const Share share(A, own);
  solver.set(share.csr());
  eddyline_ldu ldu = share.ldu();
  ldu.size = on_last(0U, sizeof ldu);
  expect_refused(eddyline_set_ldu(solver.handle(), &ldu), "'size' of 'matrix'");
  Numbers x(own.size(), 0);
  const eddyline_stop stop{.size = on_last(0U, sizeof stop)};
  eddyline_report report{.size = on_last(0U, sizeof report)};
  expect_refused(eddyline_solve(solver.handle(), exact.data(), &stop, x.data(), nullptr), "'size' of 'stop'");
  expect_refused(eddyline_solve(solver.handle(), exact.data(), nullptr, x.data(), &report), "'size' of 'report'");
  expect_refused(eddyline_dump(solver.handle(), exact.data(), nullptr, x.data(), unless_last("dump")), "'folder'");
  if (Communicator::world().size() > 1) {
    expect_refused(create_with(&eddyline_options::single_matrix, 1), "differ in their device, settings");
    const eddyline_stop unlike{.size = sizeof unlike, .relative = on_last(0.1, 1e-8)};
    expect_refused(eddyline_solve(solver.handle(), exact.data(), &unlike, x.data(), nullptr), "their stopping rule");
  }
  expect_solved(A, solver);
}

TEST_P(LibraryOnRanks, TellsAllRanksWhatOneGotWrong) {
  options.ranks_per_solver = 2;
  Solver solver(options);
  const auto refusal = [](const auto& action) { return refusal_of(EDDYLINE_BAD_INPUT, action); };
  EXPECT_THAT(refusal([&] { solve(exact, {}, solver); }), HasSubstr("no matrix"));
  Share share(A, own);
  const bool is_last = own.end == A.rows();
  if (is_last) share.upper[2] = -5;
  EXPECT_THAT(refusal([&] { solver.set(share.ldu()); }), HasSubstr("upper_cell[2] is -5"));
  if (is_last) share.values[0] = NAN;
  EXPECT_THAT(refusal([&] { solver.set(share.csr()); }), HasSubstr("not finite"));
  EXPECT_THAT(refusal([&] { solver.update(nullptr, nullptr, nullptr); }), HasSubstr("no LDU matrix"));
  solver.update(Share(A, own).values.data());
  expect_solved(A, solver);
}

TEST_P(LibraryOnRanks, DumpsWhatItWasGiven) {
  const Scratch scratch;
  std::string folder = scratch.path() / "dump";
  Communicator::world().broadcast(folder);
  options.ranks_per_solver = 2;
  Solver solver(options);
  solver.set(Share(rescaled(A, -1), own).ldu());
  const Numbers b = times(rescaled(A, -1), exact);
  solver.dump(part_of(b, own).data(), {.norm = EDDYLINE_NORM_OPENFOAM, .relative = 0.05}, part_of(exact, own).data(),
              folder);
  const WholeSystem system = read_dump(folder);
  Communicator::world().barrier();
  Numbers product(A.rows(), 0);
  for (const Triplets::Entry& entry : system.matrix.entries) product[entry.row] += entry.value * system.x[entry.column];
  EXPECT_TRUE(system.b == b);
  EXPECT_LE(distance(product, b), 1e-14 * length(b));
  EXPECT_EQ(system.stop->norm, EDDYLINE_NORM_OPENFOAM);
  EXPECT_EQ(system.stop->relative, 0.05);
}

TEST_P(Library, TakesPinnedArraysAndThoseOfItsDevice) {
  Solver solver(options);
  const Share share(A, own);
  const Numbers b = times(A, exact);
  // A checking device's memory is open to that device alone.
  const auto memory = open_device(GetParam() == DeviceKind::gpu ? DeviceKind::gpu : DeviceKind::cpu);
  const Array<Index> row_start(*memory, share.row_start), columns(*memory, share.columns);
  const Array<Real> values(*memory, share.values);
  solver.set(eddyline_csr{0, A.rows(), row_start.data(), columns.data(), nullptr, values.data()});
  Real* pinned = solver.allocate(b.size());
  std::ranges::copy(b, pinned);
  Array<Real> x(*memory, A.rows());
  EXPECT_TRUE(solver.solve(pinned, x.data()).converged());
  EXPECT_LE(distance(x.download(), exact), 1e-5 * length(exact));  // 1e-8 times the condition number.
}

TEST(RankGroups, AreEvenAndLeaveNoGpuIdle) {
  for (int size = 1; size <= 20; ++size) {
    for (int gpus = 1; gpus <= 8; ++gpus) {
      const int groups = std::min(size, gpus);
      int rank = 0;
      for (int number = 0; number < groups; ++number) {
        const Range ranks = group_of(rank, size, gpus, 0).ranks;
        ASSERT_EQ(ranks.begin, rank);
        ASSERT_LT(std::abs(ranks.size() * groups - size), groups);
        for (; rank < ranks.end; ++rank) ASSERT_EQ(group_of(rank, size, gpus, 0).number, number);
      }
      ASSERT_EQ(rank, size);
    }
  }
}

TEST(Structs, OfOtherVersionsWorkAsFarAsTheyCan) {
  struct {
    eddyline_options known;
    long added;
  } newer{{.size = sizeof newer, .quiet = 1}, 0};
  const auto status = [&] {
    eddyline_solver* solver = nullptr;
    const eddyline_status result = eddyline_create(&newer.known, &solver);
    eddyline_destroy(solver);
    return result;
  };
  EXPECT_EQ(status(), EDDYLINE_OK);
  newer.added = 1;
  EXPECT_EQ(status(), EDDYLINE_BAD_INPUT);
  newer.known = {.size = offsetof(eddyline_options, ranks), .quiet = 1, .ranks = 99};
  EXPECT_EQ(status(), EDDYLINE_OK);
  newer.known.size = 0;
  EXPECT_EQ(status(), EDDYLINE_BAD_INPUT);
  EXPECT_THAT(eddyline_last_error(), HasSubstr("sizeof"));
}

TEST(AmgxSettings, GiveTheirStoppingRuleOrSayWhatIsWrong) {
  const Scratch scratch;
  const auto stop_of = [&](std::string_view text) {
    return Solver({.settings_file = scratch.write("settings", text).c_str(), .quiet = 1}).default_stop();
  };
  const eddyline_stop text =
      stop_of("# A comment\r\nsolver(s)=PCG, s:norm=LMAX; s:tolerance = 1e-3\r\nmax_iters=7\r\n");
  EXPECT_EQ(std::tuple(text.norm, text.absolute, text.relative, text.max_iterations),
            std::tuple(EDDYLINE_NORM_MAX, 1e-3, 0, 100));
  const eddyline_stop json =
      stop_of(R"({"solver": {"preconditioner": {"solver": "AMG", "max_iters": 1}, "solver": "FGMRES",
    "max_iters": 9, "norm": "L1", "convergence": "COMBINED_REL_INI_ABS", "tolerance": 1e-9, "alt_rel_tolerance": 0.1}})");
  EXPECT_EQ(std::tuple(json.norm, json.absolute, json.relative, json.max_iterations),
            std::tuple(EDDYLINE_NORM_1, 1e-9, 0.1, 9));
  EXPECT_EQ(stop_of("norm=L1_SCALED, use_opt_kernels=1, use_cusparse_kernels=0").norm, EDDYLINE_NORM_OPENFOAM);

  for (const auto& fault : std::vector<std::pair<const char*, const char*>>{
           {"solver=PCG\ntolerence=1", "settings:2: AmgX has no setting 'tolerence'; did you mean 'tolerance'?"},
           {"{\"solver\": {\"solver\": \"PCG\",\n\"norm\": \"L3\"}}", "settings:2: 'norm' cannot be 'L3'"},
           {"{\n\"solver\": }", "settings:2: syntax error"},
           {"max_iters=2.5", "settings:1: 'max_iters' must be a whole number"}}) {
    EXPECT_THAT(refusal_of(EDDYLINE_BAD_INPUT, [&] { stop_of(fault.first); }), HasSubstr(fault.second));
  }
}

TEST(MatrixMarket, ReadsFilesAsProgramsWriteThemAndPlacesFaults) {
  const Scratch scratch;
  for (const char* text :
       {"%%MatrixMarket MATRIX Coordinate real symmetric\r\n%\r\n\r\n 2 2 4\r\n1 1 1\r\n1 1 +1.0D0\r\n2\t1 -1\r\n2 2 3",
        "%%MatrixMarket matrix array integer symmetric\n2 2\n2\n-1\n3\n"}) {
    Numbers dense(4, 0);
    for (const auto& entry : read_matrix_market(scratch.write("A", text)).entries)
      dense[2 * entry.row + entry.column] += entry.value;
    EXPECT_EQ(dense, (Numbers{2, -1, -1, 3}));
  }
  for (const auto& [rest, message] : std::vector<std::pair<std::string, std::string>>{
           {"complex general\n", "A:1: error: the field 'complex'"},
           {"real general\n2 2 2\n1 1 1\n", "A:3: error: the file ends after 1 of its 2"},
           {"real general\n2 2 1\n0 1 1\n", "A:3: error: a row must be"},
           {"real general\n2 2 1\n1 1 nan\n", "A:3: error: a value must be"}}) {
    try {
      read_matrix_market(scratch.write("A", "%%MatrixMarket matrix coordinate " + rest));
      ADD_FAILURE() << rest;
    } catch (const InputError& error) {
      EXPECT_THAT(error.describe(), HasSubstr(message));
    }
  }
}

TEST(MatrixMarket, ReadsALongFileInPiecesOnAnyThreads) {
  constexpr int rows = 40'000;
  const Scratch scratch;
  const auto file_with = [&](int count, const std::string& at_row_30000) {
    std::string text = fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", rows, count);
    for (int row = 2; row <= rows; ++row)
      text += fmt::format("{}{} {} {}\n", row == 30'000 ? at_row_30000 : "", row, row - 1, 1.0 / row);
    return scratch.write("A", text);
  };
  for (const int count : {1, 3}) {
    const WithThreads threads(count);
    const Triplets matrix = read_matrix_market(file_with(rows - 1, "% a note\n\n"));
    ASSERT_EQ(matrix.entries.size(), 2 * (rows - 1));
    for (int row = 1; row < rows; ++row) {
      const Triplets::Entry& mirrored = matrix.entries[2 * row - 1];
      ASSERT_EQ(std::tuple(mirrored.row, mirrored.column, mirrored.value), std::tuple(row - 1, row, 1.0 / (row + 1)));
    }
  }
  for (const auto& [count, line, message] : {std::tuple(rows, "1 1 x\n", "A:30001: error: a value must be"),
                                             std::tuple(rows, "1 2 1\n", "A:30001: error: a symmetric matrix has"),
                                             std::tuple(rows - 1, "1 1 1\n", "A:40002: error: the file goes on")}) {
    try {
      read_matrix_market(file_with(count, line));
      ADD_FAILURE() << line;
    } catch (const InputError& error) {
      EXPECT_THAT(error.describe(), HasSubstr(message));
    }
  }
}

TEST(LibraryThreads, ShareTheRowsOfAnLduMatrix) {
  const CsrMatrix A = Grid{.nx = 30, .ny = 25, .nz = 20}.laplacian();
  Share share(A, {0, A.rows()});
  for (std::size_t face = 0; face < share.lower.size() / 2;
       face += 1000) {  // Some faces are far from their cells' others.
    const std::size_t other = share.lower.size() - 1 - face;
    for (std::vector<Index>* cells : {&share.lower, &share.upper}) std::swap((*cells)[face], (*cells)[other]);
    std::swap(share.triangle[face], share.triangle[other]);
  }
  const Numbers b = times(A, random_numbers(A.rows(), 1));
  const WithThreads threads(3);
  Solver solver({.device = "cpu", .quiet = 1});
  solver.set(share.ldu());
  Numbers x(A.rows(), 0);
  EXPECT_TRUE(solver.solve(b.data(), {.relative = 1e-9}, x.data()).converged());
  EXPECT_LE(distance(times(A, x), b), 1.01e-9 * length(b));
}

TEST(LibraryThreads, StayAsTheProgramHasChosenThem) {
  for (const int count : {1, 3}) {
    const WithThreads threads(count);
    const Solver solver({.device = "cpu"});
    EXPECT_EQ(thread_count(), count);
  }
}

}  // namespace
}  // namespace eddyline
