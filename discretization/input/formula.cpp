#include "discretization/input/formula.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "core/spelling.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {
namespace {

/// muparser would take "x = 1" as an order to change x.
bool has_assignment(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '=' && text.substr(i, 2) != "==") return true;
    if (text.substr(i).find_first_of("=<>!") == 0 && text.substr(i + 1, 1) == "=") ++i;
  }
  return false;
}

/// muparser would take "a < y < b" as "(a < y) < b". The brackets of `text` must be balanced.
bool has_chained_comparison(std::string_view text) {
  const auto is_among = [](std::string_view signs, char sign) { return signs.find(sign) != std::string_view::npos; };
  std::vector<int> comparisons{0};  // In the present operand of each open bracket.
  for (char before = ' '; const char sign : text) {
    if (sign == '(') comparisons.push_back(0);
    if (sign == ')') comparisons.pop_back();
    if (is_among("&|?:,", sign)) comparisons.back() = 0;
    if (is_among("<>=!", sign) && !is_among("<>=!", before) && ++comparisons.back() > 1) return true;
    before = sign;
  }
  return false;
}

std::string hint_for(const mu::ParserError& error, const mu::Parser& parser, std::string_view text) {
  const std::string& token = error.GetToken();
  if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN && std::isalpha(static_cast<unsigned char>(token[0])) != 0) {
    std::vector<std::string> names{"x", "y", "z", "t", "pi"};
    for (const auto& function : parser.GetFunDef()) names.push_back(function.first);
    return spelling_hint(token, names);
  }
  return text.find("**") != std::string_view::npos ? "a power is written x^2"
                                                   : "a formula reads like \"2*pi*sin(x)^2\"";
}

}  // namespace

struct Formula::Parser {
  mu::Parser expression;
  Vec3 x{};
  Real t = 0;

  Parser() {
    expression.ClearConst();
    expression.DefineConst("pi", std::numbers::pi);
    expression.DefineVar("x", &x[0]);
    expression.DefineVar("y", &x[1]);
    expression.DefineVar("z", &x[2]);
    expression.DefineVar("t", &t);
  }
};

Formula::Formula(Real constant, Place place)
    : constant_(constant), text_(fmt::format("{}", constant)), place_(std::move(place)) {}

Formula::Formula(const std::string& text, Variables allowed, Place place)
    : parser_(std::make_shared<Parser>()), text_(text), place_(std::move(place)) {
  const auto refusal = [&](std::string_view cause, const std::string& hint) {
    return InputError(place_, fmt::format("the formula \"{}\" {}", text, cause), hint);
  };
  if (has_assignment(text)) throw refusal("holds a single '='", "a comparison is written ==");

  mu::Parser& expression = parser_->expression;
  try {
    expression.SetExpr(text);
    constant_ = expression.Eval();
  } catch (const mu::ParserError& error) {
    throw refusal("cannot be read: " + error.GetMsg(), hint_for(error, expression, text));
  }
  if (expression.GetNumResults() != 1) throw refusal("holds a stray comma", "decimals are written with a point: 0.5");
  if (has_chained_comparison(text)) throw refusal("chains comparisons", "a range is written \"0.4 < y && y < 0.6\"");

  for (const auto& variable : expression.GetUsedVar()) {
    const bool is_time = variable.first == "t";
    if (allowed == Variables::none || (is_time && allowed == Variables::space)) {
      throw refusal(fmt::format("uses {}, which is not allowed here", variable.first),
                    allowed == Variables::none ? "this value is a constant" : "it may use x, y and z");
    }
    (is_time ? varies_in_time_ : varies_in_space_) = true;
  }
  if (!varies_in_space_ && !varies_in_time_) parser_.reset();
}

Real Formula::operator()(const Vec3& x, Real t) const {
  if (!parser_) return constant_;
  parser_->x = x;
  parser_->t = t;
  return parser_->expression.Eval();
}

Real Formula::finite_at(const Vec3& x) const {
  const Real value = (*this)(x);
  if (std::isfinite(value)) return value;
  throw InputError(
      place_, fmt::format("\"{}\" is not a finite number{}{}", text_,
                          varies_in_space_ ? " at " + position_text(x, 3) : "", varies_in_time_ ? " when t = 0" : ""));
}

bool Formula::holds_at(const Vec3& x) const {
  const Real value = finite_at(x);
  if (value == 0 || value == 1) return value == 1;
  throw InputError(place_, fmt::format("\"{}\" is a number, not a condition", text_),
                   "write a comparison, such as \"x < 0.001\"");
}

bool varies_in_space(const VectorFormula& formula) { return std::ranges::any_of(formula, &Formula::varies_in_space); }

void require_finite(const VectorFormula& formula, const Vec3& x) {
  for (const Formula& component : formula) {
    if (component.varies_in_space()) component.finite_at(x);
  }
}

VectorFunction to_function(const VectorFormula& formula) {
  return {.at =
              [formula](const Vec3& x, Real t) {
                return Vec3{formula[0](x, t), formula[1](x, t), formula[2](x, t)};
              },
          .varies_in_space = varies_in_space(formula),
          .varies_in_time = std::ranges::any_of(formula, &Formula::varies_in_time)};
}

}  // namespace eddyline
