#include "core/formula/program.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace eddyline::formula {
namespace {

Real evaluate(const std::vector<Instruction>& instructions, const Vec3& x, Real t) {
  return execute(instructions.data(), static_cast<int>(instructions.size()), &t, x, t);
}

/// Whether a part that occurs again waits in its slot.
enum class Repeats { kept, recomputed };

/// Walks the graph depth first, the neediest operand first. It has a stack of its own, since a long sum is as deep as
/// it is long.
class Compiler {
 public:
  Compiler(const Expression& expression, Index root, const std::vector<Index>& parameters, Repeats repeats)
      : expression_(expression), parameters_(parameters), repeats_(repeats), uses_(root + 1), slot_of_(root + 1) {
    uses_[root] = 1;
    for (Index node = root; node >= 0; --node) {
      if (uses_[node] == 0) continue;
      const Visit visit = visit_of(node);
      for (int k = 0; k < visit.count; ++k) ++uses_[expression_[node].operands[k]];
    }
    path_.push_back(visit_of(root));
  }

  /// Nothing, if the slots run out.
  std::optional<std::vector<Instruction>> compile() {
    while (!path_.empty()) {
      if (path_.back().done < path_.back().count) {
        take_operand();
      } else if (!finish_node()) {
        return {};
      }
    }
    return std::move(instructions_);
  }

 private:
  struct Visit {
    Index node;
    Instruction instruction;
    std::array<int, 3> order{0, 1, 2};  ///< Of its operands.
    int count = 0;
    int done = 0;
  };

  Visit visit_of(Index node) const {
    if (const auto found = std::ranges::find(parameters_, node); found != parameters_.end()) {
      const auto number = static_cast<std::uint8_t>(found - parameters_.begin());
      return {node, {.operation = Operation::parameter, .operands = {number}}};
    }
    const Expression::Operands& operands = expression_[node].operands;
    Visit visit{node, {.operation = expression_[node].operation}};
    visit.count = 3 - static_cast<int>(std::ranges::count(operands, no_index));
    std::ranges::sort(visit.order, {},
                      [&](int k) { return std::pair(k < visit.count ? -expression_[operands[k]].need : 1, k); });
    return visit;
  }

  void take_operand() {
    Visit& visit = path_.back();
    const int k = visit.order[visit.done++];
    const Index operand = expression_[visit.node].operands[k];
    const Expression::Node& node = expression_[operand];
    Instruction& instruction = visit.instruction;
    if (node.operation == Operation::constant) {
      instruction.operands[k] = constant_slot;
      instruction.has_constant = true;
      instruction.constant = node.value;
    } else if (node.operation == Operation::variable) {
      instruction.operands[k] = static_cast<std::uint8_t>(node.value);
    } else if (repeats_ == Repeats::kept && slot_of_[operand] != 0) {
      instruction.operands[k] = slot_of_[operand];
    } else {
      path_.push_back(visit_of(operand));
    }
  }

  bool finish_node() {
    Visit visit = path_.back();
    path_.pop_back();
    for (int k = 0; k < visit.count; ++k) {
      const Index operand = expression_[visit.node].operands[k];
      if (expression_[operand].is_leaf()) continue;
      if (repeats_ == Repeats::recomputed || --uses_[operand] == 0) free_ |= 1U << visit.instruction.operands[k];
    }
    if (free_ == 0) return false;
    const auto slot = static_cast<std::uint8_t>(std::countr_zero(free_));
    free_ &= ~(1U << slot);
    slot_of_[visit.node] = visit.instruction.result = slot;
    instructions_.push_back(visit.instruction);
    if (!path_.empty()) path_.back().instruction.operands[path_.back().order[path_.back().done - 1]] = slot;
    return true;
  }

  const Expression& expression_;
  const std::vector<Index>& parameters_;
  Repeats repeats_;
  std::vector<int> uses_;  ///< That are still to come.
  std::vector<std::uint8_t> slot_of_;
  std::vector<Visit> path_;
  static_assert(slot_count == 32);
  std::uint32_t free_ = ~0U << (constant_slot + 1);  ///< A bit for each slot.
  std::vector<Instruction> instructions_;
};

std::vector<Instruction> compile(const Expression& expression, Index root, const std::vector<Index>& parameters = {}) {
  if (auto instructions = Compiler(expression, root, parameters, Repeats::kept).compile()) return *instructions;
  return Compiler(expression, root, parameters, Repeats::recomputed).compile().value();
}

/// The largest parts that depend on the time alone.
std::vector<Index> find_parameters(const Expression& expression, Index root) {
  std::vector<Index> parameters;
  std::vector<bool> is_used(root + 1);
  is_used[root] = true;
  for (Index number = root; number >= 0 && std::ssize(parameters) < parameter_count; --number) {
    const Expression::Node& node = expression[number];
    if (!is_used[number] || node.is_leaf()) continue;
    if (node.variables == time_variable) {
      parameters.push_back(number);
      continue;
    }
    for (const Index operand : node.operands) {
      if (operand != no_index) is_used[operand] = true;
    }
  }
  return parameters;
}

}  // namespace

Program::Program(Expression expression, Index root) : variables_(expression[root].variables) {
  root = expression.computed(root);
  const std::vector<Index> parameters = find_parameters(expression, root);
  whole_ = compile(expression, root);
  for_points_ = parameters.empty() ? whole_ : compile(expression, root, parameters);
  for (const Index parameter : parameters) parameters_.push_back(compile(expression, parameter));
}

Real Program::operator()(const Vec3& x, Real t) const { return evaluate(whole_, x, t); }

Code Program::code_at(Real time, const Instruction* instructions) const {
  Code code{instructions, static_cast<int>(for_points_.size()), time};
  for (std::size_t i = 0; i < parameters_.size(); ++i) code.parameters[i] = evaluate(parameters_[i], {}, time);
  return code;
}

}  // namespace eddyline::formula
