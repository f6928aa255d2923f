/// Messages for the person at the terminal. They go to standard error, so that standard output holds results only.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace eddyline::log {

enum class Level { info, warning, silent };

/// Drops the messages below `level`. Every rank but the first is silent.
void set_level(Level level);

void write(Level level, std::string_view message);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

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
