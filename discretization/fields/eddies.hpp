#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

/// A field of random eddies.
struct Eddies {
  Real length = 1;  ///< The wavelength of the largest.
  std::uint64_t seed = 0;

  /// Those that belong to the key `size`, if that is given. Their keys are `SIZE_length` and `seed`.
  static std::optional<Eddies> read(const Section& section, const std::string& size);
};

}  // namespace eddyline
