#include "drivers/simulation/checkpoint/changes.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/spelling.hpp"

namespace eddyline {
namespace {

using Settings = std::vector<RunRecord::Setting>;

/// The record's entry among a snapshot's numbers: the bytes of its text.
constexpr const char* record_name = "record";

/// "boundary" of "boundary.inlet".
std::string kind_of_table(const std::string& table) { return table.substr(0, table.find('.')); }

const Key* declaration_of(const RunRecord::Setting& setting) {
  const TableKeys* table = case_tables().find(kind_of_table(setting.table));
  return table != nullptr ? table->find(setting.key) : nullptr;
}

/// Paths become relative to the case file, so that they do not depend on the working folder.
Settings split_settings(const std::vector<Transcript::Setting>& lines, const std::filesystem::path& case_file) {
  Settings settings;
  for (const auto& [table, text] : lines) {
    const std::size_t sign = text.find(" = ");
    if (sign == std::string::npos) continue;
    RunRecord::Setting setting{table, text.substr(0, sign), text.substr(sign + 3)};
    if (const Key* key = declaration_of(setting); key != nullptr && key->type == KeyType::path) {
      const std::filesystem::path file = std::filesystem::absolute(trimmed(setting.value, "\"")).lexically_normal();
      const std::filesystem::path base = std::filesystem::absolute(case_file).lexically_normal().parent_path();
      setting.value = '"' + file.lexically_proximate(base).string() + '"';
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

bool is_same_value(std::string a, std::string b) {
  for (std::string* text : {&a, &b}) std::erase_if(*text, [](char letter) { return letter == ' ' || letter == '"'; });
  return a == b;
}

/// These tables say how the flow is solved and observed. The initial state is past, and the checkpoint's fingerprint
/// holds the geometry. Any other table is taken to define the flow.
bool defines_flow(const std::string& table) {
  static const std::set<std::string> others{"time",  "pressure", "output", "statistics", "forces", "probes",  "line",
                                            "plane", "initial",  "mesh",   "solid",      "refine", "numerics"};
  return !others.contains(kind_of_table(table));
}

std::vector<Change> find_changes(const Settings& before, const Settings& after) {
  using Tables = std::map<std::string, std::map<std::string, std::string>>;
  const auto tables_of = [](const Settings& settings) {
    Tables tables;
    for (const auto& [table, key, value] : settings) tables[table][key] = value;
    return tables;
  };
  std::vector<Change> changes;
  const auto add = [&](const RunRecord::Setting& setting, const std::string& from, const std::string& to) {
    const std::string& table = setting.table;
    Change change{.key = table + '.' + setting.key, .from = from, .to = to, .alters_flow = defines_flow(table)};
    if (table == "probes") change.monitor = setting.key;
    if (kind_of_table(table) == "forces") change.monitor = table.substr(table.find('.') + 1);
    changes.push_back(std::move(change));
  };

  const Tables earlier = tables_of(before);
  for (const RunRecord::Setting& setting : after) {
    const auto table = earlier.find(setting.table);
    if (table != earlier.end() && table->second.contains(setting.key)) {
      const std::string& from = table->second.at(setting.key);
      if (!is_same_value(from, setting.value)) add(setting, from, setting.value);
      continue;
    }
    // A default is no change, though the earlier program may not have had its key.
    const Key* key = declaration_of(setting);
    if (table == earlier.end() || key == nullptr || !is_same_value(key->preset, setting.value))
      add(setting, "", setting.value);
  }
  Tables present = tables_of(after);
  for (const RunRecord::Setting& setting : before) {
    if (!present[setting.table].contains(setting.key)) add(setting, setting.value, "");
  }
  return changes;
}

/// For a checkpoint without a record, the summary of a run that ended there has the settings.
std::optional<RunRecord> record_from_summary(const OutputFolder& folder, long step) {
  try {
    const auto summary = nlohmann::ordered_json::parse(std::ifstream(folder.summary()));
    if (summary.at("steps") != step) return {};
    std::vector<Transcript::Setting> lines;
    for (const auto& [table, texts] : summary.at("settings").items()) {
      for (const auto& text : texts) lines.push_back({table, text});
    }
    return RunRecord{split_settings(lines, summary.at("case").get<std::string>())};
  } catch (const nlohmann::ordered_json::exception&) {
    return {};
  }
}

void log_change(const Change& change) {
  const auto spelt = [](const std::string& value) { return value.empty() ? "unset" : value; };
  log::write(
      change.alters_flow ? log::Level::warning : log::Level::info,
      fmt::format("the restart changes {} from {} to {}{}", change.key, spelt(change.from), spelt(change.to),
                  change.alters_flow ? fmt::format(": no mean reaches back beyond t = {:.6g}", change.time) : ""));
}

}  // namespace

RunRecord record_of(const Case& definition) {
  const RunRecord record{.settings = split_settings(definition.transcript.settings, definition.file),
                         .statistics_start = definition.statistics_start};
  return parse_run_record(to_text(record)).value();  // As a checkpoint will give it back, which is as UTF-8.
}

void save_record(const RunRecord& record, const Communicator& communicator, Snapshot& snapshot) {
  std::string text = communicator.is_root() ? to_text(record) : "";
  communicator.broadcast(text);
  std::vector<Real>& bytes = snapshot.numbers[record_name];
  for (const char letter : text) bytes.push_back(static_cast<unsigned char>(letter));
}

bool continue_record(const Snapshot& snapshot, const OutputFolder& folder, const Communicator& communicator,
                     RunRecord& record) {
  bool alters_flow = false;
  on_root(communicator, [&] {
    const std::vector<Real>& clock = snapshot.numbers.at("clock");
    const auto step = static_cast<long>(clock.at(0));
    std::string text;
    if (snapshot.numbers.contains(record_name)) {
      for (const Real byte : snapshot.numbers.at(record_name)) text += static_cast<char>(static_cast<int>(byte));
    }
    std::optional<RunRecord> earlier = text.empty() ? record_from_summary(folder, step) : parse_run_record(text);
    if (!earlier) return log::warning("the checkpoint does not hold its settings, so no change of them is noticed");

    record.changes = std::move(earlier->changes);
    record.step_warnings = std::move(earlier->step_warnings);
    for (Change& change : find_changes(earlier->settings, record.settings)) {
      change.step = step;
      change.time = clock.at(1);
      log_change(change);
      alters_flow = alters_flow || change.alters_flow;
      record.changes.push_back(std::move(change));
    }
  });
  return communicator.any(alters_flow);
}

}  // namespace eddyline
