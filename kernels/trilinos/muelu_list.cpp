#include "kernels/trilinos/muelu_list.hpp"

#include <MueLu_MasterList.hpp>
#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <algorithm>
#include <map>
#include <sstream>

#include "core/log.hpp"
#include "core/spelling.hpp"

namespace eddyline {
namespace {

using Teuchos::ParameterList;

bool is_level_list(const std::string& name) { return name.rfind("level ", 0) == 0; }

/// What a list asks for that our kernels lack, and whether CG can bear it.
struct Lack {
  std::string what;
  bool is_symmetric = false;
};

/// Ifpack2 has too many options to list. One that is a letter or two from an option that we honour is a mistake.
void check_smoother_options(const XmlList& options, const std::vector<std::string>& honoured, const std::string& file) {
  for (const std::string& name : options.names()) {
    if (std::find(honoured.begin(), honoured.end(), name) != honoured.end()) continue;
    const auto is_near = [&](const std::string& other) { return edit_distance(lower_case(name), other) <= 2; };
    if (name != "chebyshev: min eigenvalue" && std::any_of(honoured.begin(), honoured.end(), is_near)) {
      options.require_known(name, honoured);
    }
    log::info("{}: '{}' has no effect on our smoother", file, name);
  }
}

using Choices = std::vector<std::string>;

/// The parameters whose words are checked here, in any letter case. The first is the default.
const std::map<std::string, Choices> muelu_choices{
    {"smoother: pre or post", {"both", "pre", "post", "none"}},
    {"multigrid algorithm", {"sa", "unsmoothed", "pg", "emin", "pcoarsen", "classical", "matlab"}},
    {"aggregation: type", {"uncoupled", "coupled", "brick", "notay", "classical", "matlab"}},
    {"aggregation: drop scheme",
     {"classical", "distance laplacian", "signed classical", "block diagonal", "block diagonal classical",
      "block diagonal distance laplacian", "block diagonal signed classical",
      "block diagonal colored signed classical"}},
    {"cycle type", {"V", "W"}}};
const Choices relaxations{"Jacobi",
                          "Gauss-Seidel",
                          "Symmetric Gauss-Seidel",
                          "MT Gauss-Seidel",
                          "MT Symmetric Gauss-Seidel",
                          "Richardson",
                          "Two-stage Gauss-Seidel",
                          "Two-stage Symmetric Gauss-Seidel"};

/// Ifpack2's parameters of type double. MueLu lists its own.
const Choices smoother_doubles{"fact: ilut level-of-fill",     "fact: absolute threshold",
                               "fact: relative threshold",     "fact: relax value",
                               "fact: drop tolerance",         "relaxation: damping factor",
                               "relaxation: l1 eta",           "relaxation: min diagonal value",
                               "chebyshev: ratio eigenvalue",  "chebyshev: max eigenvalue",
                               "chebyshev: min eigenvalue",    "chebyshev: boost factor",
                               "chebyshev: min diagonal value"};

/// In the sublists too.
void widen_integers(ParameterList& list) {
  const ParameterList given = list;
  for (const auto& parameter : given) {
    const std::string& name = parameter.first;
    if (given.isSublist(name)) widen_integers(list.sublist(name));
    const bool is_double = MueLu::MasterList::List()->isType<double>(name) ||
                           std::count(smoother_doubles.begin(), smoother_doubles.end(), name) > 0;
    if (is_double && list.isType<int>(name)) list.set<double>(name, list.get<int>(name));
  }
}

/// As MueLu insists on: its own spelling of each word, and a double where it expects one.
ParameterList in_muelus_form(const XmlList& given) {
  ParameterList list = given.list();
  for (const std::string& name : given.names()) {
    if (muelu_choices.count(name) > 0) list.set(name, given.choice(name, muelu_choices.at(name)));
  }
  widen_integers(list);
  if (lower_case(given.text("smoother: type", "")) == "relaxation" &&
      given.sublist("smoother: params").has("relaxation: type")) {
    list.sublist("smoother: params")
        .set("relaxation: type", given.sublist("smoother: params").choice("relaxation: type", relaxations));
  }
  return list;
}

Lack read_smoother(const XmlList& list, const std::string& file, SmootherSettings& smoother) {
  const std::string type = list.text("smoother: type", "CHEBYSHEV");
  const XmlList options = list.sublist("smoother: params");
  std::vector<std::string> honoured;
  if (lower_case(type) == "chebyshev") {
    // Where the list names the smoother, what it leaves out has Ifpack2's defaults.
    const bool named = list.has("smoother: type");
    smoother.degree = options.count("chebyshev: degree", named ? 1 : smoother.degree);
    smoother.eigenvalue_ratio = options.positive("chebyshev: ratio eigenvalue", named ? 20 : smoother.eigenvalue_ratio);
    smoother.boost = options.positive("chebyshev: boost factor", smoother.boost);
    if (options.has("chebyshev: max eigenvalue"))
      smoother.max_eigenvalue = options.positive("chebyshev: max eigenvalue", 0);
    honoured = {"chebyshev: degree", "chebyshev: ratio eigenvalue", "chebyshev: boost factor",
                "chebyshev: max eigenvalue"};
  } else if (lower_case(type) == "relaxation") {
    const std::string sweep =
        options.names().empty() ? "Symmetric Gauss-Seidel" : options.choice("relaxation: type", relaxations);
    if (sweep != "Jacobi") return {"the smoother " + sweep, sweep.find("Symmetric") != std::string::npos};
    smoother.type = SmootherSettings::Type::jacobi;
    smoother.degree = options.count("relaxation: sweeps", 1);
    smoother.damping = options.positive("relaxation: damping factor", smoother.damping);
    honoured = {"relaxation: type", "relaxation: sweeps", "relaxation: damping factor"};
  } else {
    const auto is_near = [&](const char* ours) { return edit_distance(lower_case(type), ours) <= 2; };
    if (is_near("chebyshev") || is_near("relaxation")) list.choice("smoother: type", {"CHEBYSHEV", "RELAXATION"});
    return {"the smoother " + type};
  }
  if (smoother.degree > SmootherSettings::max_degree) {
    return {fmt::format("a smoother of degree over {}", SmootherSettings::max_degree), true};
  }
  check_smoother_options(options, honoured, file);
  return {};
}

Lack read_cycle(const XmlList& list, SolverSettings& settings) {
  const auto word_of = [&](const char* name) { return list.choice(name, muelu_choices.at(name)); };
  if (has_factory_layout(list.list())) {
    const XmlList hierarchy = list.sublist("Hierarchy");
    for (const std::string& name : hierarchy.names()) {
      if (hierarchy.list().isSublist(name)) continue;
      hierarchy.require_known(
          name, {"max levels", "coarse: max size", "verbosity", "cycle type", "number of equations",
                 "repartition: rebalance P and R", "transpose: use implicit", "fuse prolongation and update",
                 "use kokkos refactor", "number of vectors", "output filename", "dependencyOutputLevel"});
    }
    return {"a list of factories"};
  }
  std::vector<std::string> known;
  for (const auto& entry : *MueLu::MasterList::List()) known.push_back(entry.first);
  const std::vector<std::string> names = list.names();
  for (const std::string& name : names) {
    if (is_level_list(name)) continue;
    list.require_known(name, known);
    list.require_type(name, MueLu::MasterList::List()->getEntry(name));
  }
  if (std::any_of(names.begin(), names.end(), is_level_list)) return {"settings for single levels"};
  for (const char* name :
       {"smoother: pre type", "smoother: post type", "smoother: pre params", "smoother: post params"}) {
    if (list.has(name)) return {"different smoothers before and after"};
  }
  if (word_of("smoother: pre or post") != "both") return {"smoothing on one side"};
  if (word_of("multigrid algorithm") == "pg") return {"a restriction that is not the transposed prolongation"};

  const bool is_v_cycle = word_of("cycle type") == "V";
  Lack lack = read_smoother(list, settings.file, settings.smoother);
  if (lack.what.empty() && !is_v_cycle) return {"a W cycle", true};
  return lack;
}

/// Symmetric Gauss-Seidel in place of a direct solver: Amesos2's Klu2 is wrong on a distributed matrix and stalls on
/// a singular one.
ParameterList coarse_sweeps() {
  return ParameterList().set("relaxation: type", "Symmetric Gauss-Seidel").set("relaxation: sweeps", 30);
}

void replace_direct_solvers(ParameterList& list) {
  const std::string name = "CoarsestSweeps";
  ParameterList& factory = list.sublist("Factories").sublist(name);
  factory.set("factory", "TrilinosSmoother").set("type", "RELAXATION").set("ParameterList", coarse_sweeps());
  ParameterList& hierarchy = list.sublist("Hierarchy");
  for (const auto& entry : hierarchy) {
    if (entry.second.isList()) hierarchy.sublist(entry.first).set("CoarseSolver", name);
  }
}

void leave_out_coordinates(ParameterList& list) {
  if (list.get("repartition: enable", false)) {
    log::warning("MueLu's repartitioning is left out: the matrix has no coordinates");
    list.set("repartition: enable", false);
  }
  if (list.get("aggregation: drop scheme", "classical") == "distance laplacian") {
    log::warning("MueLu drops by the classical scheme, not by distance: the matrix has no coordinates");
    list.set("aggregation: drop scheme", "classical");
    list.set("aggregation: drop tol", 0.0);
  }
}

/// examples/solvers/muelu.xml spells out the same. Dropping weak couplings keeps the aggregates of coarse levels small,
/// and aligns them with stretched cells. The prolongation is smoothed without those couplings, as is MueLu's default:
/// with them, the coarse matrices of a graded channel need three times the memory.
ParameterList tuned_list() { return ParameterList("MueLu").set("aggregation: drop tol", 0.01); }

/// New values have the coarsest level inverted anew, while a GPU waits: for 400 rows, longer than a solve of 8 million.
int coarsest_rows(const SolverSettings& settings) { return settings.takes_new_values ? 150 : 400; }

}  // namespace

bool has_factory_layout(const ParameterList& list) { return list.isSublist("Hierarchy"); }

void adopt_muelu_list(const XmlList& given, SolverSettings& settings) {
  const Lack lack = read_cycle(given, settings);
  const ParameterList list = in_muelus_form(given);
  for (const char* name : {"use kokkos refactor", "rap: fix zero diagonals", "repartition: rebalance P and R",
                           "transpose: use implicit", "coarse: params", "reuse: type"}) {
    if (list.isParameter(name))
      log::info("{}: '{}' is set as our cycle needs it, whatever the list says", settings.file, name);
  }
  if (!lack.what.empty()) settings.host_cycle_reason = "our kernels lack " + lack.what;
  if (!lack.what.empty() && !lack.is_symmetric && settings.method != KrylovMethod::gmres) {
    log::warning("{}: flexible GMRES takes the place of CG, since {} may not be symmetric", settings.file, lack.what);
    settings.method = KrylovMethod::gmres;
  }
  if (list.isParameter("coarse: type") || has_factory_layout(list)) {
    log::info("{}: the coarsest level is solved by {}, whatever the list names", settings.file,
              lack.what.empty() ? "our dense inverse" : "30 Gauss-Seidel sweeps");
  }
  std::ostringstream xml;
  Teuchos::writeParameterListToXmlOStream(list, xml);
  settings.muelu_list = xml.str();
}

ParameterList muelu_list_for(const SolverSettings& settings, bool has_coordinates) {
  ParameterList list =
      settings.muelu_list.empty() ? tuned_list() : *Teuchos::getParametersFromXmlString(settings.muelu_list);
  if (has_factory_layout(list)) {
    replace_direct_solvers(list);
    return list;
  }
  if (!list.isParameter("coarse: max size")) list.set("coarse: max size", coarsest_rows(settings));
  if (!list.isParameter("verbosity")) list.set("verbosity", "none");
  // Filtering keeps row sums, and so the null space only if that is the constants on every level. Else a singular
  // matrix leaves a tiny eigenvalue on the coarsest, whose inverse drowns a single-precision cycle in round-off.
  if (!list.isParameter("tentative: calculate qr")) list.set("tentative: calculate qr", false);
  list.set("rap: fix zero diagonals", true);  // Of a coarse row that is a whole sealed region.
  list.set("use kokkos refactor", false);
  list.set("repartition: rebalance P and R", true);  // Or P's columns would not be the next level's rows.
  if (!has_coordinates) leave_out_coordinates(list);

  if (settings.host_cycle_reason.empty()) {
    list.set("smoother: pre or post", "none").set("coarse: type", "none").set("transpose: use implicit", true);
    list.remove("coarse: params", false);
    // MueLu then keeps the tentative prolongations, which it cannot do while it repartitions.
    if (settings.takes_new_values && !list.get("repartition: enable", false)) list.set("reuse: type", "tP");
  } else {
    if (!list.isParameter("smoother: type") && !list.isParameter("smoother: params")) {
      list.set("smoother: type", "CHEBYSHEV");
      list.sublist("smoother: params").set("chebyshev: degree", settings.smoother.degree);
      list.sublist("smoother: params").set("chebyshev: ratio eigenvalue", settings.smoother.eigenvalue_ratio);
    }
    list.set("coarse: type", "RELAXATION").set("coarse: params", coarse_sweeps());
  }
  return list;
}

bool needs_coordinates(const ParameterList& list) {
  const auto is = [&](const char* name, auto value) {
    return list.isType<decltype(value)>(name) && list.get<decltype(value)>(name) == value;
  };
  const auto is_level = [](const auto& entry) { return is_level_list(entry.first); };
  return has_factory_layout(list) || std::any_of(list.begin(), list.end(), is_level) ||
         is("repartition: enable", true) || is("aggregation: export visualization data", true) ||
         is("aggregation: drop scheme", std::string("distance laplacian")) ||
         is("aggregation: type", std::string("brick"));
}

}  // namespace eddyline
