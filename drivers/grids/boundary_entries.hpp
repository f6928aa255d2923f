/// Joins the [boundary.NAME] tables of a case, and its lists of boundaries, to the boundaries of a grid. All calls are
/// collective, and throw `InputError`.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/math/tensor.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/input/formula.hpp"
#include "drivers/case/case.hpp"
#include "meshes/io/openfoam/patch_groups.hpp"

namespace eddyline {

/// A face that has fluid on one side, and no periodic partner.
struct OpenFace {
  Index boundary = no_index;
  Vec3 centre{};
  Vec3 area{};  ///< Out of the fluid.
  bool is_on_solid = false;
};

/// The boundaries of either kind of grid, while a case is joined to them.
class GridBoundaries {
 public:
  virtual ~GridBoundaries() = default;

  virtual int dimension() const = 0;
  virtual const std::vector<std::string>& names() const = 0;
  /// The boundary whose group in a mesh file has this number, or `no_index`.
  virtual Index numbered(const std::string& /*number*/) const { return no_index; }
  /// Whether a name is that of the front or back of a mesh that was one cell thick.
  virtual bool is_flattened_away(const std::string& /*name*/) const { return false; }
  /// Collective.
  virtual bool is_periodic(Index boundary) const = 0;

  /// Visits this rank's share of them.
  virtual void for_open_faces(const std::function<void(const OpenFace&)>& visit) const = 0;

  /// Collective. Gives the entry's boundary, which may be new, the open faces at whose centres its `where` holds.
  /// Returns whether there are any. All ranks throw `InputError` if it is no condition.
  virtual bool select(const BoundaryEntry& entry) = 0;
  /// Collective. Does nothing if the two are partners already. Throws `InputError` if they cannot be.
  virtual void make_periodic(Index boundary, Index partner, Real tolerance) = 0;

  std::optional<PatchGroups> patch_groups = PatchGroups();  ///< Absent if unknown, as for a partitioned mesh.
  /// For a boundary that is a piece of one solid, that solid's. It takes that one's condition if it has none, and
  /// counts to it in lists.
  std::map<Index, Index> wholes;
  std::vector<std::string> unused_parts;  ///< Names that the case could have used.
};

/// What a case says of a grid's boundaries.
struct FittedBoundaries {
  std::vector<std::string> names;             ///< Of each of the grid's.
  std::vector<const BoundaryEntry*> entries;  ///< Likewise, among the case's. Null if it has no open faces.
  BoundaryGroups groups;                      ///< For each name in a list. Two names may share a boundary.
};

/// Carries out the entries' `where` and periodic pairs.
void make_periodic_pairs(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries);

/// Does that too. Refuses an entry without a boundary, a boundary with open faces and no entry, a boundary that two
/// groups or patterns claim, and a list that names one with no open faces.
FittedBoundaries fit_boundaries(const Case& definition, const Communicator& communicator, GridBoundaries& boundaries);

/// Refuses a velocity that is not finite on one of its faces at t = 0, and a solid that moves mostly across
/// itself. Warns of any other wall that does so.
void check_velocities(const FittedBoundaries& fitted, const GridBoundaries& boundaries,
                      const Communicator& communicator);

}  // namespace eddyline
