/// What the commands need of a grid, be it an unstructured mesh or a forest of blocks.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "drivers/grids/fingerprint.hpp"
#include "drivers/io/file_order.hpp"
#include "drivers/io/vtk_xml.hpp"

namespace eddyline {

/// It is split over the ranks. Cells are counted and numbered among all of them.
class Grid {
 public:
  virtual ~Grid() = default;

  virtual int dimension() const = 0;
  virtual GlobalIndex cell_count() const = 0;
  /// Whole lines on what there is to tell beyond the number of cells, if anything.
  virtual std::string describe_structure() const = 0;

  /// Of this rank's cells, in the order of a flow's fields.
  virtual Index row_count() const = 0;
  virtual Vec3 centre_of(Index row) const = 0;
  virtual Bounds bounds_of(Index row) const = 0;
  /// Polygons, or in 2D lines.
  virtual Ragged<Vec3> faces_of(Index row) const = 0;

  /// Collective. The device and the grid must outlive the flow.
  virtual std::unique_ptr<Flow> make_flow(Device& device, const FlowSettings& settings) const = 0;

  /// Collective.
  virtual Fingerprint fingerprint() const = 0;
  /// Of the arrays of a snapshot.
  virtual Numbering numbering(Entity entity) const = 0;
  /// Writes this rank's cells as a VTU file, if it has any, and returns their number. Throws `ComputationError`.
  virtual Index write_piece(const std::filesystem::path& file, const FlowFields& fields, VtkTypes types) const = 0;
};

/// The polygon, or in 2D the line, in which a plane cuts a cell that is taken to be convex. Empty if it misses the
/// cell. A face that lies in the plane belongs to the cell that the normal points out of.
std::vector<Vec3> section_of(const Grid& grid, Index row, const Vec3& point, const Vec3& normal);

/// Finds the cells that planes cut, without looking at all of them for each. The grid must outlive it.
class PlaneFinder {
 public:
  explicit PlaneFinder(const Grid& grid);
  /// In ascending order. Among them are all that have a `section_of` with the plane.
  std::vector<Index> rows_near(const Vec3& point, const Vec3& normal) const;

 private:
  const Grid& grid_;
  std::vector<Bounds> runs_;  ///< Around each few rows.
};

/// The face of the cell, or the section, that a wall is there.
std::vector<Vec3> polygon_of(const Grid& grid, const WallFields::Face& wall);

}  // namespace eddyline
