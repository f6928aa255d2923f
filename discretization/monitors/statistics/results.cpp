#include "discretization/monitors/statistics/results.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/memory/large_vector.hpp"
#include "discretization/monitors/statistics/wall_resolution.hpp"

namespace eddyline {
namespace {

NamedField interleaved(const char* name, const Moments& moments, const std::vector<std::string_view>& components) {
  const auto count = static_cast<int>(components.size());
  NamedField field{name, count, large_vector<Real>(count * std::ssize(moments[0]))};
  for (int i = 0; i < count; ++i) {
    const std::vector<Real>& values =
        moments[std::ranges::find(moment_kinds, components[i], &MomentKind::name) - moment_kinds.begin()];
    parallel_for(static_cast<Index>(values.size()), [&](Offset row) { field.values[row * count + i] = values[row]; });
  }
  return field;
}

}  // namespace

template <class T>
FlowResults<T>::FlowResults(const Observed<T>& flow, const std::optional<StatisticsSettings>& settings,
                            const std::vector<Line>& lines)
    : geometry_(*flow.equations->geometry),
      viscosity_(flow.momentum->wall_model().viscosity()),
      state_(flow.equations->state),
      scalar_(flow.scalar),
      settings_(settings),
      statistics_(flow),
      lines_(LineSampler::of(lines, flow.cells)) {
  if (!settings_) return;
  statistics_.begin_at(settings_->start);
  if (std::ranges::count(settings_->homogeneous, true) > 0) layers_.emplace(flow.cells, settings_->homogeneous);
}

template <class T>
void FlowResults<T>::sample(Real dt) {
  forget_present();
  if (settings_ && state_.clock.step % settings_->every == 0) statistics_.sample(dt);
}

template <class T>
void FlowResults<T>::save(Snapshot& snapshot) {
  if (settings_) statistics_.save(snapshot);
}

template <class T>
void FlowResults<T>::restore(const Snapshot& snapshot) {
  forget_present();
  if (settings_) return statistics_.restore(snapshot);
  if (snapshot.cells.contains("mean_u"))
    log::warning("the checkpoint's means are dropped, since the case has no [statistics]");
}

template <class T>
const Moments& FlowResults<T>::moments() {
  if (!present_.moments) present_.moments = statistics_.moments();
  return *present_.moments;
}

template <class T>
const Moments& FlowResults<T>::averaged_moments() {
  if (!layers_) return moments();
  if (!present_.averaged_moments) present_.averaged_moments = layers_->averaged(moments());
  return *present_.averaged_moments;
}

template <class T>
const WallValues& FlowResults<T>::wall_values() {
  if (!present_.wall_values) present_.wall_values = std::make_unique<WallValues>(geometry_);
  return *present_.wall_values;
}

template <class T>
const std::vector<WallLoad>& FlowResults<T>::mean_loads() {
  if (!present_.mean_loads) present_.mean_loads = wall_values().loads(statistics_.mean_wall_loads());
  return *present_.mean_loads;
}

template <class T>
void FlowResults<T>::add_outputs(FlowFields& fields) {
  if (!settings_) return;
  const Moments& moments = averaged_moments();
  fields.arrays.push_back(interleaved("mean_velocity", moments, {"u", "v", "w"}));
  fields.arrays.push_back(interleaved("mean_pressure", moments, {"p"}));
  fields.arrays.push_back(
      interleaved("reynolds_stress", moments, {"uu", "vv", "ww", "uv", "vw", "uw"}));  // VTK's order.
  if (scalar_ == nullptr) return;
  fields.arrays.push_back(interleaved("mean_scalar", moments, {"T"}));
  fields.arrays.push_back(interleaved("scalar_variance", moments, {"TT"}));
  fields.arrays.push_back(interleaved("turbulent_scalar_flux", moments, {"uT", "vT", "wT"}));
}

template <class T>
WallFields FlowResults<T>::wall_fields() {
  WallFields walls;
  const Boundaries& boundaries = geometry_.boundaries();
  std::vector<Index> numbers;
  for (Index number = 0; number < boundaries.all().end; ++number) {
    const BoundaryFace& face = boundaries.faces()[number];
    if (!boundaries.condition_of(face).is_wall() || face.area == 0) continue;
    walls.faces.push_back({face.boundary, face.cell, face.centre, face.normal, face.cuts_cell});
    numbers.push_back(number);
  }
  const auto add = [&](const std::string& prefix, const std::vector<Real>& pressures,
                       const std::vector<WallLoad>& loads) {
    std::vector<NamedField> fields{
        {prefix + "pressure"}, {prefix + "shear", 3}, {prefix + "y_plus"}, {prefix + "scalar_flux"}};
    for (const Index number : numbers) {
      const auto& [shear, flux] = loads[number];
      fields[0].values.push_back(pressures[number]);
      fields[1].values.insert(fields[1].values.end(), {shear[0], shear[1], shear[2]});
      fields[2].values.push_back(y_plus_of(boundaries.faces()[number], shear, viscosity_));
      fields[3].values.push_back(flux);
    }
    walls.fields.insert(walls.fields.end(), fields.begin(), fields.end() - (scalar_ != nullptr ? 0 : 1));
  };
  const WallValues& values = wall_values();
  const bool has_means = statistics_.has_samples();
  const std::vector<Real> pressures =
      values.pressures(download_reals(geometry_.device(), state_.p(), geometry_.cells().count()));
  add("", pressures, has_means ? values.loads(statistics_.wall_loads()) : mean_loads());
  if (!settings_) return walls;
  const std::vector<Real> mean_pressures = has_means ? values.pressures(moments()[pressure_moment]) : pressures;
  add("mean_", mean_pressures, mean_loads());
  return walls;
}

template <class T>
std::vector<WallResolution> FlowResults<T>::wall_resolution() {
  if (std::ranges::none_of(geometry_.boundaries().conditions(), &BoundaryCondition::is_wall)) return {};
  const std::vector<WallLoad>& loads = mean_loads();
  return resolution_of_walls(geometry_, moments(), loads, viscosity_, state_.clock.time);
}

template <class T>
std::vector<FlowProfile> FlowResults<T>::profiles() {
  if (settings_ && state_.clock.time > settings_->start && !statistics_.has_samples())
    log::warning("the statistics have no sample yet, so the last state stands in for their means");
  if (!layers_ && lines_.empty()) return {};
  const Moments& moments = averaged_moments();
  std::vector<FlowProfile> all;
  if (layers_) all.push_back({"mean", layers_->profile(moments)});
  std::erase_if(all, [](const FlowProfile& profile) { return profile.columns.empty(); });
  for (const LineSampler& line : lines_) all.push_back(line.profile(moments));
  return all;
}

template <class T>
std::optional<TimeSpan> FlowResults<T>::averaged_span() const {
  if (!statistics_.has_samples()) return {};
  return statistics_.span();
}

template class FlowResults<float>;
template class FlowResults<double>;

}  // namespace eddyline
