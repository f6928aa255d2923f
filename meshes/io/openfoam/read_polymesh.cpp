#include <fmt/core.h>

#include "core/log.hpp"
#include "core/spelling.hpp"
#include "meshes/io/cell_order.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/io/openfoam/patch_groups.hpp"
#include "meshes/io/openfoam/polymesh.hpp"
#include "meshes/unstructured/boundaries.hpp"

namespace eddyline {
namespace {

void require_supported(const FoamPatch& patch) {
  constexpr std::array<std::string_view, 9> types{"patch",  "wall",      "symmetry",    "symmetryPlane", "empty",
                                                  "cyclic", "cyclicAMI", "mappedPatch", "mappedWall"};
  if (std::ranges::find(types, patch.type) != types.end()) return;
  throw InputError(
      patch.place, fmt::format("patch '{}' has the type '{}', which is not supported", patch.name, patch.type),
      patch.type.starts_with("processor")
          ? "join the parts with reconstructParMesh"
          : "the types are patch, wall, symmetry, symmetryPlane, empty, cyclic, cyclicAMI, mappedPatch and mappedWall");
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
  std::vector<Index> cells(2 * mesh.owner.size(), no_index);
  for (std::size_t face = 0; face < mesh.owner.size(); ++face) cells[2 * face] = mesh.owner[face];
  for (std::size_t face = 0; face < mesh.neighbour.size(); ++face) cells[2 * face + 1] = mesh.neighbour[face];
  add_cells_by_faces(mesh.faces, cells, mesh.cell_count, parts);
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
    if (!patch.type.starts_with("cyclic")) continue;
    try {
      if (patch.is_rotational) throw InputError({}, "it is rotational, and only translations are supported");
      const std::vector<Index> faces =
          pair_boundaries(boundary_named(patch.name), boundary_named(patch.partner), tolerance, mesh);
      paired.insert(paired.end(), faces.begin(), faces.end());
    } catch (const InputError& error) {
      throw InputError(patch.place, fmt::format("{} patch '{}': {}", patch.type, patch.name, error.what()),
                       error.hint());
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
  FoamFile file(find_polymesh(is_folder ? mesh : mesh.parent_path()).boundary / "boundary");
  for (const FoamPatch& patch : file.patches()) {
    for (const std::string& group : patch.groups) {
      std::vector<std::string>& members = groups[group];
      if (patch.size > 0) members.push_back(patch.name);
    }
  }
  return groups;
}

Mesh read_polymesh(const std::filesystem::path& folder, Real periodic_tolerance) {
  const PolyMeshFolders folders = find_polymesh(folder);
  if (parse_number<Real>(folders.points.parent_path().filename().string()))
    log::info("The mesh is that of {}.", folders.points.string());
  PolyMesh source{.points = FoamFile(folders.points / "points").points()};
  source.faces = FoamFile(folders.faces / "faces").faces(static_cast<Index>(source.points.size()));
  read_cells_of_faces(folders.faces, source);
  read_patches(folders.boundary / "boundary", source);

  MeshParts parts{.inner_faces = MeshParts::InnerFaces::are_baffles};
  std::optional<Flattening> flattening;
  if (std::ranges::count(source.patches, "empty", &FoamPatch::type) > 0) {
    flattening = flatten(source, parts);
  } else {
    add_solid(source, parts);
  }
  Mesh mesh = assemble_in_spatial_order(std::move(parts));
  mesh.flattening = std::move(flattening);
  join_cyclic_patches(source.patches, periodic_tolerance, mesh);
  return mesh;
}

}  // namespace eddyline
