#include "discretization/monitors/statistics/statistics.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "core/log.hpp"
#include "core/memory/large_vector.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/boundaries/curvature.hpp"
#include "discretization/boundaries/wall_model.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {
namespace {

/// The key of a face, and its `WallLoad`.
using WallRecord = std::array<Real, 6>;

std::string saved_name(int kind) { return std::string("mean_") + moment_kinds[kind].name; }

/// Collective. For each boundary face, or empty if no curved wall of this rank moves.
Array<Tensor<Real, 3>> curvatures_of_moving_walls(Geometry& geometry) {
  const auto moves = [](const BoundaryCondition& wall) {
    const VectorFunction& u = wall.velocity;
    return wall.is_wall() && (u.varies_in_space || u.varies_in_time || norm(u.at({}, 0)) > 0);
  };
  const std::vector<WallShape> shapes = wall_shapes(geometry.boundaries(), geometry.cells(), moves);
  if (shapes.empty()) return {};
  std::vector<Tensor<Real, 3>> curvatures(geometry.boundaries().faces().size());
  for (const WallShape& shape : shapes) curvatures[shape.face] = shape.curvature;
  return {geometry.device(), curvatures};
}

}  // namespace

template <class T>
Statistics<T>::Statistics(const Observed<T>& flow)
    : geometry_(*flow.equations->geometry),
      momentum_(*flow.momentum),
      state_(flow.equations->state),
      scalar_(flow.scalar),
      cells_(flow.cells.count()) {}

template <class T>
void Statistics<T>::begin_at(Real start) {
  start_ = last_time_ = pressure_time_ = start;
  moments_ = {geometry_.device(), cells_, (variables() + 1) * (variables() + 2) / 2};
  loads_ = {geometry_.device(), geometry_.boundaries().all().size()};
}

template <class T>
int Statistics<T>::component_of(int kind) const {
  const int M = variables();
  const MomentKind& moment = moment_kinds[kind];
  if (kind == pressure_moment) return M;
  if (kind == scalar_moment) return M - 1;
  if (moment.is_mean()) return kind < state_.u.components() ? kind : no_index;
  const int i = component_of(moment.first);
  const int j = component_of(moment.second);
  return i == no_index || j == no_index ? no_index : M + 1 + i * M - i * (i + 1) / 2 + j;
}

template <class T>
Real Statistics<T>::share_until(Real time, Real covered) const {
  return time > covered ? (time - covered) / (duration_ + (time - last_time_)) : 0;
}

/// Where the step changes, the trapezoidal rule errs by x' (dt_old^2 - dt^2) / 12. That adds up if the step varies with
/// the flow, so the same weight is moved from the next sample to this one.
template <class T>
void Statistics<T>::sample(Real dt) {
  const Real moved = state_.clock.step > 0 ? (square(state_.clock.dt) - square(dt)) / (12 * dt) : 0;
  const Real until = state_.clock.time + std::min(dt / 2 + moved, dt);
  if (until <= last_time_) return;
  const NamedRange range("statistics");
  const bool is_last = std::ssize(waiting_) + 1 == samples_per_pass<T>;
  waiting_.push_back(is_last ? present_sample(until) : held_sample(until));
  if (is_last) add_samples(std::exchange(waiting_, {}), moments_);
  sample_walls(share_until(until, last_time_), loads_);
  duration_ += until - last_time_;
  last_time_ = until;
  pressure_time_ = std::max(pressure_time_, state_.clock.time);
}

template <class T>
MomentSample<T> Statistics<T>::present_sample(Real until) const {
  MomentSample<T> sample{
      {}, state_.p(), share_until(until, last_time_), share_until(state_.clock.time, pressure_time_)};
  for (int axis = 0; axis < state_.u.components(); ++axis) sample.x[axis] = state_.u.view().component(axis);
  if (scalar_ != nullptr) sample.x[variables() - 1] = scalar_->values();
  return sample;
}

