#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "discretization/input/formula.hpp"

namespace eddyline {

/// A name as a user wrote it.
struct Name {
  std::string text;
  Place place;
};

struct NamedPoint {
  Name name;
  Vec3 point{};
};

/// What was read of a case, in that order, and what of it can only be checked against the grid.
struct Transcript {
  struct Setting {
    std::string table;
    std::string text;  ///< "key = value"
  };

  struct Vector {
    Name key;
    int length = 0;
  };

  std::vector<Setting> settings;
  std::vector<Vector> vectors;                    ///< Each must have the grid's dimension.
  std::vector<std::vector<Name>> boundary_lists;  ///< Each must name different boundaries that have faces.
  std::vector<NamedPoint> probes;                 ///< Each must lie in the fluid.
  std::vector<VectorFormula> cell_formulas;       ///< Each must be finite at the centres of all cells.
  VectorFormula initial_velocity;                 ///< Likewise. The flow checks it too, but cannot name its place.
};

}  // namespace eddyline
