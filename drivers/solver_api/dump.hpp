/// A system for replay: a folder with matrix.mtx, rhs.mtx, guess.mtx, and dump.json for its version and stopping rule.
#pragma once

#include <eddyline/solver.h>

#include <array>
#include <optional>

#include "drivers/solver_api/matrix_market.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// By `eddyline_norm`.
constexpr std::array<const char*, 4> norm_names{"2-norm", "1-norm", "maximum norm", "OpenFOAM norm"};

struct WholeSystem {
  Triplets matrix;
  std::vector<Real> b;
  std::vector<Real> x;
  std::optional<eddyline_stop> stop;
};

/// The first rank writes the rows of all. Collective.
void write_dump(const Distribution& rows, const CsrMatrix& A, const std::vector<Real>& b, const std::vector<Real>& x,
                const eddyline_stop& stop, const std::filesystem::path& folder);

/// Throws `InputError`.
WholeSystem read_dump(const std::filesystem::path& folder);

}  // namespace eddyline
