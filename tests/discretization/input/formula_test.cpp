/// The grammar of formulas, and their values on host and device.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/math/random.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/fields/device_function.hpp"
#include "discretization/fields/vectors.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/threads.hpp"

namespace eddyline {
namespace {

using testing::HasSubstr;

Formula parsed(const std::string& text) { return {text, Variables::space_and_time, {}}; }

std::string refusal_of(const std::string& text) {
  try {
    parsed(text).finite_at();
  } catch (const InputError& error) {
    return error.describe();
  }
  return "accepted";
}

/// `pattern` for each number from 1 to `count`.
std::string repeated(std::string_view pattern, int count) {
  std::string text;
  for (int k = 1; k <= count; ++k) text += fmt::format(fmt::runtime(pattern), k);
  return text;
}

TEST(FormulaGrammar, BindsAndGroupsAsInMathematics) {
  // At (2, 3, 0.5) and t = -1.
  // clang-format off
  const std::vector<std::pair<std::string, Real>> values{
      {"-x^2", -4}, {"x^y^2", 512}, {"x^-y*8", 1}, {"y - x - 1", 0}, {"12/y/x", 2}, {"y - -x + +z", 5.5}, {"t^3 + t^4", 0},
      {"1 + x < y + 1", 1}, {"x < y || x > y && 0", 1}, {"z && 0.25", 1}, {"0.5 && 0.25", 1}, {"x >= 2 && x != y", 1},
      {"x < 1 ? 1 : y < 4 ? 2 : 3", 2}, {"x > 1 ? y > 4 ? 1 : 2 : 3", 2}, {"x > 0 ? 7 : sqrt(-x)", 7}, {"0 ? x : y", 3},
      {"rint(z) + rint(-z) + rint(x + z)", 4}, {"sign(t) + sign(x - 2) + abs(t)", 0}, {"min(y, x, 4) + max(z)", 2.5},
      {"avg(x, y, 7) + sum(x, y)", 9}, {"log2(8*x) + log10(50*x) + ln(exp(y))", 9}, {"4*atan2(x, 2)/pi", 1},
      {"\t.5e1 +\n1. + 2E-1", 6.2}};
  // clang-format on
  for (const auto& [text, value] : values) EXPECT_DOUBLE_EQ(parsed(text)({2, 3, 0.5}, -1), value) << text;
}

TEST(FormulaGrammar, SaysWhatIsWrong) {
  // clang-format off
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "empty"}, {"x +", "end of expression"}, {"2x", "variable \"x\" found at position 1"}, {"x**2", "x^2"},
      {"(x", "Missing parenthesis"}, {"x)", "parenthesis \")\""}, {"2(x)", "parenthesis \"(\""}, {"sin()", "Too few"},
      {"sin(x, y)", "Too many"}, {"atan2(x)", "Too few"}, {"(x, y)", "without a function"}, {"min(x,)", "parenthesis"},
      {"x ? 1", "else clause"}, {"x : 1", "Misplaced colon"}, {"cosine(x)", "token \"cosine\""}, {"1e999", "token"},
      {"x ? : 1", "\":\" operator"}, {"--x", "operator \"-\""}};
  // clang-format on
  for (const auto& [text, cause] : faults) EXPECT_THAT(refusal_of(text), HasSubstr(cause)) << text;
}

TEST(FormulaGrammar, TakesLongAndDeepFormulas) {
  constexpr int terms = 20000;
  EXPECT_EQ(parsed("0" + repeated("+{}*x", terms))({2}), terms * (terms + 1));
  EXPECT_EQ(parsed(repeated("{}*x+(", terms) + "0" + std::string(terms, ')'))({2}), terms * (terms + 1));
  EXPECT_EQ(parsed(repeated("x < {0} ? {0} : ", terms) + "0")({1234.5}), 1235);
  // More parts occur twice than there are slots to keep them in.
  const std::string parts = repeated("+(x + {})", 100);
  EXPECT_EQ(parsed(fmt::format("(0{0})*(1{0})", parts))({1}), 5150 * 5151);
}

