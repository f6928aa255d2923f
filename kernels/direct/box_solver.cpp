#include "kernels/direct/box_solver.hpp"

#include <numbers>

#include "core/device/launch.hpp"
#include "kernels/direct/axis_modes.hpp"
#include "kernels/direct/slabs.hpp"
#include "kernels/direct/transform_kernel.hpp"
#include "kernels/direct/tridiagonal_kernel.hpp"
#include "kernels/halo/collectives.hpp"

namespace eddyline {
namespace direct {

template <class T>
Array<T> scaled_on(Device& device, std::vector<Real> values, Real factor) {
  for (Real& value : values) value *= factor;
  return {device, converted<T>(std::move(values))};
}

/// The modes of an axis, on a device.
template <class T>
class AxisTransform {
 public:
  AxisTransform(Device& device, const BoxAxis& axis, AxisMethod method) : device_(device), view_{axis.size()} {
    if (method == AxisMethod::fourier) take(fourier_modes(axis));
    if (method == AxisMethod::dense) take(dense_modes(axis));
  }

  Index size() const { return view_.length; }
  const std::vector<Real>& eigenvalues() const { return eigenvalues_; }

  /// The kernel lacks only its modes.
  void run(Transform<T> kernel) const {
    kernel.modes = view_;
    if (matrices_[0].size() > 0) kernel.modes.matrix = matrices_[kernel.direction == Direction::inverse].view();
    kernel.from.is_folded = is_folded_ && kernel.direction != Direction::inverse;
    kernel.to.is_folded = is_folded_ && kernel.direction != Direction::forward;
    launch(device_, {0, round_up(kernel.line_count, most_tile_lines)}, kernel);
  }

 private:
  static Complex<T> narrow(std::complex<Real> z) { return {static_cast<T>(z.real()), static_cast<T>(z.imag())}; }

  void take(const FourierModes& modes) {
    std::vector<Complex<T>> factors;
    factors.reserve(size() + modes.twists.size());
    for (Index k = 0; k < size(); ++k) factors.push_back(narrow(std::polar(1.0, -2 * std::numbers::pi * k / size())));
    for (const std::complex<Real> twist : modes.twists) factors.push_back(narrow(twist));
    std::vector<ModePair<T>> pairs;
    for (const auto& [places, weights] : modes.pairs)
      pairs.push_back({{places[0], places[1]}, {narrow(weights[0]), narrow(weights[1])}});

    eigenvalues_ = modes.eigenvalues;
    is_folded_ = modes.is_folded;
    factors_ = {device_, factors};
    pairs_ = {device_, pairs};
    for (const std::uint64_t radix : modes.radices) view_.radices |= radix << 4 * view_.stages++;
    view_.pair_count = static_cast<Index>(pairs.size());
    view_.pairs = pairs_.view();
    view_.roots = factors_.view();
    if (!modes.twists.empty()) view_.twists = view_.roots.from(size());
  }

  void take(const DenseModes& modes) {
    const Index n = size();
    const Index padded = round_up(n, dense_padding);
    std::vector<T> forward(n * padded);
    std::vector<T> inverse(n * padded);
    for (Index k = 0; k < n; ++k) {
      for (Index j = 0; j < n; ++j)
        forward[j * padded + k] = inverse[k * padded + j] = static_cast<T>(modes.vectors[k * n + j]);
    }
    eigenvalues_ = modes.eigenvalues;
    matrices_ = {Array<T>(device_, forward), Array<T>(device_, inverse)};
  }

  Device& device_;
  ModesView<T> view_;
  std::vector<Real> eigenvalues_;
  bool is_folded_ = false;
  Array<Complex<T>> factors_;
  Array<ModePair<T>> pairs_;
  std::array<Array<T>, 2> matrices_;
};

}  // namespace direct

template <class T>
class BoxSolver<T>::Passes {
 public:
  using Direction = direct::Direction;
  using Lines = direct::Lines;

  Passes(Device& device, const Communicator& communicator, const BoxSystem& system, const BoxPlan& plan)
      : device_(device),
        communicator_(communicator),
        slabs_(device, communicator, system, plan.order),
        first_(device, system.axes[plan.order[0]], plan.methods[0]),
        second_(device, system.axes[plan.order[1]], plan.methods[1]),
        last_(device, system.axes[plan.order[2]], plan.methods[2]),
        slab_(device, slabs_.vector_size()),
        spare_(device, slabs_.vector_size()) {
    // With modes whose mean square is one, V^T H V is the length of their axis.
    const BoxAxis& last = system.axes[plan.order[2]];
    const Real area = system.axes[plan.order[0]].length() * system.axes[plan.order[1]].length();
    const bool eliminates = plan.methods[2] == AxisMethod::tridiagonal;
    if (eliminates) {
      widths_ = direct::scaled_on<T>(device, last.widths, area);
      links_ = direct::scaled_on<T>(device, last.links, area);
    } else {
      of_modes_ = direct::scaled_on<T>(device, last_.eigenvalues(), area * last.length());
    }
    volume_ = area * last.length();
    is_periodic_ = last.is_periodic;
    of_columns_ = direct::scaled_on<T>(device, eigenvalues_of_columns(), eliminates ? 1 : volume_);
    if (std::ranges::all_of(system.axes, &BoxAxis::is_singular) && communicator.is_root())
      net_ = {device, 1, Memory::shared};
  }

