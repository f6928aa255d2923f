#pragma once

#include <string>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// A row of the history. Its first column is the step.
struct Readings {
  struct Column {
    std::string name;
    bool is_count = false;
  };

  std::vector<Column> columns;
  std::vector<Real> values;  ///< Empty until the first are taken.
};

}  // namespace eddyline
