/// The declaration of every table and key of a case. The reader and the manual both follow it.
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

  std::vector<std::string> words() const;
};

struct TableKeys {
  std::string_view name;
  bool is_named = false;  ///< Whether it is written [name.NAME], any number of times.
  std::vector<Key> keys;

  /// Null if there is no such key.
  const Key* find(std::string_view key) const;
};

enum class MeshKind { box, blocks };

/// The choice of `boundary.NAME.type` that is no `BoundaryType`, since it changes the mesh.
constexpr int periodic_type = -1;

const std::vector<TableKeys>& case_tables();
/// Null if there is no such table.
const TableKeys* find_table(std::string_view table);

/// The tables that have a key, such as "[time]" for "end"; empty if there are none.
std::string homes_of(std::string_view key);

}  // namespace eddyline
