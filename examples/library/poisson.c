/* Solves -k u'' = 1 between two walls, for two values of k: in the middle, u = 1 / (8 k). */

#include <eddyline/solver.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 999 };

static void check(eddyline_status status) {
  if (status == EDDYLINE_OK) return;
  fprintf(stderr, "%s\n", eddyline_last_error());
  exit((int)status);
}

int main(void) {
  static int32_t row_start[rows + 1], columns[3 * rows];
  static double values[3 * rows], b[rows], u[rows];
  const double h = 1.0 / (rows + 1);
  int32_t entries = 0;
  for (int32_t row = 0; row < rows; ++row) {
    for (int32_t column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == rows) continue;
      columns[entries] = column;
      values[entries++] = column == row ? 2 : -1;
    }
    row_start[row + 1] = entries;
    b[row] = h * h;
  }

  eddyline_solver* solver = NULL;
  const eddyline_csr matrix = {
      .size = sizeof matrix, .rows = rows, .row_start = row_start, .columns = columns, .values = values};
  eddyline_report report = {.size = sizeof report};
  check(eddyline_create(NULL, &solver));
  check(eddyline_set_csr(solver, &matrix));
  check(eddyline_solve(solver, b, NULL, u, &report));
  printf("k = 1: u(1/2) = %.6f after %d iterations\n", u[rows / 2], report.iterations);

  for (int32_t i = 0; i < entries; ++i) values[i] *= 2;
  check(eddyline_update_csr(solver, values));
  check(eddyline_solve(solver, b, NULL, u, &report));
  printf("k = 2: u(1/2) = %.6f after %d iterations\n", u[rows / 2], report.iterations);

  eddyline_destroy(solver);
  return 0;
}
