/// The functions of eddyline/solver.h. Nothing that is thrown passes them.

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <memory>

#include "core/error.hpp"
#include "core/log.hpp"
#include "drivers/solver_api/team_solver.hpp"

struct eddyline_solver : eddyline::TeamSolver {
  using TeamSolver::TeamSolver;
};

namespace eddyline {
namespace {

thread_local std::string last_error;

/// Callers such as OpenFOAM trap invalid operations, which we turn into a status instead.
template <class Action>
eddyline_status guarded(const Action& action) noexcept {
  std::fenv_t traps;
  std::feholdexcept(&traps);
  eddyline_status status = EDDYLINE_OK;
  last_error.clear();
  try {
    action();
  } catch (...) {
    const SolverError failure = current_failure();
    status = failure.status();
    last_error = failure.what();
  }
  std::fesetenv(&traps);
  return status;
}

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw InputError({}, fmt::format("'{}' is null", name));
  return *pointer;
}

TeamSolver& enter(eddyline_solver* solver) {
  log::set_level(required(solver, "solver").is_talkative() ? log::Level::info : log::Level::silent);
  return *solver;
}

template <class Struct>
std::size_t size_of(const Struct* given, std::string_view name) {
  const std::size_t size = required(given, name).size;
  if (size < sizeof size || size > 4096)
    throw InputError({}, fmt::format("set the 'size' of '{}' to its sizeof", name));
  return size;
}

/// A struct of an older version lacks members, which become zero.
template <class Struct>
Struct known_part(const Struct* given, std::string_view name) {
  const std::size_t size = size_of(given, name);
  Struct copy{};
  std::memcpy(&copy, given, std::min(size, sizeof copy));
  return copy;
}

/// One of a newer version may not use the members that we lack.
template <class Struct>
Struct read_struct(const Struct* given, std::string_view name) {
  const Struct copy = known_part(given, name);
  const auto* bytes = reinterpret_cast<const char*>(given);
  if (std::any_of(bytes + std::min(copy.size, sizeof copy), bytes + copy.size, [](char byte) { return byte != 0; })) {
    throw InputError({}, fmt::format("'{}' has members that version {} does not know", name, eddyline_version()));
  }
  return copy;
}

template <class Struct>
void write_struct(Struct value, std::string_view name, Struct* given) {
  value.size = size_of(given, name);
  std::memcpy(given, &value, std::min(value.size, sizeof value));
}

eddyline_stop stop_or_default(const TeamSolver& solver, const eddyline_stop* stop) {
  return stop != nullptr ? read_struct(stop, "stop") : solver.default_stop();
}

template <class Matrix>
eddyline_status set_matrix(eddyline_solver* solver, const Matrix* given) {
  return guarded([&] {
    TeamSolver& team = enter(solver);
    Matrix matrix{};
    team.agree([&] { matrix = read_struct(given, "matrix"); });
    team.set(matrix);
  });
}

}  // namespace
}  // namespace eddyline

using namespace eddyline;

const char* eddyline_version() { return EDDYLINE_VERSION; }

const char* eddyline_last_error() { return last_error.c_str(); }

int eddyline_shares_mpi() { return Communicator::has_mpi() ? 1 : 0; }

eddyline_status eddyline_create(const eddyline_options* options, eddyline_solver** solver) {
  return guarded([&] {
    if (solver != nullptr) *solver = nullptr;
    auto made =
        std::make_unique<eddyline_solver>(options != nullptr ? known_part(options, "options") : eddyline_options{});
    made->agree([&] {
      required(solver, "solver");
      if (options != nullptr) read_struct(options, "options");
    });
    required(solver, "solver") = made.release();
  });
}

void eddyline_destroy(eddyline_solver* solver) { delete solver; }

eddyline_status eddyline_set_csr(eddyline_solver* solver, const eddyline_csr* matrix) {
  return set_matrix(solver, matrix);
}

eddyline_status eddyline_set_ldu(eddyline_solver* solver, const eddyline_ldu* matrix) {
  return set_matrix(solver, matrix);
}

eddyline_status eddyline_update_csr(eddyline_solver* solver, const double* values) {
  return guarded([&] { enter(solver).update(values); });
}

eddyline_status eddyline_update_ldu(eddyline_solver* solver, const double* diagonal, const double* upper,
                                    const double* coupling) {
  return guarded([&] { enter(solver).update(diagonal, upper, coupling); });
}

eddyline_status eddyline_default_stop(eddyline_solver* solver, eddyline_stop* stop) {
  return guarded([&] { write_struct(enter(solver).default_stop(), "stop", stop); });
}

eddyline_status eddyline_solve(eddyline_solver* solver, const double* b, const eddyline_stop* stop, double* x,
                               eddyline_report* report) {
  return guarded([&] {
    TeamSolver& team = enter(solver);
    eddyline_stop rule{};
    team.agree([&] {
      rule = stop_or_default(team, stop);
      if (report != nullptr) size_of(report, "report");
    });
    const SolverResult result = team.solve(b, rule, x);
    if (report != nullptr) write_struct<eddyline_report>(result, "report", report);
    if (!result.converged()) throw SolverError(EDDYLINE_NOT_CONVERGED, result.failure);
  });
}

eddyline_status eddyline_dump(eddyline_solver* solver, const double* b, const eddyline_stop* stop, const double* x,
                              const char* folder) {
  return guarded([&] {
    TeamSolver& team = enter(solver);
    eddyline_stop rule{};
    team.agree([&] {
      rule = stop_or_default(team, stop);
      required(folder, "folder");
    });
    team.dump(b, rule, x, folder);
  });
}

eddyline_status eddyline_allocate(eddyline_solver* solver, size_t bytes, void** memory) {
  return guarded([&] {
    required(memory, "memory") = nullptr;
    *memory = enter(solver).allocate(bytes);
  });
}

void eddyline_free(eddyline_solver* solver, void* memory) {
  if (solver != nullptr) solver->free(memory);
}
