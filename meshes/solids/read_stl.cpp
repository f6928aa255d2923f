#include "meshes/solids/read_stl.hpp"

#include <fmt/core.h>

#include <cstring>
#include <numbers>

#include "core/scanner.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"
#include "meshes/solids/triangle_solid.hpp"

namespace eddyline {
namespace {

constexpr std::size_t header_bytes = 84;  // The last four hold the count of triangles.
constexpr std::size_t record_bytes = 50;  // The normal and the corners as floats, and two spare bytes.

template <class T>
T value_at(std::string_view bytes, std::size_t position) {
  T value{};
  std::memcpy(&value, bytes.data() + position, sizeof value);
  return value;
}

std::size_t stated_count(std::string_view bytes) { return value_at<std::uint32_t>(bytes, header_bytes - 4); }

/// Some programs pad the file.
bool has_binary_length(std::string_view bytes) {
  return bytes.size() >= header_bytes && (bytes.size() - header_bytes) / record_bytes == stated_count(bytes);
}

std::vector<Triangle> read_binary(std::string_view bytes, const Place& place) {
  std::vector<Triangle> triangles(stated_count(bytes));
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    for (int k = 0; k < 9; ++k) {
      const auto value = value_at<float>(bytes, header_bytes + t * record_bytes + (3 + k) * sizeof(float));
      if (!std::isfinite(value)) throw InputError(place, fmt::format("a corner of triangle {} is not finite", t + 1));
      triangles[t][k / 3][k % 3] = value;
    }
  }
  return triangles;
}

[[noreturn]] void refuse_binary(std::string_view bytes, const Place& place) {
  throw InputError(place,
                   bytes.size() < header_bytes
                       ? fmt::format("the file has {} bytes, too few for a binary STL", bytes.size())
                       : fmt::format("the file has {} bytes, but a binary STL of {} triangles has {}", bytes.size(),
                                     stated_count(bytes), header_bytes + stated_count(bytes) * record_bytes),
                   "it may have been cut short, or be no STL file; an ASCII one must not be saved as UTF-16");
}

bool accept(Scanner& scanner, std::string_view keyword) {
  const std::string_view next = scanner.peek();
  return lower_case(next) == keyword && scanner.accept(next);
}

void expect(Scanner& scanner, std::string_view keyword) {
  if (!accept(scanner, keyword)) scanner.fail_on(scanner.word(), fmt::format("'{}'", keyword));
}

Triangle read_facet(Scanner& scanner) {
  if (accept(scanner, "normal")) {
    for (int k = 0; k < 3; ++k) scanner.word();  // That of a flat triangle is often "nan".
  }
  expect(scanner, "outer");
  expect(scanner, "loop");
  Triangle triangle{};
  for (Vec3& corner : triangle) {
    expect(scanner, "vertex");
    for (Real& component : corner.component) component = scanner.number<Real>();
  }
  expect(scanner, "endloop");
  expect(scanner, "endfacet");
  return triangle;
}

std::vector<Triangle> read_ascii(Scanner scanner) {
  std::vector<Triangle> triangles;
  while (!scanner.peek().empty()) {
    expect(scanner, "solid");
    scanner.skip_line();
    while (accept(scanner, "facet")) triangles.push_back(read_facet(scanner));
    if (!accept(scanner, "endsolid")) scanner.fail_on(scanner.word(), "'facet' or 'endsolid'");
    scanner.skip_line();
  }
  return triangles;
}

/// Exact for quarter turns, so that a side on a grid plane stays on one.
Tensor<Real, 3> rotation_about(int axis, Real degrees) {
  const Real angle = std::fmod(degrees, 360) * std::numbers::pi / 180;
  const auto tidy = [&](Real value) { return std::fmod(degrees, 90) == 0 ? std::round(value) : value; };
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  Tensor<Real, 3> R{};
  R[axis][axis] = 1;
  R[u][u] = R[v][v] = tidy(std::cos(angle));
  R[v][u] = tidy(std::sin(angle));
  R[u][v] = -R[v][u];
  return R;
}

/// Returns the new bounds. The products are fused explicitly, so that equal corners stay equal.
Bounds place(const Placement& placement, std::vector<Triangle>& triangles) {
  Tensor<Real, 3> A = placement.scale * rotation_about(0, placement.rotation[0]);
  for (const int axis : {1, 2}) A = product(rotation_about(axis, placement.rotation[axis]), A);
  Bounds bounds;
  for (Triangle& triangle : triangles) {
    for (Vec3& corner : triangle) {
      Vec3 moved = placement.translation;
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) moved[i] = std::fma(A[i][j], corner[j], moved[i]);
      }
      corner = moved;
      bounds.include(moved);
    }
  }
  return bounds;
}

}  // namespace

bool is_stl(const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename().string());
  return name.ends_with(".stl") || name.ends_with(".stl.gz");
}

std::vector<Triangle> read_stl(const std::filesystem::path& file) {
  const Place place{file.string()};
  std::string bytes = read_file(file);
  const bool is_binary = has_binary_length(bytes);
  if (!is_binary && bytes.substr(0, header_bytes).find('\0') != std::string::npos) refuse_binary(bytes, place);
  std::vector<Triangle> triangles = is_binary ? read_binary(bytes, place) : read_ascii({file, std::move(bytes)});
  if (triangles.empty()) throw InputError(place, "the file holds no triangles", "select the body before exporting it");
  return triangles;
}

std::shared_ptr<const Solid> read_solid(const std::filesystem::path& file, const Placement& placement, int dimension) {
  if (!(placement.scale > 0)) throw InputError({file.string()}, "a solid's 'scale' must be positive");
  std::vector<Triangle> triangles = read_stl(file);
  const Bounds bounds = place(placement, triangles);
  if (!std::isfinite(square(square(bounds.longest_side())) + norm(bounds.lower))) {
    throw InputError({file.string()}, "the solid's coordinates are too large",
                     "check 'scale', 'rotate' and 'translate'");
  }
  if (dimension == 2) {
    const Real middle = (bounds.lower[2] + bounds.upper[2]) / 2;
    for (Triangle& triangle : triangles) {
      for (Vec3& corner : triangle) corner[2] -= middle;
    }
  }
  auto solid = std::make_shared<TriangleSolid>(make_surface(std::move(triangles)), dimension);
  if (solid->surface().triangles.empty()) {
    throw InputError({file.string()}, "the solid has no section halfway up its extent along z, which a 2D case takes",
                     "extrude the outline along z, or turn the body with 'rotate'");
  }
  return solid;
}

}  // namespace eddyline
