/// VTK's readers believe the counts in a file: they allocate for them, and read past their arrays for them. These
/// checks come first, and throw an InputError.
#pragma once

#include "core/scanner.hpp"

namespace eddyline {

void check_xml_counts(Scanner& in);
void check_legacy_counts(Scanner& in);

}  // namespace eddyline
