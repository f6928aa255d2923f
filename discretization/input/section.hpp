/// Reads one table of a case by the declarations of its keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "discretization/input/document.hpp"
#include "discretization/input/formula.hpp"
#include "discretization/input/keys.hpp"

namespace eddyline {

/// A name as a user wrote it.
struct Name {
  std::string text;
  Place place;
};

struct NamedPoint {
  Name name;
  Vec3 point{};
};

/// What was read of a case, in that order, and what of it can only be checked against the grid.
struct Transcript {
  struct Setting {
    std::string table;
    std::string text;  ///< "key = value"
  };

  struct Vector {
    Name key;
    int length = 0;
  };

  std::vector<Setting> settings;
  std::vector<Vector> vectors;                    ///< Each must have the grid's dimension.
  std::vector<std::vector<Name>> boundary_lists;  ///< Each must name different boundaries that have faces.
  std::vector<NamedPoint> probes;                 ///< Each must lie in the fluid.
};

/// Every reader checks the value's type and range, takes the declared default of an absent key, and notes the value in
/// the transcript. What it cannot accept, it throws as an `InputError`.
class Section {
 public:
  /// `title` is such as "boundary.inlet".
  Section(Value table, std::string title, const TableKeys& declared, Transcript& transcript);

  /// The NAME of [table.NAME].
  Name own_name() const { return name_of(table_); }
  /// The keys that were given, where the user names them.
  std::vector<Name> given_keys() const;

  bool has(std::string_view key) const { return table_.find(key) != nullptr; }
  /// Whether the key is given as that word, in any letter case.
  bool says(std::string_view key, std::string_view word) const;
  bool has_list(std::string_view key) const { return has(key) && table_.find(key)->kind == Value::Kind::list; }
  /// Of the key's value or, if it is absent, of the table.
  Place place_of(std::string_view key) const;
  /// Throws "'KEY' REASON" if the key is given.
  void refuse(std::string_view key, std::string_view reason, const std::string& hint = {}) const;

  Real number(std::string_view key) const;
  std::optional<Real> optional_number(std::string_view key) const;
  bool flag(std::string_view key) const;
  Name name(std::string_view key) const;

  /// These two are checked against the grid later: see `Transcript`.
  std::vector<Name> boundaries(std::string_view key) const;
  NamedPoint probe(const Name& key) const;
  /// Of a file that exists.
  std::filesystem::path path(std::string_view key) const;
  /// Of a file that need not exist.
  std::filesystem::path unchecked_path(std::string_view key) const;
  Vec3 vector(std::string_view key) const;
  /// Scaled to a length of one.
  Vec3 direction(std::string_view key) const;
  /// A number or a formula.
  Formula value(std::string_view key, Variables allowed = Variables::space) const;
  VectorFormula field(std::string_view key, Variables allowed = Variables::space_and_time) const;
  /// A formula of position, or a condition: whichever the key is declared as.
  Formula formula(std::string_view key, Variables allowed = Variables::space) const;

  template <class Enum>
  Enum choice(std::string_view key) const {
    return static_cast<Enum>(choices(key).front());
  }
  std::vector<int> choices(std::string_view key) const;

  /// The chosen word, as it is declared.
  std::string_view word(std::string_view key) const { return declaration(key).choices[choice<int>(key)].word; }

  Transcript& transcript() const { return transcript_; }

  /// Notes a value that is in force although the case does not give it.
  void note(std::string_view key, std::string_view value) const;

 private:
  static Name name_of(const Value& entry);

  const Key& declaration(std::string_view key) const;
  Value value_of(std::string_view key) const;
  InputError mismatch(std::string_view key, const Value& value, std::string_view expected) const;
  Formula to_formula(std::string_view key, const Value& value, Variables allowed) const;
  Real to_number(std::string_view key, const Value& value) const;
  Name to_name(std::string_view key, const Value& value) const;
  std::vector<Value> components(std::string_view key) const;

  Value table_;
  std::string title_;
  const TableKeys& declared_;
  Transcript& transcript_;
};

/// Throws `InputError` if a file that a case names does not exist.
void require_file(const std::filesystem::path& file, const Place& place);

}  // namespace eddyline
