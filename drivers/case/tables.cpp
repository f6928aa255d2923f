#include "drivers/case/tables.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/spelling.hpp"

namespace eddyline {
namespace {

void require_declared_table(const Value& entry) {
  const bool is_declared = find_table(entry.key) != nullptr;
  if (is_declared && entry.kind == Value::Kind::table) return;
  if (is_declared) {
    throw InputError(entry.key_place, fmt::format("'{}' must be a table", entry.key),
                     fmt::format("its keys follow a line such as [{}{}], with single brackets", entry.key,
                                 find_table(entry.key)->is_named ? ".NAME" : ""));
  }

  std::vector<std::string> known;
  for (const TableKeys& table : case_tables()) known.emplace_back(table.name);
  const std::string homes = homes_of(entry.key);
  if (entry.kind != Value::Kind::table && !homes.empty()) {
    throw InputError(entry.key_place, fmt::format("the key '{}' stands outside any table", entry.key),
                     "it belongs in " + homes);
  }
  throw InputError(entry.key_place, fmt::format("a case has no table [{}]", entry.key),
                   spelling_hint(entry.key, known));
}

}  // namespace

Tables::Tables(Value document, Transcript& transcript) : document_(std::move(document)), transcript_(transcript) {
  for (const Value& entry : document_.items) require_declared_table(entry);
  // A misspelt key is the likelier cause of one that is missing, so all are looked at before any is read.
  for (const Value& entry : document_.items) {
    if (find_table(entry.key)->is_named) {
      all(entry.key);
    } else {
      one(entry.key);
    }
  }
}

void Tables::refuse(std::string_view table, std::string_view reason, const std::string& hint) const {
  if (has(table)) throw InputError(document_.find(table)->key_place, fmt::format("[{}] {}", table, reason), hint);
}

Section Tables::one(std::string_view table) const {
  const Value* given = document_.find(table);
  return {given != nullptr ? *given : Value{.place = document_.place}, std::string(table), *find_table(table),
          transcript_};
}

std::vector<Section> Tables::all(std::string_view table) const {
  std::vector<Section> sections;
  const Value* given = document_.find(table);
  if (given == nullptr) return sections;
  for (const Value& entry : given->items) {
    if (entry.kind != Value::Kind::table) {
      throw InputError(entry.key_place, fmt::format("{}.{} must be a table", table, entry.key),
                       fmt::format("each has a name and a table of its own: [{}.NAME]", table));
    }
    sections.emplace_back(entry, fmt::format("{}.{}", table, entry.key), *find_table(table), transcript_);
  }
  return sections;
}

}  // namespace eddyline
