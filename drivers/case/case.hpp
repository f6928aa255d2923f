/// A case file, read and checked as far as that is possible without its mesh.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/error.hpp"
#include "discretization/input/section.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "meshes/solids/solid.hpp"
#include "meshes/unstructured/boundaries.hpp"
#include "meshes/unstructured/box.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

/// When a run steps and ends. Times are simulated ones, in s, here and in `OutputSettings`.
struct TimeSettings {
  /// A run that needs more is refused, unless it has `max_steps`.
  static constexpr Real most_steps = 1e9;

  Real end = 0;
  std::optional<Real> step;       ///< Absent if the step is automatic.
  std::optional<long> max_steps;  ///< Counted from step 0, also after a restart.
};

struct OutputSettings {
  std::optional<Real> every;
  std::optional<Real> checkpoint_every;
  Real checkpoint_minutes = 15;
  bool fields = true;
  bool double_precision = false;  ///< Of the fields.
  bool unstructured = false;      ///< Whether the fields of a block grid are written as a mesh.
  bool checkpoint = true;
  bool walls = false;
};

struct MeshSource {
  std::optional<Box> box;
  bool is_blocks = false;      ///< Whether the box is a block grid.
  std::filesystem::path file;  ///< If there is no box.
  Real periodic_tolerance = default_periodic_tolerance;
  Real scale = 1;
  int refine = 0;
  Place place;  ///< Of `file`, or of the box's `cells`.
  Place refine_place;

  GridKind kind() const;
};

struct SolidEntry {
  Name name;
  std::optional<Formula> inside;
  std::filesystem::path file;  ///< If there is no formula.
  Placement placement;
  FluidSide fluid = FluidSide::outside;
  bool refines_gaps = true;
  Place place;  ///< Of `inside` or `file`.
};

struct RefineEntry {
  struct NearSolid {
    Index solid = 0;  ///< Among the case's.
    Real distance = 0;
  };

  Name name;
  int level = 1;
  std::variant<Bounds, Formula, NearSolid> region;
};

struct AdaptSettings {
  int level = 1;
  bool follows_interface = false;
  std::optional<Real> vorticity;  ///< Times a cell's size, above which the cell is split.
  long every = 1;                 ///< The steps between two looks at the flow.
  Place place;                    ///< Of `level`.
};

struct BoundaryEntry {
  /// The name of the entry that covers all boundaries without one of their own.
  static constexpr std::string_view default_name = "default";

  Name name;
  std::optional<Formula> where;
  std::optional<Name> partner;  ///< Of a periodic boundary, which has no condition.
  Real tolerance = default_periodic_tolerance;
  BoundaryCondition condition;
  Place velocity_place;

  bool is_default() const { return name.text == default_name; }
};

struct SectionPlane {
  Name name;
  Vec3 point{};
  Vec3 normal{};  ///< A unit vector.
};

/// A checkpoint of another grid, which gives the initial fields.
struct EarlierRun {
  std::filesystem::path file;
  Place place;
};

struct Case {
  std::filesystem::path file;
  MeshSource mesh;
  std::vector<SolidEntry> solids;
  std::vector<RefineEntry> refinements;
  std::optional<AdaptSettings> adapt;
  FlowSettings flow;  ///< All but `boundaries` and `boundary_groups`, which follow the grid's.
  std::optional<EarlierRun> earlier_run;
  std::vector<BoundaryEntry> boundaries;  ///< Every solid has one.
  TimeSettings time;
  std::vector<SectionPlane> planes;
  OutputSettings output;
  std::optional<Real> statistics_start;  ///< If the case gives it. Forces and probes are then averaged from it too.
  Transcript transcript;
};

/// Every table and key of a case. The reader and the manual both follow them.
const Declarations& case_tables();

/// Each override is the "KEY=VALUE" of a `--set`. Throws `InputError`.
Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});
/// Reads `toml` as if it were the text of `file`.
Case parse_case(std::string_view toml, const std::filesystem::path& file,
                const std::vector<std::string>& overrides = {});

/// Throws `InputError` if a vector of the case has another number of components.
void require_dimension(const Case& definition, int dimension);

/// The settings in force, a line for each table.
std::string describe_settings(const Case& definition);

}  // namespace eddyline
