#include "kernels/solvers/solver_settings.hpp"
