#include "meshes/solids/solid.hpp"

namespace eddyline {
namespace {

class FormulaSolid : public Solid {
 public:
  explicit FormulaSolid(std::function<Real(const Vec3&)> function) : function_(std::move(function)) {}

  bool contains(const Vec3& point) const override { return function_(point) < 0; }

 private:
  std::function<Real(const Vec3&)> function_;
};

}  // namespace

std::vector<std::uint8_t> Solid::contains_each(const GridLines& lines) const {
  std::vector<std::uint8_t> inside;
  inside.reserve(lines[0].size() * lines[1].size() * lines[2].size());
  for (const Real z : lines[2]) {
    for (const Real y : lines[1]) {
      for (const Real x : lines[0]) inside.push_back(contains({x, y, z}) ? 1 : 0);
    }
  }
  return inside;
}

/// By bisection, to 3e-8 of the path's length.
std::optional<Real> Solid::entry(const Vec3& start, int axis, Real end) const {
  Vec3 point = start;
  point[axis] = end;
  if (contains(start) || !contains(point)) return std::nullopt;
  Real outside = start[axis];
  Real inside = end;
  for (int halving = 0; halving < 24; ++halving) {
    point[axis] = (outside + inside) / 2;
    (contains(point) ? inside : outside) = point[axis];
  }
  return (outside + inside) / 2;
}

std::shared_ptr<const Solid> solid_where_negative(std::function<Real(const Vec3&)> function) {
  return std::make_shared<FormulaSolid>(std::move(function));
}

}  // namespace eddyline
