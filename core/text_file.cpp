#include "core/text_file.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/error.hpp"
#include "core/log.hpp"

namespace eddyline {

std::string read_text_file(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::getline(stream, text, '\0');
  if (stream.good())
    throw InputError({file}, "the file is UTF-16, compressed or binary", "save it as plain text in UTF-8");
  if (!stream.eof()) throw InputError({file}, fmt::format("cannot read the file: {}", std::strerror(errno)));
  drop_byte_order_mark(text);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

void drop_byte_order_mark(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
}

void warn_if_cut_short(const std::string& file, std::string_view text) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text.back())) != 0) return;
  log::warning("the last line of {} has no end: if the file was cut short, its last number may be wrong", file);
}

}  // namespace eddyline
