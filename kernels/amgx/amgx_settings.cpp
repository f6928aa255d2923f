/// Reads AmgX's settings in either layout: JSON, or "scope:name(new scope)=value" text.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parse_number.hpp"
#include "core/spelling.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {
namespace {

using Names = std::vector<std::string>;

bool is_among(const std::string& name, const Names& names) { return std::ranges::find(names, name) != names.end(); }

struct AmgxEntry {
  std::string scope;  ///< "default" at the outermost level.
  std::string name;
  std::string value;
  std::string new_scope;  ///< Where the solver that this entry names has its settings.
  Place place;
};

constexpr const char* amgx_names = R"(
  affinity_iterations affinity_vectors aggregate_size aggregation_edge_weight_component aggregation_passes
  aggressive_interpolator aggressive_levels aggressive_selector algorithm alt_rel_tolerance amg_consolidation_flag
  amg_host_levels_rows block_convert block_format boundary_coloring cf_smoothing_mode cheby_max_lambda cheby_min_lambda
  chebyshev_lambda_estimate_mode chebyshev_polynomial_order coarse_smoother coarse_solver coarseAgenerator
  coarseAgenerator_coarse coarsen_threshold coarsest_sweeps coloring_custom_arg coloring_level
  coloring_try_remove_last_colors communicator complex_conversion config_version convergence convergence_analysis cycle
  cycle_iters dense_lu_max_rows dense_lu_num_rows determinism_flag device_alloc_scaling_factor
  device_alloc_scaling_threshold device_consolidation_pool_size device_mem_pool_max_alloc_size device_mem_pool_size
  device_mem_pool_size_limit energymin_interpolator energymin_selector error_scaling exact_coarse_solve
  exception_handling filter_weights filter_weights_alpha fine_level_consolidation fine_levels fine_smoother
  finest_sweeps full_ghost_level geometric_dim ghost_offdiag_limit gmres_krylov_dim gmres_n_restart GS_L1_variant
  halo_coloring handshaking_phases high_priority_stream ilu_sparsity_level initial_color insert_diag_while_reordering
  intensive_smoothing interp_max_elements interp_truncation_factor interpolator jacobi_iters kaczmarz_coloring_needed
  kpz_mu kpz_order late_rejection matrix_coloring_scheme matrix_consolidation_lower_threshold
  matrix_consolidation_upper_threshold matrix_halo_exchange matrix_writer max_coarse_iters max_iters max_levels
  max_matching_iterations max_num_hash max_row_sum max_unassigned_percentage max_uncolored_percentage merge_singletons
  min_coarse_rows min_fine_rows min_rows_latency_hiding modified_handshake monitor_residual norm notay_weights
  num_colors num_streams obtain_timings postsweeps preconditioner presweeps print_aggregation_info print_coloring_info
  print_config print_grid_stats print_solve_stats print_vis_data rel_div_tolerance relaxation_factor
  reorder_cols_by_color reuse_scale rhs_from_a scaling scaling_smoother_steps selector separation_exterior
  separation_interior serial_matching serialize_threads smoother solver solver_verbose spmm_gmem_size spmm_max_attempts
  spmm_no_sort spmm_verbose store_res_history strength strength_threshold structure_reuse_levels subspace_dim_s
  symmetric_GS tolerance use_bsrxmv use_cuda_ipc_consolidation use_cusparse_kernels use_opt_kernels use_scalar_norm
  use_sum_stopping_criteria verbosity_level weakness_bound weight_formula)";

long line_at(const std::string& text, std::size_t position) {
  return 1 + std::count(text.begin(), text.begin() + std::min(position, text.size()), '\n');
}

