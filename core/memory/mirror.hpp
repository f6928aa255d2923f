#pragma once

#include "core/memory/array.hpp"

namespace eddyline {

/// A host's list for kernels to read. The CPU reads it in place, so it must outlive this.
template <class T>
class Mirror {
 public:
  Mirror(Device& device, std::span<const T> values) : view_{values.data()} {
    if (device.kind() == DeviceKind::cpu) return;
    copy_ = {device, std::ssize(values)};
    copy_.upload(values);
    view_ = {copy_.data()};
  }

  View<const T> view() const { return view_; }

 private:
  Array<T> copy_;
  View<const T> view_;
};

}  // namespace eddyline
