#include "tests/drivers/key_tables.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "drivers/case/case.hpp"

namespace eddyline {
namespace {

std::string describe_type(const Key& key) {
  switch (key.type) {
    case KeyType::number: return "number";
    case KeyType::integer: return "integer";
    case KeyType::flag: return "`true`, `false`";
    case KeyType::choice: return fmt::format("`\"{}\"`", fmt::join(key.words(), "\"`, `\""));
    case KeyType::choices: return fmt::format("list of `\"{}\"`", fmt::join(key.words(), "\"`, `\""));
    case KeyType::name: return "name";
    case KeyType::names: return "name, or list of names";
    case KeyType::path: return "path";
    case KeyType::vector: return "vector";
    case KeyType::counts: return "vector of integers";
    case KeyType::angles: return "vector; a number in 2D";
    case KeyType::formula: return "formula";
    case KeyType::value: return "number or formula";
    case KeyType::field: return "vector of formulas";
    case KeyType::condition: return "condition";
  }
  return {};
}

std::string describe_default(const Key& key) {
  if (!key.preset.empty()) return fmt::format("`{}`", key.preset);
  return key.otherwise.empty() ? "required" : key.otherwise;
}

std::string_view describe_flow(Physics physics) {
  switch (physics) {
    case Physics::one_phase: return "one phase";
    case Physics::two_phases: return "two phases";
    case Physics::incompressible: return "incompressible";
    case Physics::compressible: return "compressible";
    case Physics::all: break;
  }
  return "any";
}

std::string markdown_table(const TableKeys& table) {
  std::string text = "| Key | Value | Unit | Default | Flow | Meaning |\n|---|---|---|---|---|---|\n";
  for (const Key& key : table.keys) {
    const std::string range = key.limits.describe();
    text +=
        fmt::format("| `{}` | {}{}{} | {} | {} | {} | {} |\n", key.name, describe_type(key), range.empty() ? "" : ", ",
                    range, key.unit, describe_default(key), describe_flow(key.physics), key.meaning);
  }
  return text;
}

}  // namespace

std::string with_current_key_tables(std::string page) {
  for (const TableKeys& table : case_tables().tables()) {
    const std::string opening = fmt::format("<!-- keys of {} -->\n", table.name);
    const std::size_t begin = page.find(opening);
    const std::size_t end = page.find("<!-- end of keys -->", begin);
    if (end == std::string::npos) throw InputError({}, fmt::format("the page has no place for [{}]", table.name));
    page.replace(begin, end - begin, opening + markdown_table(table));
  }
  return page;
}

}  // namespace eddyline
