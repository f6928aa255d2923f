#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "core/log.hpp"
#include "core/parse_number.hpp"
#include "core/spelling.hpp"
#include "kernels/amgx/amgx_file.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {
namespace {

using Names = std::vector<std::string>;

bool is_among(const std::string& name, const Names& names) { return std::ranges::find(names, name) != names.end(); }

/// Hands out a file's entries, and remembers which were asked for. A scope does not inherit from another.
class AmgxReader {
 public:
  AmgxReader(const std::string& file, const std::string& text) : file_(file), unread_(parse_amgx(file, text)) {}

  /// The last entry of that name, or one with AmgX's default.
  AmgxEntry take(const std::string& scope, const std::string& name, const std::string& otherwise) {
    AmgxEntry found{scope, name, otherwise, "default", {file_}};
    std::erase_if(unread_, [&](const AmgxEntry& entry) {
      const bool matches = entry.scope == scope && entry.name == name;
      if (matches) found = entry;
      return matches;
    });
    return found;
  }

  /// In any letter case. The default is `otherwise`, or the first choice.
  AmgxEntry choice(const std::string& scope, const std::string& name, const Names& choices,
                   const char* otherwise = nullptr) {
    AmgxEntry entry = take(scope, name, otherwise != nullptr ? otherwise : choices.front());
    if (const auto found = std::ranges::find(choices, lower_case(entry.value), lower_case); found != choices.end()) {
      entry.value = *found;
      return entry;
    }
    throw InputError(entry.place, fmt::format("'{}' cannot be '{}'", name, entry.value),
                     spelling_hint(entry.value, choices));
  }

  template <class T>
  T number(const std::string& scope, const std::string& name, const std::string& otherwise, T least) {
    const AmgxEntry entry = take(scope, name, otherwise);
    if (const auto value = parse_number<T>(entry.value); value && *value >= least && std::isfinite(*value))
      return *value;
    throw InputError(entry.place, fmt::format("'{}' must be a {}number of {} or more, not '{}'", name,
                                              std::is_integral_v<T> ? "whole " : "", least, entry.value));
  }

  void substitute(const AmgxEntry& entry, std::string_view ours) const {
    log::info("{}: {} takes the place of {} = {}", file_, ours, entry.name, entry.value);
  }

  void list_unread() const {
    std::map<std::string, Names> by_scope;
    for (const AmgxEntry& entry : unread_) by_scope[entry.scope].push_back(entry.name);
    for (const auto& [scope, names] : by_scope) {
      log::info("{}: in the scope '{}', these have no effect: {}", file_, scope, fmt::join(names, ", "));
    }
  }

