#include <fmt/core.h>

#include "core/spelling.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/io/openfoam/patch_groups.hpp"
#include "meshes/io/openfoam/polymesh.hpp"
#include "meshes/unstructured/boundaries.hpp"

namespace eddyline {
namespace {

std::filesystem::path polymesh_folder(const std::filesystem::path& given) {
  std::error_code ignored;
  for (const std::filesystem::path& folder : {given / "constant" / "polyMesh", given / "polyMesh", given}) {
    if (exists(folder / "points", ignored) || exists(folder / "points.gz", ignored)) return folder;
  }
  throw InputError({}, "there is no polyMesh here: no file 'points' in this folder, polyMesh or constant/polyMesh",
                   "run blockMesh, or reconstructParMesh for a decomposed case");
}

void require_supported(const FoamPatch& patch) {
  constexpr std::array<std::string_view, 8> types{"patch", "wall",   "symmetry",    "symmetryPlane",
                                                  "empty", "cyclic", "mappedPatch", "mappedWall"};
  if (std::ranges::find(types, patch.type) != types.end()) return;
  throw InputError(
      patch.place, fmt::format("patch '{}' has the type '{}', which is not supported", patch.name, patch.type),
      patch.type.starts_with("processor")
          ? "join the parts with reconstructParMesh"
          : "the types are patch, wall, symmetry, symmetryPlane, empty, cyclic, mappedPatch and mappedWall");
}

void read_patches(const std::filesystem::path& path, PolyMesh& mesh) {
  FoamFile file(path);
  mesh.patches = file.patches();
  std::erase_if(mesh.patches, [](const FoamPatch& patch) { return patch.size == 0; });
  auto next = std::ssize(mesh.neighbour);
  for (const FoamPatch& patch : mesh.patches) {
    require_supported(patch);
    if (patch.start != next) {
      throw InputError(patch.place, fmt::format("patch '{}' starts at face {}, but the next free face is {}",
                                                patch.name, patch.start, next));
    }
    next += patch.size;
  }
  if (next != mesh.faces.size())
    file.fail(fmt::format("the patches end at face {}, but there are {} faces", next, mesh.faces.size()));
}

void read_cells_of_faces(const std::filesystem::path& folder, PolyMesh& mesh) {
  const Index faces = mesh.faces.size();  // There are fewer cells than that.
  FoamFile owner(folder / "owner");
  mesh.owner = owner.labels({0, faces});
  if (std::ssize(mesh.owner) != faces)
    owner.fail(fmt::format("there are {} owners for {} faces", mesh.owner.size(), faces));

  FoamFile neighbour(folder / "neighbour");
  mesh.neighbour = neighbour.labels({no_index, faces});
  while (!mesh.neighbour.empty() && mesh.neighbour.back() == no_index) mesh.neighbour.pop_back();  // Old files pad it.
  if (std::ssize(mesh.neighbour) > faces || std::ranges::count(mesh.neighbour, no_index) > 0) {
    neighbour.fail("the faces that have a neighbour are not the first of the faces");
  }
  for (const auto* cells : {&mesh.owner, &mesh.neighbour}) {
    for (const Index cell : *cells) mesh.cell_count = std::max(mesh.cell_count, cell + 1);
  }
}

void add_solid(const PolyMesh& mesh, MeshParts& parts) {
  parts.points = mesh.points;
  const Index faces = mesh.faces.size();
  std::vector<Index> sides(faces + mesh.neighbour.size());  // Each face for its owner, and then for its neighbour.
  std::iota(sides.rbegin(), sides.rend(), 0);
  const auto cell_of = [&](Index side) { return side < faces ? mesh.owner[side] : mesh.neighbour[side - faces]; };
  const Ragged<Index> cell_sides = group_by(sides, mesh.cell_count, cell_of);
  Ragged<Index> surface;
  for (Index cell = 0; cell < mesh.cell_count; ++cell) {
    surface.start.resize(1);
    surface.values.clear();
    for (const Index side : cell_sides[cell]) {
      const Index face = side % faces;
      surface.append(mesh.faces[face]);
      if (mesh.owner[face] != cell) std::reverse(surface.values.end() - mesh.faces.length(face), surface.values.end());
    }
    parts.add_polyhedron(surface);
  }
  for (const FoamPatch& patch : mesh.patches) {
    const Index boundary = parts.add_boundary(patch.name);
    for (Index face = patch.start; face < patch.faces().end; ++face) parts.name_face(boundary, mesh.faces[face]);
  }
}

/// Patches may ask for more than the given tolerance.
void join_cyclic_patches(const std::vector<FoamPatch>& patches, Real tolerance, Mesh& mesh) {
  const auto boundary_named = [&](const std::string& name) {
    const auto found = std::ranges::find(mesh.boundary_names, name);
    if (found != mesh.boundary_names.end()) return static_cast<Index>(found - mesh.boundary_names.begin());
    throw InputError({}, fmt::format("the neighbourPatch '{}' is missing or has no faces", name),
                     "a cyclic patch that holds both sides is split by foamUpgradeCyclics");
  };
  for (const FoamPatch& patch : patches) tolerance = std::max(tolerance, patch.tolerance);
  std::vector<Index> paired;
  for (const FoamPatch& patch : patches) {
    if (patch.type != "cyclic") continue;
    try {
      const std::vector<Index> faces =
          pair_boundaries(boundary_named(patch.name), boundary_named(patch.partner), tolerance, mesh);
      paired.insert(paired.end(), faces.begin(), faces.end());
    } catch (const InputError& error) {
      throw InputError(patch.place, error.what(), error.hint());
    }
  }
  snap_twins(paired, tolerance, mesh);
}

}  // namespace

PatchGroups read_patch_groups(const std::filesystem::path& mesh) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(mesh, ignored);
  if (!is_folder && lower_case(mesh.extension().string()) != ".foam") return {};
  PatchGroups groups;
  FoamFile file(polymesh_folder(is_folder ? mesh : mesh.parent_path()) / "boundary");
  for (const FoamPatch& patch : file.patches()) {
    for (const std::string& group : patch.groups) {
      std::vector<std::string>& members = groups[group];
      if (patch.size > 0) members.push_back(patch.name);
    }
  }
  return groups;
}

Mesh read_polymesh(const std::filesystem::path& folder, Real periodic_tolerance) {
  const std::filesystem::path files = polymesh_folder(folder);
  PolyMesh source{.points = FoamFile(files / "points").points()};
  source.faces = FoamFile(files / "faces").faces(static_cast<Index>(source.points.size()));
  read_cells_of_faces(files, source);
  read_patches(files / "boundary", source);

  MeshParts parts{.inner_faces = MeshParts::InnerFaces::are_baffles};
  std::optional<Flattening> flattening;
  if (std::ranges::count(source.patches, "empty", &FoamPatch::type) > 0) {
    flattening = flatten(source, parts);
  } else {
    add_solid(source, parts);
  }
  Mesh mesh = assemble(std::move(parts));
  mesh.flattening = std::move(flattening);
  join_cyclic_patches(source.patches, periodic_tolerance, mesh);
  return mesh;
}

}  // namespace eddyline
