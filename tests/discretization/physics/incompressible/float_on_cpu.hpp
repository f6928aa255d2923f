/// Lets a build with CUDA link without GPU instances of the face kernels in `float`. It must come before
/// core/device/launch.hpp, and it must go when those instances exist.
#pragma once

#include <concepts>
#include <stdexcept>

#include "core/device/device.hpp"
#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline::cuda {

template <class K>
requires std::same_as<typename decltype(K::faces)::Value, float> ||
    std::same_as<typename decltype(K::scalar.faces)::Value, float> ||
    std::same_as<decltype(K::conductance), View<float>> || std::same_as<decltype(K::fastest), float>
void run(Device& /*device*/, Range /*rows*/, const K& /*kernel*/, Stream /*stream*/) {
  throw std::logic_error("the face kernels are not compiled for the GPU in single precision");
}

}  // namespace eddyline::cuda
