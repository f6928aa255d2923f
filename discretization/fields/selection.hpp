/// The cells of which results are wanted: all of a rank's, or some, whose values alone are then fetched from the
/// device.
#pragma once

#include <optional>
#include <vector>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"
#include "core/memory/large_vector.hpp"
#include "discretization/fields/cells.hpp"

namespace eddyline {

template <class T>
struct GatherRows {
  static constexpr std::string_view name = "gather_rows";
  static constexpr Family family = Family::axpy;
  View<const Index> rows;
  View<const T> x;
  View<T> gathered;

  static Cost cost_per_row() { return {.bytes = sizeof(Index) + 2 * sizeof(T)}; }

  HOST_DEVICE void operator()(Index number) const { gathered.store(number, x[rows[number]]); }
};

class Selection {
 public:
  explicit Selection(const Cells& cells) : cells_(cells) {}
  Selection(const Cells& cells, const std::vector<Index>& rows)
      : cells_(cells), rows_(rows), on_device_(cells.device(), rows) {}

  const Cells& cells() const { return cells_; }
  Index count() const { return rows_ ? static_cast<Index>(rows_->size()) : cells_.count(); }
  Index row(Offset number) const { return rows_ ? (*rows_)[number] : static_cast<Index>(number); }

  template <class Stored, class T = std::remove_const_t<Stored>>
  std::vector<Real> download(View<Stored> x) const {
    if (!rows_) return download_reals(cells_.device(), x, count());
    Array<T> gathered(cells_.device(), count());
    launch(cells_.device(), {0, count()}, GatherRows<T>{on_device_.view(), x, gathered.view()});
    return download_reals(cells_.device(), gathered.view(), count());
  }

 private:
  const Cells& cells_;
  std::optional<std::vector<Index>> rows_;
  Array<Index> on_device_;
};

}  // namespace eddyline
