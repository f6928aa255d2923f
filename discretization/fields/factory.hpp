#pragma once

#include <functional>
#include <tuple>

namespace eddyline {

/// The settings of a source or a monitor, which can make it for fields of either precision. `Kind` has a member
/// `template <class T> make(context)` of the type `Signature<T>`.
template <template <class> class Signature>
class Factory {
 public:
  template <class Kind>
  Factory(const Kind& kind) : makers_(maker<float>(kind), maker<double>(kind)) {}

  template <class T, class Context>
  auto make(Context& context) const {
    return std::get<std::function<Signature<T>>>(makers_)(context);
  }

 private:
  template <class T, class Kind>
  static std::function<Signature<T>> maker(const Kind& kind) {
    return [kind](auto& context) { return kind.template make<T>(context); };
  }

  std::tuple<std::function<Signature<float>>, std::function<Signature<double>>> makers_;
};

}  // namespace eddyline
