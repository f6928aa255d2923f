#include <fmt/core.h>

#include "core/parallel/collective.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/io/result_files.hpp"
#include "drivers/report/page.hpp"

namespace eddyline {

void report_results(const ReportOptions& options, const Communicator& communicator) {
  on_root(communicator, [&] {
    const OutputFolder folder{options.folder};
    std::error_code ignored;
    if (!exists(folder.history(), ignored) && !exists(folder.summary(), ignored)) {
      throw InputError({options.folder}, "there is no history.csv or summary.json here",
                       "give a run's output folder, which by default is the case's name plus .out");
    }
    require_own_report(folder);
    const report::Analysis analysis = report::analyse_history(folder);
    report::write_page(folder, analysis, report::draw_figures(folder, analysis, options.references));
    if (!analysis.statistics.empty()) fmt::print("{}\n", to_text(analysis.statistics));
    fmt::print("The report is {}\n", folder.report().string());
  });
}

}  // namespace eddyline
