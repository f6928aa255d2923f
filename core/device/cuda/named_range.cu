#include "core/named_range.hpp"

#include <nvtx3/nvToolsExt.h>

#include <array>

namespace eddyline {

NamedRange::NamedRange(std::string_view name) {
  std::array<char, 64> terminated{};
  name.copy(terminated.data(), terminated.size() - 1);
  nvtxRangePushA(terminated.data());
}

NamedRange::~NamedRange() { nvtxRangePop(); }

}  // namespace eddyline