std::string text_of(const nlohmann::ordered_json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());  // 100.0 is a whole number.
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// The parser keeps no positions, but it keeps the order of the keys, so each is searched for after the last.
std::vector<AmgxEntry> parse_json(const std::string& file, const std::string& text) {
  std::vector<AmgxEntry> entries;
  std::size_t position = 0;
  const auto flatten = [&](const auto& self, const nlohmann::ordered_json& object, const std::string& scope) -> void {
    for (const auto& [name, value] : object.items()) {
      position = text.find('"' + name + '"', position) + 1;
      const Place place{file, line_at(text, position)};
      if (!value.is_object()) {
        const bool names_its_object = name == "scope" || (name == "solver" && scope != "default");
        if (!names_its_object) entries.push_back({scope, name, text_of(value), "default", place});
        continue;
      }
      if (!value.contains("solver")) throw InputError(place, fmt::format("'{}' does not name its \"solver\"", name));
      const std::string inner = scope == "default" ? name : fmt::format("{}.{}", scope, name);
      entries.push_back({scope, name, text_of(value["solver"]), inner, place});
      self(self, value, inner);
    }
  };
  try {
    flatten(flatten, nlohmann::ordered_json::parse(text, nullptr, true, true), "default");
  } catch (const nlohmann::json::parse_error& error) {
    const std::string message = error.what();
    throw InputError({file, line_at(text, error.byte - 1)}, message.substr(message.find(": ") + 2));
  } catch (const nlohmann::json::out_of_range& error) {
    throw InputError({file}, std::strchr(error.what(), ' ') + 1);
  }
  return entries;
}

AmgxEntry parse_assignment(std::string item, const Place& place) {
  const std::size_t equals = item.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == item.size()) {
    throw InputError(place, fmt::format("'{}' is not of the form name=value", item),
                     "a comma parts two settings, so numbers need a decimal point");
  }
  AmgxEntry entry{"default", item.substr(0, equals), item.substr(equals + 1), "default", place};
  std::string& name = entry.name;
  if (const std::size_t colon = name.find(':'); colon != std::string::npos) {
    entry.scope = name.substr(0, colon);
    name.erase(0, colon + 1);
  }
  if (const std::size_t bracket = name.find('('); bracket != std::string::npos && name.ends_with(')')) {
    entry.new_scope = name.substr(bracket + 1, name.size() - bracket - 2);
    name.erase(bracket);
  }
  return entry;
}

/// Entries end with a comma, a semicolon or the line, and comments begin with '#'.
std::vector<AmgxEntry> parse_assignments(const std::string& file, const std::string& text) {
  std::vector<AmgxEntry> entries;
  std::istringstream lines(text);
  Place place{file};
  for (std::string line; std::getline(lines, line);) {
    ++place.line;
    line = line.substr(0, line.find('#'));
    std::erase_if(line, [](unsigned char letter) { return std::isspace(letter); });
    std::ranges::replace(line, ';', ',');
    std::istringstream items(line);
    for (std::string item; std::getline(items, item, ',');) {
      if (!item.empty()) entries.push_back(parse_assignment(item, place));
    }
  }
  return entries;
}

/// Throws `InputError` for bad syntax, or for a name that AmgX does not have.
std::vector<AmgxEntry> parse_amgx(const std::string& file, const std::string& text) {
  const bool is_json = text.find_first_of("{/") == text.find_first_not_of(" \t\n");
  std::vector<AmgxEntry> entries = is_json ? parse_json(file, text) : parse_assignments(file, text);
  if (entries.empty()) throw InputError({file}, "the file has no settings");
  std::istringstream words(amgx_names);
  const std::vector<std::string> known{std::istream_iterator<std::string>(words), {}};
  for (const AmgxEntry& entry : entries) {
    if (is_among(entry.name, known)) continue;
    const std::string hint = spelling_hint(entry.name, known);
    throw InputError(entry.place, fmt::format("AmgX has no setting '{}'", entry.name), hint.ends_with('?') ? hint : "");
  }
  return entries;
}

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
                    is_geometric ? "BlockMG" : "smoothed aggregation");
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
