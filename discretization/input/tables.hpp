/// The tables of a case document.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/type_list.hpp"
#include "discretization/input/document.hpp"
#include "discretization/input/section.hpp"

namespace eddyline {

class Tables {
 public:
  /// Throws `InputError` at the first table or key that is not declared.
  Tables(Value document, const Declarations& declared, Transcript& transcript);

  /// Throws `InputError` at the first table or key that does not apply to this kind of flow.
  void set_physics(Physics physics);
  Physics physics() const { return physics_; }

  bool has(std::string_view table) const { return document_.find(table) != nullptr; }
  /// Throws "[TABLE] REASON" if the table is given.
  void refuse(std::string_view table, std::string_view reason, const std::string& hint = {}) const;
  /// [table], which is empty if the case lacks it.
  Section one(std::string_view table) const;
  /// Every [table.NAME], in the order in which they were written.
  std::vector<Section> all(std::string_view table) const;

 private:
  /// Calls `visit(title, declaration, entry)` for each key that is given.
  template <class Visit>
  void for_each_key(const Visit& visit) const;

  Value document_;
  const Declarations& declared_;
  Transcript& transcript_;
  Physics physics_ = Physics::all;
};

/// Of each kind in a list.
template <class Kinds>
std::vector<TableKeys> keys_of(Kinds kinds) {
  std::vector<TableKeys> keys;
  for_each_type(kinds, [&]<class Kind> { std::ranges::copy(Kind::keys(), std::back_inserter(keys)); });
  return keys;
}

/// All that a case has of those kinds, each as an `Any`.
template <class Any, class Kinds>
std::vector<Any> read_all(Kinds kinds, const Tables& tables) {
  std::vector<Any> all;
  for_each_type(kinds, [&]<class Kind> { std::ranges::copy(Kind::read(tables), std::back_inserter(all)); });
  return all;
}

}  // namespace eddyline
