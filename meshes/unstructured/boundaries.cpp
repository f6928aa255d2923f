#include "meshes/unstructured/boundaries.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "core/error.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

namespace {

Real extent_of(const Mesh& mesh, Index face) { return bounds_of(mesh.points, mesh.face_points[face]).longest_side(); }

Index nearest_point(const Mesh& mesh, Index face, const Vec3& position) {
  return std::ranges::min(mesh.face_points[face], {}, [&](Index point) { return norm(mesh.points[point] - position); });
}

/// The largest distance from a shifted point of `face` to the nearest of `other`, if the two can be twins at all.
Real mismatch(const Mesh& mesh, Index face, Index other, const Vec3& shift) {
  if (mesh.face_points.length(face) != mesh.face_points.length(other) ||
      dot(mesh.face_area[face], mesh.face_area[other]) >= 0) {
    return std::numeric_limits<Real>::infinity();
  }
  Real largest = 0;
  for (const Index point : mesh.face_points[face]) {
    const Vec3 image = mesh.points[point] + shift;
    largest = std::max(largest, norm(mesh.points[nearest_point(mesh, other, image)] - image));
  }
  return largest;
}

/// All faces of one boundary, and their sums.
struct Surface {
  std::vector<Index> faces;
  Real area = 0;
  Vec3 area_vector{};
  Vec3 centre{};
};

Surface surface_of(const Mesh& mesh, Index boundary) {
  Surface surface;
  Vec3 moment{};
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] != boundary) continue;
    surface.faces.push_back(face);
    const Real area = norm(mesh.face_area[face]);
    surface.area += area;
    surface.area_vector += mesh.face_area[face];
    moment += area * (mesh.face_centre[face] - mesh.face_centre[surface.faces.front()]);
  }
  if (!surface.faces.empty()) surface.centre = mesh.face_centre[surface.faces.front()] + moment / surface.area;
  return surface;
}

/// The distinct translations between twins. Pairs that share points must use the very same one.
class Periods {
 public:
  Periods(const Mesh& mesh, Real tolerance) : mesh_(mesh), tolerance_(tolerance) {}

  /// Counts the pair of `face` into the mean of its translation.
  void include(Index face) {
    const std::size_t found = find(face);
    if (found == periods_.size()) periods_.push_back({step(face), extent_of(mesh_, face)});
    Period& period = periods_[found];
    period.deviations += sign(face, period) * step(face) - period.first;
    ++period.count;
  }

  /// The mean translation from `face`, which was included, to its twin.
  Vec3 shift(Index face) const {
    const Period& period = periods_[find(face)];
    return sign(face, period) * (period.first + period.deviations / period.count);
  }

 private:
  struct Period {
    Vec3 first;
    Real first_extent;
    Vec3 deviations{};
    Index count = 0;
  };

  Vec3 step(Index face) const { return mesh_.face_centre[mesh_.twin[face]] - mesh_.face_centre[face]; }
  Real sign(Index face, const Period& period) const { return dot(step(face), period.first) < 0 ? -1 : 1; }

  std::size_t find(Index face) const {
    const auto fits = [&](const Period& period) {
      return norm(sign(face, period) * step(face) - period.first) <=
             2 * tolerance_ * (extent_of(mesh_, face) + period.first_extent);
    };
    return std::ranges::find_if(periods_, fits) - periods_.begin();
  }

  const Mesh& mesh_;
  Real tolerance_;
  std::vector<Period> periods_;
};

struct Image {
  Index point;
  Vec3 shift;
};

/// For each point of a periodic face, the points that it is paired with.
using Images = std::unordered_map<Index, std::vector<Image>>;

Images images_of_points(const Mesh& mesh, Real tolerance) {
  Periods periods(mesh, tolerance);
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.twin[face] > face) periods.include(face);
  }
  Images images;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.twin[face] < face) continue;
    const Vec3 shift = periods.shift(face);
    for (const Index point : mesh.face_points[face]) {
      const Index image = nearest_point(mesh, mesh.twin[face], mesh.points[point] + shift);
      if (std::ranges::count(images[point], image, &Image::point) > 0) continue;
      images[point].push_back({image, shift});
      images[image].push_back({point, -shift});
    }
  }
  return images;
}

/// Places every point that pairs lead to from `root`, and takes them all out of `images`.
void place_images(Index root, Images& images, std::vector<Vec3>& points) {
  std::vector<std::pair<Index, Vec3>> pending{{root, points[root]}};
  while (!pending.empty()) {
    const auto [point, position] = pending.back();
    pending.pop_back();
    const auto entry = images.extract(point);
    if (entry.empty()) continue;
    points[point] = position;
    for (const Image& image : entry.mapped()) pending.emplace_back(image.point, position + image.shift);
  }
}

}  // namespace

