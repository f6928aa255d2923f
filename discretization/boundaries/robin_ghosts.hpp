/// ghost = alpha inner + beta, for any field on any grid.
#pragma once

#include <vector>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"

namespace eddyline {

template <class T>
struct SetRobinGhosts {
  static constexpr std::string_view name = "boundary_ghosts";
  static constexpr Family family = Family::axpy;
  View<const Index> inner;
  View<const Index> ghost;
  FieldView<const Real> alpha;  ///< One component serves all of x.
  FieldView<const Real> beta;   ///< May be left out.
  FieldView<T> x;

  Cost cost_per_row() const {
    return {.bytes = 2 * sizeof(Index) + (alpha.components + beta.components) * sizeof(Real) +
                     2.0 * x.components * sizeof(T),
            .flops = 2.0 * x.components};
  }

  HOST_DEVICE void operator()(Index face) const {
    for (int i = 0; i < x.components; ++i) {
      const Real value = alpha.component(alpha.components > 1 ? i : 0)[face] * x.component(i)[inner[face]];
      x.component(i).store(ghost[face], static_cast<T>(beta.data != nullptr ? value + beta.component(i)[face] : value));
    }
  }
};

class RobinGhosts {
 public:
  /// With the positions of each face's cell and ghost, and its alpha: one list for all components, or one for each.
  RobinGhosts(Device& device, const std::vector<Index>& inner, const std::vector<Index>& ghosts,
              const std::vector<std::vector<Real>>& alpha)
      : device_(&device),
        inner_(device, inner),
        ghosts_(device, ghosts),
        alpha_(device, inner_.size(), static_cast<int>(alpha.size())) {
    for (int i = 0; i < alpha_.components(); ++i) alpha_.upload(i, alpha[i]);
  }

  /// For the caller to fill, with as many components as alpha. Until then it is zero.
  FieldView<Real> beta() {
    if (beta_.components() == 0) beta_ = {*device_, inner_.size(), alpha_.components()};
    return beta_.view();
  }

  template <class T>
  void apply(FieldView<T> x, Stream stream = Stream::main) const {
    const SetRobinGhosts<T> kernel{inner_.view(), ghosts_.view(), alpha_.view(), beta_.view(), x};
    launch(*device_, {0, static_cast<Index>(inner_.size())}, kernel, stream);
  }

  template <class T>
  void apply(View<T> x) const {
    apply(FieldView<T>{x.data});
  }

 private:
  Device* device_;
  Array<Index> inner_;
  Array<Index> ghosts_;
  Field<Real> alpha_;
  Field<Real> beta_;
};

}  // namespace eddyline
