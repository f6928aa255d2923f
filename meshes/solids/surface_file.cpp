#include "meshes/solids/surface_file.hpp"

#include <fmt/core.h>

#include <numbers>

#include <map>
#include "core/parallel/threaded_lists.hpp"
#include "core/scanner.hpp"
#include "core/spelling.hpp"
#include "meshes/solids/triangle_solid.hpp"

namespace eddyline {
namespace {

bool has_extension(const std::filesystem::path& file, const std::string& extension) {
  const std::string name = lower_case(file.filename().string());
  return name.ends_with(extension) || name.ends_with(extension + ".gz");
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
  const auto move = [&](Index t, Bounds& bounds) {
    for (Vec3& corner : triangles[t]) {
      Vec3 moved = placement.translation;
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) moved[i] = std::fma(A[i][j], corner[j], moved[i]);
      }
      corner = moved;
      bounds.include(moved);
    }
  };
  Bounds bounds;
  for (const Bounds& part : in_parts<Bounds>(static_cast<Index>(triangles.size()), move)) unite(part, bounds);
  return bounds;
}

std::vector<Scanner> pieces_of(const std::filesystem::path& file, std::string_view text, std::string_view first_word) {
  constexpr std::size_t least_bytes = 1 << 18;
  std::vector<Scanner> pieces;
  do {
    std::size_t end = text.find('\n', least_bytes);
    const auto begins_piece = [&](std::string_view line) {
      return lower_case(line.substr(std::min(line.find_first_not_of(" \t"), line.size()), first_word.size())) ==
             first_word;
    };
    while (end != std::string_view::npos && !begins_piece(text.substr(end + 1))) end = text.find('\n', end + 1);
    const std::size_t length = end == std::string_view::npos ? text.size() : end + 1;
    pieces.emplace_back(file, std::string(text.substr(0, length)));
    text.remove_prefix(length);
  } while (!text.empty());
  return pieces;
}

TriangleList joined(const std::vector<FilePiece>& pieces) {
  TriangleList list;
  std::map<std::string, Index> numbers;
  std::string name;
  const auto extend_part = [&](Offset end) {
    if (end == std::ssize(list.parts.of_triangle)) return;
    const auto [entry, is_new] = numbers.try_emplace(name, static_cast<Index>(numbers.size()));
    if (is_new) list.parts.names.push_back(name);
    list.parts.of_triangle.resize(end, entry->second);
  };
  std::vector<Offset> first{0};
  for (const FilePiece& piece : pieces) {
    for (const FilePiece::PartStart& start : piece.starts) {
      extend_part(first.back() + start.triangle);
      name = start.name;
    }
    first.push_back(first.back() + std::ssize(piece.triangles));
  }
  extend_part(first.back());
  list.triangles = tabulate(static_cast<Index>(first.back()), [&](Offset t) {
    const auto piece = std::ranges::upper_bound(first, t) - first.begin() - 1;
    return pieces[piece].triangles[t - first[piece]];
  });
  return list;
}

}  // namespace

void FilePiece::begin_part(std::string_view name) {
  starts.push_back({std::string(unquoted(trimmed(name))), std::ssize(triangles)});
}

TriangleList read_in_pieces(const std::filesystem::path& file, const std::string& text, std::string_view first_word,
                            const std::function<std::vector<FilePiece>(std::span<Scanner>)>& read) {
  try {
    std::vector<Scanner> pieces = pieces_of(file, text, first_word);
    return joined(read(pieces));
  } catch (const InputError&) {
    Scanner whole(file, text);
    return joined(read({&whole, 1}));
  }
}

bool is_surface_file(const std::filesystem::path& file) {
  return has_extension(file, ".stl") || has_extension(file, ".stlb") || has_extension(file, ".obj");
}

TriangleList read_surface_file(const std::filesystem::path& file) {
  TriangleList surface = has_extension(file, ".obj") ? read_obj(file) : read_stl(file);
  if (!surface.triangles.empty()) return surface;
  throw InputError({file.string()}, "the file holds no triangles", "select the body before exporting it");
}

std::shared_ptr<const Solid> read_solid(const std::filesystem::path& file, const Placement& placement, const Box& box,
                                        FluidSide fluid) {
  if (!(placement.scale > 0)) throw InputError({file.string()}, "a solid's 'scale' must be positive");
  TriangleList content = read_surface_file(file);
  const Bounds bounds = place(placement, content.triangles);
  if (!std::isfinite(square(square(bounds.longest_side())) + norm(bounds.lower))) {
    throw InputError({file.string()}, "the solid's coordinates are too large",
                     "check 'scale', 'rotate' and 'translate'");
  }
  Bounds domain{box.lower, box.upper};
  const Real section = placement.section.value_or((bounds.lower[2] + bounds.upper[2]) / 2);
  if (box.dimension == 2) {
    for (Triangle& triangle : content.triangles) {
      for (Vec3& corner : triangle) corner[2] -= section;
    }
    domain.upper[2] = 1e-6 * (box.upper[0] - box.lower[0]);
    domain.lower[2] = -domain.upper[2];
  }
  auto solid = std::make_shared<TriangleSolid>(make_surface(std::move(content.triangles), std::move(content.parts)),
                                               domain, box.dimension, fluid);
  if (solid->surface().triangles.empty()) {
    throw InputError(
        {file.string()},
        fmt::format("the solid has no section at z = {:.6g}, which a 2D case takes: it spans {:.6g} to {:.6g}", section,
                    bounds.lower[2], bounds.upper[2]),
        "extrude the outline along z, turn the body with 'rotate', or move the plane with 'section'");
  }
  if (solid->is_short_terrain()) {
    throw InputError({file.string()},
                     fmt::format("this terrain ends inside the box, so fluid would pass under it: it spans {} to {}",
                                 position_text(bounds.lower, 3), position_text(bounds.upper, 3)),
                     "make the box no wider than the terrain; for a sheet in the flow, set fluid = \"both\"");
  }
  return solid;
}

}  // namespace eddyline
