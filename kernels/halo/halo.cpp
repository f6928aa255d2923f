#include "kernels/halo/halo.hpp"

#include "core/device/stream_link.hpp"
#include "kernels/halo/halo_kernels.hpp"

namespace eddyline {
namespace {

template <class T>
Range range_of(const Ragged<T>& lists, int rank) {
  return {static_cast<Index>(lists.start[rank]), static_cast<Index>(lists.start[rank + 1])};
}

}  // namespace

template <class T>
Halo<T>::Halo(Device& device, const ColumnMap& map, int max_components, int layers)
    : device_(&device),
      layers_(layers),
      overlaps_(map.communicator().halo_mode().overlaps),
      messages_(map.communicator()),
      ghosts_(map.ghosts()),
      sent_entries_(device, map.sent().values) {
  for (int rank = 0; rank < map.communicator().size(); ++rank) {
    const Neighbour neighbour{rank, range_of(map.sent(), rank), range_of(map.received(), rank)};
    if (neighbour.sent.size() + neighbour.received.size() > 0) neighbours_.push_back(neighbour);
  }
  if (neighbours_.empty()) return;
  const bool direct = link_of(device, map.communicator()) != nullptr ||
                      (device.kind() == DeviceKind::gpu && Messages::take_device_memory());
  outgoing_ = Array<T>(device, sent_entries_.size() * max_components, direct ? Memory::device : Memory::shared);
  incoming_ = Array<T>(device, Offset{ghosts_.size()} * max_components, direct ? Memory::device : Memory::shared);
}

template <class T>
void Halo<T>::count(int components, ExchangeCount& exchanges) const {
  const double entry_bytes = components * sizeof(T);
  ++exchanges.calls;
  exchanges.entries += ghosts_.begin;
  exchanges.entry_bytes += layers_ * entry_bytes;
  exchanges.messages += static_cast<double>(neighbours_.size());
  exchanges.sent_bytes += entry_bytes * sent_entries_.size();
}

template <class T>
void Halo<T>::start(FieldView<T> field) {
  const NamedRange range("halo_start");
  device_->order(Stream::main, Stream::halo);
  const Range numbers{0, static_cast<Index>(sent_entries_.size()) * field.components};
  launch(*device_, numbers, PackHalo<T>{sent_entries_.view(), field, outgoing_.view(), outgoing_.memory()},
         Stream::halo);
  // The CPU has packed by now, and will not return from the inner rows until they are done.
  if (device_->kind() == DeviceKind::cpu) post_messages(field, messages_);
}

template <class T>
void Halo<T>::finish(FieldView<T> field) {
  const NamedRange range("halo_finish");
  // Queuing the messages takes the host a while, in which a GPU has its inner rows to do by now.
  if (StreamLink* const link = link_of(*device_, messages_.communicator())) {
    post_messages(field, *link);
    link->queue(Stream::halo);
  } else if (device_->kind() != DeviceKind::cpu) {
    device_->wait(Stream::halo);
    post_messages(field, messages_);
  }
  messages_.wait_for_all();
  if (arrives_in_place(field)) return;
  const Range numbers{0, ghosts_.size() * field.components};
  launch(*device_, numbers, UnpackHalo<T>{incoming_.view(), incoming_.memory(), ghosts_.begin, field}, Stream::halo);
}

/// The ghosts of one component lie in the order of their messages.
template <class T>
bool Halo<T>::arrives_in_place(FieldView<T> field) const {
  return field.components == 1 && (incoming_.memory() == Memory::device || device_->kind() == DeviceKind::cpu);
}

template <class T>
template <class Carrier>
void Halo<T>::post_messages(FieldView<T> field, Carrier& carrier) {
  const auto part = [&](T* buffer, Range entries) {
    const Offset components = field.components;
    return std::as_writable_bytes(std::span(buffer + entries.begin * components, entries.size() * components));
  };
  T* const incoming = arrives_in_place(field) ? field.data + ghosts_.begin : incoming_.data();
  for (const Neighbour& neighbour : neighbours_) {
    if (neighbour.received.size() > 0) carrier.receive(neighbour.rank, part(incoming, neighbour.received));
  }
  for (const Neighbour& neighbour : neighbours_) {
    if (neighbour.sent.size() > 0) carrier.send(neighbour.rank, part(outgoing_.data(), neighbour.sent));
  }
}

template class Halo<float>;
template class Halo<double>;

}  // namespace eddyline
