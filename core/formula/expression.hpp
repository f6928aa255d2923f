/// A formula as a graph of operations, in which constants are folded and equal parts are one.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "core/formula/instructions.hpp"

namespace eddyline::formula {

/// In a set of variables, each has the bit of its slot.
constexpr unsigned position_variables = 0b111;
constexpr unsigned time_variable = 1U << time_slot;

class Expression {
 public:
  using Operands = std::array<Index, 3>;

  struct Node {
    Operation operation = Operation::constant;
    Operands operands{no_index, no_index, no_index};
    Real value = 0;          ///< Of a constant; or a variable's slot.
    unsigned variables = 0;  ///< That it depends on.
    int need = 0;            ///< The slots that it takes to evaluate (Sethi and Ullman, J. ACM 17, 1970).

    bool is_leaf() const { return operands[0] == no_index; }
  };

  /// These return the number of a node, which is above those of its operands.
  Index constant(Real value);
  Index variable(int slot);
  Index apply(Operation operation, Index a, Index b = no_index, Index c = no_index);
  /// A node with the same value that is no leaf.
  Index computed(Index node);

  const Node& operator[](Index node) const { return nodes_[node]; }

 private:
  Index find_or_add(Node node);
  bool is_constant(Index node) const { return nodes_[node].operation == Operation::constant; }

  std::vector<Node> nodes_;
  std::map<std::tuple<Operation, Operands, std::uint64_t>, Index> numbers_;
};

}  // namespace eddyline::formula
