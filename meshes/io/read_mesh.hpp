/// Meshes from files.
#pragma once

#include <filesystem>

#include "meshes/unstructured/boundaries.hpp"
#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// Reads a Gmsh, Fluent, CGNS, SU2, UNV or VTK file, or an OpenFOAM polyMesh given by its own folder or its case's.
/// Periodicity that the file states is applied as by `make_periodic`. Every fault of the file is an InputError.
/// The cells of a large mesh may be in another order than in the file: see `Mesh::number_of`.
Mesh read_mesh(const std::filesystem::path& path, Real periodic_tolerance = default_periodic_tolerance);

}  // namespace eddyline
