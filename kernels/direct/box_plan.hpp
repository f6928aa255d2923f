/// How the direct solver takes each axis of a box.
#pragma once

#include <optional>

#include "core/device/device.hpp"
#include "kernels/direct/box_system.hpp"

namespace eddyline {

enum class AxisMethod { fourier, dense, tridiagonal };

struct BoxPlan {
  /// The first two axes are transformed. The equation is then solved along the last, across which the ranks' slabs lie.
  std::array<int, 3> order{};
  std::array<AxisMethod, 3> methods{};  ///< In that order.
  bool beats_multigrid = false;
};

/// The fastest, for numbers of this size. There is none if two axes are too long to transform.
std::optional<BoxPlan> plan_box(const BoxAxes& axes, std::size_t number_bytes, DeviceKind device, int ranks);

}  // namespace eddyline
