#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/amg/device_level.hpp"
#include "kernels/amg/galerkin_product.hpp"

namespace eddyline {

/// Fills a hierarchy from new values of its finest matrix. Coarse rows and patterns stay, and so do the smoothers'
/// polynomials and the recorded cycle: a level whose largest eigenvalue has grown is scaled down instead.
/// Every call is collective.
template <class T>
class HierarchyUpdate {
 public:
  /// Completes the patterns of an `outline_hierarchy`. If `invert`, the coarsest A becomes dense.
  HierarchyUpdate(Device& device, std::vector<ScaledLevel>& outline, bool invert);

  /// Fills the levels made from that outline with the values that it had, and estimates their eigenvalues.
  void start(std::span<DeviceLevel<T>> levels);
  void run(View<const Real> values);

 private:
  /// It is small, and inverted on the host.
  struct Coarsest {
    CsrMatrix A;
    SellMatrix<T> pattern;
    Array<Index> sources;
    Array<Real> values;
    Array<Real> inverse;
  };

  /// Scales the level's matrix, and returns the largest eigenvalue of diag(A)^-1 A.
  Real renew_operator(View<const Real> values, View<const Real> magnitudes, DeviceLevel<T>& level);
  void renew_inverse(View<const Real> values, View<const Real> magnitudes, DeviceLevel<T>& level);
  void renew_transfers(GalerkinProduct& product, DeviceLevel<T>& coarse, DeviceLevel<T>& fine);

  Device& device_;
  std::vector<Real> first_values_;
  std::vector<GalerkinProduct> products_;
  std::optional<Coarsest> coarsest_;
  std::span<DeviceLevel<T>> levels_;
};

extern template class HierarchyUpdate<float>;
extern template class HierarchyUpdate<double>;

}  // namespace eddyline
