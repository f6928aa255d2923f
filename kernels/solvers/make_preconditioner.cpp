#include <algorithm>

#include "core/device/launch.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory/array.hpp"
#include "kernels/amg/multigrid.hpp"
#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/matrices/sell_matrix.hpp"
#include "kernels/trilinos/muelu_hierarchy.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

class Identity final : public Preconditioner {
 public:
  Identity(Device& device, Index rows) : device_(device), rows_(rows) {}

  void apply(View<const Real> r, View<Real> z) override { launch(device_, {0, rows_}, Axpy<Real>{{1, r}, {}, z}); }
  void update(View<const Real> /*values*/) override {}

 private:
  Device& device_;
  Index rows_;
};

/// The entries on the diagonal, with their sources.
CsrMatrix diagonal_part(const CsrMatrix& matrix, const Distribution& rows) {
  const std::vector<Index> sources = sources_of(matrix);
  CsrMatrix part{.column_ids = own_ids(rows)};
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Offset k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      if (matrix.column_ids[matrix.column[k]] != rows.first() + row) continue;
      part.add(row, matrix.value[k]);
      part.source.push_back(sources[k]);
    }
    part.close_row();
  }
  return part;
}

class Jacobi final : public Preconditioner {
 public:
  Jacobi(Device& device, const Distribution& rows, const CsrMatrix& matrix, const SolverSettings& settings)
      : device_(device), rows_{0, rows.owned()} {
    if (settings.takes_new_values) diagonal_.emplace(device, diagonal_part(matrix, rows), rows);
    std::vector<float> inverse;
    for (const Real d : diagonal_of(matrix, rows)) inverse.push_back(static_cast<float>(d != 0 ? 1 / d : 0));
    inverse_ = Array(device, inverse);
  }

  void apply(View<const Real> r, View<Real> z) override {
    launch(device_, rows_, Scale<Real, float, Real>{inverse_.view(), r, z});
  }

  void update(View<const Real> values) override {
    if (!diagonal_) return Preconditioner::update(values);
    launch(device_, rows_, InvertDiagonal{diagonal_->rows_of(values), inverse_.view()});
  }

 private:
  Device& device_;
  Range rows_;
  Array<float> inverse_;
  std::optional<SellMatrix<float>> diagonal_;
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

/// MueLu's own cycle. Each residual travels to the host and back, and new values get a new set-up.
class HostCycle final : public Preconditioner {
 public:
  HostCycle(Device& device, const Distribution& rows, const LinearSystem& system, const SolverSettings& settings)
      : device_(device),
        rows_(rows),
        settings_(settings),
        system_(settings.takes_new_values ? system : LinearSystem{}),
        hierarchy_(set_up_muelu(rows, system, settings)),
        r_(rows.owned()),
        z_(rows.owned()) {}

  void apply(View<const Real> r, View<Real> z) override {
    copy(r.data, r_.size(), r_.data());
    hierarchy_.apply(r_, z_);
    copy(z_.data(), z_.size(), z.data);
  }

  void update(View<const Real> values) override {
    if (!settings_.takes_new_values) return Preconditioner::update(values);
    const std::vector<Index> sources = sources_of(system_.matrix);
    std::vector<Real> given(sources.empty() ? 0 : std::ranges::max(sources) + 1);
    copy(values.data, given.size(), given.data());
    std::ranges::transform(sources, system_.matrix.value.begin(), [&](Index source) { return given[source]; });
    hierarchy_ = set_up_muelu(rows_, system_, settings_);
  }

 private:
  void copy(const Real* from, std::size_t count, Real* to) {
    device_.copy(from, count * sizeof(Real), to, Stream::main);
    device_.wait(Stream::main);
  }

  Device& device_;
  Distribution rows_;
  SolverSettings settings_;
  LinearSystem system_;
  MueLuHierarchy hierarchy_;
  std::vector<Real> r_;
  std::vector<Real> z_;
};

}  // namespace

std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings) {
  switch (settings.preconditioner) {
    case PreconditionerType::none: return std::make_unique<Identity>(device, rows.owned());
    case PreconditionerType::jacobi: return std::make_unique<Jacobi>(device, rows, system.matrix, settings);
    case PreconditionerType::block_multigrid:
      throw InputError({settings.file}, "BlockMG needs a block grid", "choose MueLu, or mesh.kind = \"blocks\"");
    case PreconditionerType::muelu: break;
  }
  if (!settings.host_cycle_reason.empty()) {
    log::warning("MueLu's own cycle runs on the host, which is slow: {}", settings.host_cycle_reason);
    return std::make_unique<HostCycle>(device, rows, system, settings);
  }
  std::vector<CoarseLevel> coarse = set_up_muelu(rows, system, settings).coarse_levels();
  return make_multigrid(device, rows, system.matrix, std::move(coarse), settings);
}

}  // namespace eddyline
