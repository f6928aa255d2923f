/// The grammar of formulas.
#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/formula/program.hpp"

namespace eddyline {

struct ParsedFormula {
  formula::Program program;
  unsigned named_variables = 0;  ///< All that the text names, even to no effect.
};

/// In a time that is about proportional to its length. Throws `InputError` if the text is no formula.
ParsedFormula parse_formula(std::string_view text, const Place& place);

/// In quotes, for a message. Of a long text it has only what lies around `position`.
std::string quoted_excerpt(std::string_view text, std::size_t position = 0);

}  // namespace eddyline
