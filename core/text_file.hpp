#pragma once

#include <string>

namespace eddyline {

/// The text of a file, without a byte-order mark, and with '\n' for every kind of line end. Throws `InputError` if it
/// cannot be read or is no UTF-8 text.
std::string read_text_file(const std::string& file);

void drop_byte_order_mark(std::string& text);

}  // namespace eddyline
