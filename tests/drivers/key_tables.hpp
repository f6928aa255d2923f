#pragma once

#include <string>

namespace eddyline {

/// A Markdown page with its tables of keys written anew from the declarations. Each stands between the lines
/// `<!-- keys of TABLE -->` and `<!-- end of keys -->`. Throws `InputError` if the page lacks one.
std::string with_current_key_tables(std::string page);

}  // namespace eddyline