template <class T>
MomentSample<T> Statistics<T>::held_sample(Real until) {
  const int arrays = variables() + 1;
  if (held_.components() == 0) held_ = {geometry_.device(), cells_, (samples_per_pass<T> - 1) * arrays};
  MomentSample<T> sample = present_sample(until);
  for (int i = 0; i < arrays; ++i) {
    View<const T>& values = i < variables() ? sample.x[i] : sample.p;
    const View<T> copy = held_.view().component(static_cast<int>(waiting_.size()) * arrays + i);
    launch(geometry_.device(), {0, cells_}, Axpy<T>{{1, values}, {}, copy});
    values = copy;
  }
  return sample;
}

template <class T>
void Statistics<T>::add_samples(const std::vector<MomentSample<T>>& samples, Field<Real>& moments) const {
  const auto add = [&]<int M>() {
    AddSample<T, M> kernel{{}, static_cast<int>(samples.size()), moments.view()};
    std::ranges::copy(samples, kernel.samples.component);
    launch(geometry_.device(), {0, cells_}, kernel);
  };
  variables() == 2   ? add.template operator()<2>()
  : variables() == 3 ? add.template operator()<3>()
                     : add.template operator()<4>();
}

template <class T>
void Statistics<T>::sample_walls(Real share, Array<WallLoad>& means) {
  const Range faces = geometry_.boundaries().all();
  if (!curvatures_) {
    walls_ = upload_wall_faces(geometry_.boundaries());
    curvatures_ = curvatures_of_moving_walls(geometry_);
  }
  geometry_.exchange_halo(state_.u.view(), CoarseFine::slope);
  AddWallSample<T> kernel{{momentum_.wall_model().view(walls_)},
                          geometry_.boundaries().velocity_shifts(),
                          curvatures_->view(),
                          state_.u.view(),
                          {},
                          share,
                          means.view(),
                          momentum_.added_wall_forces()};
  if (scalar_ != nullptr) {
    geometry_.exchange_halo(FieldView<T>{scalar_->values().data}, CoarseFine::slope);
    kernel.boundary = scalar_->boundary();
    kernel.x = scalar_->values();
  }
  launch(geometry_.device(), faces, kernel);
}

/// It begins after `start_` only if a restart has added the statistics. The sum of the weights has round-off.
template <class T>
TimeSpan Statistics<T>::span() const {
  const Real from = last_time_ - duration_;
  return {from - start_ > 1e-9 * last_time_ ? from : start_, state_.clock.time};
}

template <class T>
Moments Statistics<T>::moments() const {
  Device& device = geometry_.device();
  Moments all(kinds());
  if (has_samples()) {
    Field<Real> completed(device, cells_, moments_.components());
    for (int i = 0; i < moments_.components(); ++i)
      launch(device, {0, cells_}, Axpy<Real>{{1, moments_.view().component(i)}, {}, completed.view().component(i)});
    std::vector<MomentSample<T>> lacking = waiting_;
    lacking.push_back(present_sample(state_.clock.time));
    add_samples(lacking, completed);
    for (int kind = 0; kind < kinds(); ++kind) {
      if (component_of(kind) != no_index)
        all[kind] = download_reals(device, completed.view().component(component_of(kind)), cells_);
    }
  } else {
    for (int axis = 0; axis < state_.u.components(); ++axis)
      all[axis] = download_reals(device, state_.u.view().component(axis), cells_);
    all[pressure_moment] = download_reals(device, state_.p(), cells_);
    if (scalar_ != nullptr) all[scalar_moment] = download_reals(device, scalar_->values(), cells_);
  }
  return all;
}

template <class T>
std::vector<WallLoad> Statistics<T>::wall_loads() {
  Array<WallLoad> present(geometry_.device(), geometry_.boundaries().all().size());
  sample_walls(1, present);
  return present.download();
}

template <class T>
std::vector<WallLoad> Statistics<T>::mean_wall_loads() {
  if (!has_samples()) return wall_loads();
  Array<WallLoad> completed(geometry_.device(), loads_.download());
  sample_walls(share_until(state_.clock.time, last_time_), completed);
  return completed.download();
}

