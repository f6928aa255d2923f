/// The tables of a case document.
#pragma once

#include <string_view>
#include <vector>

#include "drivers/case/document.hpp"
#include "drivers/case/section.hpp"

namespace eddyline {

class Tables {
 public:
  /// Throws `InputError` at the first table or key that is not declared.
  Tables(Value document, Transcript& transcript);

  bool has(std::string_view table) const { return document_.find(table) != nullptr; }
  /// Throws "[TABLE] REASON" if the table is given.
  void refuse(std::string_view table, std::string_view reason, const std::string& hint = {}) const;
  /// [table], which is empty if the case lacks it.
  Section one(std::string_view table) const;
  /// Every [table.NAME], in the order in which they were written.
  std::vector<Section> all(std::string_view table) const;

 private:
  Value document_;
  Transcript& transcript_;
};

}  // namespace eddyline
