#include "core/error.hpp"

namespace eddyline {

std::string to_string(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) text += ":" + std::to_string(place.line);
  if (place.column > 0) text += ":" + std::to_string(place.column);
  return text;
}

std::string Error::describe() const {
  const std::string where = to_string(place_);
  return (where.empty() ? "" : where + ": ") + "error: " + what() + (hint_.empty() ? "" : "\n  hint: " + hint_);
}

}  // namespace eddyline
