#include "core/text_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "core/error.hpp"
#include "core/log.hpp"

namespace eddyline {

std::string read_file(const std::string& file, const SizeLimit& limit) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) throw InputError({file}, fmt::format("cannot open the file: {}", std::strerror(errno)));
  std::string bytes;
  std::error_code no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(file, no_size); !no_size && size <= limit.bytes)
    bytes.reserve(size);
  std::string chunk(1 << 16, '\0');
  for (int count = 0; (count = gzread(stream.get(), chunk.data(), chunk.size())) > 0;) {
    bytes.append(chunk, 0, count);
    if (bytes.size() > limit.bytes) throw InputError({file}, limit.cause, limit.hint);
  }
  int status = Z_OK;
  const std::string_view cause = gzerror(stream.get(), &status);  // "FILE: CAUSE"
  if (status != Z_OK)
    throw InputError({file}, fmt::format("cannot read the file: {}", cause.substr(cause.rfind(':') + 2)));
  drop_byte_order_mark(bytes);
  return bytes;
}

std::string read_text_file(const std::string& file, const SizeLimit& limit) {
  std::string text = read_file(file, limit);
  require_text(file, text);
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

void require_text(const std::string& file, std::string_view bytes) {
  if (bytes.find('\0') == std::string_view::npos) return;
  throw InputError({file}, "the file is not plain text", "save it as UTF-8, and not UTF-16, a workbook or an archive");
}

void drop_byte_order_mark(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
}

void warn_if_cut_short(const std::string& file, std::string_view text) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text.back())) != 0) return;
  log::warning("the last line of {} has no end: if the file was cut short, its last number may be wrong", file);
}

}  // namespace eddyline
