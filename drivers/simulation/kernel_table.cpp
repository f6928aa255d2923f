#include "drivers/simulation/kernel_table.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <tuple>

#include "core/parallel/collective.hpp"
#include "core/quantities.hpp"

namespace eddyline {
namespace {

constexpr std::array algebra_families{Family::spmv, Family::axpy, Family::dot};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// Of the spmv, axpy and dot families together.
double algebra_share(const KernelTable& table) {
  double share = 0;
  for (const Family family : algebra_families) share += table.family_shares.at(family);
  return share;
}

}  // namespace

KernelTable tabulate_kernels(Device& device, const LoopTiming& timing, GlobalIndex cells,
                             const Communicator& communicator) {
  KernelTable table{.seconds = communicator.max(timing.seconds),
                    .steps = timing.steps,
                    .cells = cells,
                    .cell_steps = timing.cell_steps,
                    .peak_bytes = communicator.sum(static_cast<double>(device.peak_bytes()))};
  for (const Family family : algebra_families) table.family_shares[family] = 0;

  const double timed_seconds = communicator.sum(timing.timed_seconds);
  // Ranks need not have launched the same kernels, so the counters travel with their names.
  std::vector<std::tuple<std::string, Family, long, double, double, double, double>> own;
  for (const KernelCount& count : device.profile().kernels()) {
    if (count.calls == 0) continue;
    own.emplace_back(count.name, count.family, count.calls, count.cost.bytes, count.cost.flops, count.seconds(),
                     count.timed_seconds);
  }
  for (const std::string& text : gather_texts(communicator, nlohmann::json(own).dump())) {
    for (const auto& [name, family, calls, bytes, flops, seconds, timed] :
         nlohmann::json::parse(text).get<decltype(own)>()) {
      const auto found = std::ranges::find(table.rows, name, &KernelRow::name);
      KernelRow& row = found != table.rows.end() ? *found : table.rows.emplace_back(KernelRow{name, family});
      row.calls = std::max(row.calls, calls);
      row.cost.bytes += bytes;
      row.cost.flops += flops;
      row.seconds += seconds / communicator.size();
      table.family_shares[family] += ratio(timed, timed_seconds);
    }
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
  text += fmt::format(" together {:.1f}%\n", 100 * algebra_share(table));
  text += fmt::format("Speed: {:.2f} ns per cell and step ({} cells, {} steps, {})\n",
                      ratio(1e9 * table.seconds, table.cell_steps), table.cells, table.steps,
                      describe_duration(table.seconds));
  text += fmt::format("Device memory: {}, {:.0f} bytes per cell", describe_bytes(table.peak_bytes),
                      ratio(table.peak_bytes, table.cells));
  if (table.bandwidth > 0) text += fmt::format("; a copy runs at {:.1f} GB/s", table.bandwidth / 1e9);
  return text + '\n';
}

nlohmann::ordered_json to_json(const KernelTable& table) {
  nlohmann::ordered_json json;
  json["ns_per_cell_step"] = ratio(1e9 * table.seconds, table.cell_steps);
  json["device_bytes_per_cell"] = ratio(table.peak_bytes, table.cells);
  if (table.bandwidth > 0) json["copy_bandwidth"] = table.bandwidth;
  for (const Family family : algebra_families) {
    json["family_shares"][std::string(to_string(family))] = table.family_shares.at(family);
  }
  json["family_shares"]["total"] = algebra_share(table);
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
