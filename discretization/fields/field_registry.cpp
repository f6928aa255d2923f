#include "discretization/fields/field_registry.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "core/memory/large_vector.hpp"
#include "kernels/vectors/vector_kernels.hpp"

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

std::vector<CellArray> FieldRegistry::remapped_arrays(std::vector<Array<Real>>& widened) const {
  std::vector<CellArray> arrays;
  widened.resize(entries_.size());
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    if (entry.traits.remap == Remap::none) continue;
    auto view = entry.view();
    if (const auto* floats = std::get_if<View<float>>(&view)) {
      if (widened[i].size() == 0) widened[i] = {cells_.device(), cells_.count()};
      launch(cells_.device(), cells_.rows(), Convert<float, Real>{*floats, widened[i].view()});
      view = widened[i].view();
    }
    arrays.push_back({entry.saved_name(), entry.traits.remap, std::get<View<Real>>(view)});
  }
  return arrays;
}

void FieldRegistry::take_remapped(std::vector<Array<Real>>& widened) {
  for (std::size_t i = 0; i < widened.size(); ++i) {
    if (widened[i].size() == 0) continue;
    launch(cells_.device(), cells_.rows(),
           Convert<Real, float>{widened[i].view(), std::get<View<float>>(entries_[i].view())});
  }
  cells_.device().wait(Stream::main);
  widened.clear();
}

View<const float> FieldRegistry::floats_of(std::string_view name) const {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.traits.name == name; });
  return found != entries_.end() ? std::get<View<float>>(found->view()) : View<float>{};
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
