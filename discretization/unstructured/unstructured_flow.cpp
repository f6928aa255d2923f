#include "discretization/incompressible/flow.hpp"
