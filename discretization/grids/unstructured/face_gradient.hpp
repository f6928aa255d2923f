/// The coefficients of the face gradient G.
#pragma once

#include <span>
#include <vector>

#include "discretization/grids/unstructured/link.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// For each of the mesh's faces that this rank's cells have, the c in (G p)_f = c (p_N - p_P).
///
/// It is a max(1, g), where g is the face's Gershgorin bound on Gamma Gc against the plain gradient. That holds
/// the eigenvalues of (M G)^-1 M Gamma Gc to one, so the Rhie-Chow interpolation adds no energy at any step.
/// `gradient_weights` must cover three layers around the rank's cells; they are empty if the mesh is regular.
std::vector<Real> face_gradient_coefficients(const Subdomain& subdomain, const LinkConditions& conditions,
                                             std::span<const Vec<float, 3>> gradient_weights);

}  // namespace eddyline
