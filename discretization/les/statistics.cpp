#include "discretization/les/statistics.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "core/log.hpp"
#include "discretization/les/wall_model.hpp"

namespace eddyline {
namespace {

/// The key of a face, and its `WallLoad`.
using WallRecord = std::array<Real, 6>;

std::string saved_name(int kind) { return std::string("mean_") + moment_kinds[kind].name; }

}  // namespace

Statistics::Statistics(Device& device, const Communicator& communicator, Operators& operators, State& state,
                       ScalarTransport* scalar)
    : device_(device),
      communicator_(communicator),
      operators_(operators),
      state_(state),
      scalar_(scalar),
      cells_(operators.layout().cells) {}

void Statistics::begin_at(Real start) {
  start_ = last_time_ = start;
  moments_ = {device_, cells_, (variables() + 1) * (variables() + 2) / 2};
  loads_ = {device_, operators_.boundaries().all().size()};
}

int Statistics::component_of(int kind) const {
  const int M = variables();
  const MomentKind& moment = moment_kinds[kind];
  if (kind == pressure_moment) return M;
  if (kind == scalar_moment) return M - 1;
  if (moment.is_mean()) return kind < state_.u.components() ? kind : no_index;
  const int i = component_of(moment.first);
  const int j = component_of(moment.second);
  return i == no_index || j == no_index ? no_index : M + 1 + i * M - i * (i + 1) / 2 + j;
}

void Statistics::sample() {
  const Real weight = state_.clock.time - last_time_;
  if (weight <= 0) return;
  const NamedRange range("statistics");
  last_time_ = state_.clock.time;
  duration_ += weight;
  const Real share = weight / duration_;

  Vec<View<const Real>, 4> x{};
  for (int axis = 0; axis < state_.u.components(); ++axis) x[axis] = state_.u.view().component(axis);
  if (scalar_ != nullptr) x[variables() - 1] = scalar_->values();
  const auto add = [&]<int M>() {
    launch(device_, {0, cells_}, AddSample<M>{x, state_.p.view(), share, moments_.view()});
  };
  variables() == 2 ? add.operator()<2>() : variables() == 3 ? add.operator()<3>() : add.operator()<4>();
  sample_walls(share, loads_);
}

void Statistics::sample_walls(Real share, Array<WallLoad>& means) {
  const Range faces = operators_.boundaries().all();
  if (walls_.size() < faces.size()) walls_ = upload_wall_faces(operators_.boundaries());
  operators_.renew_ghosts(state_.u.view());
  AddWallSample kernel{{operators_.wall_model().view(walls_)}, state_.u.view(), {}, share, means.view()};
  if (scalar_ != nullptr) {
    operators_.renew_ghosts({scalar_->values().data});
    kernel.boundary = scalar_->boundary();
    kernel.x = scalar_->values();
  }
  launch(device_, faces, kernel);
}

/// It begins after `start_` only if a restart has added the statistics. The sum of the weights has round-off.
TimeSpan Statistics::span() const {
  const Real from = last_time_ - duration_;
  return {from - start_ > 1e-9 * last_time_ ? from : start_, last_time_};
}

Moments Statistics::moments() const {
  Moments all(kinds(), std::vector<Real>(cells_));
  if (has_samples()) {
    for (int kind = 0; kind < kinds(); ++kind) {
      if (component_of(kind) != no_index) all[kind] = moments_.download(component_of(kind), cells_);
    }
    return all;
  }
  for (int axis = 0; axis < state_.u.components(); ++axis) all[axis] = state_.u.download(axis, cells_);
  all[pressure_moment] = state_.p.download(0, cells_);
  if (scalar_ != nullptr) all[scalar_moment] = scalar_->download();
  return all;
}

std::vector<WallLoad> Statistics::wall_loads() {
  Array<WallLoad> present(device_, operators_.boundaries().all().size());
  sample_walls(1, present);
  return present.download();
}

std::vector<WallLoad> Statistics::mean_wall_loads() { return has_samples() ? loads_.download() : wall_loads(); }

std::vector<std::array<Real, 2>> Statistics::face_keys() const {
  std::vector<std::array<Real, 2>> keys;
  std::map<Index, Real> seen;
  for (const BoundaryFace& face : operators_.boundaries().faces()) {
    keys.push_back({static_cast<Real>(operators_.label_of(face.cell).number), seen[face.cell]++});
  }
  return keys;
}

void Statistics::save(Snapshot& snapshot) {
  snapshot.numbers["statistics"] = {start_, static_cast<Real>(kinds()), last_time_, duration_};
  if (!has_samples()) return;
  for (int kind = 0; kind < kinds(); ++kind) {
    if (component_of(kind) != no_index)
      snapshot.cells[saved_name(kind)] = moments_.download(component_of(kind), cells_);
  }
  const Boundaries& boundaries = operators_.boundaries();
  const std::vector<WallLoad> loads = loads_.download();
  std::vector<WallRecord> records;
  for (std::size_t face = 0; const auto& [cell, ordinal] : face_keys()) {
    const auto& [shear, flux] = loads[face];
    if (boundaries.conditions()[boundaries.faces()[face++].boundary].type != BoundaryType::wall) continue;
    records.push_back({cell, ordinal, shear[0], shear[1], shear[2], flux});
  }
  records = communicator_.all_gather_lists(records).values;
  std::ranges::sort(records);
  for (const WallRecord& record : records) {
    std::ranges::copy(record, std::back_inserter(snapshot.numbers["mean_wall_loads"]));
  }
}

void Statistics::restore(const Snapshot& snapshot) {
  last_time_ = std::max(start_, state_.clock.time);
  if (!snapshot.numbers.contains("statistics")) {
    if (last_time_ > start_) log::warning("the checkpoint has no statistics, so they begin at t = {:.6g}", last_time_);
    return;
  }
  const std::vector<Real>& saved = saved_entry(snapshot.numbers, "statistics", 4);
  if (saved[0] != start_ || saved[1] != kinds()) {
    if (saved[3] > 0)
      log::warning("the statistics have another start or other variables than the checkpoint's, and begin anew");
    return;
  }
  last_time_ = saved[2];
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

}  // namespace eddyline