void pair_faces(std::span<const Index> faces, std::span<const Index> candidates, const Vec3& shift, Real tolerance,
                Mesh& mesh) {
  // Candidates are sorted along a direction that no grid is likely to be normal to, so a thin slab holds few of them.
  constexpr Vec3 direction{0.3719273, 0.5286411, 0.6093857};  // Shorter than 1.
  std::vector<std::pair<Real, Index>> sorted;
  for (const Index face : candidates) sorted.emplace_back(dot(direction, mesh.face_centre[face]), face);
  std::ranges::sort(sorted);

  std::unordered_map<Index, Index> face_of_image;
  for (const Index face : faces) {
    const Real distance = tolerance * extent_of(mesh, face);
    const Real height = dot(direction, mesh.face_centre[face] + shift);
    Index image = no_index;
    auto entry = std::ranges::lower_bound(sorted, std::pair(height - distance, no_index));
    for (Real least = distance; entry != sorted.end() && entry->first <= height + distance; ++entry) {
      const Real gap = mismatch(mesh, face, entry->second, shift);
      if (gap > least) continue;
      image = entry->second;
      least = gap;
    }
    if (image != no_index && mesh.twin[image] == no_index && face_of_image.emplace(image, face).second) continue;
    throw InputError({},
                     fmt::format("the face of '{}' at {} has no periodic partner at {}",
                                 mesh.boundary_names[mesh.face_boundary[face]],
                                 position_text(mesh.face_centre[face], mesh.dimension),
                                 position_text(mesh.face_centre[face] + shift, mesh.dimension)),
                     fmt::format("both sides need the same surface mesh, to within {:g} of a face's size", tolerance));
  }
  for (const auto& [image, face] : face_of_image) {
    mesh.twin[face] = image;
    mesh.twin[image] = face;
  }
}

std::vector<Index> pair_boundaries(Index boundary, Index partner, Real tolerance, Mesh& mesh) {
  const Surface from = surface_of(mesh, boundary);
  const Surface to = surface_of(mesh, partner);
  const auto refuse = [&](const std::string& cause) {
    throw InputError({}, fmt::format("'{}' around {} and '{}' around {} cannot be periodic: {}",
                                     mesh.boundary_names[boundary], position_text(from.centre, mesh.dimension),
                                     mesh.boundary_names[partner], position_text(to.centre, mesh.dimension), cause));
  };
  if (from.faces.size() != to.faces.size())
    refuse(fmt::format("they have {} and {} faces", from.faces.size(), to.faces.size()));

  const auto has_twin = [&](Index face) { return mesh.twin[face] != no_index; };
  const auto is_paired = [&](Index face) { return has_twin(face) && mesh.face_boundary[mesh.twin[face]] == partner; };
  if (std::ranges::all_of(from.faces, is_paired)) return {};
  if (boundary == partner) refuse("they are the same boundary");
  if (std::ranges::any_of(from.faces, has_twin) || std::ranges::any_of(to.faces, has_twin)) {
    refuse("some of their faces have a partner already");
  }
  if (norm(cross(from.area_vector, to.area_vector)) > std::max(1e-3, 4 * tolerance) * from.area * to.area ||
      dot(from.area_vector, to.area_vector) > 1e-3 * from.area * to.area) {
    refuse("one is rotated against the other, and only translations are supported");
  }
  pair_faces(from.faces, to.faces, to.centre - from.centre, tolerance, mesh);
  return from.faces;
}

void snap_twins(std::span<const Index> paired, Real tolerance, Mesh& mesh) {
  if (paired.empty()) return;
  Images images = images_of_points(mesh, tolerance);
  for (const Index face : paired) {
    for (const Index point : mesh.face_points[face]) place_images(point, images, mesh.points);
  }
  // Earlier pairs follow, since the mean of their translation may have changed.
  for (Index point = 0; !images.empty(); ++point) {
    if (images.contains(point)) place_images(point, images, mesh.points);
  }
  update_geometry(mesh);
}

void make_periodic(Mesh& mesh, Index boundary, Index partner, Real tolerance) {
  snap_twins(pair_boundaries(boundary, partner, tolerance, mesh), tolerance, mesh);
}

Index select_boundary(Mesh& mesh, const std::string& name, const std::function<bool(const Vec3& face_centre)>& where) {
  const auto boundary = static_cast<Index>(std::ranges::find(mesh.boundary_names, name) - mesh.boundary_names.begin());
  Index selected = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] == no_index || mesh.twin[face] != no_index || !where(mesh.face_centre[face])) continue;
    mesh.face_boundary[face] = boundary;
    ++selected;
  }
  if (boundary == std::ssize(mesh.boundary_names)) {
    mesh.boundary_names.push_back(name);
    mesh.boundary_numbers.push_back(0);
  }
  return selected;
}

}  // namespace eddyline
