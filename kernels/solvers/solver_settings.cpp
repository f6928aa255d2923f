#include "kernels/krylov/solver_settings.hpp"

#include "core/text_file.hpp"

namespace eddyline {

SolverSettings read_solver_settings(const std::string& file, PreconditionerType otherwise) {
  const std::string text = read_text_file(file);
  const std::size_t first = text.find_first_not_of(" \t\n");
  const bool is_amgx =
      first != std::string::npos && text[first] != '<' && text.find_first_of("{=") != std::string::npos;
  return is_amgx ? read_amgx_settings(file, text, otherwise) : read_xml_settings(file, text, otherwise);
}

std::string describe(const SolverSettings& settings) {
  if (settings.direct == DirectChoice::always) return "the direct solver";
  const std::string method = settings.method == KrylovMethod::fused_cg ? "fused CG"
                             : settings.method == KrylovMethod::cg     ? "Belos CG"
                                                                       : "Belos GMRES";
  switch (settings.preconditioner) {
    case PreconditionerType::none: return method + " without a preconditioner";
    case PreconditionerType::jacobi: return method + " with Jacobi";
    case PreconditionerType::aggregation: return method + " with smoothed aggregation";
    case PreconditionerType::block_multigrid:
      return method + " with BlockMG, " +
             (settings.block_multigrid.smoother == BlockMultigridSettings::Smoother::cache_reuse ? "cache-reuse SOR"
                                                                                                 : "red-black SOR");
    case PreconditionerType::muelu: break;
  }
  return method + " with MueLu" + (settings.host_cycle_reason.empty() ? "" : ", cycled on the host");
}

}  // namespace eddyline
