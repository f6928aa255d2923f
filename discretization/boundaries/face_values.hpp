#pragma once

#include <optional>
#include <vector>

#include "discretization/fields/device_function.hpp"

namespace eddyline {

/// The values of given functions at points on the boundaries, on the device.
class FaceValues {
 public:
  FaceValues(Device& device, const std::vector<Vec3>& points, int components);

  /// The function gives some components at some points. What none gives is zero.
  void add(DeviceFunction function, Range points, Range components);

  /// They hold until the next call. Only the functions that vary in time are evaluated more than once.
  FieldView<const Real> at(Real time);

 private:
  struct Part {
    DeviceFunction function;
    Range points;
    Range components;
  };

  Field<Real> points_;
  Field<Real> values_;
  std::vector<Part> parts_;
  std::optional<Real> time_;
};

}  // namespace eddyline
