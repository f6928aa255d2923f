/// history.csv. One rank writes it.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "core/stopwatch.hpp"
#include "discretization/fields/readings.hpp"
#include "drivers/io/output_folder.hpp"

namespace eddyline {

/// Of the rows that can be read; -1 if there are none.
long last_step_in_history(const OutputFolder& folder);

class History {
 public:
  /// Makes `present` the last row. The rows of earlier steps stay; later ones, and a line that was cut short, go. If
  /// the earlier rows have other columns, they are set aside and a new file begins.
  History(const OutputFolder& folder, const Readings& present);

  /// Rows reach the file about once a second.
  void append(const Readings& readings);
  /// Lets them do so now.
  void flush();

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
  std::string row_;  ///< Kept, so that a row allocates nothing.
  Stopwatch since_flush_;
};

}  // namespace eddyline
