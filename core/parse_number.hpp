#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace eddyline {

/// The number that the whole of `text` spells, perhaps with a plus sign. It may be infinite or NaN.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  if (text.substr(0, 1) == "+" && text.substr(1, 1) != "-") text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace eddyline
