#pragma once

#include "discretization/input/tables.hpp"
#include "discretization/monitors/monitor.hpp"

namespace eddyline {

/// The scalar's mean, and its mean value and flux on each boundary that gives either.
template <class T>
class ScalarMonitor final : public Monitor {
 public:
  explicit ScalarMonitor(const Observed<T>& flow) : boundaries_(flow.equations->boundaries), scalar_(*flow.scalar) {}

  void measure(Readings& row) override {
    row.add(scalar_.mean(), "scalar");
    for (Index boundary = 0; boundary < std::ssize(boundaries_.names()); ++boundary) {
      if (!boundaries_.conditions()[boundary].scalar.is_driven()) continue;
      const auto [area, value, flux] = scalar_.exchange_on(boundary).values;
      row.add_mean(value, area, boundaries_.names()[boundary], ".scalar");
      row.add_mean(flux, area, boundaries_.names()[boundary], ".scalar_flux");
    }
  }

 private:
  const Boundaries& boundaries_;
  ScalarTransport<T>& scalar_;
};

/// Every case with a scalar has it.
struct ScalarBalance {
  static std::vector<TableKeys> keys() { return {}; }
  static std::vector<ScalarBalance> read(const Tables& tables) {
    return std::vector<ScalarBalance>(tables.has("scalar") ? 1 : 0);
  }

  template <class T>
  std::unique_ptr<Monitor> make(const Observed<T>& flow) const {
    return std::make_unique<ScalarMonitor<T>>(flow);
  }
};

}  // namespace eddyline
