/// The C interface with ownership and exceptions. C++11; solver.h describes the calls. The `size` of a struct is set
/// here.
#pragma once

#include <eddyline/solver.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace eddyline {

class SolverError : public std::runtime_error {
 public:
  SolverError(eddyline_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  eddyline_status status() const { return status_; }

 private:
  eddyline_status status_;
};

/// A solve that misses its bounds does not throw.
struct SolverResult : eddyline_report {
  std::string failure;
  bool converged() const { return failure.empty(); }
};

class Solver {
 public:
  explicit Solver(eddyline_options options = {}) {
    eddyline_solver* made = nullptr;
    check(eddyline_create(sized(options), &made));
    handle_.reset(made);
  }

  eddyline_solver* handle() const { return handle_.get(); }

  void set(eddyline_csr matrix) { check(eddyline_set_csr(handle(), sized(matrix))); }
  void set(eddyline_ldu matrix) { check(eddyline_set_ldu(handle(), sized(matrix))); }
  void update(const double* values) { check(eddyline_update_csr(handle(), values)); }
  void update(const double* diagonal, const double* upper, const double* coupling) {
    check(eddyline_update_ldu(handle(), diagonal, upper, coupling));
  }

  eddyline_stop default_stop() const {
    eddyline_stop stop{};
    check(eddyline_default_stop(handle(), sized(stop)));
    return stop;
  }

  SolverResult solve(const double* b, double* x) { return solve(b, default_stop(), x); }
  SolverResult solve(const double* b, eddyline_stop stop, double* x) {
    SolverResult result{};
    const eddyline_status status = eddyline_solve(handle(), b, sized(stop), x, sized<eddyline_report>(result));
    if (status != EDDYLINE_NOT_CONVERGED) check(status);
    if (status != EDDYLINE_OK) result.failure = eddyline_last_error();
    return result;
  }

  void dump(const double* b, eddyline_stop stop, const double* x, const std::string& folder) {
    check(eddyline_dump(handle(), b, sized(stop), x, folder.c_str()));
  }

  /// Pinned. It ends with the solver.
  double* allocate(size_t count) {
    void* memory = nullptr;
    check(eddyline_allocate(handle(), count * sizeof(double), &memory));
    return static_cast<double*>(memory);
  }

 private:
  template <class Struct>
  static Struct* sized(Struct& value) {
    value.size = sizeof value;
    return &value;
  }
  static void check(eddyline_status status) {
    if (status != EDDYLINE_OK) throw SolverError(status, eddyline_last_error());
  }

  std::unique_ptr<eddyline_solver, void (*)(eddyline_solver*)> handle_{nullptr, eddyline_destroy};
};

}  // namespace eddyline
