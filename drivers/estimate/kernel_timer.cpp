#include "drivers/estimate/kernel_timer.hpp"

#include <numeric>

#include "core/stopwatch.hpp"
#include "drivers/estimate/laplacians.hpp"
#include "kernels/halo/halo_kernels.hpp"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {
namespace {

constexpr Index few_rows = 32;
constexpr Index halo_rows = 1 << 18;

/// Launches each family's plainest kernel on parts of P(n), whose vectors together are far larger than any cache.
class KernelTimer {
 public:
  KernelTimer(Device& device, Detail detail)
      : device_(device),
        detail_(detail),
        n_(device.kind() == DeviceKind::gpu ? 256 : 128),
        rows_(n_ * n_ * n_),
        x_(device, rows_, pairs),
        y_(device, rows_, pairs),
        pinned_(device, halo_rows, Memory::shared) {
    std::vector<Index> all(rows_);
    std::iota(all.begin(), all.end(), 0);
    entries_ = {device, all};
  }

  void measure(Machine& machine) {
    const auto axpy = [&](View<Real> x, View<Real> y) { return Axpy<Real>{{0.5, x}, {0.5, y}, y}; };
    const auto dot = [&](View<Real> x, View<Real> y) { return Dot<Real>{x, y}; };
    const auto pack = [&](View<Real> x, View<Real> y) {
      return PackHalo<Real>{entries_.view(), FieldView<Real>{x.data}, y, Memory::device};
    };
    const auto pack_for_host = [&](View<Real> x, View<Real> /*y*/) {
      return PackHalo<Real>{entries_.view(), FieldView<Real>{x.data}, pinned_.view(), pinned_.memory()};
    };

    constexpr int calls = 200;
    const View<Real> x = x_.view().component(0);
    const View<Real> y = y_.view().component(0);
    const auto tiny_launch = [&] { launch(device_, {0, few_rows}, axpy(x, y)); };
    machine.launch_seconds = seconds_per_call(calls, tiny_launch);
    const auto replay = device_.record([&] {
      for (int i = 0; i < calls; ++i) tiny_launch();
    });
    machine.replay_seconds = seconds_per_call(1, replay) / calls;
    const double awaited = seconds_per_call(calls, [&] { reduce(device_, {0, few_rows}, dot(x, y)); });
    machine.wait_seconds = std::max(0.0, awaited - machine.launch_seconds);

    machine.throughput = {{Family::axpy, throughput(axpy, machine.launch_seconds)},
                          {Family::dot, throughput(dot, machine.launch_seconds)},
                          {Family::halo, throughput(pack, machine.launch_seconds)}};
    machine.throughput[Family::spmv] =
        detail_ == Detail::full ? product_throughput(machine.launch_seconds) : machine.throughput.at(Family::axpy);
    machine.host_copy.latency = seconds_per_call(calls, [&] {
      launch(device_, {0, few_rows}, pack_for_host(x, y));
      device_.wait(Stream::main);
    });
    const auto long_copy = [&] { launch(device_, {0, halo_rows}, pack_for_host(x, y)); };
    machine.host_copy.bandwidth = halo_rows * sizeof(Real) / seconds_per_call(pairs, long_copy);
  }

 private:
  static constexpr int pairs = 4;

  Curve product_throughput(double launch_seconds) {
    const Communicator alone = Communicator::serial();
    const SellMatrix<Real> A(device_, cube_laplacian(n_, alone).matrix, Distribution(alone, rows_));
    return throughput([&](View<Real> x, View<Real> y) { return Multiply<Real>{.A = A.view(), .x = x, .y = y}; },
                      launch_seconds);
  }

  double seconds_per_call(int calls, const std::function<void()>& call) {
    std::vector<double> rounds(detail_ == Detail::full ? 5 : 3);
    for (double& seconds : rounds) {
      const Stopwatch watch;
      for (int i = 0; i < calls; ++i) call();
      device_.wait(Stream::main);
      seconds = watch.seconds() / calls;
    }
    return median(rounds);
  }

  /// Each launch takes the rows after those of the last.
  template <class MakeKernel>
  double seconds_per_launch(Index rows, const MakeKernel& kernel_on) {
    return seconds_per_call(std::clamp(rows_ / rows * pairs, pairs, 256), [&] {
      next_row_ = round_up(next_row_, rows);
      if (next_row_ + rows > rows_) {
        next_row_ = 0;
        pair_ = (pair_ + 1) % pairs;
      }
      const Index first = std::exchange(next_row_, next_row_ + rows);
      launch(device_, {first, next_row_}, kernel_on(x_.view().component(pair_), y_.view().component(pair_)));
    });
  }

  template <class MakeKernel>
  Curve throughput(const MakeKernel& kernel_on, double launch_seconds) {
    const double bytes_per_row = kernel_on(x_.view().component(0), y_.view().component(0)).cost_per_row().bytes;
    Curve curve;
    const Index fewest = detail_ == Detail::quick && device_.kind() != DeviceKind::gpu ? rows_ : 1024;
    for (Index rows = rows_; rows >= fewest; rows /= 4) {
      const double seconds = seconds_per_launch(rows, kernel_on);
      // A launch that hides its work entirely would give no figure.
      const double work = std::max(seconds - launch_seconds, 0.05 * seconds);
      curve.points.emplace_back(rows * bytes_per_row, rows * bytes_per_row / work);
    }
    std::ranges::reverse(curve.points);
    return curve;
  }

  Device& device_;
  Detail detail_;
  int n_;
  Index rows_;
  Field<Real> x_;
  Field<Real> y_;
  Array<Real> pinned_;
  Array<Index> entries_;
  Index next_row_ = 0;
  int pair_ = 0;
};

}  // namespace

void time_kernels(Device& device, Detail detail, Machine& machine) { KernelTimer(device, detail).measure(machine); }

}  // namespace eddyline
