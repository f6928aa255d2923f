#include "kernels/direct/slabs.hpp"

#include <bit>

#include "core/device/launch.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "kernels/direct/transform_kernel.hpp"

namespace eddyline::direct {
namespace {

using Triple = Vec<Index, 3>;

Triple in_order(const Triple& triple, const std::array<int, 3>& order) {
  return {triple[order[0]], triple[order[1]], triple[order[2]]};
}

Triple cell_counts(const BoxSystem& system) {
  return {system.axes[0].size(), system.axes[1].size(), system.axes[2].size()};
}

Triple steps_in(const Triple& counts) { return {1, counts[0], counts[0] * counts[1]}; }

Lines lines_in_bricks(const Triple& counts, const Triple& brick, const Triple& steps) {
  Lines lines{.across = counts[1], .steps = steps, .bricks = {counts[0] / brick[0], counts[1] / brick[1]}};
  for (int axis = 0; axis < 3; ++axis) lines.shifts[axis] = std::countr_zero<unsigned>(brick[axis]);
  return lines;
}

Index number_of_brick(const Lines& lines, const Triple& place) {
  return place[0] + lines.bricks[0] * (place[1] + lines.bricks[1] * place[2]);
}

bool is_lattice(const BoxSystem& system) {
  const Triple steps = steps_in(cell_counts(system));
  const auto is_in_place = [&, row = 0](const Triple& place) mutable { return dot(place, steps) == row++; };
  return system.brick_cells() == 1 && std::all_of(system.places.begin(), system.places.end(), is_in_place);
}

}  // namespace

template <class T>
Slabs<T>::Slabs(Device& device, const Communicator& communicator, const BoxSystem& system,
                const std::array<int, 3>& order)
    : device_(device),
      communicator_(communicator),
      messages_(communicator),
      counts_(in_order(cell_counts(system), order)),
      planes_(planes_of(communicator.rank())),
      chunk_(round_up((counts_[0] * counts_[1] - 1) / communicator.size() + 1, most_tile_lines)),
      vector_size_(std::max({system.rows(), planes() * counts_[0] * counts_[1], columns().size() * counts_[2]})) {
  std::vector<Index> runs;
  const bool is_alone = communicator.size() == 1;
  brick_starts_ = {device, is_alone ? index_own_bricks(system, order) : route_cells(system, order, runs)};
  if (brick_starts_.size() > 0) cell_lines_.starts = brick_starts_.view();
  if (is_alone) return;

  for (int rank = 0; rank < communicator.size(); ++rank) {
    of_columns_.sent.push_back(Offset{planes()} * columns_of(rank).end);
    of_columns_.received.push_back(Offset{planes_of(rank).end} * columns().size());
  }
  run_starts_ = {device, runs};
  buffer_ = {device, vector_size_};
  if (device.kind() == DeviceKind::cpu || (device.kind() == DeviceKind::gpu && Messages::take_device_memory())) return;
  for (Array<T>& array : on_host_) array = {device, vector_size_, Memory::shared};
}

template <class T>
Range Slabs<T>::planes_of(int rank) const {
  const auto start = [&](int of) { return static_cast<Index>(run_start(counts_[2], of, communicator_.size())); };
  return {start(rank), start(rank + 1)};
}

template <class T>
Range Slabs<T>::columns_of(int rank) const {
  const auto start = [&](Offset of) {
    return static_cast<Index>(std::min<Offset>(of * chunk_, counts_[0] * counts_[1]));
  };
  return {start(rank), start(rank + 1)};
}

template <class T>
std::vector<Index> Slabs<T>::index_own_bricks(const BoxSystem& system, const std::array<int, 3>& order) {
  if (is_lattice(system)) {
    cell_lines_ = {.across = counts_[1], .steps = in_order(steps_in(cell_counts(system)), order)};
    return {};
  }
  cell_lines_ = lines_in_bricks(counts_, in_order(system.brick, order), in_order(steps_in(system.brick), order));
  std::vector<Index> starts(system.places.size());
  parallel_for(static_cast<Index>(starts.size()), [&](Index brick) {
    starts[number_of_brick(cell_lines_, in_order(system.places[brick], order))] = brick * system.brick_cells();
  });
  return starts;
}

/// Each layer of a brick goes to the rank of its plane, for which it is a flat brick of its own.
template <class T>
std::vector<Index> Slabs<T>::route_cells(const BoxSystem& system, const std::array<int, 3>& order,
                                         std::vector<Index>& runs) {
  struct Layer {
    Triple place;
    Index first_row;
  };
  const Triple brick = in_order(system.brick, order);
  const Triple steps = in_order(steps_in(system.brick), order);
  std::vector<Layer> layers;
  for (Index number = 0; number < std::ssize(system.places); ++number) {
    const Triple place = in_order(system.places[number], order);
    for (Index k = 0; k < brick[2]; ++k)
      layers.push_back({{place[0], place[1], place[2] * brick[2] + k}, number * system.brick_cells() + k * steps[2]});
  }
  const Runs planes_of_ranks = Runs::equal(counts_[2], communicator_);
  const Ragged<Layer> sent = group_by(layers, communicator_.size(),
                                      [&](const Layer& layer) { return planes_of_ranks.rank_of(layer.place[2]); });
  const Ragged<Layer> received = communicator_.all_to_all(sent);

  const Index layer_cells = brick[0] * brick[1];
  for (int rank = 1; rank <= communicator_.size(); ++rank) {
    of_cells_.sent.push_back(sent.start[rank] * layer_cells);
    of_cells_.received.push_back(received.start[rank] * layer_cells);
  }
  run_ = brick[0];
  run_step_ = steps[0];
  for (const Layer& layer : sent.values) {
    for (Index j = 0; j < brick[1]; ++j) runs.push_back(layer.first_row + j * steps[1]);
  }

  cell_lines_ = lines_in_bricks(counts_, {brick[0], brick[1], 1}, {1, brick[0], 0});
  std::vector<Index> starts(received.values.size());
  for (Index number = 0; const Layer& layer : received.values)
    starts[number_of_brick(cell_lines_, layer.place - Triple{0, 0, planes_.begin})] = layer_cells * number++;
  return starts;
}

template <class T>
void Slabs<T>::gather_cells(View<const T> rows, View<T> cells) {
  move_runs(Move::pack, rows, buffer_.view());
  exchange(buffer_.data(), of_cells_.sent, of_cells_.received, cells.data);
}

template <class T>
void Slabs<T>::scatter_cells(View<const T> cells, Move move, View<T> rows) {
  exchange(cells.data, of_cells_.received, of_cells_.sent, buffer_.data());
  move_runs(move, buffer_.view(), rows);
}

template <class T>
void Slabs<T>::gather_columns(View<const T> slab, View<T> columns) {
  move_columns(Move::pack, slab, buffer_.view());
  exchange(buffer_.data(), of_columns_.sent, of_columns_.received, columns.data);
}

template <class T>
void Slabs<T>::scatter_columns(View<const T> columns, View<T> slab) {
  exchange(columns.data, of_columns_.received, of_columns_.sent, buffer_.data());
  move_columns(Move::unpack, buffer_.view(), slab);
}

template <class T>
void Slabs<T>::move_runs(Move move, View<const T> from, View<T> to) {
  const Range all{0, static_cast<Index>(run_starts_.size())};
  launch(device_, all, MoveRuns<T>{move, run_starts_.view(), run_, run_step_, from, to});
}

template <class T>
void Slabs<T>::move_columns(Move move, View<const T> from, View<T> to) {
  const Index all = counts_[0] * counts_[1];
  if (planes() > 0) launch(device_, {0, all}, MoveColumns<T>{move, planes(), all, chunk_, from, to});
}

template <class T>
void Slabs<T>::exchange(const T* from, const std::vector<Offset>& sent, const std::vector<Offset>& received, T* to) {
  const bool is_staged = on_host_[0].size() > 0;
  const T* const outgoing = is_staged ? on_host_[0].data() : from;
  T* const incoming = is_staged ? on_host_[1].data() : to;
  if (is_staged) device_.copy(from, sent.back() * sizeof(T), on_host_[0].data(), Stream::main);
  device_.wait(Stream::main);
  const int ranks = communicator_.size();
  for (int rank = 0; rank < ranks; ++rank) {
    const std::span part(incoming + received[rank], incoming + received[rank + 1]);
    if (!part.empty()) messages_.receive(rank, std::as_writable_bytes(part));
  }
  for (int turn = 1; turn <= ranks; ++turn) {
    const int rank = (communicator_.rank() + turn) % ranks;
    const std::span part(outgoing + sent[rank], outgoing + sent[rank + 1]);
    if (!part.empty()) messages_.send(rank, std::as_bytes(part));
  }
  messages_.wait_for_all();
  if (is_staged) device_.copy(incoming, received.back() * sizeof(T), to, Stream::main);
}

template class Slabs<float>;
template class Slabs<double>;

}  // namespace eddyline::direct
