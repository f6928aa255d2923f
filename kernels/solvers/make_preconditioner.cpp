#include <algorithm>

#include "core/device/launch.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory/array.hpp"
#include "kernels/amg/multigrid.hpp"
#include "kernels/amg/scaled_hierarchy.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/stored_operator.hpp"
#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/trilinos/muelu_hierarchy.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

class Identity final : public Preconditioner {
 public:
  Identity(Device& device, Index rows) : device_(device), rows_(rows) {}

  void apply(View<const Real> r, View<Real> z) override { launch(device_, {0, rows_}, Axpy<Real>{{1, r}, {}, z}); }
  void update() override {}

 private:
  Device& device_;
  Index rows_;
};

class Jacobi final : public Preconditioner {
 public:
  Jacobi(Device& device, const SellMatrix<Real>& A, const SolverSettings& settings)
      : device_(device), rows_{0, A.rows()}, inverse_(device, A.rows()) {
    launch(device_, rows_, InvertDiagonal{rows_of(A), inverse_.view()});
    if (settings.takes_new_values) A_ = rows_of(A);
  }

  void apply(View<const Real> r, View<Real> z) override {
    launch(device_, rows_, Scale<Real, float, Real>{inverse_.view(), r, z});
  }

  void update() override {
    if (!A_) return Preconditioner::update();
    launch(device_, rows_, InvertDiagonal{*A_, inverse_.view()});
  }

 private:
  Device& device_;
  Range rows_;
  Array<float> inverse_;
  std::optional<StoredRows> A_;
};

/// Whether many rows are coupled to one with a far smaller diagonal, as at the surface between two fluids.
bool has_jumps(const Distribution& rows, const CsrMatrix& A) {
  constexpr Real jump = 50;
  constexpr Real share_of_rows = 1e-3;
  const std::vector<Real> diagonal = diagonal_of(A, rows);
  Real count = 0;
  for (Index row = 0; row < A.rows(); ++row) {
    bool is_across = false;
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      const GlobalIndex column = A.column_ids[A.column[k]];
      is_across |= A.value[k] != 0 && rows.owns(column) && diagonal[row] > jump * diagonal[column - rows.first()];
    }
    count += is_across ? 1 : 0;
  }
  return rows.communicator().sum(count) > share_of_rows * static_cast<Real>(rows.total());
}

/// Aggregates must not cross a jump, and prolongations must. This list needs more memory than the usual one.
constexpr const char* list_for_jumps = R"(<ParameterList name="MueLu">
  <Parameter name="aggregation: drop tol" type="double" value="0.02"/>
  <Parameter name="sa: use filtered matrix" type="bool" value="false"/>
</ParameterList>)";

MueLuHierarchy set_up_muelu(const Distribution& rows, const LinearSystem& system, SolverSettings settings) {
  if (settings.muelu_list.empty() && has_jumps(rows, system.matrix)) settings.muelu_list = list_for_jumps;
  const int ranks = rows.communicator().fortran_handle();
  if (!rows.communicator().halo_mode().loops_back) return {ranks, system, settings};
  LinearSystem joined = system;  // A column that is read through a periodic side joins its original again.
  for (GlobalIndex& id : joined.matrix.column_ids) id = rows.original(id);
  return {ranks, joined, settings};
}

/// A on the host, with the coordinates of `system`. Collective.
LinearSystem for_muelu(Device& device, StoredOperator& A, const LinearSystem& system) {
  return {collective_allocate(A.rows().communicator(), [&] { return download(device, A.matrix()); }), system.dimension,
          system.coordinates};
}

/// MueLu's own cycle. Each residual travels to the host and back, and new values get a new set-up.
class HostCycle final : public Preconditioner {
 public:
  HostCycle(Device& device, StoredOperator& A, const LinearSystem& system, const SolverSettings& settings)
      : device_(device),
        A_(settings.takes_new_values ? &A : nullptr),
        settings_(settings),
        coordinates_{.dimension = system.dimension, .coordinates = system.coordinates},
        hierarchy_(set_up_muelu(A.rows(), for_muelu(device, A, system), settings)),
        r_(A.rows().owned()),
        z_(A.rows().owned()) {}

  void apply(View<const Real> r, View<Real> z) override {
    copy(r.data, r_.size(), r_.data());
    hierarchy_.apply(r_, z_);
    copy(z_.data(), z_.size(), z.data);
  }

  void update() override {
    if (A_ == nullptr) return Preconditioner::update();
    hierarchy_ = set_up_muelu(A_->rows(), for_muelu(device_, *A_, coordinates_), settings_);
  }

 private:
  void copy(const Real* from, std::size_t count, Real* to) {
    device_.copy(from, count * sizeof(Real), to, Stream::main);
    device_.wait(Stream::main);
  }

  Device& device_;
  StoredOperator* A_;
  SolverSettings settings_;
  LinearSystem coordinates_;
  MueLuHierarchy hierarchy_;
  std::vector<Real> r_;
  std::vector<Real> z_;
};

}  // namespace

std::unique_ptr<Preconditioner> make_preconditioner(Device& device, StoredOperator& A, const SolverSettings& settings,
                                                    const LinearSystem& system) {
  if (settings.direct == DirectChoice::always)
    throw InputError({settings.file}, "the direct solver needs the box of a flow, not a matrix", "choose Belos");
  const Distribution& rows = A.rows();
  switch (settings.preconditioner) {
    case PreconditionerType::none: return std::make_unique<Identity>(device, rows.owned());
    case PreconditionerType::jacobi: return std::make_unique<Jacobi>(device, A.matrix(), settings);
    case PreconditionerType::aggregation: return make_multigrid(device, A.matrix(), settings);
    case PreconditionerType::block_multigrid:
      throw InputError({settings.file}, "BlockMG needs a block grid",
                       "choose SmoothedAggregation, or mesh.kind = \"blocks\"");
    case PreconditionerType::muelu: break;
  }
  if (!settings.host_cycle_reason.empty()) {
    log::warning("MueLu's own cycle runs on the host, which is slow: {}", settings.host_cycle_reason);
    return std::make_unique<HostCycle>(device, A, system, settings);
  }
  const LinearSystem on_host = for_muelu(device, A, system);
  std::vector<CoarseLevel> coarse = set_up_muelu(rows, on_host, settings).coarse_levels();
  if (!settings.takes_new_values) return make_multigrid(device, rows, on_host.matrix, std::move(coarse), settings);
  return make_multigrid(device, A.matrix(), settings, take_aggregates(device.kind(), rows, std::move(coarse)));
}

std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings) {
  SolverSettings fixed = settings;
  fixed.takes_new_values = false;
  StoredOperator A(device, rows.communicator(), system.matrix, fixed);
  return make_preconditioner(device, A, fixed, system);
}

}  // namespace eddyline
