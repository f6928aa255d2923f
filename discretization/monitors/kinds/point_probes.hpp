#pragma once

#include "discretization/input/tables.hpp"
#include "discretization/monitors/monitor.hpp"

namespace eddyline {

/// The flow's variables at some points.
class ProbeMonitor final : public Monitor {
 public:
  template <class T>
  ProbeMonitor(const Observed<T>& flow, std::vector<std::string> names, const std::vector<Vec3>& points)
      : names_(std::move(names)), probes_(flow.cells, points, flow.interpolation), sample_(flow.sample) {}

  void measure(Readings& row) override {
    const std::vector<NamedField> variables = sample_(probes_);
    for (std::size_t probe = 0; probe < names_.size(); ++probe) {
      for (const NamedField& variable : variables) row.add_sum(variable.values[probe], names_[probe], variable.name);
    }
  }

 private:
  std::vector<std::string> names_;
  Probes probes_;
  std::function<std::vector<NamedField>(Probes&)> sample_;
};

struct PointProbes {
  std::vector<std::string> names;
  std::vector<Vec3> points;

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "probes", .keys = {
              {.name = Key::any_name, .type = KeyType::vector, .unit = "m", .otherwise = "no probes",
               .meaning = "A point at which velocity and pressure are recorded at every step."}}}};
  }
  // clang-format on

  static std::vector<PointProbes> read(const Tables& tables) {
    const Section section = tables.one("probes");
    PointProbes probes;
    for (const Name& key : section.given_keys()) {
      probes.names.push_back(key.text);
      probes.points.push_back(section.probe(key).point);
    }
    return probes.names.empty() ? std::vector<PointProbes>() : std::vector{probes};
  }

  template <class T>
  std::unique_ptr<Monitor> make(const Observed<T>& flow) const {
    return std::make_unique<ProbeMonitor>(flow, names, points);
  }
};

}  // namespace eddyline
