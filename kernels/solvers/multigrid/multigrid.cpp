#include "kernels/solvers/multigrid/multigrid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/log.hpp"
#include "core/math/random.hpp"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"
#include "kernels/solvers/dense_inverse.hpp"
#include "kernels/solvers/multigrid/gather_levels.hpp"
#include "kernels/solvers/multigrid/smoother_polynomial.hpp"

namespace eddyline {
namespace {

/// This rank's rows of the pseudo-inverse, which ignores the null space. Multiplying by them gathers the whole vector.
CsrMatrix inverse_of(const ScaledLevel& level) {
  const auto size = static_cast<Index>(level.rows.total());
  const CsrMatrix& A = level.A;
  std::vector<Real> dense(static_cast<std::size_t>(size) * size, 0);
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      dense[(level.rows.first() + row) * size + level.rows.original(A.column_ids[A.column[k]])] += A.value[k];
    }
  }
  level.rows.communicator().sum(dense);
  dense = pseudo_inverse(dense, size, 1e-10);

  CsrMatrix inverse;
  inverse.column_ids.resize(A.rows() > 0 ? size : 0);
  std::iota(inverse.column_ids.begin(), inverse.column_ids.end(), 0);
  for (Index row = 0; row < A.rows(); ++row) {
    for (Index column = 0; column < size; ++column)
      inverse.add(column, dense[(level.rows.first() + row) * size + column]);
    inverse.close_row();
  }
  return inverse;
}

template <class T>
class Multigrid final : public Preconditioner {
 public:
  Multigrid(Device& device, std::vector<ScaledLevel> hierarchy, const SmootherSettings& smoother)
      : device_(device),
        communicator_(hierarchy.front().rows.communicator()),
        scale_(device, std::vector<T>(hierarchy.front().scale.begin(), hierarchy.front().scale.end())) {
    const GlobalIndex coarsest_rows = hierarchy.back().rows.total();
    const bool invert = coarsest_rows <= max_dense_rows;
    if (invert) {
      hierarchy.back().A = inverse_of(hierarchy.back());
    } else {
      log::warning("the coarsest multigrid level has {} rows, so it is smoothed and not solved (the limit is {})",
                   coarsest_rows, max_dense_rows);
    }
    upload(hierarchy);
    for (std::size_t number = 0; number + 1 < levels_.size(); ++number) {
      choose_smoother(smoother, hierarchy[number].rows, levels_[number]);
    }
    if (invert) {
      levels_.back().polynomial = {0, 1};
    } else {
      choose_smoother({.degree = SmootherSettings::max_degree, .eigenvalue_ratio = 50}, hierarchy.back().rows,
                      levels_.back());
    }
    record_cycles();
  }

  /// Only the first and last kernel touch r and z, so those between can be one graph.
  void apply(View<const Real> r, View<Real> z) override {
    Level& finest = levels_.front();
    const Profile::Scope scope(device_.profile(), finest.name);
    launch(device_, {0, finest.A.rows()}, Scale<Real, T, T>{scale_.view(), r, finest.b.view()});
    finest.cycle();
    finish(0, z);
  }

 private:
  struct Level {
    std::string name;
    std::string restrict_name = name + ".restrict";
    std::string prolong_name = name + ".prolong";
    std::string gather_name = name + ".gather";
    SellMatrix<T> A;                      ///< On the coarsest level, its inverse.
    std::optional<SellMatrix<T>> P, R;    ///< From and to the next coarser level.
    std::optional<SellMatrix<T>> gather;  ///< After R, from `restricted`, if that level has fewer ranks.
    std::vector<T> polynomial;
    Array<T> b, x, r, restricted;
    std::array<Array<T>, 2> spare;  ///< For smoothers of degree over two.
    std::function<void()> cycle;    ///< From b to x. On the finest level it lacks the last kernel.

    bool has_halo() const {
      return A.has_halo() || (P && (P->has_halo() || R->has_halo())) || (gather && gather->has_halo());
    }
  };

