/// Writes what a case found into docs/validation.md, and fails the test if it misses a limit.
#pragma once

#include <string>
#include <vector>

#include <optional>
#include "drivers/report/chart.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// What a case's grid and length suit.
enum class Size { cpu, gpu };

/// From EDDYLINE_SIZE, and `cpu` without it. Throws for another word.
Size chosen_size();
const char* to_string(Size size);

/// From EDDYLINE_PRECISION, for the cases of one phase. With one, each row is printed beside the page's, and the page
/// stays as it is. Throws for a word that names none.
std::optional<Precision> chosen_precision();

/// The rows of one case at one size. Each finding is written at once, and the first removes the rows of earlier runs.
/// Several programs may do so at the same time.
class Entry {
 public:
  Entry(std::string name, Size size, GlobalIndex cells);

  /// The tolerance is a share of the published value, and the interval is that of our mean.
  void compare(const std::string& quantity, Real value, Real published, Real tolerance, Real interval = 0);
  void at_most(const std::string& quantity, Real value, Real limit, const std::string& unit = "");
  void at_least(const std::string& quantity, Real value, Real limit);
  /// Without a limit.
  void note(const std::string& quantity, const std::string& result, const std::string& published = "");
  void fail(const std::string& quantity, const std::string& result);

  /// The file's name gains the size, and so does the title.
  void plot(const std::string& stem, report::Chart chart) const;

 private:
  void add(const std::string& quantity, const std::string& result, const std::string& published,
           const std::string& limit, bool is_met);

  std::string name_;
  Size size_;
  GlobalIndex cells_;
  std::vector<std::string> rows_;
};

}  // namespace eddyline
