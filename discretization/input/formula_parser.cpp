#include "discretization/input/formula_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <locale>
#include <map>
#include <numbers>
#include <sstream>
#include <vector>

#include <utility>
#include "core/spelling.hpp"

namespace eddyline {
namespace {

using formula::Operation;

constexpr std::size_t longest_formula = 1'000'000;
constexpr std::string_view variable_names = "xyzt";

/// How tightly an operator binds, from the weakest. Nothing before an open bracket or a '?' is applied early.
enum class Binding { bracket, question, colon, either, both, comparison, sum, product, sign, power };

struct BinaryOperator {
  std::string_view sign;
  Operation operation;
  Binding binding;
};

constexpr BinaryOperator binary_operators[]{{"<=", Operation::less_or_equal, Binding::comparison},
                                            {">=", Operation::greater_or_equal, Binding::comparison},
                                            {"==", Operation::equal, Binding::comparison},
                                            {"!=", Operation::unequal, Binding::comparison},
                                            {"<", Operation::less, Binding::comparison},
                                            {">", Operation::greater, Binding::comparison},
                                            {"&&", Operation::both, Binding::both},
                                            {"||", Operation::either, Binding::either},
                                            {"+", Operation::add, Binding::sum},
                                            {"-", Operation::subtract, Binding::sum},
                                            {"*", Operation::multiply, Binding::product},
                                            {"/", Operation::divide, Binding::product},
                                            {"^", Operation::power, Binding::power}};

struct NamedFunction {
  Operation operation;
  int arguments = 1;  ///< Zero for any number, of which the operation takes in one after the other.
};

// clang-format off
const std::map<std::string_view, NamedFunction> named_functions{
    {"sin", {Operation::sin}}, {"cos", {Operation::cos}}, {"tan", {Operation::tan}},
    {"asin", {Operation::asin}}, {"acos", {Operation::acos}}, {"atan", {Operation::atan}},
    {"sinh", {Operation::sinh}}, {"cosh", {Operation::cosh}}, {"tanh", {Operation::tanh}},
    {"asinh", {Operation::asinh}}, {"acosh", {Operation::acosh}}, {"atanh", {Operation::atanh}},
    {"exp", {Operation::exp}}, {"ln", {Operation::log}}, {"log", {Operation::log}},
    {"log2", {Operation::log2}}, {"log10", {Operation::log10}}, {"sqrt", {Operation::sqrt}},
    {"abs", {Operation::abs}}, {"sign", {Operation::sign}}, {"rint", {Operation::rint}},
    {"atan2", {Operation::atan2, 2}}, {"min", {Operation::min, 0}}, {"max", {Operation::max, 0}},
    {"sum", {Operation::add, 0}}, {"avg", {Operation::add, 0}}};
// clang-format on

bool is_in_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Dijkstra's shunting yard. It does not recurse, so brackets may nest to any depth.
class FormulaParser {
 public:
  FormulaParser(std::string_view text, const Place& place) : text_(text), place_(place) {
    numbers_.imbue(std::locale::classic());
  }

  ParsedFormula parse() {
    if (text_.empty()) throw unreadable("Expression is empty.");
    refuse_assignment();
    for (at_ = 0; skip_blanks(), at_ < text_.size();) read_token();
    if (wants_operand_) throw unreadable(fmt::format("Unexpected end of expression at position {}", at_ + 1));
    if (std::ranges::count(waiting_, Binding::bracket, &Waiting::binding) > 0) throw unreadable("Missing parenthesis");
    end_argument();
    if (stray_comma_ != none)
      throw refusal("holds a stray comma", "decimals are written with a point: 0.5", stray_comma_);
    if (chain_ != none) throw refusal("chains comparisons", "a range is written \"0.4 < y && y < 0.6\"", chain_);
    return {{std::move(expression_), values_.back()}, named_variables_};
  }

 private:
  static constexpr std::size_t none = std::string_view::npos;

  /// An operator, or an open bracket.
  struct Waiting {
    Binding binding;
    Operation operation = Operation::copy;
    std::string_view function = {};  ///< That the bracket belongs to.
    std::size_t earlier_values = 0;
  };

  InputError refusal(std::string_view cause, const std::string& hint, std::size_t position) const {
    return {place_, fmt::format("the formula {} {}", quoted_excerpt(text_, position), cause), hint};
  }

  InputError unreadable(const std::string& cause, std::string hint = {}) const {
    if (hint.empty())
      hint = text_.find("**") != none ? "a power is written x^2" : "a formula reads like \"2*pi*sin(x)^2\"";
    return refusal("cannot be read: " + cause, hint, at_);
  }

