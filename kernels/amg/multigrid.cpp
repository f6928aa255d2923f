#include "kernels/amg/multigrid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/log.hpp"
#include "kernels/amg/hierarchy.hpp"
#include "kernels/amg/scaled_hierarchy.hpp"
#include "kernels/halo/connection.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/dense_inverse.hpp"

namespace eddyline {
namespace {

/// A smoother adds p(A) r to the solution, for a matrix with a unit diagonal. These are the coefficients of p, from
/// the constant up. The error is multiplied by 1 - A p(A), the product of (1 - A / root) over the smoother's roots.
std::vector<Real> smoother_polynomial(const SmootherSettings& smoother, Real max_eigenvalue) {
  const Real lower = max_eigenvalue / smoother.eigenvalue_ratio;
  const Real upper = max_eigenvalue * smoother.boost;
  std::vector<Real> error{1};
  for (int k = 0; k < smoother.degree; ++k) {
    const Real node = std::cos(std::numbers::pi * (k + 0.5) / smoother.degree);
    const Real root = smoother.type == SmootherSettings::Type::jacobi ? 1 / smoother.damping
                                                                      : (upper + lower + (upper - lower) * node) / 2;
    error.push_back(0);
    for (int power = k + 1; power > 0; --power) error[power] -= error[power - 1] / root;
  }
  std::vector<Real> p(error.begin() + 1, error.end());
  for (Real& coefficient : p) coefficient = -coefficient;
  return p;
}

template <class T>
class Multigrid final : public Preconditioner {
 public:
  Multigrid(Device& device, std::unique_ptr<Hierarchy<T>> hierarchy, const SmootherSettings& smoother)
      : device_(device), hierarchy_(std::move(hierarchy)), levels_(hierarchy_->levels) {
    std::vector<GlobalIndex> sizes;
    for (const Level& level : levels_) sizes.push_back(level.rows.total());
    log::info("multigrid levels of {} rows{}", fmt::join(sizes, ", "),
              hierarchy_->is_inverted ? "" : "; the coarsest is smoothed and not solved");
    for (std::size_t number = 0; number + 1 < levels_.size(); ++number) choose_smoother(smoother, number);
    if (hierarchy_->is_inverted) {
      levels_.back().polynomial = {0, 1};
    } else {
      choose_smoother({.degree = SmootherSettings::max_degree, .eigenvalue_ratio = 50}, levels_.size() - 1);
    }
    record_cycles();
  }

  void update() override { hierarchy_->update(); }

  /// Only the first and last kernel touch r and z, so those between can be one graph.
  void apply(View<const Real> r, View<Real> z) override {
    Level& finest = levels_.front();
    const Profile::Scope scope(device_.profile(), finest.name);
    launch(device_, {0, finest.A.rows()}, Scale<Real, T, T>{finest.scale.view(), r, finest.b.view()});
    finest.cycle();
    finish(0, z);
  }

  std::optional<SingleCycle> single_cycle() override {
    if constexpr (std::is_same_v<T, float>) {
      Level& finest = levels_.front();
      return SingleCycle{{finest.b.view(), finest.x.view(), finest.scale.view()}, [this] { whole_cycle_(); }};
    }
    return {};
  }

 private:
  using Level = DeviceLevel<T>;

  /// All levels become one graph; or if the host waits in exchanges, those at the bottom on which this rank has none.
  void record_cycles() {
    for (std::size_t number = 0; number < levels_.size(); ++number) {
      levels_[number].cycle = [this, number] {
        if (number + 1 < levels_.size()) correct(number);
        if (number > 0) finish(number, {});
      };
    }
    const bool takes_all = is_stream_ordered(device_, levels_.front().rows.communicator());
    auto first_local = takes_all ? levels_.begin() : levels_.end();
    while (first_local != levels_.begin() && !std::prev(first_local)->has_halo()) --first_local;
    if (levels_.size() > 1 && first_local != levels_.end() && (takes_all || first_local->A.rows() > 0)) {
      first_local->cycle = device_.record(first_local->cycle);
    }
    whole_cycle_ = [this] {
      levels_.front().cycle();
      finish(0, {});
    };
    if (first_local == levels_.begin() && (takes_all || first_local->A.rows() > 0))
      whole_cycle_ = device_.record(whole_cycle_);
  }

