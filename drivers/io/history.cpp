#include "drivers/io/history.hpp"

#include <fmt/format.h>

#include <charconv>
#include <iterator>
#include <limits>

#include "core/log.hpp"
#include "core/text_file.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

/// A name as a cell that a spreadsheet neither splits nor evaluates.
std::string text_cell(const std::string& name) {
  std::string cell = name.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return name.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string header_of(const Readings& readings) {
  std::vector<std::string> cells;
  for (const Readings::Column& column : readings.columns) cells.push_back(text_cell(column.name));
  return fmt::to_string(fmt::join(cells, ","));
}

/// The beginning of a history, up to some step.
struct Beginning {
  std::string header;
  std::uintmax_t bytes = 0;
  long last_step = -1;
};

Beginning read_up_to(const std::filesystem::path& file, long last_step) {
  std::ifstream stream(file, std::ios::binary);
  Beginning beginning;
  if (!std::getline(stream, beginning.header) || stream.eof()) return {};
  beginning.bytes = beginning.header.size() + 1;
  if (beginning.header.ends_with('\r')) beginning.header.pop_back();
  drop_byte_order_mark(beginning.header);
  for (std::string row; std::getline(stream, row) && !stream.eof();) {
    long step = 0;
    if (std::from_chars(row.data(), row.data() + row.size(), step).ec != std::errc() || step > last_step) break;
    beginning.bytes += row.size() + 1;
    beginning.last_step = step;
  }
  return beginning;
}

/// Makes the part that leads up to `step` the history again. The parts that it replaces begin at that step or later.
void undo_breaks_from(long step, const OutputFolder& folder) {
  for (const long end : folder.history_breaks()) {
    if (end >= step) std::filesystem::rename(folder.history_until(end), folder.history());
  }
}

/// A spreadsheet may have saved the history in a form of its own.
void keep_unread_rows(const OutputFolder& folder, std::uintmax_t read_bytes) {
  namespace fs = std::filesystem;
  if (!fs::exists(folder.history()) || fs::file_size(folder.history()) <= read_bytes) return;
  fs::path copy;
  for (int number = 1; copy.empty() || fs::exists(copy); ++number)
    copy = folder.path / fmt::format("history-unread-{}.csv", number);
  fs::copy_file(folder.history(), copy);
  log::warning("some of its rows cannot be read: a copy of it as it was is {}", copy.string());
}

}  // namespace

long last_step_in_history(const OutputFolder& folder) {
  return read_up_to(folder.history(), std::numeric_limits<long>::max()).last_step;
}

History::History(const OutputFolder& folder, const Readings& present) : file_(folder.history()) {
  const long step = static_cast<long>(present.values.front());
  const std::string header = header_of(present);
  undo_breaks_from(step, folder);
  Beginning kept = read_up_to(file_, step);
  if (step > 0 && kept.last_step < step) {
    log::warning("{} lacks the rows from step {} to the checkpoint", file_.string(), kept.last_step + 1);
    keep_unread_rows(folder, kept.bytes);
  }
  if (std::filesystem::exists(file_)) std::filesystem::resize_file(file_, kept.bytes);
  if (kept.bytes > 0 && kept.header != header) {
    std::filesystem::rename(file_, folder.history_until(step));
    log::warning("the history's columns have changed: its rows so far are now in {}",
                 folder.history_until(step).string());
    kept = {};
  }

  stream_.open(file_, std::ios::binary | std::ios::app);
  if (kept.bytes == 0) stream_ << header << '\n';
  if (kept.last_step < step) append(present);
  flush();
}

void History::append(const Readings& readings) {
  row_.clear();
  fmt::format_to(std::back_inserter(row_), "{}\n", fmt::join(readings.values, ","));
  if (!(stream_ << row_) || since_flush_.seconds() > 1) flush();
}

void History::flush() {
  if (!stream_.flush()) throw write_failure(file_);
  since_flush_ = {};
}

}  // namespace eddyline
