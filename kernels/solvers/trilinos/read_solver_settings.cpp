#include <algorithm>

#include "core/log.hpp"
#include "kernels/solvers/solver_settings.hpp"
#include "kernels/solvers/trilinos/muelu_list.hpp"
#include "kernels/solvers/trilinos/xml_list.hpp"

namespace eddyline {
namespace {

void read_belos(const XmlList& belos, SolverSettings& settings) {
  belos.reject_other_than({"Solver Type", "Solver Types", "VerboseObject", "Convergence Test Frequency"});
  const std::vector<std::string> types{"Block CG", "Pseudo Block CG", "Block GMRES", "Pseudo Block GMRES"};
  const std::string type = belos.choice("Solver Type", types);
  settings.method = type.find("CG") != std::string::npos ? KrylovMethod::cg : KrylovMethod::gmres;

  const XmlList all_options = belos.sublist("Solver Types");
  const XmlList options = all_options.sublist(type);
  if (!all_options.has(type) && !all_options.names().empty()) {
    log::warning("{}: 'Solver Types' has no list for '{}', so the defaults hold", settings.file, type);
  }
  if (options.has("Convergence Tolerance")) settings.tolerance = options.positive("Convergence Tolerance", 0);
  settings.max_iterations = options.count("Maximum Iterations", settings.max_iterations);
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

void read_stratimikos(const XmlList& root, SolverSettings& settings) {
  root.choice("Linear Solver Type", {"Belos"});
  read_belos(root.sublist("Linear Solver Types").sublist("Belos"), settings);
  if (root.choice("Preconditioner Precision", {"float", "double"}) == "double") settings.precision = Precision::twice;

  const std::string type = root.choice("Preconditioner Type", {"MueLu", "Jacobi", "None"});
  if (type == "None") settings.preconditioner = PreconditionerType::none;
  if (type == "Jacobi") settings.preconditioner = PreconditionerType::jacobi;
  const XmlList muelu = root.sublist("Preconditioner Types").sublist("MueLu");
  if (type == "MueLu" && !muelu.names().empty()) adopt_muelu_list(muelu, settings);
}

}  // namespace

SolverSettings read_solver_settings(const std::string& file) {
  SolverSettings settings;
  settings.file = file;
  const XmlList root(file);
  const std::vector<std::string> stratimikos{"Linear Solver Type",       "Linear Solver Types",
                                             "Preconditioner Type",      "Preconditioner Types",
                                             "Preconditioner Precision", "Enable Delayed Solver Construction"};
  if (std::none_of(stratimikos.begin(), stratimikos.end(), [&](const std::string& name) { return root.has(name); })) {
    adopt_muelu_list(root, settings);
    return settings;
  }
  root.reject_other_than(stratimikos);
  read_stratimikos(root, settings);
  return settings;
}

}  // namespace eddyline
