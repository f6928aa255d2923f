#include "core/wall_phases.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

namespace eddyline {
namespace {

thread_local PhaseClock* present_clock = nullptr;

}  // namespace

PhaseClock::PhaseClock(double seconds_before) : outer_(std::exchange(present_clock, this)) {
  seconds_[static_cast<int>(WallPhase::launch)] = seconds_before;
}

PhaseClock::~PhaseClock() { present_clock = outer_; }

PhaseSeconds PhaseClock::seconds() const {
  PhaseSeconds all = seconds_;
  all[static_cast<int>(phase_)] += watch_.seconds() - booked_;
  return all;
}

WallPhase PhaseClock::switch_to(WallPhase phase) {
  const double now = watch_.seconds();
  seconds_[static_cast<int>(phase_)] += now - std::exchange(booked_, now);
  return std::exchange(phase_, phase);
}

InPhase::InPhase(WallPhase phase) : clock_(present_clock) {
  if (clock_ == nullptr) return;
  const WallPhase around = clock_->phase_;
  const bool is_repeated = phase < WallPhase::steps && (around == WallPhase::steps || around == WallPhase::regridding);
  outer_ = clock_->switch_to(is_repeated ? around : phase);
}

InPhase::~InPhase() {
  if (clock_ != nullptr) clock_->switch_to(outer_);
}

/// The start is field 22 of proc(5), in ticks since the boot. Field 2 is the program's name, which may hold anything.
double process_age() {
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 22; ++field) fields >> skipped;
  double ticks = 0;
  timespec now{};
  if (!(fields >> ticks) || ticks == 0 || clock_gettime(CLOCK_BOOTTIME, &now) != 0) return 0;
  const double start = (ticks + 1) / static_cast<double>(sysconf(_SC_CLK_TCK));
  return std::max(0.0, static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec) - start);
}

}  // namespace eddyline
