/// The named fields of a flow, from which checkpoints, results and remapping take their arrays.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <variant>
#include "core/memory/array.hpp"
#include "discretization/fields/cell_array.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/flow_fields.hpp"
#include "discretization/fields/selection.hpp"
#include "discretization/fields/snapshot.hpp"

namespace eddyline {

struct FieldTraits {
  std::string name;  ///< In a snapshot, the components of a vector add "_x", "_y" and "_z".
  Remap remap = Remap::by_volume;
  bool is_output = false;    ///< Whether it is a result too.
  bool is_optional = false;  ///< Whether a snapshot may lack it.
};

class FieldRegistry {
 public:
  explicit FieldRegistry(const Cells& cells) : cells_(cells) {}

  /// A field that the next step reads. It must outlive the registry, and may swap its memory with another's.
  template <class T>
  void add(const FieldTraits& traits, Field<T>& field) {
    for (int i = 0; i < field.components(); ++i) {
      add_component(traits, field.components() > 1 ? i : no_index, field, i);
    }
  }

  template <class T>
  void add(const FieldTraits& traits, Array<T>& array) {
    const auto upload = [&array](const std::vector<Real>& values) { array.upload(converted<T>(values)); };
    add_entry({traits, no_index, upload, [&array] { return array.view(); }});
  }

  /// One component of a field, as the component `axis` of a vector, or as a scalar if that is `no_index`.
  template <class T>
  void add_component(const FieldTraits& traits, int axis, Field<T>& field, int i) {
    const auto upload = [&field, i](const std::vector<Real>& values) { field.upload(i, converted<T>(values)); };
    add_entry({traits, axis, upload, [&field, i] { return field.view().component(i); }});
  }

  /// Results that follow from the state. `derive` appends them, and may be collective.
  void add_derived(std::function<void(FlowFields&)> derive) { derived_.push_back(std::move(derive)); }

  /// All but the optional fields that are named.
  void save(Snapshot& snapshot, const std::vector<std::string_view>& left_out = {}) const;

  /// Throws `InputError` if an array is missing or has another length.
  void restore(const Snapshot& snapshot);

  /// Those that move to another grid. Copies in `widened` stand for those of single precision.
  std::vector<CellArray> remapped_arrays(std::vector<Array<Real>>& widened) const;
  /// Takes what has been written to those copies, and frees them.
  void take_remapped(std::vector<Array<Real>>& widened);

  /// A scalar field of single precision, in place. Left out if there is none of that name.
  View<const float> floats_of(std::string_view name) const;

  /// One that was added, with its name.
  NamedField download(std::string_view name, const Selection& selection) const;

  /// In the order in which they were added. Collective.
  FlowFields output() const;

 private:
  struct Entry {
    FieldTraits traits;
    int axis;
    std::function<void(const std::vector<Real>&)> upload;
    std::function<std::variant<View<float>, View<double>>()> view;

    std::vector<Real> download(const Selection& selection) const {
      return std::visit([&](auto values) { return selection.download(values); }, view());
    }
    std::string saved_name() const { return axis == no_index ? traits.name : traits.name + '_' + "xyz"[axis]; }
  };

  void add_entry(Entry entry);

  const Cells& cells_;
  std::vector<Entry> entries_;
  std::vector<std::function<void(FlowFields&)>> derived_;
};

}  // namespace eddyline
