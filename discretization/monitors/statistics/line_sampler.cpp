#include "discretization/monitors/statistics/line_sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace eddyline {

LineSampler::LineSampler(const Cells& cells, const Line& line) : communicator_(cells.communicator()), name_(line.name) {
  const Vec3 span = line.to - line.from;
  const bool is_along_axis = std::ranges::count(span.component, 0) == 2;
  const int axis = span[0] != 0 ? 0 : span[1] != 0 ? 1 : 2;
  coordinate_.name = is_along_axis ? "xyz"[axis] : 's';
  for (int i = 0; i < line.points; ++i) {
    const Real share = i / (line.points - 1.0);
    const Vec3 point = line.from + share * span;
    const Cells::Step home = cells.locate(point);
    if (home.cell == no_index || !home.is_fluid) continue;
    weights_.append(weights_around(cells, home).value());
    coordinate_.values.push_back(is_along_axis ? point[axis] : share * norm(span));
  }
  if (weights_.size() == 0) throw InputError({}, fmt::format("no point of the line '{}' lies in the fluid", name_));
}

FlowProfile LineSampler::profile(const Moments& moments) const {
  FlowProfile result{name_, {coordinate_}};
  for (int kind = 0; kind < std::ssize(moments); ++kind) {
    std::vector<Real> values(weights_.size());
    for (Index point = 0; point < weights_.size(); ++point) {
      for (const ProbeWeight& weight : weights_[point]) {
        values[point] += (kind == pressure_moment ? weight.linear : weight.quadratic) * moments[kind][weight.row];
      }
    }
    communicator_.sum(values);
    const MomentKind& moment = moment_kinds[kind];
    if (!moment.is_mean() && moment.first == moment.second) {
      for (Real& variance : values) variance = std::max(variance, 0.0);
    }
    result.columns.push_back({moment.name, 1, std::move(values)});
  }
  return result;
}

}  // namespace eddyline
