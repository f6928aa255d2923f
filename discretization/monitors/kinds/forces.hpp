#pragma once

#include "core/parallel/exchange.hpp"
#include "discretization/input/tables.hpp"
#include "discretization/monitors/monitor.hpp"

namespace eddyline {

/// The coefficients of drag and lift on some boundaries: c = F / (U^2 A / 2).
struct Forces {
  std::string name;
  std::vector<std::string> boundaries;
  Real velocity = 1;
  Real area = 1;
  Vec3 drag_direction{1, 0, 0};  ///< A unit vector.
  Vec3 lift_direction{0, 1, 0};  ///< Likewise.

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "forces", .is_named = true, .physics = Physics::incompressible, .keys = {
              {.name = "boundary", .type = KeyType::names, .meaning = "The boundaries that the force acts on."},
              {.name = "velocity", .unit = "m/s", .limits = positive, .meaning = "The reference speed U."},
              {.name = "area", .unit = "m², or m in 2D", .limits = positive, .meaning = "The reference area A."},
              {.name = "drag_direction", .type = KeyType::vector, .otherwise = "along x", .meaning = "Of any length but zero."},
              {.name = "lift_direction", .type = KeyType::vector, .otherwise = "along y", .meaning = "Of any length but zero."}}}};
  }
  // clang-format on

  static std::vector<Forces> read(const Tables& tables) {
    std::vector<Forces> all;
    for (const Section& section : tables.all("forces")) {
      Forces& force = all.emplace_back(Forces{section.own_name().text});
      for (const Name& boundary : section.boundaries("boundary")) force.boundaries.push_back(boundary.text);
      force.velocity = section.number("velocity");
      force.area = section.number("area");
      if (section.has("drag_direction")) force.drag_direction = section.direction("drag_direction");
      if (section.has("lift_direction")) force.lift_direction = section.direction("lift_direction");
    }
    return all;
  }

  template <class T>
  std::unique_ptr<Monitor> make(const Observed<T>& flow) const;
};

class ForceMonitor final : public Monitor {
 public:
  ForceMonitor(Forces settings, const BoundaryGroups& groups, std::function<Vec3(Index)> force_on)
      : settings_(std::move(settings)), force_on_(std::move(force_on)) {
    for (const std::string& name : settings_.boundaries)
      boundaries_.insert(boundaries_.end(), groups.at(name).begin(), groups.at(name).end());
    sort_and_drop_repeats(boundaries_);
  }

  void measure(Readings& row) override {
    Vec3 force{};
    for (const Index boundary : boundaries_) force += force_on_(boundary);
    const Real reference = square(settings_.velocity) * settings_.area / 2;
    row.add_sum(dot(force, settings_.drag_direction) / reference, settings_.name, ".cd");
    row.add_sum(dot(force, settings_.lift_direction) / reference, settings_.name, ".cl");
  }

 private:
  Forces settings_;
  std::function<Vec3(Index)> force_on_;
  std::vector<Index> boundaries_;
};

template <class T>
std::unique_ptr<Monitor> Forces::make(const Observed<T>& flow) const {
  return std::make_unique<ForceMonitor>(*this, *flow.boundary_groups, flow.force_on);
}

}  // namespace eddyline
