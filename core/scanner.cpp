#include "core/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/text_file.hpp"

namespace eddyline {

Scanner::Scanner(const std::filesystem::path& file, Syntax syntax) : Scanner(file, read_file(file), syntax) {}

Scanner::Scanner(const std::filesystem::path& file, std::string text, Syntax syntax)
    : file_(file.string()), syntax_(syntax), text_(std::move(text)) {
  if (text_.empty()) throw InputError({file_}, "the file is empty");
  require_text(file_, text_.substr(0, 8));
}

void Scanner::skip_space() {
  while (true) {
    while (is_space(text_[position_])) ++position_;
    if (syntax_ == Syntax::plain || text_[position_] != '/') return;
    if (text_[position_ + 1] == '/') {
      skip_line();
    } else if (text_[position_ + 1] != '*' || !skip_past("*/")) {
      return;
    }
  }
}

std::string_view Scanner::peek() {
  skip_space();
  std::size_t end = position_;
  if (is_punctuation(text_[end])) {
    ++end;
  } else if (text_[end] == '"') {
    end = std::min(text_.find_first_of("\"\n", end + 1), text_.size() - 1) + 1;
  } else {
    while (end < text_.size() && !is_space(text_[end]) && !is_punctuation(text_[end])) ++end;
  }
  return {text_.data() + position_, end - position_};
}

std::string_view Scanner::word() {
  const std::string_view next = peek();
  if (next.empty()) fail_at_end();
  position_ += next.size();
  return next;
}

bool Scanner::accept(std::string_view expected) {
  if (peek() != expected) return false;
  position_ += expected.size();
  return true;
}

void Scanner::expect(std::string_view expected) {
  const std::string_view found = word();
  if (found != expected) fail_on(found, fmt::format("'{}'", expected));
}

std::string_view Scanner::rest_of_line() const {
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  const auto here = text_.begin() + static_cast<std::ptrdiff_t>(position_);
  return {here, std::find_if(here, text_.end(), is_line_end)};
}

void Scanner::skip_line() {
  position_ += rest_of_line().size();
  if (text_[position_] == '\r') ++position_;
  if (text_[position_] == '\n') ++position_;
}

bool Scanner::skip_past(std::string_view marker) {
  const std::size_t found = text_.find(marker, position_);
  if (found == std::string::npos) return false;
  position_ = found + marker.size();
  return true;
}

Index Scanner::plausible_count(std::int64_t count, int least_bytes_each) const {
  const auto left = static_cast<std::int64_t>(text_.size() - position_);
  if (count < 0 || count > std::min<std::int64_t>(left / least_bytes_each, std::numeric_limits<Index>::max())) {
    fail(fmt::format("a count of {} cannot be right with {} bytes left in the file", count, left),
         "the file is damaged or cut short");
  }
  return static_cast<Index>(count);
}

Place Scanner::place() const {
  return {file_, 1 + std::count(text_.data(), &text_[std::min(position_, text_.size() - 1)], '\n')};
}

void Scanner::fail(const std::string& cause, const std::string& hint) const { throw InputError(place(), cause, hint); }

void Scanner::fail_on(std::string_view found, std::string_view expected) const {
  fail(fmt::format("expected {}, but found '{}'", expected, unquoted(fmt::format("{:?}", found.substr(0, 40)))));
}

void Scanner::fail_at_end() const {
  fail("the file ends too early", "it may have been cut short when written or copied");
}

std::string_view unquoted(std::string_view word) {
  return word.size() >= 2 && word.front() == '"' && word.back() == '"' ? word.substr(1, word.size() - 2) : word;
}

}  // namespace eddyline
