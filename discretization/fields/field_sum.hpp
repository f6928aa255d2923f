#pragma once

#include "core/memory/view.hpp"

namespace eddyline {

/// a x. Without a field it is zero, and costs no load.
template <class T>
struct FieldTerm {
  Real a = 0;
  FieldView<const T> x;
};

/// A sum of fields, in which each cell may have a `factor`.
template <class T, class Factor = T>
struct FieldSum {
  Vec<FieldTerm<T>, 4> terms;
  View<const Factor> factor;
};

}  // namespace eddyline
