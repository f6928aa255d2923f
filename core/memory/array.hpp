/// The owners of device memory. They move but do not copy, and start out as zeros.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/device/device.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

template <class T>
class Array {
 public:
  Array() = default;
  Array(Device& device, Offset size, Memory memory = Memory::device)
      : device_(&device), size_(size), memory_(memory), data_(static_cast<T*>(device.allocate(bytes(), memory))) {}
  Array(Device& device, const std::vector<T>& values) : Array(device, std::ssize(values)) { upload(values); }
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() {
    if (device_ != nullptr) device_->release(data_, bytes(), memory_);
  }

  Offset size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }
  Memory memory() const { return memory_; }
  T* data() { return data_; }
  const T* data() const { return data_; }

  View<T> view() { return {data_}; }
  View<const T> view() const { return {data_}; }

  /// Copies from the host to the positions from `first` on, and waits.
  void upload(std::span<const T> values, Offset first = 0) {
    device_->copy(values.data(), values.size_bytes(), data_ + first, Stream::main);
    device_->wait(Stream::main);
  }

  /// Copies to the host, and waits.
  std::vector<T> download(Offset first, Offset count) const {
    std::vector<T> values(count);
    device_->copy(data_ + first, count * sizeof(T), values.data(), Stream::main);
    device_->wait(Stream::main);
    return values;
  }
  std::vector<T> download() const { return download(0, size_); }

 private:
  void swap(Array& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(size_, other.size_);
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
  }

  Device* device_ = nullptr;
  Offset size_ = 0;
  Memory memory_ = Memory::device;
  T* data_ = nullptr;
};

/// Several arrays of one length, such as the components of a velocity, in one allocation.
template <class T>
class Field {
 public:
  Field() = default;
  Field(Device& device, Offset size, int components)
      : size_(size), stride_(stride_for(size)), components_(components), values_(device, stride_ * components) {}

  Offset size() const { return size_; }
  int components() const { return components_; }

  FieldView<T> view() { return {values_.data(), stride_, components_}; }
  FieldView<const T> view() const { return {values_.data(), stride_, components_}; }

  void upload(int component, std::span<const T> values) { values_.upload(values, component * stride_); }
  std::vector<T> download(int component, Offset count) const { return values_.download(component * stride_, count); }

 private:
  /// An odd multiple of 32: every component is aligned for a warp, and no two fall on the same cache sets.
  static Offset stride_for(Offset size) { return round_up<Offset>(size, 64) + 32; }

  Offset size_ = 0;
  Offset stride_ = 0;
  int components_ = 0;
  Array<T> values_;
};

/// The same numbers in another precision.
template <class To, class From>
std::vector<To> converted(std::vector<From> values) {
  if constexpr (std::is_same_v<To, From>) {
    return values;
  } else {
    return {values.begin(), values.end()};
  }
}

}  // namespace eddyline
