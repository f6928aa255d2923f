#include <algorithm>

#include "core/log.hpp"
#include "core/spelling.hpp"
#include "kernels/krylov/solver_settings.hpp"
#include "kernels/trilinos/muelu_list.hpp"
#include "kernels/trilinos/xml_list.hpp"

namespace eddyline {
namespace {

/// The list for one `type` in the sublist `types`, which has one for each.
XmlList options_of(const XmlList& parent, const std::string& types, const std::string& type, const std::string& file) {
  const XmlList all = parent.sublist(types);
  if (!all.has(type) && !all.names().empty()) {
    log::warning("{}: '{}' has no list for '{}', so the defaults hold", file, types, type);
  }
  return all.sublist(type);
}

void read_limits(const XmlList& options, SolverSettings& settings) {
  if (options.has("Convergence Tolerance")) settings.tolerance = options.positive("Convergence Tolerance", 0);
  if (settings.tolerance >= 1) options.reject("Convergence Tolerance", "below 1");
  settings.max_iterations = options.count("Maximum Iterations", settings.max_iterations);
}

void read_fused_cg(const XmlList& options, SolverSettings& settings) {
  options.reject_other_than({"Convergence Tolerance", "Maximum Iterations"});
  settings.method = KrylovMethod::fused_cg;
  read_limits(options, settings);
}

void read_belos(const XmlList& belos, SolverSettings& settings) {
  belos.reject_other_than({"Solver Type", "Solver Types", "VerboseObject", "Convergence Test Frequency"});
  if (belos.has("Convergence Test Frequency"))
    log::info("{}: Belos's 'Convergence Test Frequency' has no effect here", settings.file);
  const std::vector<std::string> types{"Block CG", "Pseudo Block CG", "Block GMRES", "Pseudo Block GMRES"};
  const std::string type = belos.choice("Solver Type", types);
  settings.method = type.find("CG") != std::string::npos ? KrylovMethod::cg : KrylovMethod::gmres;

  const XmlList options = options_of(belos, "Solver Types", type, settings.file);
  read_limits(options, settings);
  settings.restart_length = options.count("Num Blocks", settings.restart_length);

  const std::vector<std::string> honoured{"Convergence Tolerance", "Maximum Iterations", "Num Blocks"};
  std::vector<std::string> known{"Adaptive Block Size",
                                 "Assert Positive Definiteness",
                                 "Block Size",
                                 "Deflation Quorum",
                                 "Estimate Condition Number",
                                 "Explicit Residual Scaling",
                                 "Explicit Residual Test",
                                 "Flexible Gmres",
                                 "Fold Convergence Detection Into Allreduce",
                                 "Implicit Residual Scaling",
                                 "Maximum Restarts",
                                 "Orthogonalization",
                                 "Orthogonalization Constant",
                                 "Output Frequency",
                                 "Output Style",
                                 "Residual Norm",
                                 "Residual Scaling",
                                 "Show Maximum Residual Norm Only",
                                 "Timer Label",
                                 "Use Single Reduction",
                                 "Verbosity"};
  for (const std::string& name : known) {
    if (options.has(name)) log::info("{}: Belos's '{}' has no effect here", settings.file, name);
  }
  known.insert(known.end(), honoured.begin(), honoured.end());
  options.reject_other_than(known);
}

std::array<int, 3> read_sweeps(const XmlList& list) {
  std::vector<int> sweeps = list.integers("Sweeps");
  if (sweeps.size() == 1) sweeps.resize(3, sweeps.front());
  if (sweeps.size() != 3 || std::any_of(sweeps.begin(), sweeps.end(), [](int n) { return n < 1 || n > 64; })) {
    list.reject("Sweeps", "an int, or an Array(int) of three such as {4, 2, 2}, from 1 to 64");
  }
  return {sweeps[0], sweeps[1], sweeps[2]};
}

BlockMultigridSettings read_block_multigrid(const XmlList& list) {
  list.reject_other_than({"Smoother", "Sweeps", "Relaxation Factor"});
  BlockMultigridSettings settings;
  if (list.choice("Smoother", {"Cache-Reuse SOR", "Red-Black SOR"}) == "Red-Black SOR") {
    settings.smoother = BlockMultigridSettings::Smoother::red_black;
  }
  if (list.has("Sweeps")) settings.sweeps = read_sweeps(list);
  if (list.has("Relaxation Factor")) {
    settings.relaxation = list.positive("Relaxation Factor", 1);
    if (settings.relaxation >= 2) list.reject("Relaxation Factor", "above 0 and below 2");
  }
  return settings;
}

void read_aggregation(const XmlList& list, SolverSettings& settings) {
  constexpr int most_coarsest_rows = 1500;
  list.reject_other_than({"Strength Threshold", "Coarsest Rows", "Chebyshev Degree", "Eigenvalue Ratio"});
  AggregationSettings& aggregation = settings.aggregation;
  if (list.has("Strength Threshold")) aggregation.strength_threshold = list.positive("Strength Threshold", 0);
  if (aggregation.strength_threshold >= 1) list.reject("Strength Threshold", "above 0 and below 1");
  if (list.has("Coarsest Rows")) aggregation.coarsest_rows = list.count("Coarsest Rows", 0);
  if (aggregation.coarsest_rows > most_coarsest_rows)
    list.reject("Coarsest Rows", fmt::format("from 1 to {}", most_coarsest_rows));
  SmootherSettings& smoother = settings.smoother;
  smoother.degree = list.count("Chebyshev Degree", smoother.degree);
  if (smoother.degree > SmootherSettings::max_degree)
    list.reject("Chebyshev Degree", fmt::format("from 1 to {}", SmootherSettings::max_degree));
  smoother.eigenvalue_ratio = list.positive("Eigenvalue Ratio", smoother.eigenvalue_ratio);
  if (smoother.eigenvalue_ratio <= 1) list.reject("Eigenvalue Ratio", "above 1");
}

/// Without a type, the one that `settings` has stays; but in the place of our smoothed aggregation, a list for MueLu
/// alone chooses that.
void read_preconditioner(const XmlList& root, SolverSettings& settings) {
  const XmlList all_options = root.sublist("Preconditioner Types");
  if (root.has("Preconditioner Type")) {
    const std::string type =
        root.choice("Preconditioner Type", {"SmoothedAggregation", "MueLu", "BlockMG", "Jacobi", "None"});
    if (type == "SmoothedAggregation") settings.preconditioner = PreconditionerType::aggregation;
    if (type == "MueLu") settings.preconditioner = PreconditionerType::muelu;
    if (type == "BlockMG") settings.preconditioner = PreconditionerType::block_multigrid;
    if (type == "Jacobi") settings.preconditioner = PreconditionerType::jacobi;
    if (type == "None") settings.preconditioner = PreconditionerType::none;
  } else if (settings.preconditioner == PreconditionerType::aggregation && all_options.has("MueLu") &&
             !all_options.has("SmoothedAggregation")) {
    settings.preconditioner = PreconditionerType::muelu;
  }
  if (settings.preconditioner == PreconditionerType::aggregation) {
    read_aggregation(options_of(root, "Preconditioner Types", "SmoothedAggregation", settings.file), settings);
  } else if (settings.preconditioner == PreconditionerType::block_multigrid) {
    settings.block_multigrid = read_block_multigrid(options_of(root, "Preconditioner Types", "BlockMG", settings.file));
  } else if (settings.preconditioner == PreconditionerType::muelu) {
    const XmlList muelu = options_of(root, "Preconditioner Types", "MueLu", settings.file);
    if (!muelu.names().empty()) adopt_muelu_list(muelu, settings);
  } else if (settings.preconditioner == PreconditionerType::jacobi) {
    for (const std::string& name : all_options.sublist("Jacobi").names())
      log::info("{}: Jacobi's '{}' has no effect here", settings.file, name);
  }
}

const std::vector<std::string> stratimikos{"Linear Solver Type",       "Linear Solver Types",
                                           "Preconditioner Type",      "Preconditioner Types",
                                           "Preconditioner Precision", "Enable Delayed Solver Construction"};

/// The names of the lists down to this one, as in "Application/Flow/Solver".
std::string list_path(pugi::xml_node list) {
  std::string path = list.attribute("name").value();
  while ((list = list.parent()).attribute("name")) path = fmt::format("{}/{}", list.attribute("name").value(), path);
  return path;
}

/// The Stratimikos list in an application's file, or else its MueLu list. Of several, that for the pressure.
pugi::xml_node find_solver_list(pugi::xml_node root, const std::string& file) {
  std::string has_key = "false()";
  for (const std::string& name : stratimikos) has_key += fmt::format(" or */@name='{}'", name);
  const std::string outermost = fmt::format("//ParameterList[{0}][not(ancestor::ParameterList[{0}])]", has_key);
  pugi::xpath_node_set found = root.select_nodes(outermost.c_str());
  if (found.empty()) found = root.select_nodes("//ParameterList[@name='MueLu'][not(ancestor::*[@name='MueLu'])]");
  if (found.empty() || found.first().node() == root) return root;

  std::vector<pugi::xml_node> candidates;
  std::string paths;
  for (const pugi::xpath_node& list : found) {
    const std::string path = list_path(list.node());
    paths += fmt::format("{}'{}'", paths.empty() ? "" : ", ", path);
    if (found.size() == 1 || lower_case(path).find("pressure") != std::string::npos) candidates.push_back(list.node());
  }
  if (candidates.size() != 1) {
    throw InputError({file}, fmt::format("there are {} solver lists: {}", found.size(), paths),
                     "keep one, or put 'pressure' into the name of one");
  }
  log::info("{}: the solver's list is '{}'", file, list_path(candidates.front()));
  return candidates.front();
}

}  // namespace

SolverSettings read_xml_settings(const std::string& file, const std::string& text, PreconditionerType otherwise) {
  SolverSettings settings;
  settings.file = file;
  const XmlList root(file, text, [&](pugi::xml_node outermost) { return find_solver_list(outermost, file); });
  if (std::none_of(stratimikos.begin(), stratimikos.end(), [&](const std::string& name) { return root.has(name); })) {
    settings.method = KrylovMethod::cg;
    settings.preconditioner = PreconditionerType::muelu;
    adopt_muelu_list(root, settings);
    return settings;
  }
  root.reject_other_than(stratimikos);
  settings.preconditioner = otherwise;
  const std::string type = root.choice("Linear Solver Type", {"Belos", "FusedCG", "Direct"});
  if (type == "Direct") {
    settings.direct = DirectChoice::always;
    for (const std::string& name : root.names()) {
      if (name != "Linear Solver Type") log::info("{}: '{}' has no effect on the direct solver", file, name);
    }
    return settings;
  }
  const XmlList solvers = root.sublist("Linear Solver Types");
  solvers.reject_other_than({"Belos", "FusedCG", "Amesos", "Amesos2", "AztecOO"});
  if (type == "Belos") read_belos(solvers.sublist(type), settings);
  if (type == "FusedCG") read_fused_cg(solvers.sublist(type), settings);
  if (root.choice("Preconditioner Precision", {"float", "double"}) == "double") settings.precision = Precision::fp64;
  read_preconditioner(root, settings);
  return settings;
}

}  // namespace eddyline
