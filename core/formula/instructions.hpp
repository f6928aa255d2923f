/// The machine that runs formulas, on host and device. An instruction reads up to three slots and writes one.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/math/sines.hpp"
#include "core/math/tensor.hpp"

namespace eddyline::formula {

// clang-format off
enum class Operation : std::uint8_t {
  constant, variable,  // Only in an `Expression`.
  parameter, copy, negate, square, cube, sqrt, abs, sign, rint, exp, log, log2, log10,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh,
  add, subtract, multiply, divide, power, atan2, min, max,
  less, less_or_equal, greater, greater_or_equal, equal, unequal, both, either,
  choose
};
// clang-format on

/// The slots begin with x, y, z and t, and the constant of the present instruction.
constexpr int time_slot = 3;
constexpr int constant_slot = 4;
constexpr int slot_count = 32;
constexpr int parameter_count = 16;

struct alignas(16) Instruction {
  Operation operation = Operation::copy;
  std::uint8_t result = 0;
  std::uint8_t operands[3]{};  ///< Of a parameter, the first is its number.
  bool has_constant = false;
  Real constant = 0;
};

/// Instructions, with the values that are the same at all points.
struct Code {
  const Instruction* instructions = nullptr;
  int length = 0;
  Real time = 0;
  Real parameters[parameter_count]{};
};

#if defined(__CUDACC__) || defined(__clang__)
#define EACH_LANE for (int i = 0; i < Lanes; ++i)
#else
#define EACH_LANE _Pragma("GCC ivdep") for (int i = 0; i < Lanes; ++i)
#endif
#define LANEWISE(name, value) \
  case Operation::name: EACH_LANE r[i] = (value); break

/// For `Lanes` points, whose variables are in their slots. Returns the slot of the values.
template <int Lanes>
HOST_DEVICE int execute(const Instruction* instructions, int length, const Real* parameters,
                        Real (&slots)[slot_count][Lanes]) {
  for (int number = 0; number < length; ++number) {
    const Instruction& instruction = instructions[number];
    if (Lanes == 1 || instruction.has_constant) {
      EACH_LANE slots[constant_slot][i] = instruction.constant;
    }
    const auto& a = slots[instruction.operands[0]];
    const auto& b = slots[instruction.operands[1]];
    const auto& c = slots[instruction.operands[2]];
    auto& r = slots[instruction.result];
    switch (instruction.operation) {
      LANEWISE(parameter, parameters[instruction.operands[0]]);
      LANEWISE(copy, a[i]);
      LANEWISE(negate, -a[i]);
      LANEWISE(square, a[i] * a[i]);
      LANEWISE(cube, a[i] * a[i] * a[i]);
      LANEWISE(sqrt, std::sqrt(a[i]));
      LANEWISE(abs, std::fabs(a[i]));
      LANEWISE(sign, (a[i] > 0 ? 1.0 : 0.0) - (a[i] < 0 ? 1.0 : 0.0));
      LANEWISE(rint, std::floor(a[i] + 0.5));
      LANEWISE(exp, std::exp(a[i]));
      LANEWISE(log, std::log(a[i]));
      LANEWISE(log2, std::log2(a[i]));
      LANEWISE(log10, std::log10(a[i]));
      LANEWISE(tan, std::tan(a[i]));
      LANEWISE(asin, std::asin(a[i]));
      LANEWISE(acos, std::acos(a[i]));
      LANEWISE(atan, std::atan(a[i]));
      LANEWISE(sinh, std::sinh(a[i]));
      LANEWISE(cosh, std::cosh(a[i]));
      LANEWISE(tanh, std::tanh(a[i]));
      LANEWISE(asinh, std::asinh(a[i]));
      LANEWISE(acosh, std::acosh(a[i]));
      LANEWISE(atanh, std::atanh(a[i]));
      LANEWISE(add, a[i] + b[i]);
      LANEWISE(subtract, a[i] - b[i]);
      LANEWISE(multiply, a[i] * b[i]);
      LANEWISE(divide, a[i] / b[i]);
      LANEWISE(power, std::pow(a[i], b[i]));
      LANEWISE(atan2, std::atan2(a[i], b[i]));
      LANEWISE(min, b[i] < a[i] ? b[i] : a[i]);
      LANEWISE(max, a[i] < b[i] ? b[i] : a[i]);
      LANEWISE(less, a[i] < b[i] ? 1.0 : 0.0);
      LANEWISE(less_or_equal, a[i] <= b[i] ? 1.0 : 0.0);
      LANEWISE(greater, a[i] > b[i] ? 1.0 : 0.0);
      LANEWISE(greater_or_equal, a[i] >= b[i] ? 1.0 : 0.0);
      LANEWISE(equal, a[i] == b[i] ? 1.0 : 0.0);
      LANEWISE(unequal, a[i] != b[i] ? 1.0 : 0.0);
      LANEWISE(both, a[i] != 0 && b[i] != 0 ? 1.0 : 0.0);
      LANEWISE(either, a[i] != 0 || b[i] != 0 ? 1.0 : 0.0);
      LANEWISE(choose, a[i] != 0 ? b[i] : c[i]);
      case Operation::sin: wave_of<Wave::sine>(a, r); break;
      case Operation::cos: wave_of<Wave::cosine>(a, r); break;
      case Operation::constant:
      case Operation::variable: break;
    }
  }
  return instructions[length - 1].result;
}

#undef LANEWISE
#undef EACH_LANE

/// At one point.
HOST_DEVICE Real execute(const Instruction* instructions, int length, const Real* parameters, const Vec3& x, Real t) {
  Real slots[slot_count][1];
  UNROLL for (int axis = 0; axis < 3; ++axis) slots[axis][0] = x[axis];
  slots[time_slot][0] = t;
  return slots[execute(instructions, length, parameters, slots)][0];
}

/// For a kernel that evaluates a formula in several places, each of which would otherwise get a copy of the machine.
#ifdef __CUDACC__
__host__ __device__
#endif
    __attribute__((noinline)) inline Real
    value_at(const Code& code, const Vec3& x) {
  return execute(code.instructions, code.length, code.parameters, x, code.time);
}

}  // namespace eddyline::formula
