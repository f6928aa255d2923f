#pragma once

#include <string_view>

namespace eddyline {

/// While it lives, NVIDIA's profilers show a range of this name. Without a profiler it costs a few nanoseconds.
class NamedRange {
 public:
  explicit NamedRange(std::string_view name);
  NamedRange(const NamedRange&) = delete;
  NamedRange& operator=(const NamedRange&) = delete;
  ~NamedRange();
};

}  // namespace eddyline
