#include "discretization/monitors/statistics/profiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/memory/large_vector.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/fields/cell_values.hpp"

namespace eddyline {
namespace {

Real share_along(const Line& line, int point) { return point / (line.points - 1.0); }
Vec3 point_on(const Line& line, int point) { return line.from + share_along(line, point) * (line.to - line.from); }

}  // namespace

template <class Value>
std::vector<Real> Layers::own_sums(const Value& value) const {
  std::vector<Real> sums(keys_.size());
  for (Index row = 0; row < cells_.count(); ++row) {
    if (part_of_row_[row] != no_index) sums[part_of_row_[row]] += weights_[row] * value(row);
  }
  return sums;
}

Layers::Layers(const Cells& cells, const std::array<bool, 3>& homogeneous)
    : communicator_(cells.communicator()), cells_(cells), weights_(fluid_weights(cells)) {
  for (int axis = 0; axis < cells.dimension(); ++axis) {
    if (!homogeneous[axis]) free_axes_.push_back(axis);
  }
  // Far above round-off and far below any cell. The offset keeps round numbers from the edges of the bins.
  const Real resolution = 1e-7 * std::pow(cells.total_volume(), 1.0 / cells.dimension());
  const auto place_of = [&](Index row) {
    const Vec3 centre = cells.label_of(row).centre;
    Key key{};
    for (const int axis : free_axes_) key[axis] = std::llround(centre[axis] / resolution + 0.1234);
    const auto hash = static_cast<std::uint64_t>(key[0] + 31 * key[1] + 961 * key[2]) % 1000003;
    return std::pair(static_cast<int>(hash % communicator_.size()), key);
  };
  using Parts = std::map<std::pair<int, Key>, Index>;
  const auto add_row = [&](Index row, Parts& some) {
    if (weights_[row] > 0) some.try_emplace(place_of(row), row);
  };
  Parts parts;
  for (Parts& some : in_parts<Parts>(cells.count(), add_row, 1 << 16)) parts.merge(some);
  sent_.assign(communicator_.size() + 1, 0);
  for (auto& [place, number] : parts) {
    ++sent_[place.first + 1];
    first_rows_.push_back(std::exchange(number, static_cast<Index>(keys_.size())));
    keys_.push_back(place.second);
  }
  std::partial_sum(sent_.begin(), sent_.end(), sent_.begin());
  part_of_row_ = large_vector<Index>(cells.count(),
                                     [&](Index row) { return weights_[row] > 0 ? parts.at(place_of(row)) : no_index; });

  const std::vector<Key> arrived = communicator_.all_to_all(Ragged<Key>{sent_, keys_}).values;
  std::vector<Key> layers = arrived;
  sort_and_drop_repeats(layers);
  own_layers_ = static_cast<Index>(layers.size());
  for (const Key& key : arrived) layer_of_arrival_.push_back(count_below(layers, key));
  const auto fluid_cells = static_cast<Real>(cells.count() - std::ranges::count(part_of_row_, no_index));
  if (communicator_.sum(2 * own_layers_ - fluid_cells) > 0) {
    throw InputError({}, "the cells do not line up along the homogeneous directions of the statistics",
                     "use a mesh that is extruded along them, or take profiles with [line.NAME]");
  }
  layer_weights_ = layer_sums(own_sums([](Index /*row*/) { return 1; }));
}

std::vector<Real> Layers::layer_sums(std::vector<Real> own) const {
  Ragged<Real> parts{sent_, std::move(own)};
  parts = communicator_.all_to_all(parts);
  std::vector<Real> sums(own_layers_);
  for (std::size_t i = 0; i < parts.values.size(); ++i) sums[layer_of_arrival_[i]] += parts.values[i];
  for (std::size_t i = 0; i < parts.values.size(); ++i) parts.values[i] = sums[layer_of_arrival_[i]];
  return communicator_.all_to_all(parts).values;
}

/// The means come first, since the covariances are about them. Each kind is summed by one thread.
Moments Layers::averaged(const Moments& moments) const {
  Moments of_parts(moments.size());
  for (const bool takes_means : {true, false}) {
    const auto sum_kind = [&](Index kind) {
      const MomentKind& moment = moment_kinds[kind];
      if (moment.is_mean() != takes_means) return;
      of_parts[kind] = own_sums([&](Index row) {
        const auto deviation = [&](int of) { return moment_in(moments, of, row) - of_parts[of][part_of_row_[row]]; };
        return moment_in(moments, kind, row) + (takes_means ? 0 : deviation(moment.first) * deviation(moment.second));
      });
    };
    parallel_for(static_cast<Index>(moments.size()), sum_kind, 1);
    for (std::size_t kind = 0; kind < moments.size(); ++kind) {
      if (moment_kinds[kind].is_mean() != takes_means) continue;
      of_parts[kind] = layer_sums(std::move(of_parts[kind]));
      for (std::size_t part = 0; part < keys_.size(); ++part) of_parts[kind][part] /= layer_weights_[part];
    }
  }
  Moments averages(moments.size());
  for (std::size_t kind = 0; kind < moments.size(); ++kind) {
    averages[kind] = large_vector<Real>(cells_.count(), [&](Offset row) {
      return part_of_row_[row] == no_index ? moment_in(moments, kind, row) : of_parts[kind][part_of_row_[row]];
    });
  }
  return averages;
}

std::vector<NamedField> Layers::profile(const Moments& moments) const {
  if (free_axes_.size() != 1) return {};
  struct Point {
    Key key;
    Real coordinate;
    std::array<Real, moment_kinds.size()> values;
  };
  const int axis = free_axes_.front();
  std::vector<Point> points;
  for (std::size_t part = 0; const Index row : first_rows_) {
    Point& point = points.emplace_back(Point{keys_[part++], cells_.label_of(row).centre[axis]});
    for (std::size_t kind = 0; kind < moments.size(); ++kind) point.values[kind] = moments[kind][row];
  }
  points = communicator_.all_gather_lists(points).values;
  std::stable_sort(points.begin(), points.end(), [](const Point& a, const Point& b) { return a.key < b.key; });
  const auto is_same_layer = [](const Point& a, const Point& b) { return a.key == b.key; };
  points.erase(std::unique(points.begin(), points.end(), is_same_layer), points.end());

  std::vector<NamedField> columns{{std::string(1, "xyz"[axis])}};
  for (std::size_t kind = 0; kind < moments.size(); ++kind) columns.push_back({moment_kinds[kind].name});
  for (const Point& point : points) {
    columns[0].values.push_back(point.coordinate);
    for (std::size_t kind = 0; kind < moments.size(); ++kind) columns[kind + 1].values.push_back(point.values[kind]);
  }
  return columns;
}

std::vector<LineSampler> LineSampler::of(const std::vector<Line>& lines, const Cells& cells) {
  std::vector<Vec3> points;
  for (const Line& line : lines) {
    for (int i = 0; i < line.points; ++i) points.push_back(point_on(line, i));
  }
  const std::vector<Cells::Step> homes = cells.locate(points);
  std::vector<LineSampler> samplers;
  for (std::size_t first = 0; const Line& line : lines) {
    samplers.push_back({cells, line, std::span(homes).subspan(first, line.points)});
    first += line.points;
  }
  return samplers;
}

LineSampler::LineSampler(const Cells& cells, const Line& line, std::span<const Cells::Step> homes)
    : communicator_(cells.communicator()), name_(line.name) {
  const Vec3 span = line.to - line.from;
  const bool is_along_axis = std::ranges::count(span.component, 0) == 2;
  const int axis = span[0] != 0 ? 0 : span[1] != 0 ? 1 : 2;
  coordinate_.name = is_along_axis ? "xyz"[axis] : 's';
  for (int i = 0; i < line.points; ++i) {
    const Cells::Step& home = homes[i];
    if (home.cell == no_index || !home.is_fluid) continue;
    weights_.append(weights_around(cells, home).value());
    coordinate_.values.push_back(is_along_axis ? point_on(line, i)[axis] : share_along(line, i) * norm(span));
  }
  if (weights_.size() == 0) throw InputError({}, fmt::format("no point of the line '{}' lies in the fluid", name_));
}

FlowProfile LineSampler::profile(const Moments& moments) const {
  FlowProfile result{name_, {coordinate_}};
  for (int kind = 0; kind < std::ssize(moments); ++kind) {
    std::vector<Real> values(weights_.size());
    for (Index point = 0; point < weights_.size(); ++point) {
      for (const ProbeWeight& weight : weights_[point]) {
        values[point] +=
            (kind == pressure_moment ? weight.linear : weight.quadratic) * moment_in(moments, kind, weight.row);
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
