#include "core/device/profile.hpp"

namespace eddyline {

std::string_view to_string(Family family) {
  switch (family) {
    case Family::spmv: return "spmv";
    case Family::axpy: return "axpy";
    case Family::dot: return "dot";
    case Family::halo: return "halo";
  }
  return {};
}

KernelCount& Profile::counter(std::string_view name, Family family) {
  full_name_.assign(prefix_).append(prefix_.empty() ? "" : ".").append(name);
  KernelCount*& count = by_name_[full_name_];
  if (count == nullptr) {
    count = &kernels_.emplace_back();
    count->name = full_name_;
    count->family = family;
  }
  return *count;
}

void Profile::reset() {
  for (KernelCount& count : kernels_) count = {.name = count.name, .family = count.family};
}

}  // namespace eddyline