  void upload(std::vector<ScaledLevel>& hierarchy) {
    for (std::size_t number = 0; number < hierarchy.size(); ++number) {
      ScaledLevel& host = hierarchy[number];
      Index length = 0;
      if (number > 0) length = levels_.back().P->columns();
      Level level{.name = fmt::format("amg{}", number), .A = {device_, std::exchange(host.A, {}), host.rows}};
      length = std::max(length, level.A.columns());
      if (number + 1 < hierarchy.size()) {
        ScaledLevel& coarser = hierarchy[number + 1];
        level.P.emplace(device_, std::exchange(coarser.P, {}), coarser.rows);
        level.R.emplace(device_, std::exchange(coarser.R, {}), host.rows);
        length = std::max(length, level.R->columns());
        if (coarser.gather) {
          level.gather.emplace(device_, coarser.gather->matrix, coarser.gather->columns);
          level.restricted = Array<T>(device_, level.gather->columns());
        }
      }
      for (Array<T>* vector : {&level.b, &level.x, &level.r}) *vector = Array<T>(device_, length);
      levels_.push_back(std::move(level));
    }
  }

  /// The levels at the bottom on which this rank exchanges nothing become one graph.
  void record_cycles() {
    for (std::size_t number = 0; number < levels_.size(); ++number) {
      levels_[number].cycle = [this, number] {
        if (number + 1 < levels_.size()) correct(number);
        if (number > 0) finish(number, {});
      };
    }
    auto first_local = levels_.end();
    while (first_local != levels_.begin() && !std::prev(first_local)->has_halo()) --first_local;
    if (levels_.size() > 1 && first_local != levels_.end() && first_local->A.rows() > 0) {
      first_local->cycle = device_.record(first_local->cycle);
    }
  }

  void choose_smoother(const SmootherSettings& smoother, const Distribution& rows, Level& level) {
    const Real max_eigenvalue =
        smoother.max_eigenvalue ? *smoother.max_eigenvalue : estimate_max_eigenvalue(rows, level);
    const std::vector<Real> polynomial = smoother_polynomial(smoother, max_eigenvalue);
    level.polynomial.assign(polynomial.begin(), polynomial.end());
    for (int i = 0; i < std::min(smoother.degree - 2, 2); ++i) {
      level.spare[i] = Array<T>(device_, level.x.size());
    }
  }

  /// By the power method, from below. It is at least one, the diagonal. The iterations suffice to bring out a single
  /// eigenvalue that lies 20% above those of 10^7 other rows; a smoother would amplify one much further out.
  Real estimate_max_eigenvalue(const Distribution& rows, Level& level) {
    constexpr int iterations = 45;
    std::vector<T> start(rows.owned());
    for (Index row = 0; row < rows.owned(); ++row) start[row] = static_cast<T>(random_number(0, rows.first() + row));
    level.x.upload(start);
    View<T> x = level.x.view();
    View<T> y = level.r.view();
    const auto norm = [&](View<T> v) {
      return std::sqrt(reduce(device_, communicator_, {0, rows.owned()}, Dot<T>{v, v}).sum(0));
    };
    Real length = norm(x);
    for (int i = 0; i < iterations && length > 0; ++i, std::swap(x, y)) {
      multiply(level.A, x, {.c = static_cast<T>(1 / length), .y = y});
      length = norm(y);
    }
    return std::max(length, 1.0);
  }

  void multiply(SellMatrix<T>& matrix, View<T> x, Multiply<T> kernel) {
    kernel.A = matrix.view();
    kernel.x = x;
    matrix.run(x, kernel);
  }

  /// Completes `last` to y = b v + p(A) r, by Horner's rule, and runs it. The degree must be two or more.
  void add_polynomial(Level& level, View<T> r, Multiply<T> last) {
    const std::vector<T>& p = level.polynomial;
    View<T> t = r;
    T factor = p.back();
    for (std::size_t power = p.size() - 2, pass = 0; power > 0; --power, ++pass) {
      const View<T> next = level.spare[pass % 2].view();
      multiply(level.A, t, {.c = factor, .au = {p[power], r}, .y = next});
      t = next;
      factor = 1;
    }
    last.c = factor;
    last.au = {p[0], r};
    multiply(level.A, t, last);
  }

