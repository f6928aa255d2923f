#pragma once

#include <string>

#include "core/memory/view.hpp"

namespace eddyline {

/// How an array of cells moves to another grid under adaptive mesh refinement (AMR).
enum class Remap {
  none,       ///< It belongs to one grid.
  by_volume,  ///< Its integral is kept.
  by_mass,    ///< Its integral with the density is kept, as a velocity's.
  plic        ///< It is a volume fraction, shared out by the plane of its interface.
};

/// One component of a flow's state, in place on its device.
struct CellArray {
  std::string name;  ///< As in a snapshot.
  Remap remap = Remap::by_volume;
  View<Real> values;
};

}  // namespace eddyline