 private:
  std::string file_;
  std::vector<AmgxEntry> unread_;
};

const Names amgx_solvers{"AMG",
                         "CG",
                         "PCG",
                         "PCGF",
                         "GMRES",
                         "FGMRES",
                         "BICGSTAB",
                         "PBICGSTAB",
                         "IDR",
                         "IDRMSYNC",
                         "BLOCK_JACOBI",
                         "JACOBI_L1",
                         "CF_JACOBI",
                         "GS",
                         "MULTICOLOR_GS",
                         "FIXCOLOR_GS",
                         "MULTICOLOR_ILU",
                         "MULTICOLOR_DILU",
                         "KACZMARZ",
                         "CHEBYSHEV",
                         "CHEBYSHEV_POLY",
                         "POLYNOMIAL",
                         "KPZ_POLYNOMIAL",
                         "DENSE_LU_SOLVER",
                         "NOSOLVER"};

StoppingRule read_stopping_rule(const std::string& scope, AmgxReader& reader) {
  StoppingRule rule{.max_iterations = reader.number(scope, "max_iters", "100", 1)};
  const std::string norm = reader.choice(scope, "norm", {"L2", "L1", "L1_SCALED", "LMAX"}).value;
  rule.norm = norm == "L2" ? Norm::two : norm == "LMAX" ? Norm::maximum : Norm::one;
  if (norm == "L1_SCALED") rule.unit = ResidualUnit::openfoam;
  const AmgxEntry convergence = reader.choice(
      scope, "convergence",
      {"ABSOLUTE", "RELATIVE_INI", "RELATIVE_INI_CORE", "RELATIVE_MAX", "RELATIVE_MAX_CORE", "COMBINED_REL_INI_ABS"});
  (convergence.value.starts_with("RELATIVE") ? rule.relative : rule.absolute) =
      reader.number(scope, "tolerance", "1e-12", 0.0);
  if (convergence.value.starts_with("COMBINED"))
    rule.relative = reader.number(scope, "alt_rel_tolerance", "1e-12", 0.0);
  if (convergence.value.starts_with("RELATIVE_MAX"))
    reader.substitute(convergence, "RELATIVE_INI, which is never looser,");
  if (const AmgxEntry monitor = reader.choice(scope, "monitor_residual", {"0", "1"}); monitor.value == "0") {
    reader.substitute(monitor, "a test after every iteration");
  }
  return rule;
}

PreconditionerType choose_preconditioner(const AmgxEntry& entry, PreconditionerType multigrid, AmgxReader& reader) {
  if (entry.value == "NOSOLVER") return PreconditionerType::none;
  if (entry.value == "BLOCK_JACOBI" || entry.value == "JACOBI_L1") {
    reader.substitute(entry, "one Jacobi sweep");
    return PreconditionerType::jacobi;
  }
  const bool is_geometric = multigrid == PreconditionerType::block_multigrid;
  if (entry.value != "AMG") {
    reader.substitute(entry, "multigrid");
    return multigrid;
  }
  const std::string& scope = entry.new_scope;
  reader.substitute(reader.choice(scope, "algorithm", {"CLASSICAL", "AGGREGATION", "ENERGYMIN"}),
                    is_geometric ? "BlockMG" : "MueLu's smoothed aggregation");
  reader.substitute(reader.choice(scope, "smoother", amgx_solvers, "BLOCK_JACOBI"),
                    is_geometric ? "SOR before and after" : "Chebyshev of degree 2 before and after");
  reader.substitute(reader.choice(scope, "coarse_solver", amgx_solvers, "DENSE_LU_SOLVER"), "our dense inverse");
  const AmgxEntry cycle = reader.choice(scope, "cycle", {"V", "W", "F", "CG", "CGF"});
  if (cycle.value != "V") reader.substitute(cycle, "a V cycle");
  return multigrid;
}

}  // namespace

SolverSettings read_amgx_settings(const std::string& file, const std::string& text, PreconditionerType multigrid) {
  AmgxReader reader(file, text);
  reader.choice("default", "config_version", {"1", "2"});
  const AmgxEntry solver = reader.choice("default", "solver", amgx_solvers);
  const std::string& scope = solver.new_scope;
  SolverSettings settings{.file = file, .stopping_rule = read_stopping_rule(scope, reader)};
  settings.max_iterations = settings.stopping_rule->max_iterations;

  if (is_among(solver.value, {"GMRES", "FGMRES", "BICGSTAB", "PBICGSTAB", "IDR", "IDRMSYNC"})) {
    settings.method = KrylovMethod::gmres;
    settings.restart_length = reader.number(scope, "gmres_n_restart", "20", 1);
    if (solver.value != "FGMRES") reader.substitute(solver, "flexible GMRES");
  } else if (!is_among(solver.value, {"CG", "PCG"})) {
    reader.substitute(solver, "preconditioned CG");
  }

  if (is_among(solver.value, {"CG", "BICGSTAB"})) {
    settings.preconditioner = PreconditionerType::none;
  } else if (is_among(solver.value, {"PCG", "PCGF", "GMRES", "FGMRES", "PBICGSTAB", "IDR", "IDRMSYNC"})) {
    settings.preconditioner =
        choose_preconditioner(reader.choice(scope, "preconditioner", amgx_solvers), multigrid, reader);
  } else {
    settings.preconditioner = choose_preconditioner(solver, multigrid, reader);
  }
  reader.list_unread();
  return settings;
}

}  // namespace eddyline
