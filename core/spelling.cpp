#include "core/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace eddyline {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string spelling_hint(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const auto distance = [&](const std::string& other) { return edit_distance(lower_case(name), lower_case(other)); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const bool has_accents = std::ranges::any_of(name, [](unsigned char letter) { return letter > 127; });
  const char* note =
      has_accents ? " (accents that look alike may be encoded differently: use UTF-8 in every file)" : "";
  if (distance(nearest) <= std::max<std::size_t>(2, name.size() / 3))
    return fmt::format("did you mean '{}'?{}", nearest, note);
  return fmt::format("choose from: {}{}", fmt::join(known, ", "), note);
}

}  // namespace eddyline
