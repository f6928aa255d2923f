#include "drivers/simulation/kernel_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/parallel/collective.hpp"
#include "core/quantities.hpp"

namespace eddyline {
namespace {

constexpr std::array algebra_families{Family::spmv, Family::axpy, Family::dot};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The counters of every rank, one after the other. Ranks need not have launched the same kernels.
std::vector<KernelCount> gather_counts(const Profile& profile, const Communicator& communicator) {
  struct Numbers {
    Family family;
    long calls;
    Cost cost;
    double timed_bytes;
    double timed_seconds;
  };
  std::vector<Numbers> own;
  std::string own_names;
  for (const KernelCount& count : profile.kernels()) {
    if (count.calls == 0) continue;
    own.push_back({count.family, count.calls, count.cost, count.timed_bytes, count.timed_seconds});
    own_names += count.name + '\n';
  }

  std::stringstream names;
  for (const std::string& text : gather_texts(communicator, own_names)) names << text;
  const Ragged<Numbers> all = communicator.all_gather_lists(own);
  std::vector<KernelCount> counts;
  for (const Numbers& numbers : all.values) {
    counts.push_back({.family = numbers.family,
                      .calls = numbers.calls,
                      .cost = numbers.cost,
                      .timed_bytes = numbers.timed_bytes,
                      .timed_seconds = numbers.timed_seconds});
    std::getline(names, counts.back().name);
  }
  return counts;
}

}  // namespace

double KernelTable::algebra_share() const {
  double share = 0;
  for (const Family family : algebra_families) share += family_shares.at(family);
  return share;
}

double KernelTable::nanoseconds_per_cell_step() const { return ratio(1e9 * seconds, cell_steps); }

KernelTable tabulate_kernels(Device& device, const LoopTiming& timing, GlobalIndex cells,
                             const Communicator& communicator) {
  KernelTable table{.seconds = communicator.max(timing.seconds),
                    .steps = timing.steps,
                    .cells = cells,
                    .cell_steps = timing.cell_steps,
                    .peak_bytes = communicator.sum(static_cast<double>(device.peak_bytes()))};
  for (const Family family : algebra_families) table.family_shares[family] = 0;

  const double timed_seconds = communicator.sum(timing.timed_seconds);
  for (const KernelCount& count : gather_counts(device.profile(), communicator)) {
    const auto found = std::ranges::find(table.rows, count.name, &KernelRow::name);
    KernelRow& row = found != table.rows.end() ? *found : table.rows.emplace_back(KernelRow{count.name, count.family});
    row.calls = std::max(row.calls, count.calls);
    row.cost.bytes += count.cost.bytes;
    row.cost.flops += count.cost.flops;
    row.seconds += count.seconds() / communicator.size();
    table.family_shares[count.family] += ratio(count.timed_seconds, timed_seconds);
  }
  std::ranges::stable_sort(table.rows, std::greater<>(), &KernelRow::seconds);
  return table;
}

std::string to_text(const KernelTable& table) {
  std::size_t width = 12;
  double kernel_seconds = 0;
  for (const KernelRow& row : table.rows) {
    width = std::max(width, row.name.size());
    kernel_seconds += row.seconds;
  }

  std::string text = fmt::format("{:{}}  {:6} {:>9} {:>10} {:>7} {:>8} {:>8}\n", "kernel", width, "family", "calls",
                                 "time/s", "share", "GB/s", "of copy");
  for (const KernelRow& row : table.rows) {
    text += fmt::format("{:{}}  {:6} {:9}", row.name, width, to_string(row.family), row.calls);
    if (row.seconds > 0) {
      const double speed = row.cost.bytes / row.seconds;
      text += fmt::format(" {:10.4f} {:6.1f}% {:8.1f}", row.seconds, 100 * row.seconds / kernel_seconds, speed / 1e9);
      if (table.bandwidth > 0) text += fmt::format(" {:7.0f}%", 100 * speed / table.bandwidth);
    }
    text += '\n';
  }

  text += "\nShare of the steps' wall time:";
  for (const Family family : algebra_families) {
    text += fmt::format(" {} {:.1f}%,", to_string(family), 100 * table.family_shares.at(family));
  }
  text += fmt::format(" together {:.1f}%\n", 100 * table.algebra_share());
  text += fmt::format("Speed: {:.2f} ns per cell and step ({} cells, {} steps, {})\n",
                      table.nanoseconds_per_cell_step(), table.cells, table.steps, describe_duration(table.seconds));
  text += fmt::format("Device memory: {}, {:.0f} bytes per cell", describe_bytes(table.peak_bytes),
                      ratio(table.peak_bytes, table.cells));
  if (table.bandwidth > 0) text += fmt::format("; a copy runs at {:.1f} GB/s", table.bandwidth / 1e9);
  return text + '\n';
}

nlohmann::ordered_json to_json(const KernelTable& table) {
  nlohmann::ordered_json json;
  json["ns_per_cell_step"] = table.nanoseconds_per_cell_step();
  json["device_bytes_per_cell"] = ratio(table.peak_bytes, table.cells);
  if (table.bandwidth > 0) json["copy_bandwidth"] = table.bandwidth;
  for (const Family family : algebra_families) {
    json["family_shares"][std::string(to_string(family))] = table.family_shares.at(family);
  }
  json["family_shares"]["total"] = table.algebra_share();
  json["kernels"] = nlohmann::ordered_json::array();
  for (const KernelRow& row : table.rows) {
    nlohmann::ordered_json& kernel = json["kernels"].emplace_back();
    kernel["name"] = row.name;
    kernel["family"] = to_string(row.family);
    kernel["calls"] = row.calls;
    kernel["bytes"] = static_cast<std::int64_t>(row.cost.bytes);
    kernel["flops"] = static_cast<std::int64_t>(row.cost.flops);
    kernel["seconds"] = row.seconds;
  }
  return json;
}

}  // namespace eddyline
