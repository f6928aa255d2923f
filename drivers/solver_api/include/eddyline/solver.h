/* Eddyline's solver for symmetric, definite or semi-definite, sparse systems. C99.
 *
 * - A struct begins with its `size`, and later versions only add members at its end. Zero is every member's default:
 *       eddyline_options options = {.size = sizeof options};
 * - Arrays may be on the host or on the solver's GPU, where work on them must have ended. Ranks that share a solver
 *   give host arrays. The library keeps no pointer to them.
 * - On several ranks, every call that returns a status is collective and returns the same one everywhere, but for
 *   `eddyline_allocate` and `eddyline_default_stop`. A rank cannot tell the others of a null solver, or of options
 *   that do not say how to reach them. All give the same device, settings, `single_matrix` and stopping rule. Rows are
 *   numbered from zero, rank after rank.
 * - One thread at a time may be in the library.
 */
#ifndef EDDYLINE_SOLVER_H
#define EDDYLINE_SOLVER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct eddyline_solver eddyline_solver;

typedef enum {
  EDDYLINE_OK = 0,
  EDDYLINE_NOT_CONVERGED = 1, /* The report is filled in, and x is the last iterate. */
  EDDYLINE_BAD_INPUT = 2,
  EDDYLINE_FAILED = 3,
  EDDYLINE_OUT_OF_MEMORY = 4 /* The solver has dropped its matrix and what it held for it, and takes another. */
} eddyline_status;

typedef enum {
  EDDYLINE_SERIAL = 0,           /* MPI need not be started. */
  EDDYLINE_MPI_WORLD = 1,        /* Of the MPI that the library was built with. */
  EDDYLINE_MPI_COMMUNICATOR = 2, /* The same, for `mpi_communicator`. */
  EDDYLINE_TRANSPORT = 3         /* Of any other MPI, through `send` and `receive`. Rank 0 solves for all. */
} eddyline_ranks;

typedef struct {
  size_t size;
  const char* device;        /* "auto", the default, "cpu" or "gpu". */
  const char* settings_file; /* Trilinos XML or AmgX settings. By default, CG with algebraic multigrid. */
  size_t memory_limit;       /* The most bytes to take on the device. */
  int32_t single_matrix;     /* Saves the memory that makes new values cheap. */
  int32_t quiet;             /* Otherwise rank 0 writes notes and warnings to standard error. */
  int32_t ranks;             /* An `eddyline_ranks`. */
  int32_t mpi_communicator;  /* From MPI_Comm_c2f. */
  /* This many consecutive ranks of a node merge their rows, and the first of them solves. By default, a node has a
   * solver for each of its GPUs, or on the CPU for each rank. */
  int32_t ranks_per_solver;

  /* For EDDYLINE_TRANSPORT. Both functions may block, and return zero on success. */
  int32_t rank;
  int32_t rank_count;
  int (*send)(void* context, int to_rank, const void* data, size_t bytes);
  int (*receive)(void* context, int from_rank, void* data, size_t bytes);
  void* context;
} eddyline_options;

/* A rank's rows in compressed sparse rows, with both triangles. Entries may come in any order, and add up. */
typedef struct {
  size_t size;
  int32_t rows;
  const int32_t* row_start; /* rows + 1, from zero. */
  const int32_t* columns;   /* Global numbers. */
  const int64_t* columns64; /* Instead of `columns`. */
  const double* values;
} eddyline_csr;

/* A rank's part of a symmetric matrix, as OpenFOAM's lduMatrix holds it. */
typedef struct {
  size_t size;
  int32_t cells;
  int32_t faces;
  const int32_t* lower_cell; /* Of each face. */
  const int32_t* upper_cell;
  const double* diagonal;
  const double* upper;

  /* The faces of all processor and cyclic patches, each from both of its sides. */
  int32_t couplings;
  const int32_t* coupled_cell;
  const int32_t* neighbour_rank;
  const int32_t* neighbour_cell; /* As that rank numbers its cells. */
  const double* coupling;        /* As in interfaceBouCoeffs: the matrix has its negative. */
} eddyline_ldu;

typedef enum {
  EDDYLINE_NORM_2 = 0,
  EDDYLINE_NORM_1 = 1,
  EDDYLINE_NORM_MAX = 2,
  EDDYLINE_NORM_OPENFOAM = 3 /* The 1-norm over OpenFOAM's normalisation factor. */
} eddyline_norm;

/* A solve has converged once the norm of b - A x meets either bound. */
typedef struct {
  size_t size;
  int32_t norm; /* An `eddyline_norm`. */
  int32_t min_iterations;
  int32_t max_iterations; /* By default, that of the settings. */
  double absolute;
  double relative; /* To the residual of the first guess. */
} eddyline_stop;

typedef struct {
  size_t size;
  int32_t iterations;
  int32_t singular_regions; /* Connected regions whose rows sum to zero. In each, x has a mean of zero. */
  double initial_residual;
  double residual;      /* Recomputed from x. */
  int64_t set_ups;      /* Of the preconditioner, since the pattern was set: in full, */
  int64_t updates;      /* and from new values on the device. */
  int64_t device_bytes; /* Held by the first solver. */
} eddyline_report;

/* Such as "0.1.0". */
const char* eddyline_version(void);
/* Why this thread's last call did not return EDDYLINE_OK. It is valid until the next call. */
const char* eddyline_last_error(void);
/* Whether the process has started the very MPI that the library was built with. */
int eddyline_shares_mpi(void);

/* `options` may be null. */
eddyline_status eddyline_create(const eddyline_options* options, eddyline_solver** solver);
/* Collective. It takes null too. */
void eddyline_destroy(eddyline_solver* solver);

/* A pattern and its first values. */
eddyline_status eddyline_set_csr(eddyline_solver* solver, const eddyline_csr* matrix);
eddyline_status eddyline_set_ldu(eddyline_solver* solver, const eddyline_ldu* matrix);
/* New values on that pattern. */
eddyline_status eddyline_update_csr(eddyline_solver* solver, const double* values);
eddyline_status eddyline_update_ldu(eddyline_solver* solver, const double* diagonal, const double* upper,
                                    const double* coupling);

/* The rule of the settings file, or else a relative 1e-8 in the 2-norm. */
eddyline_status eddyline_default_stop(eddyline_solver* solver, eddyline_stop* stop);
/* x brings the first guess. Without `stop` the default holds, and `report` may be null too. */
eddyline_status eddyline_solve(eddyline_solver* solver, const double* b, const eddyline_stop* stop, double* x,
                               eddyline_report* report);
/* Writes what that solve would be given into a folder, for `eddyline solve FOLDER`. */
eddyline_status eddyline_dump(eddyline_solver* solver, const double* b, const eddyline_stop* stop, const double* x,
                              const char* folder);

/* Host memory that the solver's GPU reads and writes at the full speed of the bus. It ends with the solver at the
 * latest. */
eddyline_status eddyline_allocate(eddyline_solver* solver, size_t bytes, void** memory);
void eddyline_free(eddyline_solver* solver, void* memory);

#ifdef __cplusplus
}
#endif
#endif
