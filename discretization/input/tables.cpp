#include "discretization/input/tables.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/spelling.hpp"

namespace eddyline {
namespace {

void require_declared_table(const Value& entry, const Declarations& declared) {
  const bool is_declared = declared.find(entry.key) != nullptr;
  if (is_declared && entry.kind == Value::Kind::table) return;
  if (is_declared) {
    throw InputError(entry.key_place, fmt::format("'{}' must be a table", entry.key),
                     fmt::format("its keys follow a line such as [{}{}], with single brackets", entry.key,
                                 declared.find(entry.key)->is_named ? ".NAME" : ""));
  }

  std::vector<std::string> known;
  for (const TableKeys& table : declared.tables()) known.emplace_back(table.name);
  const std::string homes = declared.homes_of(entry.key);
  if (entry.kind != Value::Kind::table && !homes.empty()) {
    throw InputError(entry.key_place, fmt::format("the key '{}' stands outside any table", entry.key),
                     "it belongs in " + homes);
  }
  throw InputError(entry.key_place, fmt::format("a case has no table [{}]", entry.key),
                   spelling_hint(entry.key, known));
}

std::string hint_for_key(std::string_view key, const TableKeys& table, const Declarations& declared) {
  std::vector<std::string> known;
  for (const Key& other : table.keys) known.emplace_back(other.name);
  const std::string homes = declared.homes_of(key);
  return spelling_hint(key, known) + (homes.empty() ? "" : fmt::format(" ('{}' is a key of {})", key, homes));
}

InputError misplaced(const Place& place, const std::string& what, Physics applies, Physics physics) {
  if (applies == Physics::incompressible)
    return {place, fmt::format("{} does not apply to {}", what, to_string(physics))};
  const bool is_one_phase = physics == Physics::one_phase;
  return {place, fmt::format("{} applies to {} only", what, to_string(applies)),
          !is_one_phase                    ? ""
          : applies == Physics::two_phases ? "give [liquid] and [gas] in the place of [fluid]"
                                           : "give [compressible] in the place of [fluid]"};
}

}  // namespace

template <class Visit>
void Tables::for_each_key(const Visit& visit) const {
  for (const Value& table : document_.items) {
    const TableKeys& keys = *declared_.find(table.key);
    for (const Value& entry : table.items) {
      if (!keys.is_named) {
        visit(table.key, keys, entry);
      } else if (entry.kind != Value::Kind::table) {
        throw InputError(entry.key_place, fmt::format("{}.{} must be a table", table.key, entry.key),
                         fmt::format("each has a name and a table of its own: [{}.NAME]", table.key));
      } else {
        for (const Value& inner : entry.items) visit(table.key + "." + entry.key, keys, inner);
      }
    }
  }
}

/// A misspelt key is the likelier cause of one that is missing, so all are looked at before any is read.
Tables::Tables(Value document, const Declarations& declared, Transcript& transcript)
    : document_(std::move(document)), declared_(declared), transcript_(transcript) {
  for (const Value& entry : document_.items) require_declared_table(entry, declared);
  for_each_key([&](const std::string& title, const TableKeys& table, const Value& entry) {
    if (table.find(entry.key) != nullptr) return;
    throw InputError(entry.key_place, fmt::format("[{}] has no key '{}'", title, entry.key),
                     hint_for_key(entry.key, table, declared));
  });
}

void Tables::set_physics(Physics physics) {
  physics_ = physics;
  for (const Value& table : document_.items) {
    const Physics applies = declared_.find(table.key)->physics;
    if (!includes(applies, physics)) throw misplaced(table.key_place, "[" + table.key + "]", applies, physics);
  }
  for_each_key([&](const std::string& title, const TableKeys& table, const Value& entry) {
    const Physics applies = table.find(entry.key)->physics;
    if (!includes(applies, physics)) throw misplaced(entry.key_place, title + "." + entry.key, applies, physics);
  });
}

void Tables::refuse(std::string_view table, std::string_view reason, const std::string& hint) const {
  if (has(table)) throw InputError(document_.find(table)->key_place, fmt::format("[{}] {}", table, reason), hint);
}

Section Tables::one(std::string_view table) const {
  const Value* given = document_.find(table);
  Value absent;
  absent.place = document_.place;
  return {given != nullptr ? *given : absent, std::string(table), *declared_.find(table), transcript_};
}

std::vector<Section> Tables::all(std::string_view table) const {
  std::vector<Section> sections;
  const Value* given = document_.find(table);
  if (given == nullptr) return sections;
  for (const Value& entry : given->items) {
    sections.emplace_back(entry, fmt::format("{}.{}", table, entry.key), *declared_.find(table), transcript_);
  }
  return sections;
}

}  // namespace eddyline
