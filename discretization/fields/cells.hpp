#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/device/device.hpp"
#include "core/formula/points.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/fields/cell_label.hpp"

namespace eddyline {

/// A rank's cells on any kind of grid, as the host sees them. A row is a cell's place in the rank's vectors.
class Cells {
 public:
  /// A way to a cell, which has its number in the whole grid.
  struct Step {
    GlobalIndex cell = no_index;
    Vec3 offset{};         ///< To its centre.
    bool is_fluid = true;  ///< Whether that lies in the fluid.
  };

  struct Lattices {
    LatticeFrame frame;
    std::vector<Lattice> list;
    std::array<std::span<const Real>, 3> lines;  ///< For the frame, once they are on a device.
  };

  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  virtual ~Cells() = default;

  Device& device() const { return device_; }
  const Communicator& communicator() const { return communicator_; }
  int dimension() const { return dimension_; }
  Index count() const { return count_; }
  Range rows() const { return {0, count_}; }

  virtual CellLabel label_of(Index row) const = 0;

  /// With what solids take of it.
  virtual Real volume_of(Index row) const = 0;

  /// The share of a cell that no solid takes.
  virtual Real fluid_share(Index /*row*/) const { return 1; }
  virtual bool has_solids() const { return false; }

  /// Of the fluid on all ranks.
  virtual Real total_volume() const = 0;

  /// Half the surface over the volume, of the rank's narrowest cell.
  virtual Real inverse_width() const = 0;

  /// Collective. From each point to its cell, which is `no_index` if it has none. On a mesh, a call passes over all
  /// cells.
  virtual std::vector<Step> locate(std::span<const Vec3> points) const = 0;

  /// `no_index` if another rank has the cell.
  virtual Index row_of(GlobalIndex cell) const = 0;

  /// From a cell's centre to the cells that share a face with it, periodic ones too.
  virtual std::vector<Step> neighbours(Index row) const = 0;

  /// The grid's periodic translations. On a mesh, those that this rank sees, which need not be independent.
  virtual std::vector<Vec3> periods() const = 0;

  /// The centres in the order of the rows, if they make up lattices. The points of one are then a power of two.
  virtual Lattices lattices() const { return {}; }

 protected:
  Cells(Device& device, const Communicator& communicator, int dimension, Index count)
      : device_(device), communicator_(communicator), dimension_(dimension), count_(count) {}

 private:
  Device& device_;
  Communicator communicator_;
  int dimension_;
  Index count_;
};

}  // namespace eddyline
