#include "discretization/input/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/spelling.hpp"
#include "discretization/input/formula_parser.hpp"

namespace eddyline {
namespace {

using Kind = Value::Kind;

std::string describe(const Value& value) {
  switch (value.kind) {
    case Kind::table: return "a table";
    case Kind::list: return fmt::format("a list of {}", value.items.size());
    case Kind::date: return "a date or time";
    case Kind::text: return fmt::format("\"{}\"", value.text);
    case Kind::number:
    case Kind::flag: break;
  }
  return value.text;
}

/// A single value stands for a list of one.
std::vector<Value> as_list(const Value& value) { return value.kind == Kind::list ? value.items : std::vector{value}; }

std::string spell(const std::vector<std::string>& items, Kind kind = Kind::list) {
  return kind == Kind::list ? fmt::format("[{}]", fmt::join(items, ", ")) : items.front();
}

}  // namespace

Section::Section(Value table, std::string title, const TableKeys& declared, Transcript& transcript)
    : table_(std::move(table)), title_(std::move(title)), declared_(declared), transcript_(transcript) {}

std::vector<Name> Section::given_keys() const {
  std::vector<Name> keys;
  for (const Value& entry : table_.items) keys.push_back(name_of(entry));
  return keys;
}

bool Section::says(std::string_view key, std::string_view word) const {
  return has(key) && lower_case(table_.find(key)->text) == word;
}

Place Section::place_of(std::string_view key) const { return has(key) ? table_.find(key)->place : table_.place; }

void Section::refuse(std::string_view key, std::string_view reason, const std::string& hint) const {
  if (has(key)) throw InputError(table_.find(key)->key_place, fmt::format("{}.{} {}", title_, key, reason), hint);
}

Real Section::number(std::string_view key) const {
  const Real x = to_number(key, value_of(key));
  note(key, fmt::format("{}", x));
  return x;
}

std::optional<Real> Section::optional_number(std::string_view key) const {
  return has(key) ? std::optional(number(key)) : std::nullopt;
}

bool Section::flag(std::string_view key) const {
  const Value value = value_of(key);
  if (value.kind != Kind::flag) throw mismatch(key, value, "true or false, without quotes");
  note(key, value.text);
  return value.number != 0;
}

Name Section::name(std::string_view key) const {
  const Value value = value_of(key);
  note(key, describe(value));
  return to_name(key, value);
}

std::vector<Name> Section::boundaries(std::string_view key) const {
  const Value value = value_of(key);
  std::vector<Name> names;
  std::vector<std::string> spelt;
  for (const Value& item : as_list(value)) {
    names.push_back(to_name(key, item));
    spelt.push_back(describe(item));
  }
  if (names.empty()) throw mismatch(key, value, "at least one name");
  note(key, spell(spelt, value.kind));
  return transcript_.boundary_lists.emplace_back(names);
}

NamedPoint Section::probe(const Name& key) const {
  return transcript_.probes.emplace_back(NamedPoint{key, vector(key.text)});
}

std::filesystem::path Section::unchecked_path(std::string_view key) const {
  const Value value = value_of(key);
  if (value.kind != Kind::text || value.text.empty()) throw mismatch(key, value, "a path in quotes");
  note(key, fmt::format("\"{}\"", (value.folder / value.text).string()));
  return value.folder / value.text;
}

std::filesystem::path Section::path(std::string_view key) const {
  std::filesystem::path file = unchecked_path(key);
  require_file(file, value_of(key).place);
  return file;
}

void require_file(const std::filesystem::path& file, const Place& place) {
  std::error_code error;
  if (std::filesystem::exists(std::filesystem::status(file, error))) return;
  throw InputError(
      place, fmt::format("cannot find '{}': {}", file.string(), error.message()),
      "a path in a case is relative to the case file, one in --set to the working folder, and '/' parts its folders");
}

Vec3 Section::vector(std::string_view key) const {
  Vec3 x{};
  std::vector<std::string> spelt;
  for (int axis = 0; const Value& component : components(key)) {
    x[axis] = to_number(key, component);
    spelt.push_back(fmt::format("{}", x[axis++]));
  }
  note(key, spell(spelt));
  return x;
}

Vec3 Section::direction(std::string_view key) const {
  const Vec3 d = vector(key);
  if (!std::isnormal(norm(d))) refuse(key, "must have a length");
  return d / norm(d);
}

Formula Section::value(std::string_view key, Variables allowed) const {
  const Value given = value_of(key);
  note(key, describe(given));
  return to_formula(key, given, allowed);
}

VectorFormula Section::field(std::string_view key, Variables allowed) const {
  VectorFormula formula;
  std::vector<std::string> spelt;
  for (int axis = 0; const Value& component : components(key)) {
    formula[axis++] = to_formula(key, component, allowed);
    spelt.push_back(describe(component));
  }
  note(key, spell(spelt));
  return formula;
}

Formula Section::formula(std::string_view key, Variables allowed) const {
  const Value value = value_of(key);
  if (value.kind != Kind::text) {
    throw mismatch(key, value,
                   declaration(key).type == KeyType::condition ? "a condition in quotes, such as \"x < 0.001\""
                                                               : "a formula in quotes, such as \"x^2 + y^2 - 1\"");
  }
  note(key, describe(value));
  return to_formula(key, value, allowed);
}

std::vector<int> Section::choices(std::string_view key) const {
  const Key& declared = declaration(key);
  const Value value = value_of(key);
  std::vector<int> chosen;
  std::vector<std::string> spelt;
  for (const Value& item : declared.type == KeyType::choices ? as_list(value) : std::vector{value}) {
    if (item.kind != Kind::text) {
      throw mismatch(key, item, fmt::format("one of \"{}\"", fmt::join(declared.words(), "\", \"")));
    }
    const auto found = std::ranges::find(declared.choices, lower_case(item.text), &Choice::word);
    if (found == declared.choices.end()) {
      throw InputError(item.place, fmt::format("{}.{} cannot be \"{}\"", title_, key, item.text),
                       spelling_hint(item.text, declared.words()));
    }
    chosen.push_back(found->value);
    spelt.push_back(fmt::format("\"{}\"", found->word));
  }
  note(key, spell(spelt, value.kind));
  return chosen;
}

void Section::note(std::string_view key, std::string_view value) const {
  const std::string start = fmt::format("{} = ", key);
  std::erase_if(transcript_.settings, [&](const auto& setting) {
    const auto& [table, text] = setting;
    return table == title_ && text.starts_with(start);
  });
  transcript_.settings.push_back({title_, start + std::string(value)});
}

Name Section::name_of(const Value& entry) {
  if (entry.key.empty() || std::ranges::any_of(entry.key, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
    throw InputError(entry.key_place, "a name cannot be empty or hold control characters");
  }
  return {entry.key, entry.key_place};
}

const Key& Section::declaration(std::string_view key) const {
  const Key* declared = declared_.find(key);
  if (declared == nullptr) throw std::logic_error(fmt::format("{}.{} is read but not declared", title_, key));
  return *declared;
}

Value Section::value_of(std::string_view key) const {
  if (const Value* given = table_.find(key)) return *given;
  const Key& declared = declaration(key);
  if (declared.preset.empty()) {
    throw InputError(table_.place, fmt::format("[{}] needs the key '{}'", title_, key),
                     fmt::format("{}: {}", key, declared.meaning));
  }
  return parse_value(declared.preset, table_.place);
}

InputError Section::mismatch(std::string_view key, const Value& value, std::string_view expected) const {
  const std::string given = value.kind == Kind::text ? quoted_excerpt(value.text) : describe(value);
  return {value.place, fmt::format("{}.{} must be {}, but is {}", title_, key, expected, given)};
}

Formula Section::to_formula(std::string_view key, const Value& value, Variables allowed) const {
  if (value.kind != Kind::number && value.kind != Kind::text) throw mismatch(key, value, "a number or a formula");
  Formula formula =
      value.kind == Kind::text ? Formula(value.text, allowed, value.place) : Formula(value.number, value.place);
  if (!formula.varies_in_space()) formula.finite_at();
  return formula;
}

Real Section::to_number(std::string_view key, const Value& value) const {
  const Key& declared = declaration(key);
  const Real x = to_formula(key, value, Variables::none)();
  const bool is_count = declared.type == KeyType::integer || declared.type == KeyType::counts;
  if (is_count && x != std::round(x)) throw mismatch(key, value, "a whole number");
  if (!declared.limits.contains(x)) throw mismatch(key, value, declared.limits.describe());
  return x;
}

Name Section::to_name(std::string_view key, const Value& value) const {
  if (value.kind != Kind::text && value.kind != Kind::number) throw mismatch(key, value, "a name");
  return {value.text, value.place};
}

std::vector<Value> Section::components(std::string_view key) const {
  Value value = value_of(key);
  const int length = static_cast<int>(value.items.size());
  if (value.kind != Kind::list || length < 2 || length > 3) {
    throw mismatch(key, value, "a list of three components, or two in 2D");
  }
  transcript_.vectors.push_back({{fmt::format("{}.{}", title_, key), value.place}, length});
  return std::move(value.items);
}

}  // namespace eddyline