  InputError unexpected(std::string_view kind, std::string_view token) const {
    return unreadable(fmt::format("Unexpected {} {} found at position {}", kind, quoted_excerpt(token), at_));
  }

  void refuse_assignment() {
    for (at_ = text_.find_first_of("=<>!"); at_ != none; at_ = text_.find_first_of("=<>!", at_ + 1)) {
      if (text_.substr(at_ + 1, 1) == "=") {
        ++at_;
      } else if (text_[at_] == '=') {
        throw refusal("holds a single '='", "a comparison is written ==", at_);
      }
    }
  }

  void skip_blanks() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
  }

  void read_token() {
    const std::string_view rest = text_.substr(at_);
    const bool follows_sign = std::exchange(has_read_sign_, false);
    for (const BinaryOperator& known : binary_operators) {
      if (!rest.starts_with(known.sign)) continue;
      if (wants_operand_ && known.binding != Binding::sum) throw unexpected("operator", known.sign);
      at_ += known.sign.size();
      if (follows_sign) throw unexpected("operator", known.sign);
      return wants_operand_ ? take_sign(known.operation) : take_operator(known);
    }
    switch (rest[0]) {
      case '(': return open_bracket({});
      case ')': return close_bracket();
      case ',': return take_comma();
      case '?':
      case ':': return take_choice(rest[0]);
      default:
        if (!read_number(rest)) read_name(rest);
    }
  }

  void take_sign(Operation operation) {
    if (operation == Operation::subtract) waiting_.push_back({Binding::sign, Operation::negate});
    has_read_sign_ = true;
  }

  /// A power groups from the right, and all else from the left.
  void take_operator(const BinaryOperator& given) {
    apply_above(given.binding);
    if (given.binding != Binding::power && is_waiting(given.binding)) {
      if (given.binding == Binding::comparison) chain_ = std::min(chain_, at_);
      apply_last();
    }
    waiting_.push_back({given.binding, given.operation});
    wants_operand_ = true;
  }

  void take_choice(char sign) {
    if (wants_operand_)
      throw unreadable(fmt::format("The \"{}\" operator must be preceded by a closing bracket.", sign));
    ++at_;
    wants_operand_ = true;
    apply_above(sign == '?' ? Binding::colon : Binding::question);
    if (sign == '?') return waiting_.push_back({Binding::question});
    if (!is_waiting(Binding::question)) throw unreadable(fmt::format("Misplaced colon at position {}", at_));
    waiting_.back() = {Binding::colon, Operation::choose};
  }

  void take_comma() {
    if (wants_operand_) throw unreadable(fmt::format("Unexpected argument separator at position {}", at_));
    end_argument();
    if (waiting_.empty()) stray_comma_ = std::min(stray_comma_, at_);
    ++at_;
    wants_operand_ = true;
  }

  InputError unexpected_bracket() const {
    return unreadable(fmt::format("Unexpected parenthesis \"{}\" at position {}", text_[at_], at_));
  }

  void open_bracket(std::string_view function) {
    if (!wants_operand_) throw unexpected_bracket();
    waiting_.push_back({.binding = Binding::bracket, .function = function, .earlier_values = values_.size()});
    ++at_;
  }

  void close_bracket() {
    const bool ends_empty_call = is_waiting(Binding::bracket) && !waiting_.back().function.empty() &&
                                 waiting_.back().earlier_values == values_.size();
    if (wants_operand_ && !ends_empty_call) throw unexpected_bracket();
    end_argument();
    if (waiting_.empty()) throw unexpected_bracket();
    const Waiting bracket = waiting_.back();
    waiting_.pop_back();
    const auto count = static_cast<int>(values_.size() - bracket.earlier_values);
    if (!bracket.function.empty()) call(bracket.function, count);
    ++at_;
    if (bracket.function.empty() && count > 1)
      throw unreadable(fmt::format("Function arguments used without a function (position: {})", at_));
  }

  void call(std::string_view name, int count) {
    const auto [operation, arguments] = named_functions.at(name);
    if (count == 0 || (arguments > 0 && count != arguments)) {
      throw unreadable(fmt::format("Too {} parameters for function \"{}\" at expression position {}",
                                   count > arguments ? "many" : "few", name, at_));
    }
    const std::size_t first = values_.size() - count;
    Index value = arguments == 1 ? expression_.apply(operation, values_[first]) : values_[first];
    for (int i = 1; i < count; ++i) value = expression_.apply(operation, value, values_[first + i]);
    values_.resize(first);
    values_.push_back(name == "avg" ? expression_.apply(Operation::divide, value, expression_.constant(count)) : value);
  }

