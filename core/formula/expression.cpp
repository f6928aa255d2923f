#include "core/formula/expression.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace eddyline::formula {

Index Expression::constant(Real value) { return find_or_add({.value = value}); }

Index Expression::variable(int slot) {
  return find_or_add({.operation = Operation::variable, .value = static_cast<Real>(slot), .variables = 1U << slot});
}

Index Expression::computed(Index node) {
  return nodes_[node].is_leaf() ? find_or_add({Operation::copy, {node, no_index, no_index}}) : node;
}

Index Expression::apply(Operation operation, Index a, Index b, Index c) {
  if (operation == Operation::choose) {
    if (is_constant(a)) return nodes_[a].value != 0 ? b : c;
    if (is_constant(b) && is_constant(c)) c = computed(c);  // An instruction holds one constant.
  } else if (is_constant(a) && (b == no_index || is_constant(b))) {
    const Instruction instruction{.operation = operation, .operands = {0, 1, 2}};
    const Vec3 values{nodes_[a].value, b == no_index ? 0 : nodes_[b].value};
    return constant(execute(&instruction, 1, values.component, values, 0));
  } else if (operation == Operation::power && is_constant(b)) {
    const Real exponent = nodes_[b].value;
    if (exponent == 2 || exponent == 3) return apply(exponent == 2 ? Operation::square : Operation::cube, a);
    if (exponent == 4) return apply(Operation::square, apply(Operation::square, a));
  }
  return find_or_add({operation, {a, b, c}});
}

Index Expression::find_or_add(Node node) {
  const auto [entry, is_new] = numbers_.try_emplace(
      {node.operation, node.operands, std::bit_cast<std::uint64_t>(node.value)}, static_cast<Index>(nodes_.size()));
  if (!is_new) return entry->second;
  std::array<int, 3> needs{};
  for (int k = 0; k < 3 && node.operands[k] != no_index; ++k) {
    node.variables |= nodes_[node.operands[k]].variables;
    needs[k] = nodes_[node.operands[k]].need;
    node.need = 1;
  }
  std::ranges::sort(needs, std::greater<>());
  for (int k = 0; k < 3 && needs[k] > 0; ++k) node.need = std::max(node.need, needs[k] + k);
  nodes_.push_back(node);
  return entry->second;
}

}  // namespace eddyline::formula
