/// Triangles of simple bodies, and STL files of them.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/math/tensor.hpp"

namespace eddyline {

/// The corners of each run anticlockwise, seen from outside.
using Facets = std::vector<std::array<Vec3, 3>>;

/// The cube from -1 to 1 with `divisions` squares along each edge, and each point moved by `map`.
template <class Map>
Facets mapped_cube_facets(int divisions, const Map& map) {
  Facets facets;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const int sign = side % 2 * 2 - 1;
    const auto point = [&](int i, int j) {
      Vec3 x{};
      x[axis] = sign;
      x[(axis + 1) % 3] = static_cast<Real>(sign * (2 * i - divisions)) / divisions;
      x[(axis + 2) % 3] = static_cast<Real>(2 * j - divisions) / divisions;
      return map(x);
    };
    for (int i = 0; i < divisions; ++i) {
      for (int j = 0; j < divisions; ++j) {
        facets.push_back({point(i, j), point(i + 1, j), point(i + 1, j + 1)});
        facets.push_back({point(i, j), point(i + 1, j + 1), point(i, j + 1)});
      }
    }
  }
  return facets;
}

inline Facets cuboid_facets(const Vec3& lower, const Vec3& upper, int divisions = 1) {
  return mapped_cube_facets(divisions, [&](Vec3 x) {
    for (int axis = 0; axis < 3; ++axis) x[axis] = std::lerp(lower[axis], upper[axis], (x[axis] + 1) / 2);
    return x;
  });
}

/// 12 divisions^2 triangles with their corners on the sphere. They lack about 1.5 / divisions^2 of its volume.
inline Facets sphere_facets(const Vec3& centre, Real radius, int divisions = 24) {
  return mapped_cube_facets(divisions, [&](const Vec3& x) { return centre + radius / norm(x) * x; });
}

inline Facets inside_out(Facets facets) {
  for (auto& facet : facets) std::swap(facet[1], facet[2]);
  return facets;
}

inline Facets joined(Facets first, const Facets& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// With all digits.
inline std::string ascii_stl(const Facets& facets) {
  std::string text = "solid body\n";
  for (const auto& facet : facets) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const Vec3& x : facet) text += fmt::format("vertex {} {} {}\n", x[0], x[1], x[2]);
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid body\n";
}

inline std::string binary_stl(const Facets& facets, std::string header = {}) {
  std::string bytes = std::move(header);
  bytes.resize(80, ' ');
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(static_cast<std::uint32_t>(facets.size()));
  for (const auto& facet : facets) {
    for (const Vec3& x : {Vec3{}, facet[0], facet[1], facet[2]}) {
      for (const Real component : x.component) append(static_cast<float>(component));
    }
    append(std::uint16_t{0});
  }
  return bytes;
}

}  // namespace eddyline
