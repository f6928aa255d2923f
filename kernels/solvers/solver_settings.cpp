#include "kernels/solvers/solver_settings.hpp"

namespace eddyline {

std::string describe(const SolverSettings& settings) {
  const std::string method = settings.method == KrylovMethod::cg ? "Belos CG" : "Belos GMRES";
  switch (settings.preconditioner) {
    case PreconditionerType::none: return method + " without a preconditioner";
    case PreconditionerType::jacobi: return method + " with Jacobi";
    case PreconditionerType::block_multigrid:
      return method + " with BlockMG, " +
             (settings.block_multigrid.smoother == BlockMultigridSettings::Smoother::cache_reuse ? "cache-reuse SOR"
                                                                                                 : "red-black SOR");
    case PreconditionerType::muelu: break;
  }
  return method + " with MueLu" + (settings.host_cycle_reason.empty() ? "" : ", cycled on the host");
}

}  // namespace eddyline
