/// The launch counters: every kernel's calls, bytes, flops, halo exchanges and time, by name.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "core/named_range.hpp"

namespace eddyline {

/// Sparse products, pointwise updates, sums and extrema; and the packing of halos, which is none of the three.
enum class Family { spmv, axpy, dot, halo };

std::string_view to_string(Family family);

/// The least traffic to memory, and the arithmetic, of one launch.
struct Cost {
  double bytes = 0;
  double flops = 0;
};

/// The halos that were renewed for a kernel. A rank without neighbours counts them too, but sends nothing.
struct ExchangeCount {
  long calls = 0;
  double entries = 0;      ///< Of the vector, without its ghosts. Like the rest, it is summed over the calls.
  double entry_bytes = 0;  ///< Of all components of one entry.
  double messages = 0;
  double sent_bytes = 0;
};

struct KernelCount {
  std::string name;
  Family family = Family::axpy;
  long calls = 0;
  long replayed = 0;  ///< The calls that were part of a `Device::record`.
  long awaited = 0;   ///< The calls whose totals the host waited for.
  ExchangeCount exchanges;
  Cost cost;                 ///< Of all calls.
  double timed_bytes = 0;    ///< Of the calls that were made while timing was on.
  double timed_seconds = 0;  ///< Likewise.

  /// The time of all calls, at the speed of the timed ones.
  double seconds() const { return timed_bytes > 0 ? timed_seconds * cost.bytes / timed_bytes : 0; }
};

class Profile {
 public:
  /// While it lives, kernels are counted as "PREFIX.NAME": the same kernel on two multigrid levels has two rows.
  /// A profiler shows it as a range.
  class Scope {
   public:
    Scope(Profile& profile, std::string_view prefix)
        : profile_(profile), outer_(std::exchange(profile.prefix_, prefix)), range_(prefix) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { profile_.prefix_ = outer_; }

   private:
    Profile& profile_;
    std::string_view outer_;
    NamedRange range_;
  };

  /// The counter of a kernel in the present scope. It stays where it is for the life of the profile.
  KernelCount& counter(std::string_view name, Family family);

  /// In the order of their first launch. After `reset`, some have no calls.
  const std::deque<KernelCount>& kernels() const { return kernels_; }

  void reset();

 private:
  std::deque<KernelCount> kernels_;
  std::map<std::string, KernelCount*, std::less<>> by_name_;
  std::string_view prefix_;
  std::string full_name_;  ///< Kept, so that a look-up allocates nothing.
};

}  // namespace eddyline
