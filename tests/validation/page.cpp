#include "tests/validation/page.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/file.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "core/parallel/communicator.hpp"
#include "tests/support/files.hpp"

namespace eddyline {
namespace {

std::filesystem::path plot_folder() { return source_folder() / "docs/validation"; }

std::filesystem::path page_file() { return source_folder() / "docs/validation.md"; }

/// Changes the lines between `<!-- NAME -->` and `<!-- end of NAME -->`, under a lock.
template <class Change>
void change_part(const std::string& name, const Change& change) {
  if (!Communicator::world().is_root()) return;
  const std::filesystem::path page = page_file();
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(std::fopen(page.c_str(), "r+"), std::fclose);
  if (!lock || flock(fileno(lock.get()), LOCK_EX) != 0) throw std::runtime_error("cannot change " + page.string());
  std::string text = read_text(page);
  const std::string opening = fmt::format("<!-- {} -->\n", name);
  const std::size_t end = text.find(fmt::format("<!-- end of {} -->", name), text.find(opening));
  if (end == std::string::npos) throw std::runtime_error(fmt::format("{} has no part '{}'", page.string(), name));
  const std::size_t begin = text.find(opening) + opening.size();

  std::vector<std::string> lines;
  std::istringstream old(text.substr(begin, end - begin));
  for (std::string line; std::getline(old, line);) lines.push_back(line);
  change(lines);
  std::string part;
  for (const std::string& line : lines) part += line + '\n';
  if (!(std::ofstream(page) << text.replace(begin, end - begin, part) << std::flush))
    throw std::runtime_error("cannot write " + page.string());
}

void print_rows_that_begin(const std::string& beginning) {
  std::istringstream page(read_text(page_file()));
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with(beginning)) fmt::print("{} on the page\n", line);
  }
}

/// Its first two cells: the case and the size.
std::string owner_of(const std::string& row) { return row.substr(0, row.find('|', row.find('|', 1) + 1)); }

std::string with_commas(GlobalIndex count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

}  // namespace

Size chosen_size() {
  const char* word = std::getenv("EDDYLINE_SIZE");
  if (word == nullptr || std::strcmp(word, "cpu") == 0) return Size::cpu;
  if (std::strcmp(word, "gpu") == 0) return Size::gpu;
  throw std::runtime_error(fmt::format("the size is '{}': choose cpu or gpu", word));
}

const char* to_string(Size size) { return size == Size::cpu ? "cpu" : "gpu"; }

std::optional<Precision> chosen_precision() {
  const char* word = std::getenv("EDDYLINE_PRECISION");
  if (word == nullptr || std::strcmp(word, "auto") == 0) return {};
  if (std::strcmp(word, "single") == 0) return Precision::fp32;
  if (std::strcmp(word, "double") == 0) return Precision::fp64;
  throw std::runtime_error(fmt::format("the precision is '{}': choose auto, single or double", word));
}

Entry::Entry(std::string name, Size size, GlobalIndex cells) : name_(std::move(name)), size_(size), cells_(cells) {}

void Entry::compare(const std::string& quantity, Real value, Real published, Real tolerance, Real interval) {
  const Real error = value / published - 1;
  const std::string spread = interval > 0 ? fmt::format(" ± {:.2g}", interval) : "";
  add(quantity, fmt::format("{:#.5g}{} ({:+.2f}%)", value, spread, 100 * error), fmt::format("{:.6g}", published),
      fmt::format("± {:.3g}%", 100 * tolerance), std::abs(error) <= tolerance);
}

void Entry::at_most(const std::string& quantity, Real value, Real limit, const std::string& unit) {
  add(quantity, fmt::format("{:.3g}{}", value, unit), "", fmt::format("≤ {:.3g}{}", limit, unit), value <= limit);
}

void Entry::at_least(const std::string& quantity, Real value, Real limit) {
  add(quantity, fmt::format("{:.3g}", value), "", fmt::format("≥ {:.3g}", limit), value >= limit);
}

void Entry::note(const std::string& quantity, const std::string& result, const std::string& published) {
  add(quantity, result, published, "", true);
}

void Entry::fail(const std::string& quantity, const std::string& result) { add(quantity, result, "", "", false); }

void Entry::add(const std::string& quantity, const std::string& result, const std::string& published,
                const std::string& limit, bool is_met) {
  const char* met = limit.empty() ? "" : "yes";
  rows_.push_back(fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} |", name_, to_string(size_), with_commas(cells_),
                              quantity, result, published, limit, is_met ? met : "**no**"));
  fmt::print("{}\n", rows_.back());
  std::fflush(stdout);
  EXPECT_TRUE(is_met) << name_ << ": " << quantity;
  if (chosen_precision()) {
    return print_rows_that_begin(
        fmt::format("| {} | {} | {} | {} |", name_, to_string(size_), with_commas(cells_), quantity));
  }
  change_part("results", [&](std::vector<std::string>& lines) {
    constexpr int heading_lines = 2;
    std::erase_if(lines, [&](const std::string& line) { return owner_of(line) == owner_of(rows_.front()); });
    lines.insert(lines.end(), rows_.begin(), rows_.end());
    std::stable_sort(lines.begin() + heading_lines, lines.end(), [](const std::string& a, const std::string& b) {
      return std::string_view(a).substr(0, a.find(" |")) < std::string_view(b).substr(0, b.find(" |"));
    });
  });
}

void Entry::plot(const std::string& stem, report::Chart chart) const {
  if (chosen_precision()) return;
  chart.title += fmt::format(" ({})", to_string(size_));
  change_part("plots", [&](std::vector<std::string>& lines) {
    const std::string file = fmt::format("{}-{}.svg", stem, to_string(size_));
    std::filesystem::create_directories(plot_folder());
    if (!(std::ofstream(plot_folder() / file) << to_svg(chart) << std::flush))
      throw std::runtime_error("cannot write " + file);
    const std::string line = fmt::format("![{}-{}](validation/{})", stem, to_string(size_), file);
    if (std::ranges::count(lines, line) == 0) lines.insert(std::ranges::upper_bound(lines, line), line);
  });
}

}  // namespace eddyline
