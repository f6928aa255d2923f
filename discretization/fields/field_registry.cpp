#include "discretization/fields/field_registry.hpp"

#include <algorithm>

#include "core/memory/large_vector.hpp"

namespace eddyline {

void FieldRegistry::add_entry(Entry entry) {
  if (entry.traits.is_output && entry.axis <= 0) {
    add_derived([this, name = entry.traits.name](FlowFields& fields) {
      fields.arrays.push_back(download(name, Selection(cells_)));
    });
  }
  entries_.push_back(std::move(entry));
}

void FieldRegistry::save(Snapshot& snapshot, const std::vector<std::string_view>& left_out) const {
  for (const Entry& entry : entries_) {
    if (std::ranges::count(left_out, entry.traits.name) > 0) continue;
    snapshot.cells[entry.saved_name()] = entry.download(Selection(cells_));
  }
}

void FieldRegistry::restore(const Snapshot& snapshot) {
  for (const Entry& entry : entries_) {
    if (entry.traits.is_optional && !snapshot.cells.contains(entry.saved_name())) continue;
    entry.upload(saved_entry(snapshot.cells, entry.saved_name(), cells_.count()));
  }
}

std::vector<CellArray> FieldRegistry::remapped_arrays() const {
  std::vector<CellArray> arrays;
  for (const Entry& entry : entries_) {
    if (entry.traits.remap == Remap::none) continue;
    arrays.push_back({entry.saved_name(), entry.traits.remap, std::get<View<Real>>(entry.view())});
  }
  return arrays;
}

NamedField FieldRegistry::download(std::string_view name, const Selection& selection) const {
  NamedField field{std::string(name)};
  for (const Entry& entry : entries_) {
    if (entry.traits.name != name) continue;
    if (entry.axis == no_index) return {field.name, 1, entry.download(selection)};
    field.components = 3;
    if (field.values.empty()) field.values = large_vector<Real>(3 * Offset{selection.count()});
    const std::vector<Real> values = entry.download(selection);
    parallel_for(selection.count(), [&](Offset row) { field.values[3 * row + entry.axis] = values[row]; });
  }
  return field;
}

FlowFields FieldRegistry::output() const {
  FlowFields fields;
  for (const auto& derive : derived_) derive(fields);
  return fields;
}

}  // namespace eddyline
