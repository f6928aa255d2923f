/// A body that a block grid is cut by.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "core/error.hpp"
#include "core/math/tensor.hpp"

namespace eddyline {

class Solid;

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

bool contains(const Solid& solid, const Vec3& point);

struct NamedSolid {
  std::string name;
  Place place;  ///< For warnings.
  std::shared_ptr<const Solid> shape;
};

}  // namespace eddyline
