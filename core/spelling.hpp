/// Words as users type them, and advice for one that is mistyped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eddyline {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text, std::string_view blanks = " \t");

/// The fewest insertions, deletions and replacements that turn `a` into `b` (Levenshtein).
std::size_t edit_distance(std::string_view a, std::string_view b);

/// "did you mean 'viscosity'?" if one of `known` is close to `name`, and otherwise "choose from: ...". Where accents
/// are involved, it adds that they may be encoded differently.
std::string spelling_hint(std::string_view name, const std::vector<std::string>& known);

}  // namespace eddyline
