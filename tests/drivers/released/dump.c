/* Dumps the system (-1, 2, -1) x = 1, which x_i = i (6 - i) / 2 solves, with a guess and a stopping rule. */

#include <eddyline/solver.h>

int main(void) {
  const int32_t row_start[] = {0, 2, 5, 8, 11, 13};
  const int32_t columns[] = {0, 1, 0, 1, 2, 1, 2, 3, 2, 3, 4, 3, 4};
  const double values[] = {2, -1, -1, 2, -1, -1, 2, -1, -1, 2, -1, -1, 2};
  const double b[] = {1, 1, 1, 1, 1};
  const double guess[] = {0.5, 1, 1.5, 1, 0.25};
  const eddyline_csr matrix = {
      .size = sizeof matrix, .rows = 5, .row_start = row_start, .columns = columns, .values = values};
  const eddyline_stop stop = {
      .size = sizeof stop, .norm = EDDYLINE_NORM_OPENFOAM, .max_iterations = 20, .relative = 1e-10};
  eddyline_solver* solver = 0;
  return eddyline_create(0, &solver) || eddyline_set_csr(solver, &matrix) ||
         eddyline_dump(solver, b, &stop, guess, "dump");
}
