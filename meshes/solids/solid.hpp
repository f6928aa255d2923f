/// A body that a block grid is cut by.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

/// Rising coordinates along each axis. They stand for all points made of them, numbered with x fastest.
using GridLines = std::array<std::vector<Real>, 3>;

/// What a grid asks of a solid. Only `contains` is needed; the rest follows from it unless a solid knows better.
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

/// Applied in this order, about the origin.
struct Placement {
  Real scale = 1;
  Vec3 rotation{};  ///< In degrees: about x, then y, then z.
  Vec3 translation{};
};

/// From an STL file. In 2D it is the section halfway up its extent along z. Throws `InputError`.
std::shared_ptr<const Solid> read_solid(const std::filesystem::path& file, const Placement& placement, int dimension);

/// Where a function is negative. It need be neither a distance nor smooth.
std::shared_ptr<const Solid> solid_where_negative(std::function<Real(const Vec3&)> function);

inline bool contains(const Solid& solid, const Vec3& point) { return solid.contains(point); }

struct NamedSolid {
  std::string name;
  Place place;  ///< For warnings.
  std::shared_ptr<const Solid> shape;
};

}  // namespace eddyline
