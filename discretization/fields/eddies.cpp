#include "discretization/fields/eddies.hpp"

#include <cmath>
#include <numbers>

#include "core/math/random.hpp"
#include "discretization/input/section.hpp"

namespace eddyline {

std::optional<Eddies> Eddies::read(const Section& section, const std::string& size) {
  const std::string length = size + "_length";
  if (section.has(size)) return Eddies{section.number(length), static_cast<std::uint64_t>(section.number("seed"))};
  for (const std::string& key : {length, std::string("seed")}) section.refuse(key, "has no effect without " + size);
  return {};
}

/// Each wave comes with its copies under a rotation that swaps the axes, which gives all components the same variance.
std::vector<Mode> random_modes(const Eddies& eddies, int dimension) {
  constexpr Real half_turn = std::numbers::pi;
  auto draw = [&, drawn = std::uint64_t{0}]() mutable { return random_number(eddies.seed, drawn++); };
  const auto direction = [&] {
    const Real z = dimension == 3 ? draw() : 0;
    const Real angle = half_turn * draw();
    return Vec3{std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
  };
  const auto turned = [&](const Vec3& v) { return dimension == 3 ? Vec3{v[1], v[2], v[0]} : Vec3{-v[1], v[0]}; };

  std::vector<Mode> modes;
  Real variance = 0;
  while (modes.size() < mode_count) {
    const Real k = std::pow(4.0, static_cast<Real>(modes.size()) / (mode_count - dimension));
    const Vec3 along = direction();
    const Vec3 across = cross(along, dimension == 3 ? direction() : Vec3{0, 0, 1});
    Mode mode{(2 * half_turn * k / eddies.length) * along, across / (norm(across) * std::cbrt(k))};
    variance += dot(mode.amplitude, mode.amplitude) / 2;
    for (int copy = 0; copy < dimension; ++copy) {
      mode = {turned(mode.wave), turned(mode.amplitude), half_turn * draw()};
      modes.push_back(mode);
    }
  }
  for (Mode& mode : modes) mode.amplitude *= 1 / std::sqrt(variance);
  return modes;
}

}  // namespace eddyline
