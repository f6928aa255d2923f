/// A message holds all the components of one entry, then those of the next. A row of these kernels is one number.
#pragma once

#include "core/device/device.hpp"
#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

template <class T>
struct PackHalo {
  static constexpr std::string_view name = "halo_pack";
  static constexpr Family family = Family::halo;
  View<const Index> entries;
  FieldView<const T> field;
  View<T> message;
  Memory message_memory;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(T) + sizeof(Index) / static_cast<double>(field.components)}; }

  HOST_DEVICE void operator()(Index i) const {
    message.store(i, field.component(i % field.components)[entries[i / field.components]]);
  }
};

template <class T>
struct UnpackHalo {
  static constexpr std::string_view name = "halo_unpack";
  static constexpr Family family = Family::halo;
  View<const T> message;
  Memory message_memory;
  Index first_ghost;
  FieldView<T> field;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(T)}; }

  HOST_DEVICE void operator()(Index i) const {
    field.component(i % field.components).store(first_ghost + i / field.components, message[i]);
  }
};

}  // namespace eddyline