  Array<T>& spare() { return spare_; }

  Outcome solve(View<const T> b, direct::Move move, View<T> x) {
    const Profile::Scope scope(device_.profile(), "direct");
    const bool is_shared = communicator_.size() > 1;
    const View<T> slab = slab_.view();
    const View<T> other = spare_.view();
    const Index n = first_.size();
    const Index lines = second_.size() * slabs_.planes();
    const Lines along{.across = second_.size(), .steps = {1, n, n * second_.size()}};

    for (int exchange = 0; exchange < 4; ++exchange)
      count_all_to_all(device_, static_cast<double>(slabs_.vector_size()), sizeof(T));
    if (is_shared) slabs_.gather_cells(b, other);
    first_.run({Direction::forward, {}, lines, {is_shared ? other : b, slabs_.cell_lines()}, {slab, along}});
    transform_second(Direction::forward);
    if (is_shared) slabs_.gather_columns(slab, other);
    solve_columns(is_shared ? other : slab, is_shared ? slab : other);
    if (is_shared) slabs_.scatter_columns(other, slab);
    transform_second(Direction::inverse);

    // The host takes the sums while the last pass runs.
    const Index stride = std::min(lines / 128, 60) | 1;
    const Index sampled = (lines + stride - 1) / stride;
    launch(device_, {0, sampled * n}, direct::SampleLines<T>{n, stride, slab});
    device_.order(Stream::main, Stream::halo);
    const bool adds = move == direct::Move::add && !is_shared;
    first_.run({Direction::inverse, {}, lines, {slab, along}, {is_shared ? other : x, slabs_.cell_lines()}, adds});
    if (is_shared) slabs_.scatter_cells(other, move, x);
    device_.wait(Stream::halo);
    std::array<Real, 3> sums{net_.size() > 0 ? *net_.data() : 0, sampled > 0 ? *device_.totals(Stream::main) : 0,
                             static_cast<Real>(sampled)};
    communicator_.sum(sums);
    return {sums[0], std::sqrt(sums[1] / sums[2])};
  }

 private:
  /// A tile's columns beyond the last get ones.
  std::vector<Real> eigenvalues_of_columns() const {
    const Range columns = slabs_.columns();
    std::vector<Real> sums(round_up(columns.size(), direct::most_tile_lines), 1);
    for (Index column = columns.begin; column < columns.end; ++column) {
      sums[column - columns.begin] =
          first_.eigenvalues()[column % first_.size()] + second_.eigenvalues()[column / first_.size()];
    }
    return sums;
  }

  /// The only mode of a single cell is one.
  void transform_second(Direction direction) {
    if (second_.size() == 1) return;
    const Index n = first_.size();
    const Lines lines{.across = n, .steps = {n, 1, n * second_.size()}};
    second_.run({direction, {}, n * slabs_.planes(), {slab_.view(), lines}, {slab_.view(), lines}});
  }

  void solve_columns(View<T> x, View<T> scratch) {
    const Index count = slabs_.columns().size();
    if (widths_.size() > 0) {
      launch(device_, {0, count},
             direct::SolveLines<T>{last_.size(), count, is_periodic_, widths_.view(), links_.view(),
                                   static_cast<T>(volume_), of_columns_.view(), x, scratch, net_.view()});
    } else {
      const Lines lines{.across = count, .steps = {count, 1, 0}};
      last_.run({Direction::both,
                 {},
                 count,
                 {x, lines},
                 {x, lines},
                 false,
                 {of_columns_.view(), of_modes_.view(), net_.view()}});
    }
  }

  Device& device_;
  Communicator communicator_;
  direct::Slabs<T> slabs_;
  direct::AxisTransform<T> first_;
  direct::AxisTransform<T> second_;
  direct::AxisTransform<T> last_;
  Array<T> slab_;
  Array<T> spare_;
  Array<T> of_columns_;
  Array<T> of_modes_;  ///< If the last axis is transformed too.
  Array<T> widths_;    ///< If it is not.
  Array<T> links_;
  Real volume_ = 0;
  bool is_periodic_ = false;
  Array<Real> net_;  ///< On the rank that has the singular column.
};

template <class T>
BoxSolver<T>::BoxSolver(Device& device, const Communicator& communicator, const BoxSystem& system, const BoxPlan& plan)
    : passes_(std::make_unique<Passes>(device, communicator, system, plan)) {}

template <class T>
BoxSolver<T>::~BoxSolver() = default;

template <class T>
auto BoxSolver<T>::solve(View<const T> b, View<T> x) -> Outcome {
  return passes_->solve(b, direct::Move::unpack, x);
}

template <class T>
Array<T>& BoxSolver<T>::spare() const {
  return passes_->spare();
}

template <class T>
void BoxSolver<T>::correct(View<T> x) {
  passes_->solve(spare().view(), direct::Move::add, x);
}

template class BoxSolver<float>;
template class BoxSolver<double>;

}  // namespace eddyline