  /// All of a level's cycle but its last smoothing. It leaves the solution in x, and for that smoothing the residual in
  /// r. A smoother of degree one needs no residual, and its solution p_0 b is never stored on its own.
  void correct(std::size_t number) {
    Level& level = levels_[number];
    Level& coarser = levels_[number + 1];
    const View<T> b = level.b.view();
    const View<T> x = level.x.view();
    const View<T> r = level.r.view();
    const bool is_linear = level.polynomial.size() == 1;
    const T weight = is_linear ? level.polynomial[0] : 1;
    const View<T> smoothed = is_linear ? b : x;
    const View<T> corrected = is_linear ? r : x;
    const Profile::Scope scope(device_.profile(), level.name);

    if (!is_linear) add_polynomial(level, b, {.y = x});                 // x   = p(A) b
    multiply(level.A, smoothed, {.c = -weight, .au = {1, b}, .y = r});  // r   = b - A x
    restrict_residual(level, coarser.b.view());                         // b_c = R r
    coarser.cycle();                                                    // x_c = A_c^-1 b_c, nearly
    transfer(level.prolong_name, *level.P, coarser.x.view(), {.au = {weight, smoothed}, .y = corrected});  // x += P x_c
    if (!is_linear) multiply(level.A, x, {.c = -1, .au = {1, b}, .y = r});  // r   = b - A x
  }

  /// x += p(A) r, or on the coarsest level x = p(A) b. The finest level writes z = S x instead.
  void finish(std::size_t number, View<Real> z) {
    Level& level = levels_[number];
    const Profile::Scope scope(device_.profile(), level.name);
    Multiply<T> last{.y = level.x.view(), .d = scale_.view(), .scaled = z};
    if (number + 1 == levels_.size()) return add_polynomial(level, level.b.view(), last);
    if (level.polynomial.size() > 1) {
      last.bv = {1, level.x.view()};
      return add_polynomial(level, level.r.view(), last);
    }
    last.c = -level.polynomial[0];
    last.au = {level.polynomial[0], level.b.view()};
    last.bv = {1, level.r.view()};
    multiply(level.A, level.r.view(), last);
  }

  void restrict_residual(Level& level, View<T> coarse_b) {
    const View<T> restricted = level.gather ? level.restricted.view() : coarse_b;
    transfer(level.restrict_name, *level.R, level.r.view(), {.y = restricted});
    if (level.gather) transfer(level.gather_name, *level.gather, restricted, {.y = coarse_b});
  }

  /// A restriction or prolongation, counted apart from the level's smoothing.
  void transfer(std::string_view name, SellMatrix<T>& matrix, View<T> x, const Multiply<T>& kernel) {
    const Profile::Scope scope(device_.profile(), name);
    multiply(matrix, x, kernel);
  }

  Device& device_;
  Communicator communicator_;
  Array<T> scale_;
  std::vector<Level> levels_;
};

}  // namespace

std::unique_ptr<Preconditioner> make_multigrid(Device& device, const Distribution& rows, const CsrMatrix& A,
                                               std::vector<CoarseLevel> coarse, const SolverSettings& settings) {
  std::vector<ScaledLevel> hierarchy = scale_hierarchy(rows, A, std::move(coarse));
  gather_levels(device.kind(), hierarchy);
  std::vector<GlobalIndex> sizes;
  sizes.reserve(hierarchy.size());
  for (const ScaledLevel& level : hierarchy) sizes.push_back(level.rows.total());
  log::info("multigrid levels of {} rows", fmt::join(sizes, ", "));
  if (settings.precision == Precision::twice) {
    return std::make_unique<Multigrid<double>>(device, std::move(hierarchy), settings.smoother);
  }
  return std::make_unique<Multigrid<float>>(device, std::move(hierarchy), settings.smoother);
}

}  // namespace eddyline
