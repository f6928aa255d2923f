#pragma once

#include <string>
#include <string_view>

namespace eddyline {

/// The text of a file, without a byte-order mark, and with '\n' for every kind of line end. Throws `InputError` if it
/// cannot be read or is no UTF-8 text.
std::string read_text_file(const std::string& file);

void drop_byte_order_mark(std::string& text);

/// For a format that ends with a number. If the file was cut inside it, the only sign is that nothing follows.
void warn_if_cut_short(const std::string& file, std::string_view text);

}  // namespace eddyline
