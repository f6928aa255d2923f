#include "discretization/boundaries/face_values.hpp"

#include "discretization/fields/vectors.hpp"

namespace eddyline {

FaceValues::FaceValues(Device& device, const std::vector<Vec3>& points, int components)
    : points_(device, std::ssize(points), 3), values_(device, std::ssize(points), components) {
  upload_vectors(points, points_);
}

void FaceValues::add(DeviceFunction function, Range points, Range components) {
  if (points.size() > 0) parts_.push_back({std::move(function), points, components});
}

FieldView<const Real> FaceValues::at(Real time) {
  const Points all{.listed = points_.view()};
  const FieldView<Real> values = values_.view();
  for (const auto& [function, points, components] : parts_) {
    if (time_ && (time_ == time || !function.varies_in_time())) continue;
    function.evaluate(
        all.part(points), time,
        FieldView<Real>{values.component(components.begin).from(points.begin).data, values.stride, components.size()});
  }
  time_ = time;
  return values;
}

}  // namespace eddyline