template <class T>
std::vector<std::array<Real, 2>> Statistics<T>::face_keys() const {
  std::vector<std::array<Real, 2>> keys;
  std::vector<Index> seen = large_vector<Index>(cells_);
  for (const BoundaryFace& face : geometry_.boundaries().faces()) {
    keys.push_back(
        {static_cast<Real>(geometry_.cells().label_of(face.cell).number), static_cast<Real>(seen[face.cell]++)});
  }
  return keys;
}

template <class T>
void Statistics<T>::save(Snapshot& snapshot) {
  snapshot.numbers["statistics"] = {start_, static_cast<Real>(kinds()), last_time_, duration_};
  snapshot.numbers["mean_pressure_time"] = {pressure_time_};
  if (!has_samples()) return;
  if (!waiting_.empty()) add_samples(std::exchange(waiting_, {}), moments_);
  for (int kind = 0; kind < kinds(); ++kind) {
    if (component_of(kind) != no_index)
      snapshot.cells[saved_name(kind)] =
          download_reals(geometry_.device(), moments_.view().component(component_of(kind)), cells_);
  }
  const Boundaries& boundaries = geometry_.boundaries();
  const std::vector<WallLoad> loads = loads_.download();
  std::vector<WallRecord> records;
  for (std::size_t face = 0; const auto& [cell, ordinal] : face_keys()) {
    const auto& [shear, flux] = loads[face];
    if (!boundaries.condition_of(boundaries.faces()[face++]).is_wall()) continue;
    records.push_back({cell, ordinal, shear[0], shear[1], shear[2], flux});
  }
  records = geometry_.communicator().all_gather_lists(records).values;
  parallel_sort(records);
  for (const WallRecord& record : records) {
    std::ranges::copy(record, std::back_inserter(snapshot.numbers["mean_wall_loads"]));
  }
}

template <class T>
void Statistics<T>::restore(const Snapshot& snapshot) {
  waiting_.clear();
  last_time_ = pressure_time_ = std::max(start_, state_.clock.time);
  if (!snapshot.numbers.contains("statistics")) {
    if (last_time_ > start_)
      log::warning("the checkpoint has no statistics of this flow, so they begin at t = {:.6g}", last_time_);
    return;
  }
  const std::vector<Real>& saved = saved_entry(snapshot.numbers, "statistics", 4);
  if (saved[0] != start_ || saved[1] != kinds()) {
    if (saved[3] > 0)
      log::warning("the statistics have another start or other variables than the checkpoint's, and begin anew");
    return;
  }
  last_time_ = pressure_time_ = saved[2];
  if (snapshot.numbers.contains("mean_pressure_time"))
    pressure_time_ = saved_entry(snapshot.numbers, "mean_pressure_time", 1)[0];
  duration_ = saved[3];
  if (!has_samples()) return;
  for (int kind = 0; kind < kinds(); ++kind) {
    if (component_of(kind) != no_index)
      moments_.upload(component_of(kind), saved_entry(snapshot.cells, saved_name(kind), cells_));
  }
  const auto entry = snapshot.numbers.find("mean_wall_loads");
  if (entry == snapshot.numbers.end()) return;
  std::map<std::array<Real, 2>, std::size_t> face_with;
  for (std::size_t face = 0; const auto& key : face_keys()) face_with[key] = face++;
  std::vector<WallLoad> loads(loads_.size());
  for (std::size_t at = 0; at + WallRecord().size() <= entry->second.size(); at += WallRecord().size()) {
    const Real* record = &entry->second[at];
    const auto found = face_with.find({record[0], record[1]});
    if (found != face_with.end()) loads[found->second] = {{record[2], record[3], record[4]}, record[5]};
  }
  loads_.upload(loads);
}

template class Statistics<float>;
template class Statistics<double>;

}  // namespace eddyline
