#pragma once

#include <optional>
#include <vector>

#include <memory>
#include "discretization/boundaries/boundaries.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/layout.hpp"
#include "discretization/fields/snapshot.hpp"
#include "discretization/grids/faces.hpp"
#include "discretization/grids/mass_matrix.hpp"

namespace eddyline {

/// Graded blocks are irregular, as the same cells are on a mesh.
enum class Regularity { uniform, cut_or_refined, irregular };

/// A rank's share of a grid, on a device. For the operators, which are compiled for each kind of grid, it also has
///
///     faces<T, D>(variable)            see faces.hpp
///     run(field, coarse_fine, kernel)  exchanges the halo of a field, and meanwhile runs a kernel that gathers from it
class Geometry {
 public:
  virtual ~Geometry() = default;

  virtual const Cells& cells() const = 0;
  virtual Layout layout() const = 0;
  virtual Boundaries& boundaries() = 0;

  /// Collective. Fills the ghosts between ranks and levels.
  virtual void exchange_halo(FieldView<float> field, CoarseFine rule) = 0;
  virtual void exchange_halo(FieldView<double> field, CoarseFine rule) = 0;

  virtual Regularity regularity() const = 0;
  /// Of the differences for momentum and pressure.
  virtual int order() const { return 2; }

  /// Collective. Of the velocity or a scalar, if solids cut any cells.
  virtual std::unique_ptr<MassMatrix> mass_matrix(Variable /*variable*/) const { return nullptr; }

  /// On blocks, how many fluxes the leaves have. They come first in a vector of fluxes.
  virtual std::optional<Offset> leaf_fluxes() const { return std::nullopt; }
  /// Where the flux through each face of each cell in turn stands in a vector of fluxes.
  virtual std::vector<Offset> flux_positions() const = 0;
  /// Likewise each cell's flux through an inflow or outflow on a solid, or `no_index`. Empty if no rank has one.
  virtual std::optional<std::vector<Offset>> opening_positions() const { return std::nullopt; }

  Device& device() const { return cells().device(); }
  const Communicator& communicator() const { return cells().communicator(); }
};

/// A vector of fluxes as an entry of `Snapshot::cell_faces`, and one of the cells if solids have openings. On blocks it
/// has the faces of each leaf, and so those inside a leaf only once.
template <class T>
void save_fluxes(const Geometry& geometry, const Array<T>& f, const std::string& name, Snapshot& snapshot);

/// On blocks, the entry may also have the sides of each cell, as that of a checkpoint of version 1 does.
template <class T>
void restore_fluxes(const Geometry& geometry, const Snapshot& snapshot, const std::string& name, Array<T>& f);

}  // namespace eddyline
