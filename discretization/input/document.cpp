#include "discretization/input/document.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <utility>

#include "core/spelling.hpp"

namespace eddyline {
namespace {

/// Where a piece of TOML came from. Lines and columns mean something in a file only.
struct Origin {
  std::string name;
  std::filesystem::path folder;
  bool is_file = false;

  Place place(const toml::source_region& region) const {
    return is_file ? Place{name, region.begin.line, region.begin.column} : Place{name};
  }
};

Value convert(const toml::node& node, const Origin& origin) {
  Value value{.place = origin.place(node.source()), .folder = origin.folder};
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, item] : *table) {
      Value& entry = value.items.emplace_back(convert(item, origin));
      entry.key = key.str();
      entry.key_place = origin.place(key.source());
    }
    std::ranges::stable_sort(
        value.items, {}, [](const Value& entry) { return std::pair(entry.key_place.line, entry.key_place.column); });
  } else if (const toml::array* list = node.as_array()) {
    value.kind = Value::Kind::list;
    for (const toml::node& item : *list) value.items.push_back(convert(item, origin));
  } else if (node.is_string()) {
    value.kind = Value::Kind::text;
    value.text = node.as_string()->get();
  } else if (node.is_number()) {
    value.kind = Value::Kind::number;
    value.number = node.is_integer() ? static_cast<Real>(node.as_integer()->get()) : node.as_floating_point()->get();
    value.text = fmt::format("{}", value.number);
  } else if (node.is_boolean()) {
    value.kind = Value::Kind::flag;
    value.number = node.as_boolean()->get() ? 1 : 0;
    value.text = value.number != 0 ? "true" : "false";
  } else {
    value.kind = Value::Kind::date;
  }
  return value;
}

struct Assignment {
  std::vector<std::string> keys;
  std::string_view value;
  Place place;
};

/// Unlike TOML, this asks for quotes only around names that hold a dot or an equals sign.
Assignment split_assignment(std::string_view text) {
  std::vector<std::string> keys;
  std::string key;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quote != 0 ? text[i] == quote : text[i] == '"' || (text[i] == '\'' && trimmed(key).empty())) {
      quote = quote != 0 ? '\0' : text[i];
    } else if (quote != 0 || (text[i] != '.' && text[i] != '=')) {
      key += text[i];
    } else {
      keys.emplace_back(trimmed(key));
      key.clear();
      if (keys.back().empty()) break;
      if (text[i] == '=') return {keys, text.substr(i + 1), {fmt::format("--set {}", trimmed(text.substr(0, i)))}};
    }
  }
  throw InputError({fmt::format("--set {}", text)}, "this is not of the form KEY=VALUE",
                   "for example: --set time.end=2");
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() ? nullptr : &*found;
}

Value parse_document(std::string_view toml, const std::filesystem::path& file) {
  const Origin origin{.name = file.string(), .folder = file.parent_path(), .is_file = true};
  try {
    Value document = convert(toml::parse(toml), origin);
    document.place = {origin.name};
    return document;
  } catch (const toml::parse_error& error) {
    throw InputError(origin.place(error.source()), std::string(error.description()),
                     "a case is TOML in UTF-8: words, formulas and names with spaces or accents stand in straight "
                     "quotes, numbers are written like 0.5 or 1e-3, and paths with '/'");
  }
}

Value parse_value(std::string_view text, const Place& place) {
  text = trimmed(text);
  if (text.empty()) throw InputError(place, "the value is missing");
  try {
    const Value line = convert(toml::parse(fmt::format("value = {}", text)), {.name = place.file});
    if (line.items.size() > 1) throw InputError(place, "there is more than one value");
    if (line.items.front().kind != Value::Kind::date) return line.items.front();
  } catch (const toml::parse_error& error) {
    if (text.find_first_of("[{\"'") == 0) {
      throw InputError(place, std::string(error.description()),
                       "words in a list need quotes, which the shell must not take: 'mesh.periodic=[\"x\"]'");
    }
  }
  return {.kind = Value::Kind::text, .place = place, .text = std::string(text)};
}

void apply_override(std::string_view assignment, Value& document) {
  const auto [keys, text, place] = split_assignment(assignment);
  Value* target = &document;
  for (const std::string& key : keys) {
    if (target->kind != Value::Kind::table) {
      throw InputError(place, fmt::format("'{}' is not a table, so it has no key '{}'", target->key, key));
    }
    const auto found = std::ranges::find(target->items, key, &Value::key);
    target = found != target->items.end()
                 ? &*found
                 : &target->items.emplace_back(Value{.key = key, .key_place = place, .place = place});
  }
  *target = parse_value(text, place);
  target->key = keys.back();
  target->key_place = place;
}

}  // namespace eddyline
