/// The shares of cells and faces that lie where a function is negative.
#pragma once

#include <functional>

#include "discretization/fields/device_function.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline::blocks {

using SignedFunction = std::function<Real(const Vec3&)>;

struct BoxCorners;

class RegionFractions {
 public:
  /// The boxes are the cells of lattices, given by their lower corners, which must outlive this. `extent` is zero along
  /// the axes on which they are flat, and otherwise one.
  RegionFractions(Device& device, const UnsteadyFunction& region, const Points& boxes, const Coordinates& extent);

  /// They are exact for a plane. Where the function is not linear, a box is halved three times. Where it is not a
  /// number, neither is the fraction, and the result is false.
  bool find(Real time, View<Real> fractions);

  bool varies_in_time() const { return region_.varies_in_time(); }
  /// Of the last call.
  BoxCorners corners() const;

 private:
  bool find_on_host(Real time, View<Real> fractions) const;

  Device* device_;
  DeviceFunction region_;
  Points boxes_;
  Coordinates extent_;
  Points nodes_;
  Array<Real> node_values_;
};

}  // namespace eddyline::blocks
