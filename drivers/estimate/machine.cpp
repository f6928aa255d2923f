#include "drivers/estimate/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"

namespace eddyline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 2;
constexpr std::array families{Family::spmv, Family::axpy, Family::dot, Family::halo};
constexpr std::array routes{std::pair("host_copy", &Machine::host_copy), std::pair("node", &Machine::node),
                            std::pair("network", &Machine::network)};

/// A value of the file, which knows the way to it.
class Entry {
 public:
  Entry(const Json& value, std::string file, std::string path = {})
      : value_(value), file_(std::move(file)), path_(std::move(path)) {}

  [[noreturn]] void refuse(std::string_view fault, std::string hint = {}) const {
    throw InputError({file_}, fmt::format("{} {}", path_.empty() ? "the file" : "'" + path_ + "'", fault),
                     std::move(hint));
  }

  std::vector<std::string> keys() const {
    if (!value_.is_object()) refuse("must be an object");
    std::vector<std::string> found;
    for (const auto& item : value_.items()) found.push_back(item.key());
    return found;
  }
  void allow_only(const std::vector<std::string>& known) const {
    for (const std::string& key : keys()) {
      if (std::ranges::count(known, key) == 0) refuse(fmt::format("has no entry '{}'", key), spelling_hint(key, known));
    }
  }
  bool has(std::string_view key) const { return value_.contains(key); }
  Entry operator[](std::string_view key) const {
    const auto found = value_.find(key);
    if (found == value_.end()) refuse(fmt::format("lacks '{}'", key), "'eddyline bench machine' writes a whole file");
    return {*found, file_, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key)};
  }

  std::string text() const {
    if (!value_.is_string()) refuse("must be a string");
    return value_;
  }
  bool truth() const {
    if (!value_.is_boolean()) refuse("must be true or false");
    return value_;
  }
  double seconds() const {
    if (!value_.is_number() || value_ < 0) refuse("must be a number, and not negative");
    return value_;
  }
  double positive() const {
    if (!value_.is_number() || value_ <= 0) refuse("must be a positive number");
    return value_;
  }
  int count() const {
    if (positive() != std::floor(positive()) || positive() > 1e6) refuse("must be a whole number, a million at most");
    return value_;
  }
  Curve curve() const {
    if (!value_.is_array() || value_.empty()) refuse("must be a list of pairs");
    Curve curve;
    for (const Json& pair : value_) {
      if (!pair.is_array() || pair.size() != 2) refuse("must be a list of pairs");
      const auto part = [&](int i) {
        return Entry(pair[i], file_, fmt::format("{}[{}][{}]", path_, curve.points.size(), i)).positive();
      };
      if (!curve.points.empty() && part(0) <= curve.points.back().first) refuse("must be in rising order");
      curve.points.emplace_back(part(0), part(1));
    }
    return curve;
  }

 private:
  const Json& value_;
  std::string file_;
  std::string path_;
};

Json parse(const std::filesystem::path& file) {
  try {
    return Json::parse(read_text_file(file), nullptr, true, true);
  } catch (const Json::exception& error) {
    throw InputError({file.string()}, fmt::format("this is not JSON: {}", std::strchr(error.what(), ' ') + 1));
  }
}

StepSpeeds read_step_speeds(const Entry& entry) {
  entry.allow_only({"slowdown", "halo_bandwidth", "efficiency"});
  StepSpeeds speeds{.slowdown = entry["slowdown"].curve()};
  if (entry.has("halo_bandwidth")) speeds.halo_bandwidth = entry["halo_bandwidth"].positive();
  for (const std::string& name : entry["efficiency"].keys())
    speeds.efficiency[name] = entry["efficiency"][name].positive();
  return speeds;
}

/// Four digits are more than any of the figures has.
double rounded(double x) { return std::stod(fmt::format("{:.3e}", x)); }

Json to_json(const Curve& curve) {
  Json pairs = Json::array();
  for (const auto& [x, y] : curve.points) pairs.push_back({rounded(x), rounded(y)});
  return pairs;
}

}  // namespace

double Curve::at(double x) const {
  const auto above = std::ranges::upper_bound(points, x, {}, &std::pair<double, double>::first);
  if (above == points.begin()) return points.front().second;
  if (above == points.end()) return points.back().second;
  const auto [x0, y0] = *std::prev(above);
  return std::lerp(y0, above->second, std::log(x / x0) / std::log(above->first / x0));
}

double Machine::peak_throughput() const {
  double sum = 0;
  for (const auto& [family, curve] : throughput) sum += curve.points.back().second;
  return sum / static_cast<double>(throughput.size());
}

JobShape shape_on(const Machine& machine, int ranks, std::optional<int> threads) {
  return {ranks, threads.value_or(std::max(1, machine.cores / std::min(ranks, machine.ranks_per_node)))};
}