  bool read_number(std::string_view rest) {
    const auto after = [&](std::size_t first, std::string_view letters, std::size_t most = none) {
      return first + std::min(std::min(rest.find_first_not_of(letters, first), rest.size()) - first, most);
    };
    constexpr std::string_view digits = "0123456789";
    std::size_t length = after(after(after(0, digits), ".", 1), digits);
    if (length == 0) return false;
    if (after(length, "eE", 1) > length) length = after(after(length + 1, "+-", 1), digits);
    numbers_.clear();
    numbers_.str(std::string(rest.substr(0, length)));
    Real value = 0;
    if (!(numbers_ >> value)) return false;
    take_operand("value", rest.substr(0, length), expression_.constant(value));
    return true;
  }

  void read_name(std::string_view rest) {
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
    if (name == "pi") return take_operand("value", name, expression_.constant(std::numbers::pi));
    if (const std::size_t slot = name.size() == 1 ? variable_names.find(name) : none; slot != none) {
      named_variables_ |= 1U << slot;
      return take_operand("variable", name, expression_.variable(static_cast<int>(slot)));
    }
    if (named_functions.contains(name) && rest.substr(name.size(), 1) == "(") {
      if (!wants_operand_) throw unreadable(fmt::format("Unexpected function \"{}\" at position {}", name, at_));
      at_ += name.size();
      return open_bracket(name);
    }
    std::vector<std::string> names{"x", "y", "z", "t", "pi"};
    for (const auto& function : named_functions) names.emplace_back(function.first);
    const bool is_word = std::isalpha(static_cast<unsigned char>(rest[0])) != 0;
    throw unreadable(
        fmt::format("Unexpected token {} found at position {}.", quoted_excerpt(name.empty() ? rest : name), at_),
        is_word ? spelling_hint(name.substr(0, 100), names) : "");
  }

  void take_operand(std::string_view kind, std::string_view token, Index value) {
    if (!wants_operand_) throw unexpected(kind, token);
    values_.push_back(value);
    wants_operand_ = false;
    at_ += token.size();
  }

  bool is_waiting(Binding binding) const { return !waiting_.empty() && waiting_.back().binding == binding; }

  void end_argument() {
    apply_above(Binding::question);
    if (is_waiting(Binding::question)) throw unreadable("If-then-else operator is missing an else clause");
  }

  void apply_above(Binding binding) {
    while (!waiting_.empty() && waiting_.back().binding > binding) apply_last();
  }

  void apply_last() {
    const Waiting last = waiting_.back();
    waiting_.pop_back();
    const int count = last.binding == Binding::sign ? 1 : last.binding == Binding::colon ? 3 : 2;
    formula::Expression::Operands operands{no_index, no_index, no_index};
    std::copy(values_.end() - count, values_.end(), operands.begin());
    values_.resize(values_.size() - count);
    values_.push_back(expression_.apply(last.operation, operands[0], operands[1], operands[2]));
  }

  std::string_view text_;
  const Place& place_;
  std::istringstream numbers_;
  std::size_t at_ = 0;
  bool wants_operand_ = true;
  bool has_read_sign_ = false;
  std::size_t stray_comma_ = none;  ///< Where the first is.
  std::size_t chain_ = none;        ///< Likewise, of "a < y < b".
  unsigned named_variables_ = 0;
  formula::Expression expression_;
  std::vector<Index> values_;
  std::vector<Waiting> waiting_;
};

}  // namespace

ParsedFormula parse_formula(std::string_view text, const Place& place) {
  if (text.size() > longest_formula) {
    throw InputError(place, fmt::format("the formula {} has {} characters, and at most {} are allowed",
                                        quoted_excerpt(text), text.size(), longest_formula));
  }
  return FormulaParser(text, place).parse();
}

std::string quoted_excerpt(std::string_view text, std::size_t position) {
  constexpr std::size_t longest_whole = 200;
  constexpr std::size_t length = 80;
  if (text.size() <= longest_whole) return fmt::format("\"{}\"", text);
  const auto start_of_letter = [&](std::size_t at) {  // In UTF-8.
    while (at > 0 && at < text.size() && (text[at] & 0xc0) == 0x80) --at;
    return at;
  };
  const std::size_t first = std::min(position - std::min(position, length / 2), text.size() - length);
  const std::size_t begin = start_of_letter(first);
  const std::size_t end = start_of_letter(first + length);
  return fmt::format("\"{}{}{}\"", begin > 0 ? "..." : "", text.substr(begin, end - begin),
                     end < text.size() ? "..." : "");
}

}  // namespace eddyline
