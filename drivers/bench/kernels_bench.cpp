#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/math/random.hpp"
#include "core/quantities.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/cusparse_peer.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_work.hpp"
#include "drivers/bench/trilinos/trilinos_peer.hpp"
#include "kernels/matrices/sell_matrix.hpp"
#include "kernels/vectors/bandwidth.hpp"
#include "kernels/vectors/vector_operations.hpp"

namespace eddyline {
namespace {

constexpr int default_size = 200;
constexpr Real axpy_factor = 0.25;

/// Successive calls take their vectors from a ring of pairs that is this large together, so that no cache holds them.
constexpr double ring_bytes = 512e6;
constexpr int most_pairs = 64;

/// One way to do one of the three operations.
struct Contestant {
  std::string kernel;
  std::string library;
  double bytes = 0;  ///< The least traffic of one call on this rank.
  std::function<void(int pair)> call;
  /// How far the result of one call on the first pair lies from the host's plain loop, relative to its size.
  std::function<Real()> error;
};

class KernelsBench {
 public:
  KernelsBench(const BenchMatrix& matrix, Device& device, const Communicator& communicator)
      : A_(matrix.system.matrix),
        device_(device),
        communicator_(communicator),
        rows_(communicator, A_.rows()),
        bandwidth_(measure_bandwidth(device, communicator)) {
    for (Index row = 0; row < A_.rows(); ++row) {
      x_.push_back(random_number(1, rows_.first() + row));
      y_.push_back(x_.back() + random_number(2, rows_.first() + row));
      sum_.push_back(y_.back() + axpy_factor * x_.back());
    }
    product_ = host_product(A_, rows_, x_);

    const double pair_bytes = 2 * sizeof(Real) * communicator.max(A_.rows());
    pairs_ = static_cast<int>(std::clamp<double>(std::ceil(ring_bytes / pair_bytes), 2, most_pairs));
    if (pairs_ * pair_bytes < ring_bytes) {
      log::warning("all vectors together have only {}, so caches may flatter the speeds",
                   describe_bytes(pairs_ * pair_bytes));
    }
    const Index length = ColumnMap(rows_, A_.column_ids).size();
    for (int pair = 0; pair < pairs_; ++pair) {
      device_x_.emplace_back(device, length).upload(x_);
      device_y_.emplace_back(device, y_);
    }

    const auto entries = static_cast<Offset>(communicator.sum(static_cast<Real>(A_.entries())));
    report_.json = {
        {"matrix", matrix.name}, {"rows", rows_.total()}, {"entries", entries}, {"copy_bandwidth", bandwidth_}};
    report_.text = fmt::format("{}: {} rows, {} entries, in double. A copy runs at {:.1f} GB/s.\n\n", matrix.name,
                               rows_.total(), entries, bandwidth_ / 1e9);
    report_.text += fmt::format("{:20} {:9} {:>10} {:>10} {:>8} {:>8} {:>8}\n", "kernel", "library", "time/ms",
                                "bytes/row", "GB/s", "of copy", "error");
  }

  BenchReport run() {
    our_vector_kernels();
    our_product("spmv_sliced_ellpack", Slicing::sliced);
    our_product("spmv_ellpack", Slicing::ellpack);
    if (device_.kind() == DeviceKind::cpu) tpetra_kernels();
    if (device_.kind() == DeviceKind::gpu && communicator_.size() == 1) {
      cusparse("spmv_csr", CusparseFormat::csr);
      cusparse("spmv_sliced_ellpack", CusparseFormat::sliced_ellpack);
    }
    return report_;
  }

 private:
  double vector_bytes(int vectors) const { return 1.0 * vectors * sizeof(Real) * A_.rows(); }

  /// Of the first y on the device.
  std::function<Real()> error_against(const std::vector<Real>& expected) const {
    return [&] { return relative_difference(device_y_[0].download(), expected, communicator_); };
  }
  Real dot_error(Real result) const { return std::abs(result / host_dot(x_, y_, communicator_) - 1); }

  void our_vector_kernels() {
    const Range all{0, A_.rows()};
    Real result = 0;
    if (device_.kind() == DeviceKind::gpu) {  // The kernel alone, timed as the others are: call after call.
      enter({"dot_queued", "eddyline", vector_bytes(2),
             [&](int i) { queue_dot(device_, all, device_x_[i].view(), device_y_[i].view()); },
             [&] { return dot_error(fetch_dot(device_, communicator_, all)); }});
    }
    enter({"dot", "eddyline", vector_bytes(2),
           [&](int i) { result = dot(device_, communicator_, all, device_x_[i].view(), device_y_[i].view()); },
           [&] { return dot_error(result); }});
    enter({"axpy", "eddyline", vector_bytes(3),
           [&](int i) { axpy(device_, all, axpy_factor, device_x_[i].view(), device_y_[i].view()); },
           error_against(sum_)});
  }

