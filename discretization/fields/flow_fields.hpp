/// A flow's results on the host.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/math/tensor.hpp"
#include "core/ragged.hpp"

namespace eddyline {

/// An array of results, with the components of each cell or face in turn. A vector has three, also in 2D.
struct NamedField {
  std::string name;
  int components = 1;
  std::vector<Real> values;

  Vec3 vector_at(Offset entry) const { return {values[3 * entry], values[3 * entry + 1], values[3 * entry + 2]}; }
};

/// Values for this rank's cells, in the order of their rows. All ranks have the same names.
struct FlowFields {
  std::vector<NamedField> arrays;
  Ragged<Vec3> interface;  ///< A polygon, or in 2D a line, for each cell with both phases.

  /// It has no values if the flow has no such field.
  const NamedField& operator[](std::string_view name) const {
    static const NamedField none;
    for (const NamedField& array : arrays) {
      if (array.name == name) return array;
    }
    return none;
  }

  FlowFields of_rows(const std::vector<Index>& rows) const {
    FlowFields some;
    for (const NamedField& array : arrays) {
      std::vector<Real>& values = some.arrays.emplace_back(NamedField{array.name, array.components}).values;
      values.reserve(rows.size() * array.components);
      for (const Offset row : rows) {
        for (int i = 0; i < array.components; ++i) values.push_back(array.values[row * array.components + i]);
      }
    }
    return some;
  }
};

/// Values on this rank's faces of walls.
struct WallFields {
  struct Face {
    Index boundary = 0;
    Index row = 0;  ///< Of its cell.
    Vec3 centre{};
    Vec3 normal{};
    bool cuts_cell = false;  ///< If not, it is one of the cell's faces.
  };

  std::vector<Face> faces;
  std::vector<NamedField> fields;
};

/// How well the grid resolves the flow at a wall.
struct WallResolution {
  Index boundary = 0;
  Real mean_y_plus = 0;  ///< Over its area.
  Real largest_y_plus = 0;
  Real layer_cells = 0;  ///< The median number of cells across the boundary layer. Zero if nothing flows past.
};

/// Means and covariances along a coordinate, which is the first column.
struct FlowProfile {
  std::string name;
  std::vector<NamedField> columns;
};

}  // namespace eddyline
