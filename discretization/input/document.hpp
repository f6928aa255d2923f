/// A TOML document as a plain tree in which everything knows its place.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"

namespace eddyline {

struct Value {
  enum class Kind { table, list, text, number, flag, date };

  Kind kind = Kind::table;
  std::string key;  ///< In the table that holds it.
  Place key_place;
  Place place;
  std::filesystem::path folder;  ///< What a path in it is relative to.

  std::vector<Value> items;  ///< Of a list or a table, in the order in which they were written.
  std::string text;          ///< Of a text; a number or a flag is spelt out here too.
  Real number = 0;           ///< A flag is 0 or 1.

  /// Null if this table has no such key.
  const Value* find(std::string_view name) const;
};

/// `file` names the document in messages, and its paths are relative to that file's folder.
Value parse_document(std::string_view toml, const std::filesystem::path& file);

/// A TOML value or, failing that, a bare word. Its paths are relative to the working folder.
Value parse_value(std::string_view text, const Place& place);

/// Carries out the "KEY=VALUE" of a `--set`, where KEY is dotted. The value replaces all that the key held.
void apply_override(std::string_view assignment, Value& document);

}  // namespace eddyline
