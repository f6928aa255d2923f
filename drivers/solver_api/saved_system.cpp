#include "drivers/solver_api/saved_system.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/disjoint_sets.hpp"
#include "core/log.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "kernels/krylov/solver_kernels.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

/// Numbers that all have fewer significant digits are taken to be exact.
constexpr int fewest_digits = 5;

Real last_digit(int digits) { return std::pow(10.0, 1 - digits); }

/// Twice the relative error that these numbers may have, to judge by their digits.
template <class Items, class ValueOf>
Real rounding_of(const Items& items, const ValueOf& value_of) {
  struct Survey {
    int digits = 0;
    bool are_floats = true;
  };
  const auto look_at = [&](Index item, Survey& survey) {
    if (survey.digits == std::numeric_limits<Real>::max_digits10 && !survey.are_floats) return;
    const Real value = std::abs(value_of(items[item]));
    std::array<char, 32> text{};
    char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
    survey.digits = std::max(survey.digits, static_cast<int>(std::find(text.begin(), end, 'e') - text.begin()) - 1);
    survey.are_floats &= value <= std::numeric_limits<float>::max() && static_cast<float>(value) == value;
  };
  int digits = 0;
  bool are_floats = true;
  for (const Survey& survey : in_parts<Survey>(checked_index(std::ssize(items)), look_at)) {
    digits = std::max(digits, survey.digits);
    are_floats &= survey.are_floats;
  }
  if (digits < fewest_digits) return 0;
  const bool is_single = are_floats || digits <= std::numeric_limits<float>::max_digits10;
  return std::max(last_digit(digits), is_single ? 4.0 * std::numeric_limits<float>::epsilon() : 0);
}

std::vector<Real> diagonal_entries(const Triplets& matrix) {
  std::vector<Real> diagonal(matrix.rows, 0);
  for (const Triplets::Entry& entry : matrix.entries) {
    if (entry.row == entry.column) diagonal[entry.row] += entry.value;
  }
  return diagonal;
}

/// Of the rows of one connected region.
struct RegionSurvey {
  Index rows = 0;
  Real largest_sum = 0;  ///< Over the sum of that row's magnitudes.
  /// Whether a row's sum has the other sign than its diagonal. If none has, the matrix is definite as it stands, and
  /// the sums may be meant.
  bool lacks_dominance = false;
  Real b_sum = 0;
  Real b_magnitude = 0;
};

}  // namespace

void unify_row_signs(WholeSystem& system) {
  const std::vector<Real> diagonal = diagonal_entries(system.matrix);
  if (std::ranges::min(diagonal) >= 0 || std::ranges::max(diagonal) <= 0) return;
  log::info("The diagonal has both signs, so the rows where it is negative are negated.");
  for (Triplets::Entry& entry : system.matrix.entries) entry.value *= diagonal[entry.row] < 0 ? -1 : 1;
  for (std::size_t row = 0; row < diagonal.size(); ++row) system.b[row] *= diagonal[row] < 0 ? -1 : 1;
}

void restore_singular_regions(WholeSystem& system) {
  const auto rows = static_cast<Index>(system.matrix.rows);
  const std::vector<Real> diagonal = diagonal_entries(system.matrix);
  std::vector<Real> sum(rows, 0);
  std::vector<Real> magnitude(rows, 0);
  DisjointSets regions(rows);
  for (const Triplets::Entry& entry : system.matrix.entries) {
    sum[entry.row] += entry.value;
    magnitude[entry.row] += std::abs(entry.value);
    if (entry.value != 0) regions.join(static_cast<Index>(entry.row), static_cast<Index>(entry.column));
  }
  std::vector<RegionSurvey> surveys(rows);
  for (Index row = 0; row < rows; ++row) {
    RegionSurvey& survey = surveys[regions.of(row)];
    ++survey.rows;
    if (magnitude[row] > 0) survey.largest_sum = std::max(survey.largest_sum, std::abs(sum[row]) / magnitude[row]);
    survey.lacks_dominance |= (diagonal[row] < 0 ? sum[row] : -sum[row]) > zero_row_sum * magnitude[row];
    survey.b_sum += system.b[row];
    survey.b_magnitude += std::abs(system.b[row]);
  }
  const auto is_near = [](const RegionSurvey& survey) {
    return survey.rows > 0 && survey.largest_sum <= last_digit(fewest_digits);
  };
  if (std::ranges::none_of(surveys, is_near)) return;

  const Real matrix_rounding =
      rounding_of(system.matrix.entries, [](const Triplets::Entry& entry) { return entry.value; });
  const Real b_rounding = rounding_of(system.b, std::identity());
  const auto is_rounded = [&](const RegionSurvey& survey) {
    return survey.lacks_dominance && survey.largest_sum <= matrix_rounding;
  };
  Real matrix_change = 0;
  for (Triplets::Entry& entry : system.matrix.entries) {
    const RegionSurvey& survey = surveys[regions.of(static_cast<Index>(entry.row))];
    if (entry.row != entry.column || !is_rounded(survey)) continue;
    entry.value -= std::exchange(sum[entry.row], 0);
    matrix_change = std::max(matrix_change, survey.largest_sum);
  }
  Real b_change = 0;
  for (Index row = 0; row < rows; ++row) {
    const RegionSurvey& survey = surveys[regions.of(row)];
    if (survey.b_sum == 0 || (!is_rounded(survey) && survey.largest_sum > zero_row_sum)) continue;
    const Real share = std::abs(survey.b_sum) / survey.b_magnitude;
    if (share <= zero_row_sum || share > std::max(b_rounding, is_rounded(survey) ? matrix_rounding : 0)) continue;
    system.b[row] -= survey.b_sum / survey.rows;
    b_change = std::max(b_change, share);
  }
  if (matrix_change > 0)
    log::info("The matrix is singular but for its rounding, so row sums of up to {:.1g} of their terms are made zero.",
              matrix_change);
  if (b_change > 0)
    log::info("The right-hand side sums to {:.1g} of its terms by its rounding, which is made zero.", b_change);
}

}  // namespace eddyline