  void choose_smoother(const SmootherSettings& smoother, std::size_t number) {
    Level& level = levels_[number];
    if (level.max_eigenvalue == 0 && !smoother.max_eigenvalue)
      level.max_eigenvalue = estimate_max_eigenvalue(device_, level);
    const Real max_eigenvalue = smoother.max_eigenvalue.value_or(level.max_eigenvalue);
    const std::vector<Real> polynomial = smoother_polynomial(smoother, max_eigenvalue);
    level.polynomial.assign(polynomial.begin(), polynomial.end());
    for (int i = 0; i < std::min(smoother.degree - 2, 2); ++i) {
      level.spare[i] =
          collective_allocate(level.rows.communicator(), [&] { return Array<T>(device_, level.x.size()); });
    }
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

  /// x += p(A) r, or on the coarsest level x = p(A) b. Given z, it writes S x to that instead.
  void finish(std::size_t number, View<Real> z) {
    Level& level = levels_[number];
    const Profile::Scope scope(device_.profile(), level.name);
    Multiply<T> last{.y = level.x.view(), .d = level.scale.view(), .scaled = z};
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
  std::unique_ptr<Hierarchy<T>> hierarchy_;
  std::deque<Level>& levels_;
  std::function<void()> whole_cycle_;  ///< From b to x on the finest level.
};

template <class T>
std::unique_ptr<Hierarchy<T>> upload_hierarchy(Device& device, std::vector<ScaledLevel> scaled) {
  auto hierarchy = std::make_unique<Hierarchy<T>>();
  std::deque<DeviceLevel<T>>& levels = hierarchy->levels;
  ScaledLevel& coarsest = scaled.back();
  const Communicator ranks = coarsest.rows.communicator();
  hierarchy->is_inverted = coarsest.rows.total() <= max_dense_rows;
  if (hierarchy->is_inverted) coarsest.A = invert_level(coarsest.rows, coarsest.A, pseudo_inverse);
  const auto stored = [&](const CsrMatrix& matrix, const Distribution& columns) {
    return collective_allocate(ranks, [&] { return SellMatrix<T>(device, matrix, columns); });
  };
  for (std::size_t number = 0; number < scaled.size(); ++number) {
    ScaledLevel& host = scaled[number];
    DeviceLevel<T> level{
        .name = fmt::format("amg{}", number), .rows = host.rows, .A = stored(std::exchange(host.A, {}), host.rows)};
    Index length = std::max(level.A.columns(), number > 0 ? levels.back().P->columns() : 0);
    if (number + 1 < scaled.size()) {
      ScaledLevel& coarser = scaled[number + 1];
      level.P = stored(std::exchange(coarser.P, {}), coarser.rows);
      level.R = stored(std::exchange(coarser.R, {}), host.rows);
      length = std::max(length, level.R->columns());
      if (coarser.gather) level.gather = stored(coarser.gather->matrix, coarser.gather->columns);
    }
    collective_allocate(ranks, [&] {
      if (number == 0) level.scale = {device, converted<T>(host.scale)};
      if (level.gather) level.restricted = Array<T>(device, level.gather->columns());
      for (Array<T>* vector : {&level.b, &level.x, &level.r}) *vector = Array<T>(device, length);
    });
    levels.push_back(std::move(level));
  }
  return hierarchy;
}

/// `make(T())` gives the hierarchy in the precision T.
template <class Make>
std::unique_ptr<Preconditioner> cycle_through(Device& device, const SolverSettings& settings, const Make& make) {
  if (settings.precision == Precision::fp64)
    return std::make_unique<Multigrid<double>>(device, make(double()), settings.smoother);
  return std::make_unique<Multigrid<float>>(device, make(float()), settings.smoother);
}

}  // namespace

std::unique_ptr<Preconditioner> make_multigrid(Device& device, SellMatrix<Real>& A, const SolverSettings& settings,
                                               const GivenAggregates& given) {
  return cycle_through(device, settings,
                       [&]<class T>(T) { return aggregate_hierarchy<T>(device, A, settings, given); });
}

std::unique_ptr<Preconditioner> make_multigrid(Device& device, const Distribution& rows, const CsrMatrix& A,
                                               std::vector<CoarseLevel> coarse, const SolverSettings& settings) {
  std::vector<ScaledLevel> scaled = scale_hierarchy(device.kind(), rows, A, std::move(coarse));
  if (const GlobalIndex coarsest = scaled.back().rows.total(); coarsest > max_dense_rows)
    log::warning("MueLu's coarsest level has {} rows, and at most {} are solved directly", coarsest, max_dense_rows);
  return cycle_through(device, settings, [&]<class T>(T) { return upload_hierarchy<T>(device, std::move(scaled)); });
}

}  // namespace eddyline
