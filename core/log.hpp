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

}  // namespace eddyline::log
