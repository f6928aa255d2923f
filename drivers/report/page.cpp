#include "drivers/report/page.hpp"

#include <fmt/core.h>
#include <vtkBase64Utilities.h>

#include <fstream>
#include <iterator>

#include "core/quantities.hpp"
#include "drivers/io/files.hpp"
#include "drivers/report/picture.hpp"
#include "drivers/report/plots.hpp"
#include "drivers/report/style.hpp"

namespace eddyline::report {
namespace {

using Json = nlohmann::ordered_json;
using Rows = std::vector<std::vector<std::string>>;

std::string text_in(const Json& object, const char* key) { return object.value(key, std::string()); }
double figure_in(const Json& object, const char* key) { return object.value(key, 0.0); }

/// The first row names the columns.
std::string sheet_of(const Rows& rows) {
  std::string html = R"(<div class="sheet"><table>)";
  for (const char* tag = "th"; const std::vector<std::string>& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    html += "</tr>\n";
    tag = "td";
  }
  return html + "</table></div>\n";
}

std::string note_of(std::string_view text) { return fmt::format("<p class=\"note\">{}</p>\n", escaped(text)); }

std::string facts_of(const Json& summary) {
  if (summary.empty()) return note_of("There is no summary.json: the run is still going, or it was killed.");
  const Rows facts{{"Time", fmt::format("{:.6g}", figure_in(summary, "time"))},
                   {"Steps", fmt::format("{:.0f}", figure_in(summary, "steps"))},
                   {"Cells", fmt::format("{:.0f}", figure_in(summary, "cells"))},
                   {"Device", text_in(summary, "device_name")},
                   {"Ranks", fmt::format("{:.0f}", figure_in(summary, "ranks"))},
                   {"Set-up", describe_duration(figure_in(summary, "seconds_setup"))},
                   {"Stepping", describe_duration(figure_in(summary, "seconds_stepping"))},
                   {"A cell and step", fmt::format("{:.2f} ns", figure_in(summary, "ns_per_cell_step"))}};
  std::string html;
  if (summary.contains("error")) html = fmt::format("<p class=\"error\">{}</p>\n", escaped(text_in(summary, "error")));
  for (const Json& warning : summary.value("warnings", Json::array()))
    html += fmt::format("<p class=\"warning\">Warning: {}</p>\n", escaped(warning.get<std::string>()));
  html += R"(<dl class="facts">)";
  for (const std::vector<std::string>& fact : facts) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", fact[0], escaped(fact[1]));
  }
  return html + "</dl>\n";
}

std::string statistics_of(const Analysis& analysis) {
  if (analysis.statistics.empty()) return {};
  return sheet_of(tabulate(analysis.statistics)) +
         note_of(
             "The figures are of one window of time, after the transient. The interval allows for correlation, and "
             "says nothing "
             "of the grid's error. A steady series gives its last value and the range of its last quarter. An "
             "unsettled one still drifts or is too short: run on.");
}

std::string figures_of(const std::vector<Chart>& charts) {
  std::string html;
  for (const Chart& chart : charts) html += fmt::format("<figure>{}</figure>\n", to_svg(chart));
  return html.empty() ? html : fmt::format("<div class=\"figures\">{}</div>\n", html);
}

std::string profiles_of(const std::string& html, const Json& summary) {
  if (html.empty() || !summary.contains("averaged")) return html;
  const Json& span = summary.at("averaged");
  return html +
         note_of(fmt::format("Means from t = {:.6g} to {:.6g}.", figure_in(span, "from"), figure_in(span, "to")));
}

/// Empty if the user has deleted the file.
std::string picture_of(const OutputFolder& folder, const Json& picture) {
  std::ifstream file(folder.slices() / std::filesystem::path(text_in(picture, "file")).filename(), std::ios::binary);
  const std::vector<unsigned char> bytes(std::istreambuf_iterator<char>(file), {});
  if (bytes.empty()) return {};
  std::string code((bytes.size() + 2) / 3 * 4, '\0');
  vtkBase64Utilities::Encode(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(code.data()));
  return fmt::format(R"(<figure><img alt="{0}" src="data:image/png;base64,{1}">)"
                     R"(<figcaption><b>{0}</b>{2:.3g}<i style="background: {3}"></i>{4:.3g}</figcaption></figure>)"
                     "\n",
                     escaped(text_in(picture, "field")), code, figure_in(picture, "low"),
                     to_gradient(static_cast<Colours>(picture.value("colours", 0))), figure_in(picture, "high"));
}

std::string slices_of(const OutputFolder& folder, const Json& summary) {
  const auto length_of = [](const Json& side) { return figure_in(side, "to") - figure_in(side, "from"); };
  const auto describe = [](const Json& side) {
    return fmt::format("{} from {:.4g} to {:.4g}", escaped(text_in(side, "axis")), figure_in(side, "from"),
                       figure_in(side, "to"));
  };
  std::string html;
  for (const Json& slice : summary.value("slices", Json::array())) {
    std::string figures;
    for (const Json& picture : slice.at("pictures")) figures += picture_of(folder, picture);
    if (figures.empty()) continue;
    const std::string title = slice.contains("normal")
                                  ? fmt::format("{} = {:.4g}", text_in(slice, "normal"), figure_in(slice, "position"))
                                  : "";
    const double aspect = length_of(slice.at("right")) / length_of(slice.at("up"));
    html += fmt::format(R"(<h3>{} <span>{} rightward, {} upward</span></h3>)"
                        R"(<div class="figures" style="--least: {}px">{}</div>)",
                        escaped(title), describe(slice.at("right")), describe(slice.at("up")),
                        aspect > 4.5   ? 900
                        : aspect > 0.8 ? 420
                                       : 260,
                        figures);
  }
  if (html.empty()) return html;
  return html + note_of("The last state, cell by cell. Grey is solid or outside. A few values lie beyond each scale.");
}

std::string settings_of(const Json& summary) {
  if (!summary.contains("settings")) return {};
  Rows rows{{"table", "keys, with the defaults"}};
  for (const auto& [table, settings] : summary.at("settings").items()) {
    std::string lines;
    for (const Json& setting : settings) lines += (lines.empty() ? "" : "\n") + setting.get<std::string>();
    rows.push_back({'[' + table + ']', lines});
  }
  return sheet_of(rows);
}

std::string changes_of(const std::vector<Change>& changes) {
  if (changes.empty()) return {};
  Rows rows{{"key", "step", "time", "from", "to", "means"}};
  for (const Change& change : changes) {
    rows.push_back({change.key, std::to_string(change.step), fmt::format("{:.6g}", change.time), change.from, change.to,
                    change.alters_flow       ? "begin anew"
                    : change.monitor.empty() ? ""
                                             : "its own begin anew"});
  }
  return sheet_of(rows) + note_of("What restarts have changed. The settings are those of the last launch.");
}

std::string phases_of(const Json& summary) {
  if (!summary.contains("phases")) return {};
  const double total = figure_in(summary, "seconds_total");
  Rows rows{{"phase", "time", "share"}};
  const auto add = [&](const std::string& name, double seconds) {
    rows.push_back({name, describe_duration(seconds), fmt::format("{:.1f}%", 100 * seconds / total)});
  };
  for (const auto& [name, seconds] : summary.at("phases").items()) add(name, seconds.get<double>());
  add("all", total);
  return sheet_of(rows) + note_of("Of the last launch of the program, on its first rank.");
}

std::string kernels_of(const Json& summary) {
  const Json kernels = summary.value("kernels", Json::array());
  double all_seconds = 0;
  for (const Json& kernel : kernels) all_seconds += figure_in(kernel, "seconds");
  if (all_seconds == 0) return {};
  const double bandwidth = figure_in(summary, "copy_bandwidth");
  Rows rows{{"kernel", "family", "calls", "time", "share", "GB/s", "of copy"}};
  for (const Json& kernel : kernels) {
    const double seconds = figure_in(kernel, "seconds");
    const double speed = seconds > 0 ? figure_in(kernel, "bytes") / seconds : 0;
    rows.push_back({text_in(kernel, "name"), text_in(kernel, "family"),
                    fmt::format("{:.0f}", figure_in(kernel, "calls")), describe_duration(seconds),
                    fmt::format("{:.1f}%", 100 * seconds / all_seconds), fmt::format("{:.1f}", speed / 1e9),
                    bandwidth > 0 ? fmt::format("{:.0f}%", 100 * speed / bandwidth) : "-"});
  }
  return sheet_of(rows) + note_of("Of the last launch of the program. The times are means over the ranks.");
}

std::string page_of(const OutputFolder& folder, const Json& summary, const Analysis& analysis, const Figures& figures) {
  struct Section {
    const char* id;
    const char* title;
    std::string html;
  };
  std::string links;
  std::string body = facts_of(summary);
  for (const auto& [id, title, html] : {Section{"statistics", "Statistics", statistics_of(analysis)},
                                        {"slices", "Slices", slices_of(folder, summary)},
                                        {"profiles", "Profiles", profiles_of(figures.profiles, summary)},
                                        {"history", "History", figures.history},
                                        {"changes", "Changes", changes_of(analysis.changes)},
                                        {"settings", "Settings", settings_of(summary)},
                                        {"time", "Wall time", phases_of(summary)},
                                        {"kernels", "Kernels", kernels_of(summary)}}) {
    if (html.empty()) continue;
    links += fmt::format(R"(<a href="#{}">{}</a>)", id, title);
    body += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, html);
  }
  const std::string status = summary.value("status", "unfinished");
  const std::string cause = summary.contains("stopped_by") ? " by " + text_in(summary, "stopped_by") : "";
  const std::filesystem::path name = summary.value("case", std::filesystem::canonical(folder.path).string());
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}: Eddyline report</title><style>{1}</style></head>
<body><header><div><p>Eddyline report</p><h1>{0}<span class="status {2}">{2}{3}</span></h1><nav>{4}</nav></div></header>
<main>{5}</main></body></html>
)",
                     escaped(name.filename().string()), style_sheet, escaped(status), escaped(cause), links, body);
}

}  // namespace

Figures draw_figures(const OutputFolder& folder, const Analysis& analysis, const std::vector<std::string>& references) {
  std::vector<Plots> plots = plot_results(folder, analysis, references);
  for (const std::string& file : references) lay_over(file, plots);
  Figures figures{figures_of(plots.front().charts)};
  for (const Plots& of_file : plots) {
    if (!of_file.profile.empty())
      figures.profiles += fmt::format("<h3>{}</h3>{}", escaped(of_file.profile), figures_of(of_file.charts));
  }
  return figures;
}

void write_page(const OutputFolder& folder, const Analysis& analysis, const Figures& figures) {
  try {
    std::ifstream file(folder.summary());
    replace_file(folder.report(), page_of(folder, file ? Json::parse(file) : Json::object(), analysis, figures));
  } catch (const Json::exception& error) {
    throw InputError({folder.summary().string()}, fmt::format("this is not a run's summary: {}", error.what()),
                     "without the file, the report shows the history and the profiles");
  }
}

}  // namespace eddyline::report
