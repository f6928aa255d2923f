/// In the uniform parts of a mesh, and along the uniform axes of a graded one, many slices have the same geometry to
/// the last bit. They all read it from the first of them, so that it comes from the cache instead of from memory.
#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "discretization/grids/unstructured/stencil.hpp"

namespace eddyline {

/// Some arrays with a value for each slot.
template <class T, int Most>
struct SlotArrays {
  const T* arrays[Most];
  int count = 0;

  void add(FieldView<const T> field) {
    for (int i = 0; field.data != nullptr && i < field.components; ++i) arrays[count++] = field.component(i).data;
  }

  HOST_DEVICE std::uint32_t hash(Offset first, int slots, std::uint32_t seed) const {
    for (int i = 0; i < count; ++i) {
      std::uint32_t sum = 0;
      for (int k = 0; k < slots; ++k) {
        const auto bits = __builtin_bit_cast(Word, arrays[i][first + k] + T(0));  // The sum is no negative zero.
        const std::uint32_t mixed = (static_cast<std::uint32_t>(bits ^ bits >> 4 * sizeof(T)) + k) * 0x9e3779b1U;
        sum += (mixed ^ mixed >> 15) * (2 * k + 1);
      }
      seed = seed * 0x85ebca6bU + sum;
    }
    return seed;
  }

  HOST_DEVICE bool are_equal(Offset first, Offset other, int slots) const {
    int differences = 0;
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < slots; ++k) differences += arrays[i][first + k] != arrays[i][other + k] ? 1 : 0;
    }
    return differences == 0;
  }

 private:
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
};

/// All that `MeshFaces` reads from a repeated slice.
template <class T>
struct SliceGeometry {
  PatternView pattern;
  int dimension;
  SlotArrays<T, 5> plain;
  SlotArrays<float, 19> weights;

  HOST_DEVICE int width_of(Index slice) const { return pattern.slots_of(slice * pattern.height).count; }
  HOST_DEVICE Offset first_slot_of(Index slice) const { return pattern.slots_of(slice * pattern.height).first; }
  double bytes() const {
    return pattern.height * pattern.entries_per_row * (plain.count * sizeof(T) + weights.count * sizeof(float));
  }
};

/// Its rows are slices. Only those of quadrilaterals or hexahedra are worth a look; the others keep a zero.
template <class T>
struct HashSlices {
  static constexpr std::string_view name = "hash_slices";
  static constexpr Family family = Family::axpy;
  SliceGeometry<T> geometry;
  View<std::uint32_t> hashes;

  Cost cost_per_row() const { return {.bytes = geometry.bytes()}; }

  HOST_DEVICE void operator()(Index slice) const {
    if (geometry.width_of(slice) != 2 * geometry.dimension) return;
    const Offset first = geometry.first_slot_of(slice);
    const int slots = 2 * geometry.dimension * geometry.pattern.height;
    hashes.store(slice, geometry.weights.hash(first, slots, geometry.plain.hash(first, slots, 1)));
  }
};

/// Stores how many slots a slice lies after its model, if the two are equal, and else zero. The sum counts the former.
template <class T>
struct CompareSlices {
  static constexpr std::string_view name = "compare_slices";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1>;
  SliceGeometry<T> geometry;
  View<const Index> models;
  View<Index> repeats;

  Cost cost_per_row() const { return {.bytes = geometry.bytes()}; }

  HOST_DEVICE void operator()(Index slice, Result& totals) const {
    const Offset own = geometry.first_slot_of(slice);
    const Offset model = geometry.first_slot_of(models[slice]);
    const int slots = geometry.width_of(slice) * geometry.pattern.height;
    const bool is_repeat =
        model != own && geometry.plain.are_equal(own, model, slots) && geometry.weights.are_equal(own, model, slots);
    repeats.store(slice, is_repeat ? static_cast<Index>(own - model) : 0);
    totals.add(0, is_repeat ? 1 : 0);
  }
};

/// Fills `MeshFaces::repeats`, and returns how many are not zero.
template <class T>
Index find_repeated_slices(const Stencil& stencil, const SliceGeometry<T>& geometry, View<Index> repeats);

}  // namespace eddyline
