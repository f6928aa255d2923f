#include "core/log.hpp"

#include <cstdio>

namespace eddyline::log {
namespace {

Level threshold = Level::info;

}  // namespace

void set_level(Level level) { threshold = level; }

Quiet::Quiet() : outer_(std::exchange(threshold, Level::silent)) {}
Quiet::~Quiet() { threshold = outer_; }

void write(Level level, std::string_view message) {
  if (level >= threshold) fmt::print(stderr, "{}{}\n", level == Level::warning ? "warning: " : "", message);
}

}  // namespace eddyline::log
