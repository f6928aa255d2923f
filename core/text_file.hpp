#pragma once

#include <string>
#include <string_view>

namespace eddyline {

/// The most bytes that a file may unpack to, and the words of the error beyond that.
struct SizeLimit {
  std::size_t bytes = std::string::npos;
  std::string cause;
  std::string hint;
};

/// The bytes of a file, which gzip may have compressed, without a byte-order mark. Throws `InputError`.
std::string read_file(const std::string& file, const SizeLimit& limit = {});

/// Likewise for a file that is text throughout, with '\n' for every kind of line end.
std::string read_text_file(const std::string& file, const SizeLimit& limit = {});

/// Throws `InputError` if these bytes of the file are not text.
void require_text(const std::string& file, std::string_view bytes);

void drop_byte_order_mark(std::string& text);

/// For a format that ends with a number. If the file was cut inside it, the only sign is that nothing follows.
void warn_if_cut_short(const std::string& file, std::string_view text);

}  // namespace eddyline