Json to_json(const Machine& machine) {
  Json json{{"format_version", format_version},
            {"name", machine.name},
            {"device", to_string(machine.device)},
            {"ranks_per_node", machine.ranks_per_node},
            {"memory", machine.memory},
            {"launch_seconds", rounded(machine.launch_seconds)},
            {"replay_seconds", rounded(machine.replay_seconds)},
            {"wait_seconds", rounded(machine.wait_seconds)},
            {"start_seconds", rounded(machine.start_seconds)},
            {"flop_rate", rounded(machine.flop_rate)}};
  if (machine.cores > 0) json["cores"] = machine.cores;
  if (machine.device == DeviceKind::gpu) json["nccl"] = machine.has_nccl;
  if (!machine.origin.processor.empty())
    json["measured_on"] = {{"processor", machine.origin.processor}, {"throughput", rounded(machine.origin.throughput)}};
  for (const auto& [name, member] : routes) {
    const Route& route = machine.*member;
    json[name] = {
        {"latency", rounded(route.latency)}, {"bandwidth", rounded(route.bandwidth)}, {"assumed", route.is_assumed}};
  }
  for (const auto& [family, curve] : machine.throughput)
    json["throughput"][std::string(to_string(family))] = to_json(curve);
  json["steps"] = Json::object();
  for (const auto& [kind, speeds] : machine.steps) {
    json["steps"][kind] = {{"slowdown", to_json(speeds.slowdown)}, {"efficiency", Json::object()}};
    if (speeds.halo_bandwidth > 0) json["steps"][kind]["halo_bandwidth"] = rounded(speeds.halo_bandwidth);
    for (const auto& [name, efficiency] : speeds.efficiency)
      json["steps"][kind]["efficiency"][name] = rounded(efficiency);
  }
  return json;
}

Machine read_machine(const std::filesystem::path& file) {
  const Json json = parse(file);
  const Entry top(json, file.string());
  if (top["format_version"].count() > format_version) top.refuse("is of a newer format than this program reads");
  top.allow_only({"format_version", "name", "device", "ranks_per_node", "memory", "launch_seconds", "replay_seconds",
                  "wait_seconds", "flop_rate", "host_copy", "node", "network", "throughput", "steps", "cores", "nccl",
                  "start_seconds", "measured_on"});
  const std::string device = lower_case(top["device"].text());
  if (device != "cpu" && device != "gpu") top["device"].refuse(R"(must be "cpu" or "gpu")");

  Machine machine{.name = top["name"].text(),
                  .device = device == "gpu" ? DeviceKind::gpu : DeviceKind::cpu,
                  .ranks_per_node = top["ranks_per_node"].count(),
                  .memory = top["memory"].positive(),
                  .launch_seconds = top["launch_seconds"].seconds(),
                  .replay_seconds = top["replay_seconds"].seconds(),
                  .wait_seconds = top["wait_seconds"].seconds(),
                  .flop_rate = top["flop_rate"].positive()};
  if (top.has("cores")) machine.cores = top["cores"].count();
  if (top.has("nccl")) machine.has_nccl = top["nccl"].truth();
  if (top.has("start_seconds")) machine.start_seconds = top["start_seconds"].seconds();
  if (top.has("measured_on")) {
    const Entry origin = top["measured_on"];
    origin.allow_only({"processor", "throughput"});
    machine.origin = {origin["processor"].text(), origin["throughput"].positive()};
  }
  for (const auto& [name, member] : routes) {
    const Entry entry = top[name];
    entry.allow_only({"latency", "bandwidth", "assumed"});
    machine.*member = {entry["latency"].seconds(), entry["bandwidth"].positive(), entry["assumed"].truth()};
  }
  for (const Family family : families) machine.throughput[family] = top["throughput"][to_string(family)].curve();
  top["steps"].allow_only({std::string(mesh_kind(false)), std::string(mesh_kind(true))});
  for (const std::string& kind : top["steps"].keys()) machine.steps[kind] = read_step_speeds(top["steps"][kind]);
  return machine;
}

std::string to_text(const Machine& machine) {
  std::string text = fmt::format("{}: {} of memory, {} rank{} a node\n", machine.name, describe_bytes(machine.memory),
                                 machine.ranks_per_node, machine.ranks_per_node > 1 ? "s" : "");
  text += fmt::format("A launch takes {:.2f} us, or {:.2f} in a recording; waiting for a sum adds {:.2f}\n\n",
                      1e6 * machine.launch_seconds, 1e6 * machine.replay_seconds, 1e6 * machine.wait_seconds);
  constexpr std::array sizes{1e5, 1e6, 1e7, 1e8};
  text += fmt::format("{:12}", "GB/s at");
  for (const double bytes : sizes) text += fmt::format("{:>10}", describe_bytes(bytes));
  for (const auto& [family, curve] : machine.throughput) {
    text += fmt::format("\n{:12}", to_string(family));
    for (const double bytes : sizes) text += fmt::format("{:10.1f}", curve.at(bytes) / 1e9);
  }
  text += "\n\n";
  for (const auto& [name, member] : routes) {
    const Route& route = machine.*member;
    text += fmt::format("{:12}{:7.2f} us {:6.1f} GB/s{}\n", name, 1e6 * route.latency, route.bandwidth / 1e9,
                        route.is_assumed ? ", assumed" : "");
  }
  for (const auto& [kind, speeds] : machine.steps) {
    const auto [cores, slowdown] = speeds.slowdown.points.back();
    if (cores > 1)
      text +=
          fmt::format("With {} cores at work on a node, each takes {:.2f} times as long ({})\n", cores, slowdown, kind);
  }
  return text;
}

}  // namespace eddyline
