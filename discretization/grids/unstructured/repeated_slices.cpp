#include "discretization/grids/unstructured/repeated_slices.hpp"

#include "core/device/launch.hpp"
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

/// For each slice, the first with its hash; or itself, if too few have that hash to keep one of them in the cache. Of
/// two hashes that meet in the table the earlier stays, and the slices of the other just read their own geometry.
std::vector<Index> models_for(const std::vector<std::uint32_t>& hashes) {
  constexpr Index least_uses = 8;
  struct Kind {
    Index first = no_index;
    Index uses = 0;
  };
  const auto count = static_cast<Index>(hashes.size());
  std::vector<Kind> table(2 * hashes.size());
  const auto kind_of = [&](Index slice) -> Kind& { return table[hashes[slice] * table.size() >> 32U]; };
  const auto is_of_kind = [&](Index slice) { return hashes[kind_of(slice).first] == hashes[slice]; };
  for (Index slice = 0; slice < count; ++slice) {
    if (kind_of(slice).first == no_index) kind_of(slice).first = slice;
    if (hashes[slice] != 0 && is_of_kind(slice)) ++kind_of(slice).uses;
  }
  return tabulate(count, [&](Index slice) {
    return kind_of(slice).uses >= least_uses && is_of_kind(slice) ? kind_of(slice).first : slice;
  });
}

}  // namespace

template <class T>
Index find_repeated_slices(const Stencil& stencil, const SliceGeometry<T>& geometry, View<Index> repeats) {
  Device& device = stencil.device();
  const Range slices{0, stencil.slice_count()};
  Array<std::uint32_t> hashes(device, slices.end);
  launch(device, slices, HashSlices<T>{geometry, hashes.view()});
  const Array<Index> models(device, models_for(hashes.download()));
  return static_cast<Index>(reduce(device, slices, CompareSlices<T>{geometry, models.view(), repeats}).sum(0));
}

template Index find_repeated_slices(const Stencil&, const SliceGeometry<float>&, View<Index>);
template Index find_repeated_slices(const Stencil&, const SliceGeometry<double>&, View<Index>);

}  // namespace eddyline