TEST(FormulaGrammar, QuotesOnlyThePartOfALongFormulaThatMatters) {
  const std::string terms = repeated("+sin({}*y)", 3000);
  const std::vector<std::pair<std::string, std::string>> faults{{terms + "+sine(y)" + terms, "+sine(y)"},
                                                                {terms + "+(y = 1)" + terms, "(y = 1)"},
                                                                {terms + "§" + terms, "§"},
                                                                {"1/x" + terms, "not a finite number"},
                                                                {repeated("+{}", 200000), "at most 1000000"}};
  for (const auto& [text, cause] : faults) {
    const std::string refusal = refusal_of(text);
    EXPECT_THAT(refusal, HasSubstr(cause));
    EXPECT_LT(refusal.size(), 400);
  }
}

TEST(FormulaGrammar, ServesManyThreadsAtOnce) {
  const WithThreads threads(4);
  const Formula formula = parsed("(x + 1)*(x - 1) + t");
  const auto error = [&](Index i) { return formula({1.0 * i}, 1) - square(1.0 * i); };
  EXPECT_THAT(tabulate(100000, error), testing::Each(0));
}

class FormulaKernel : public OnDevices {
 protected:
  template <class T = Real>
  std::vector<T> values_at(const std::string& text, const Points& points, Real time) {
    Array<T> values(device(), points.count);
    DeviceFunction(device(), UnsteadyFunction{parsed(text)}).evaluate(points, time, FieldView<T>{values.data()});
    return values.download();
  }
};
ON_ALL_DEVICES(FormulaKernel);

TEST_P(FormulaKernel, GivesTheValuesOfTheHost) {
  constexpr Index count = 1000;
  const std::vector<Vec3> list = tabulate(count, [](Index i) {
    return Vec3{random_number(1, i), random_number(2, i), random_number(3, i)};
  });
  Field<Real> listed(device(), count, 3);
  upload_vectors(list, listed);
  // The last has more parts that depend on time alone than a kernel has parameters.
  for (const std::string& text : std::vector<std::string>{
           "2", "y", "exp(t)", "sin(50*x)*cos(1e5*y) + sin(1e9*z) + cos(x)", "tan(x) + asin(y) + acos(z) + atan(x + t)",
           "sinh(x) + cosh(y) + tanh(z) + asinh(x) + acosh(2 + y) + atanh(z)",
           "log(2 + x) + log2(2 + y) + log10(2 + z)",
           "exp(x)^y + sqrt(abs(z))*sign(x) + rint(5*y) + atan2(x, y) - x^2/(2 + y^3)", "min(x, y) + max(y, z, t - 1)",
           "x < y && y <= z || x > 0.5 ? (z >= 0 ? 1 : 2) : (x == x) + (y != y)",
           repeated("+cos({0}*t)*sin({0}*y)/9", 40)}) {
    const Formula formula = parsed(text);
    const std::vector<Real> values = values_at(text, {count, listed.view()}, 0.7);
    const std::vector<float> floats = values_at<float>(text, {count, listed.view()}, 0.7);
    for (Index i = 0; i < count; ++i) {
      ASSERT_NEAR(values[i], formula(list[i], 0.7), 1e-14) << text;  // A few roundings of terms below ten.
      ASSERT_EQ(floats[i], static_cast<float>(values[i]));
    }
  }
}

TEST_P(FormulaKernel, FindsThePointsOfLattices) {
  const Array<Lattice> lattices(device(), {{{0, 0, 0}, {1, 1, 1}}, {{10, 4, 6}, {0.5, 0.5, 2}}});
  const Points points{210, {}, lattices.view(), {{5, 3, 7}, {0.5, 0, 0}, {1, 2, 3}, {8, 100, 100}}};
  const std::vector<Real> exact = tabulate(210, [](Index number) {
    const Index i = number % 5;
    const Index j = number / 5 % 3;
    const Index k = number / 15 % 7;
    if (number < 105) return 1.5 + i + 100 * (2 + j) + 1e4 * (3 + k);
    return std::min(8.0, 6.25 + 0.5 * i) + 100 * (4 + 0.5 * j) + 1e4 * (15 + 2 * k);
  });
  EXPECT_EQ(values_at("x + 100*y + 1e4*z", points, 0), exact);
}

}  // namespace
}  // namespace eddyline
