/// The kernels of `FaceTerms` are written once for both kinds of grid. Their `Faces` have
///
///     for_each(row, f, visit)   calls visit(other, flux, a) for each face, with the position of the cell behind it,
///                               its outward flux if there is an f, and its viscous coefficient over the cell's volume
///     volume(row), width(row)
///     force_shares(row)         what R weighs each component of the body force by
///     cost(with_fluxes, bytes, flops_per_face)
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/les/face_terms.hpp"

/// The head of a lambda for `for_each`.
#define VISIT_FACE                                                                                               \
  [&]([[maybe_unused]] const auto& other, [[maybe_unused]] const Number& flux, [[maybe_unused]] const Number& a) \
      __attribute__((always_inline))
