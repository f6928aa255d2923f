/// The two layouts of AmgX's settings: JSON, and "scope:name(new scope)=value" text.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"

namespace eddyline {

struct AmgxEntry {
  std::string scope;  ///< "default" at the outermost level.
  std::string name;
  std::string value;
  std::string new_scope;  ///< Where the solver that this entry names has its settings.
  Place place;
};

/// Throws `InputError` for bad syntax, or for a name that AmgX does not have.
std::vector<AmgxEntry> parse_amgx(const std::string& file, const std::string& text);

}  // namespace eddyline
