/// How the keys of a case are declared. Each stands beside what it sets, and the reader and the manual both follow it.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

enum class KeyType {
  number,
  integer,
  flag,
  choice,
  choices,
  name,
  names,
  path,
  vector,
  counts,
  angles,
  formula,
  value,
  field,
  condition
};

/// The values that a number, or each component of a vector, may have.
struct Limits {
  Real lowest = -std::numeric_limits<Real>::infinity();
  Real highest = std::numeric_limits<Real>::infinity();
  bool is_open = false;  ///< Whether the two ends are left out.

  bool contains(Real x) const { return is_open ? lowest < x && x < highest : lowest <= x && x <= highest; }
  /// Such as "above 0"; empty if any number will do.
  std::string describe() const;
};

constexpr Limits positive{.lowest = 0, .is_open = true};
constexpr Limits not_negative{.lowest = 0};

/// The kinds of flow that a key applies to, a bit for each.
enum class Physics { one_phase = 1, two_phases = 2, incompressible = 3, compressible = 4, all = 7 };

constexpr bool includes(Physics kinds, Physics kind) { return (static_cast<int>(kinds) & static_cast<int>(kind)) != 0; }

/// Such as "two phases".
std::string_view to_string(Physics physics);

/// A word and the enumerator that it stands for.
struct Choice {
  template <class Enum>
  Choice(std::string_view spelling, Enum meaning) : word(spelling), value(static_cast<int>(meaning)) {}

  std::string_view word;
  int value;
};

/// A key with neither `preset` nor `otherwise` must be given.
struct Key {
  static constexpr std::string_view any_name = "NAME";

  std::string_view name;
  KeyType type = KeyType::number;
  std::string_view unit;
  std::string preset;     ///< The default, as TOML.
  std::string otherwise;  ///< In words, what holds if a key without a preset is absent.
  Limits limits;
  std::vector<Choice> choices;
  std::string_view meaning;
  Physics physics = Physics::all;  ///< That of the `TableKeys` which declared it.

  std::vector<std::string> words() const;
};

/// Some or all of the keys of a table.
struct TableKeys {
  std::string_view name;
  bool is_named = false;  ///< Whether it is written [name.NAME], any number of times.
  Physics physics = Physics::all;
  std::vector<Key> keys;

  /// Null if there is no such key.
  const Key* find(std::string_view key) const;
};

/// The tables of a case, each put together from the keys that the parts of the program declare.
class Declarations {
 public:
  /// The first declaration of a table or a key counts.
  void add(const std::vector<TableKeys>& parts);

  const std::vector<TableKeys>& tables() const { return tables_; }

  /// Null if there is no such table.
  const TableKeys* find(std::string_view table) const;

  /// The tables that have a key, such as "[time]" for "end"; empty if there are none.
  std::string homes_of(std::string_view key) const;

 private:
  std::vector<TableKeys> tables_;
};

}  // namespace eddyline
