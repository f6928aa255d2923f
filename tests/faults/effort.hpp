#pragma once

#include <cstdlib>

namespace eddyline {

/// What a test multiplies its trials by.
inline int effort() {
  const char* given = std::getenv("EDDYLINE_EFFORT");
  return given != nullptr ? std::atoi(given) : 1;
}

}  // namespace eddyline
