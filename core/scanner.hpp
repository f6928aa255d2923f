/// Reads a file of words, numbers and binary values, and knows the line to blame.
#pragma once

#include <cmath>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "core/types.hpp"

namespace eddyline {

/// Every method that meets something else than it is asked for throws an InputError with the file and the line.
class Scanner {
 public:
  enum class Syntax {
    plain,    ///< White space separates words.
    openfoam  ///< Each of `(){};` is a word too, and C++ comments are white space.
  };

  /// Loads the whole file, which begins with text and may go on with binary data.
  explicit Scanner(const std::filesystem::path& file, Syntax syntax = Syntax::plain);
  /// For a file that is loaded already.
  Scanner(const std::filesystem::path& file, std::string text, Syntax syntax = Syntax::plain);

  const std::string& text() const { return text_; }

  /// The next word, which stays to be read; empty at the end. Quotes keep a word together, and are part of it.
  std::string_view peek();
  std::string_view word();
  /// Reads the next word if it is this one.
  bool accept(std::string_view expected);
  void expect(std::string_view expected);

  /// What stays to be read of this line.
  std::string_view rest_of_line() const;
  /// Whether that is nothing but blanks.
  bool is_at_line_end() const {
    std::size_t at = position_;
    while (text_[at] == ' ' || text_[at] == '\t') ++at;
    return at == text_.size() || text_[at] == '\n' || text_[at] == '\r';
  }
  /// Moves to the start of the next line, where binary data begin.
  void skip_line();
  /// Moves past the next occurrence of `marker`. If there is none, stays and returns false.
  bool skip_past(std::string_view marker);
  void rewind() { position_ = 0; }

  /// A finite number, written as text.
  template <class T>
  T number() {
    while (is_space(text_[position_])) ++position_;
    T plain{};
    const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), plain);
    if (error == std::errc() && (is_space(*end) || is_punctuation(*end))) {
      position_ = end - text_.data();
      return finite(plain);
    }
    const std::string_view digits = word();  // After a comment, with a plus sign, at the end, or wrong.
    const std::optional<T> value = parse_number<T>(digits);
    if (!value) fail_on(digits, std::is_integral_v<T> ? "a whole number" : "a number");
    return finite(*value);
  }

  /// A finite number, in this machine's binary form.
  template <class T>
  T binary() {
    if (text_.size() - position_ < sizeof(T)) fail_at_end();
    T value{};
    std::memcpy(&value, text_.data() + position_, sizeof(T));
    position_ += sizeof(T);
    return finite(value);
  }

  /// Returns `count` if the rest of the file has room for that many items, so that it is safe to allocate them.
  Index plausible_count(std::int64_t count, int least_bytes_each) const;

  Place place() const;
  [[noreturn]] void fail(const std::string& cause, const std::string& hint = {}) const;
  [[noreturn]] void fail_on(std::string_view found, std::string_view expected) const;
  [[noreturn]] void fail_at_end() const;

 private:
  template <class T>
  T finite(T value) const {
    if (!std::isfinite(value)) fail("a number is not finite");
    return value;
  }

  void skip_space();
  static bool is_space(char c) { return c == ' ' || ('\t' <= c && c <= '\r'); }
  bool is_punctuation(char c) const {
    return syntax_ == Syntax::openfoam && (c == '(' || c == ')' || c == '{' || c == '}' || c == ';');
  }

  std::string file_;
  Syntax syntax_;
  std::string text_;
  std::size_t position_ = 0;
};

/// The word without the double quotes around it, if it has any.
std::string_view unquoted(std::string_view word);

}  // namespace eddyline
