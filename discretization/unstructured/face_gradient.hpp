/// The coefficients of the face gradient G, and the pressure equation that they make.
#pragma once

#include <span>
#include <vector>

#include "discretization/unstructured/link.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/krylov/linear_system.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// For each of the mesh's faces that this rank's cells have, the c in (G p)_f = c (p_N - p_P).
///
/// It is a max(1, 3 g / 4), where g is the face's Gershgorin bound on Gamma Gc against the plain gradient. That holds
/// the eigenvalues of (M G)^-1 M Gamma Gc to 4/3, beyond which an incremental pressure is unstable.
/// `neumann_weights` must cover three layers around the rank's cells; they are empty if the mesh is regular.
std::vector<Real> face_gradient_coefficients(const Subdomain& subdomain, const BoundaryTypes& types,
                                             std::span<const Vec<float, 3>> neumann_weights);

/// -M G. Its residual is weighted by the inverse of each cell's surface, which makes it a velocity.
LinearSystem pressure_system(const Subdomain& subdomain, const Distribution& rows, std::span<const Real> coefficients);

/// The area of all the cell's faces.
Real surface_of(const Mesh& mesh, Index cell);

}  // namespace eddyline
