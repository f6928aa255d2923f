/// How a face's conductance comes about: the k in its outward diffusive flux -k (x_N - x_P). Each kind has
///
///     at(row)                          what it needs of the cell
///     conductance(own, face, flux)     with that, and the face's outward flux
///     per_mass(row, rate)              a rate per volume, over the density
#pragma once

#include "discretization/grids/faces.hpp"

namespace eddyline {

/// molecular + eddy_share nu_t, with nu_t the mean of the two cells'.
template <class T>
struct EddyDiffusivity {
  T molecular;
  T eddy_share;            ///< One for momentum; for a scalar, the inverse of the turbulent Prandtl number.
  View<const float> eddy;  ///< Left out without a model.

  static FaceReads reads() { return {.viscous_coefficient = true}; }
  double bytes() const { return eddy ? sizeof(float) : 0; }

  template <class At>
  HOST_DEVICE Lanes<T, At> at(const At& place) const {
    return as<T>(eddy ? eddy[place] : Lanes<float, At>(0));
  }

  template <class Number, class Face>
  HOST_DEVICE Number on(const Number& own, const Face& face) const {
    return molecular + (T(0.5) * eddy_share) * (own + at(face.neighbour()));
  }

  template <class Number, class Face>
  HOST_DEVICE Number conductance(const Number& own, const Face& face, const Number& /*flux*/) const {
    return on(own, face) * face.viscous_coefficient();
  }

  template <class Row, class Rate>
  HOST_DEVICE static Rate per_mass(Row /*row*/, const Rate& rate) {
    return rate;
  }
};

/// Kept for each face, which spares a mesh's stages a gather.
template <class T>
struct StoredConductance {
  View<const T> values;

  static FaceReads reads() { return {.arrays = 1}; }
  static double bytes() { return 0; }

  template <class Row>
  HOST_DEVICE static Lanes<T, Row> at(Row /*row*/) {
    return 0;
  }

  template <class Number, class Face>
  HOST_DEVICE Number conductance(const Number& /*own*/, const Face& face, const Number& /*flux*/) const {
    return face.of(values);
  }

  template <class Row, class Rate>
  HOST_DEVICE static Rate per_mass(Row /*row*/, const Rate& rate) {
    return rate;
  }
};

}  // namespace eddyline
