#include "drivers/simulation/interruption.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <map>
#include <regex>

#include "core/error.hpp"
#include "core/spelling.hpp"

namespace eddyline {
namespace {

std::string_view name_of_signal(int signal) {
  switch (signal) {
    case SIGTERM: return "SIGTERM";
    case SIGUSR1: return "SIGUSR1";
    case SIGINT: return "SIGINT";
    case SIGHUP: return "SIGHUP";
    case SIGPIPE: return "SIGPIPE";
    default: return "signal";
  }
}

}  // namespace

double parse_duration(const std::string& text) {
  const std::string lowered = lower_case(text);
  const auto number = [](const std::ssub_match& digits) { return std::atof(digits.str().c_str()); };
  std::smatch parts;
  if (std::regex_match(lowered, parts, std::regex(R"((\d+\.?\d*) ?([smhd]))"))) {
    const std::map<std::string, double> seconds{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    return number(parts[1]) * seconds.at(parts[2]);
  }
  if (std::regex_match(lowered, parts, std::regex(R"((?:(?:(\d+)-)?(\d+):)?(\d+):([0-5]\d))"))) {
    return ((number(parts[1]) * 24 + number(parts[2])) * 60 + number(parts[3])) * 60 + number(parts[4]);
  }
  throw InputError({}, fmt::format("'{}' is not a duration", text), "write 90s, 30m, 1.5h, 2d or HH:MM:SS");
}

bool Interruption::is_due() {
  constexpr double seconds_between_questions = 0.05;
  if (steps_to_wait_-- > 0) return false;
  std::array<Real, 4> latest{static_cast<Real>(signal_ != nullptr ? signal_->load() : 0), since_launch_.seconds(),
                             since_asking_.seconds(), request_ != nullptr && request_->exchange(false) ? 1.0 : 0.0};
  communicator_.combine(latest, 0);
  const auto [signal, elapsed, since_asking, request] = latest;
  is_requested_ = request > 0;
  agreed_seconds_ = elapsed;
  if (wall_limit_ && elapsed >= *wall_limit_) cause_ = "wall_limit";
  if (signal > 0) cause_ = name_of_signal(static_cast<int>(signal));

  interval_ = static_cast<int>(interval_ * std::min(2.0, seconds_between_questions / since_asking));
  interval_ = std::max(interval_, 1);
  steps_to_wait_ = interval_ - 1;
  since_asking_ = {};
  return !cause_.empty();
}

}  // namespace eddyline
