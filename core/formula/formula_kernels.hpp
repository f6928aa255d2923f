#pragma once

#include "core/device/kernel.hpp"
#include "core/formula/instructions.hpp"
#include "core/formula/points.hpp"

namespace eddyline {

/// values = formula(points)
template <class T>
struct EvaluateFormula {
  static constexpr std::string_view name = "formula";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = point_lanes;
  formula::Code code;
  Points points;
  View<T> values;

  Cost cost_per_row() const {
    return {.bytes = sizeof(T) + (points.lattices ? 0.0 : points.listed.components * sizeof(Real)),
            .flops = 10.0 * code.length};
  }

  HOST_DEVICE void operator()(Index row) const { evaluate<1>(row); }
  HOST_INLINE void operator()(Rows<lanes> rows) const { evaluate<lanes>(static_cast<Index>(rows.first)); }

  template <int Lanes>
  HOST_DEVICE void evaluate(Index first) const {
    alignas(32) Real slots[formula::slot_count][Lanes];
    points.load(first, slots);
    for (int i = 0; i < Lanes; ++i) slots[formula::time_slot][i] = code.time;
    const int result = formula::execute(code.instructions, code.length, code.parameters, slots);
    for (int i = 0; i < Lanes; ++i) values.store(first + i, static_cast<T>(slots[result][i]));
  }
};

/// For a function that is the same everywhere.
template <class T>
struct FillValues {
  static constexpr std::string_view name = "uniform_formula";
  static constexpr Family family = Family::axpy;
  T value;
  View<T> values;

  static Cost cost_per_row() { return {.bytes = sizeof(T)}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    values.store(row, value);
  }
};

/// For a function that only the host can evaluate.
struct ListPoints {
  static constexpr std::string_view name = "list_points";
  static constexpr Family family = Family::axpy;
  Points points;
  View<Vec3> list;

  static Cost cost_per_row() { return {.bytes = sizeof(Vec3)}; }

  HOST_DEVICE void operator()(Index row) const { list.store(row, points[row]); }
};

}  // namespace eddyline
