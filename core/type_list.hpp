/// Lists of types: the kinds that an extension point has, and the kernels that are compiled for a GPU.
#pragma once

#include <type_traits>

namespace eddyline {

template <class... Types>
struct TypeList {};

/// Calls `visit.template operator()<Type>()` for each type in turn.
template <class... Types, class Visit>
void for_each_type(TypeList<Types...> /*list*/, const Visit& visit) {
  (visit.template operator()<Types>(), ...);
}

/// The `Kernels` of a kind of source or monitor in both precisions, if it has any.
template <class Kind>
auto kernels_of_kind() {
  if constexpr (requires { typename Kind::template Kernels<double>; }) {
    return TypeList<typename Kind::template Kernels<float>, typename Kind::template Kernels<double>>{};
  } else {
    return TypeList<>{};
  }
}

template <class Kind>
using KernelsOfKind = decltype(kernels_of_kind<Kind>());

template <class List>
struct ListTraits;

template <class... Types>
struct ListTraits<TypeList<Types...>> {
  /// The list of `Template<Type>`.
  template <template <class> class Template>
  using Each = TypeList<Template<Types>...>;

  /// `Template<Types...>`, such as a variant.
  template <template <class...> class Template>
  using As = Template<Types...>;
};

}  // namespace eddyline
