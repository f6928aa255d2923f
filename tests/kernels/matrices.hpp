/// Small matrices that every rank holds whole, so that it can check its share of a result by itself.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "core/math/random.hpp"
#include "core/parallel/communicator.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

using Numbers = std::vector<Real>;

inline Numbers random_numbers(Index count, int seed) {
  Numbers numbers(count);
  for (Index i = 0; i < count; ++i) numbers[i] = random_number(seed, i);
  return numbers;
}

inline Real length(const Numbers& x) { return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)); }

inline Real distance(Numbers x, const Numbers& y) {
  std::ranges::transform(x, y, x.begin(), std::minus<>());
  return length(x);
}

inline Numbers times(const CsrMatrix& A, const Numbers& x) {
  Numbers y(A.rows(), 0);
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) y[row] += A.value[k] * x[A.column[k]];
  }
  return y;
}

inline CsrMatrix matrix_without_rows(Index columns) {
  CsrMatrix matrix{.column_ids = std::vector<GlobalIndex>(columns)};
  std::iota(matrix.column_ids.begin(), matrix.column_ids.end(), 0);
  return matrix;
}

/// Rows of none to `longest` entries, in any order, of which some may share a column.
inline CsrMatrix random_matrix(Index rows, Index columns, int longest) {
  CsrMatrix matrix = matrix_without_rows(columns);
  int draws = 0;
  const auto below = [&](int end) { return static_cast<int>((random_number(3, draws++) + 1) / 2 * end); };
  for (Index row = 0; row < rows; ++row) {
    for (int left = below(longest + 1); left > 0; --left) {
      const Index column = below(columns);
      matrix.add(column, random_number(4, draws));
    }
    matrix.close_row();
  }
  return matrix;
}

/// Cells with x fastest, coupled through their faces by random coefficients between 0.5 and 1.5.
struct Grid {
  int nx = 14;
  int ny = 13;
  int nz = 12;
  std::vector<int> walls;  ///< The x of cells that are cut off from those at x - 1.
  bool is_open = true;     ///< Whether the value is zero beyond the last x. All other sides are closed.
  Real droplets = 1;       ///< A factor on the coefficients of every third cell along each axis.

  Index cells() const { return nx * ny * nz; }
  Real factor_of(Index cell) const {
    return cell % nx % 3 == 1 && cell / nx % ny % 3 == 1 && cell / (nx * ny) % 3 == 1 ? droplets : 1;
  }

  CsrMatrix laplacian() const {
    CsrMatrix A = matrix_without_rows(cells());
    const auto has_wall = [&](int x) { return x == 0 || x == nx || std::ranges::count(walls, x) > 0; };
    for (Index cell = 0; cell < cells(); ++cell) {
      const int x = cell % nx;
      const int y = cell / nx % ny;
      const int z = cell / (nx * ny);
      Real diagonal = is_open && x == nx - 1 ? 2 : 0;
      const auto couple = [&](bool exists, Index other) {
        if (!exists) return;
        const Real coefficient =
            factor_of(cell) * factor_of(other) * (1 + random_number(std::abs(other - cell), std::min(cell, other)) / 2);
        A.add(other, -coefficient);
        diagonal += coefficient;
      };
      couple(!has_wall(x), cell - 1);
      couple(!has_wall(x + 1), cell + 1);
      couple(y > 0, cell - nx);
      couple(y < ny - 1, cell + nx);
      couple(z > 0, cell - nx * ny);
      couple(z < nz - 1, cell + nx * ny);
      A.add(cell, diagonal);
      A.close_row();
    }
    return A;
  }
};

/// How rows are dealt to the ranks. A single rank always has them all.
enum class Split { even, first_rank_empty, last_rank_empty };

constexpr std::array all_splits{Split::even, Split::first_rank_empty, Split::last_rank_empty};

inline Range own_share(Index count, Split split) {
  const Communicator world = Communicator::world();
  if (world.size() == 1) return {0, count};
  const int parts = split == Split::even ? world.size() : world.size() - 1;
  const int part = split == Split::first_rank_empty ? world.rank() - 1 : world.rank();
  return {count * std::clamp(part, 0, parts) / parts, count * std::clamp(part + 1, 0, parts) / parts};
}

template <class T>
std::vector<T> part_of(const std::vector<T>& whole, Range share) {
  return {whole.begin() + share.begin, whole.begin() + share.end};
}

/// It names only the columns that it uses, in the order that it meets them.
inline CsrMatrix part_of(const CsrMatrix& whole, Range share) {
  CsrMatrix part;
  std::vector<Index> local(whole.column_ids.size(), no_index);
  for (Index row = share.begin; row < share.end; ++row) {
    for (Offset k = whole.row_start[row]; k < whole.row_start[row + 1]; ++k) {
      Index& column = local[whole.column[k]];
      if (column == no_index) {
        column = static_cast<Index>(part.column_ids.size());
        part.column_ids.push_back(whole.column[k]);
      }
      part.add(column, whole.value[k]);
    }
    part.close_row();
  }
  return part;
}

template <class T>
Numbers joined(const std::vector<T>& part) {
  return Communicator::world().all_gather_lists(Numbers(part.begin(), part.end())).values;
}

}  // namespace eddyline
