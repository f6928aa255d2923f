#pragma once

#include "core/log.hpp"

namespace eddyline::log {

/// While it lives, no message is written: for a set-up that a run repeats.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  Level outer_;
};

}  // namespace eddyline::log
