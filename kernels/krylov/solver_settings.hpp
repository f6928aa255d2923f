/// The choice of Krylov method and preconditioner, as a settings file gives it. C++17, for the Trilinos adapters.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace eddyline {

enum class KrylovMethod {
  cg,       ///< Belos's.
  gmres,    ///< Belos's.
  fused_cg  ///< Ours, with its scalars on the device.
};
enum class PreconditionerType { none, jacobi, aggregation, muelu, block_multigrid };
enum class Precision { fp32, fp64 };
/// Whether a flow in a box takes the direct solver in the place of the Krylov method.
enum class DirectChoice { never, where_faster, always };

/// Of a residual. Only the 2-norm takes a system's weights.
enum class Norm { two, one, maximum };

/// What a residual's norm is divided by.
enum class ResidualUnit {
  absolute,
  openfoam  ///< sum |A x - A m| + |b - A m|, where x is the first guess and m its mean.
};

/// A solve has converged once its residual meets either bound.
struct StoppingRule {
  Norm norm = Norm::two;
  double absolute = 0;
  double relative = 0;  ///< To the residual of the first guess.
  int min_iterations = 0;
  int max_iterations = 0;
  ResidualUnit unit = ResidualUnit::absolute;
};

/// The smoothers that our kernels run. Both are polynomials in D^-1 A.
struct SmootherSettings {
  enum class Type { chebyshev, jacobi };
  static constexpr int max_degree = 6;  ///< Beyond it, powers of A lose too many digits in single precision.

  Type type = Type::chebyshev;
  int degree = 2;                        ///< For Jacobi, the sweeps.
  double eigenvalue_ratio = 5;           ///< Chebyshev damps the eigenvalues from the largest down to this share of it.
  std::optional<double> max_eigenvalue;  ///< Estimated on each level, if not given.
  double boost = 1.1;                    ///< A margin on the largest eigenvalue.
  double damping = 1;                    ///< Of Jacobi.
};

/// The smoothed aggregation that is set up on the device. It has defaults of its own.
struct AggregationSettings {
  /// A coupling is strong if it is this share of the largest coupling of both its rows.
  std::optional<double> strength_threshold;
  std::optional<int> coarsest_rows;  ///< At most.
};

/// The geometric multigrid of block grids. Both smoothers are successive over-relaxation.
struct BlockMultigridSettings {
  enum class Smoother {
    cache_reuse,  ///< Leaves take turns in two colours, and each does all its red-black sweeps at once.
    red_black     ///< Each half of a sweep is a pass over the whole grid.
  };

  Smoother smoother = Smoother::cache_reuse;
  /// Before and after the coarse correction, on 8, 4 and 2 cells along a leaf. The default is two on cubes,
  /// and more on long cells.
  std::optional<std::array<int, 3>> sweeps;
  double relaxation = 1.2;
};

/// The defaults are the fastest that we know for a matrix: the fused CG with smoothed aggregation.
struct SolverSettings {
  std::string file;  ///< Where the settings came from, for messages; empty for the defaults.
  KrylovMethod method = KrylovMethod::fused_cg;
  std::optional<double> tolerance;  ///< The file's "Convergence Tolerance".
  int max_iterations = 2000;
  int restart_length = 30;  ///< Of GMRES.

  PreconditionerType preconditioner = PreconditionerType::aggregation;
  Precision precision = Precision::fp32;  ///< Of the multigrid cycle.
  std::string muelu_list;                 ///< The file's MueLu list, as XML; empty for our tuned one.
  SmootherSettings smoother;
  AggregationSettings aggregation;
  BlockMultigridSettings block_multigrid;
  /// Why MueLu's own cycle must run, on the host. Empty if our kernels run it.
  std::string host_cycle_reason;
  /// Whether `update` will be called. That needs more memory.
  bool takes_new_values = false;
  DirectChoice direct = DirectChoice::never;
  /// That of an AmgX file, which has no `tolerance`.
  std::optional<StoppingRule> stopping_rule;

  bool has_algebraic_multigrid() const {
    return preconditioner == PreconditionerType::aggregation || preconditioner == PreconditionerType::muelu;
  }
};

/// Reads a Stratimikos list, a bare MueLu list or AmgX settings, whatever the file's name. Throws `InputError`; logs
/// every valid option that has no effect. A Stratimikos list that names no preconditioner, and AmgX's multigrid, get
/// `otherwise`.
SolverSettings read_solver_settings(const std::string& file,
                                    PreconditionerType otherwise = PreconditionerType::aggregation);

/// The same for the text of a file that is known to be XML.
SolverSettings read_xml_settings(const std::string& file, const std::string& text, PreconditionerType otherwise);

/// The same for AmgX's. It honours the outermost solver and its stopping rule, and logs what takes the place of all
/// else. `multigrid` is the preconditioner that stands in for AmgX's.
SolverSettings read_amgx_settings(const std::string& file, const std::string& text, PreconditionerType multigrid);

/// Such as "Belos CG with MueLu".
std::string describe(const SolverSettings& settings);

}  // namespace eddyline
