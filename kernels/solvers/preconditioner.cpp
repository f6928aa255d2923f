#include "kernels/solvers/preconditioner.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory/array.hpp"
#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/solvers/multigrid/multigrid.hpp"
#include "kernels/solvers/trilinos/muelu_hierarchy.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

class Identity final : public Preconditioner {
 public:
  Identity(Device& device, Index rows) : device_(device), rows_(rows) {}

  void apply(View<const Real> r, View<Real> z) override { launch(device_, {0, rows_}, Axpy<Real>{{1, r}, {}, z}); }

 private:
  Device& device_;
  Index rows_;
};

class Jacobi final : public Preconditioner {
 public:
  Jacobi(Device& device, const std::vector<Real>& diagonal) : device_(device) {
    std::vector<float> inverse(diagonal.size());
    std::ranges::transform(diagonal, inverse.begin(), [](Real d) { return static_cast<float>(d != 0 ? 1 / d : 0); });
    inverse_ = Array(device, inverse);
  }

  void apply(View<const Real> r, View<Real> z) override {
    launch(device_, {0, static_cast<Index>(inverse_.size())}, Scale<Real, float, Real>{inverse_.view(), r, z});
  }

 private:
  Device& device_;
  Array<float> inverse_;
};

/// MueLu's own cycle. Each residual travels to the host and back.
class HostCycle final : public Preconditioner {
 public:
  HostCycle(Device& device, Index rows, MueLuHierarchy hierarchy)
      : device_(device), hierarchy_(std::move(hierarchy)), r_(rows), z_(rows) {}

  void apply(View<const Real> r, View<Real> z) override {
    device_.copy(r.data, r_.size() * sizeof(Real), r_.data(), Stream::main);
    device_.wait(Stream::main);
    hierarchy_.apply(r_, z_);
    device_.copy(z_.data(), z_.size() * sizeof(Real), z.data, Stream::main);
    device_.wait(Stream::main);
  }

 private:
  Device& device_;
  MueLuHierarchy hierarchy_;
  std::vector<Real> r_;
  std::vector<Real> z_;
};

}  // namespace

std::unique_ptr<Preconditioner> make_preconditioner(Device& device, const Distribution& rows,
                                                    const LinearSystem& system, const SolverSettings& settings) {
  switch (settings.preconditioner) {
    case PreconditionerType::none: return std::make_unique<Identity>(device, rows.owned());
    case PreconditionerType::jacobi: return std::make_unique<Jacobi>(device, diagonal_of(system.matrix, rows));
    case PreconditionerType::block_multigrid:
      throw InputError({settings.file}, "BlockMG needs a block grid", "choose MueLu, or mesh.kind = \"blocks\"");
    case PreconditionerType::muelu: break;
  }
  const auto set_up = [&] {
    const int ranks = rows.communicator().fortran_handle();
    if (!rows.communicator().halo_mode().loops_back) return MueLuHierarchy(ranks, system, settings);
    return MueLuHierarchy(ranks, {with_original_columns(system.matrix, rows), system.dimension, system.coordinates},
                          settings);
  };
  if (!settings.host_cycle_reason.empty()) {
    log::warning("MueLu's own cycle runs on the host, which is slow: {}", settings.host_cycle_reason);
    return std::make_unique<HostCycle>(device, rows.owned(), set_up());
  }
  std::vector<CoarseLevel> coarse = set_up().coarse_levels();
  return make_multigrid(device, rows, system.matrix, std::move(coarse), settings);
}

}  // namespace eddyline