  void our_product(const std::string& kernel, Slicing slicing) {
    SellMatrix<Real> A(device_, A_, rows_, slicing);
    enter({kernel, "eddyline", A.view().bytes() * A.rows() + vector_bytes(1),
           [&](int i) { A.multiply(device_x_[i].view(), device_y_[i].view()); }, error_against(product_)});
  }

  void cusparse(const std::string& kernel, CusparseFormat format) {
    const CusparseProduct product = cusparse_product(device_, A_, format);
    if (!product.multiply)
      return log::warning("cuSPARSE's {} is left out: the library was not found, or the matrix is too large for it",
                          kernel);
    enter({kernel, "cusparse", product.bytes,
           [&](int i) { product.multiply(device_x_[i].data(), device_y_[i].data()); }, error_against(product_)});
  }

  void tpetra_kernels() {
    TpetraKernels tpetra(communicator_.fortran_handle(), A_, x_, y_, pairs_);
    Real result = 0;
    enter(
        {"dot", "tpetra", vector_bytes(2), [&](int i) { result = tpetra.dot(i); }, [&] { return dot_error(result); }});
    enter({"axpy", "tpetra", vector_bytes(3), [&](int i) { tpetra.axpy(axpy_factor, i); },
           [&] { return relative_difference(tpetra.y(0), sum_, communicator_); }});
    const double matrix_bytes = A_.entries() * (sizeof(Real) + sizeof(Index)) + A_.rows() * sizeof(std::size_t);
    enter({"spmv_csr", "tpetra", matrix_bytes + vector_bytes(2), [&](int i) { tpetra.multiply(i); },
           [&] { return relative_difference(tpetra.y(0), product_, communicator_); }});
  }

  /// Checks a contestant, times it and adds it to the report.
  void enter(const Contestant& contestant) {
    constexpr Real round_off = 1e-9;  // A sum of 10^7 terms may lose seven digits.
    device_y_[0].upload(y_);          // So that the last contestant's result cannot pass for this one's.
    contestant.call(0);
    const Real error = contestant.error();
    if (!(error <= round_off)) {
      throw ComputationError(
          fmt::format("the {} of {} is wrong by {:.1e}", contestant.kernel, contestant.library, error));
    }

    const double seconds = seconds_per_call(contestant.call);
    const double bytes = communicator_.sum(contestant.bytes);
    const double speed = bytes / seconds;
    report_.text +=
        fmt::format("{:20} {:9} {:10.4f} {:10.1f} {:8.1f} {:7.0f}% {:8.0e}\n", contestant.kernel, contestant.library,
                    1e3 * seconds, bytes / rows_.total(), speed / 1e9, 100 * speed / bandwidth_, error);
    report_.json["kernels"].push_back({{"name", contestant.kernel},
                                       {"library", contestant.library},
                                       {"seconds", seconds},
                                       {"bytes", bytes},
                                       {"bytes_per_second", speed},
                                       {"share_of_copy", speed / bandwidth_},
                                       {"error", error}});
  }

  /// The best of several rounds through the ring, as the copy's speed is.
  double seconds_per_call(const std::function<void(int)>& call) {
    constexpr int rounds = 5;
    const int calls = device_.kind() == DeviceKind::gpu ? round_up(40, pairs_) : pairs_;
    const auto all_calls = [&] {
      for (int i = 0; i < calls; ++i) call(i % pairs_);
    };
    return best_seconds_of(device_, communicator_, rounds, all_calls) / calls;
  }

  const CsrMatrix& A_;
  Device& device_;
  Communicator communicator_;
  Distribution rows_;
  double bandwidth_;
  std::vector<Real> x_, y_;
  std::vector<Real> product_, sum_;  ///< A x, and y + a x.
  int pairs_ = 0;
  std::vector<Array<Real>> device_x_, device_y_;
  BenchReport report_;
};

}  // namespace

BenchReport bench_kernels(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (!options.solver_file.empty()) throw InputError({"--solver"}, "the benchmark 'kernels' solves nothing");
  const BenchMatrix matrix = bench_matrix(options, default_size, communicator);
  return KernelsBench(matrix, device, communicator).run();
}

}  // namespace eddyline
