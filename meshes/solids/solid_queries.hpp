/// What a grid asks of a solid. Only `contains` is needed; the rest follows from it unless a solid knows better.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "meshes/solids/solid.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

/// Rising coordinates along each axis. They stand for all points made of them, numbered with x fastest.
using GridLines = std::array<std::vector<Real>, 3>;

class Solid {
 public:
  virtual ~Solid() = default;

  virtual bool contains(const Vec3& point) const = 0;
  virtual std::vector<std::uint8_t> contains_each(const GridLines& lines) const;

  /// False only if the region is all inside or all outside.
  virtual bool may_cut(const Bounds& /*region*/) const { return true; }
  /// False only if the region holds none of the surface. It may still hold a hole that counts as closed.
  virtual bool may_touch(const Bounds& /*region*/) const { return true; }

  /// The coordinate at which a path along an axis enters, if it starts outside and ends inside.
  virtual std::optional<Real> entry(const Vec3& start, int axis, Real end) const;
};

}  // namespace eddyline
