#include "core/device/checking/checking_link.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

#include "core/device/checking/checking_device.hpp"

namespace eddyline {
namespace {

/// A GPU sends while its host is busy or waits in MPI, so a stream runs as far as its next sending at once. Only the
/// arrival is put off.
class CheckingLink final : public StreamLink {
 public:
  CheckingLink(CheckingDevice& device, const Communicator& ranks) : device_(device), ranks_(ranks) {}

  std::string description() const override { return "the checking device's streams"; }

  void combine(std::span<Real> values, std::size_t sum_count, Stream stream) override {
    std::vector<Message> all;
    all.reserve(ranks_.size());
    for (int rank = 0; rank < ranks_.size(); ++rank) all.push_back({rank, std::as_writable_bytes(values)});
    device_.queue(stream, [=, parcel = dispatch(all, all, stream)] {
      parcel->messages.wait_for_all();
      std::memcpy(values.data(), parcel->incoming.front().data(), values.size_bytes());
      std::vector<Real> terms(values.size());
      for (std::size_t rank = 1; rank < parcel->incoming.size(); ++rank) {
        std::memcpy(terms.data(), parcel->incoming[rank].data(), values.size_bytes());
        for (std::size_t i = 0; i < values.size(); ++i)
          values[i] = i < sum_count ? values[i] + terms[i] : std::fmax(values[i], terms[i]);
      }
    });
  }

 private:
  /// Messages under way, with their copies on the host.
  struct Parcel {
    Messages messages;
    std::deque<std::vector<std::byte>> outgoing;
    std::deque<std::vector<std::byte>> incoming;
  };

  void exchange(std::span<const Message> outgoing, std::span<const Message> incoming, Stream stream) override {
    device_.queue(stream, [parcel = dispatch(outgoing, incoming, stream),
                           places = std::vector(incoming.begin(), incoming.end())] {
      parcel->messages.wait_for_all();
      for (std::size_t i = 0; i < places.size(); ++i) std::ranges::copy(parcel->incoming[i], places[i].buffer.begin());
    });
  }

  std::shared_ptr<Parcel> dispatch(std::span<const Message> outgoing, std::span<const Message> incoming,
                                   Stream stream) {
    auto parcel = std::make_shared<Parcel>(Parcel{Messages(ranks_)});
    for (const auto& [rank, buffer] : outgoing)
      device_.copy(buffer.data(), buffer.size(), parcel->outgoing.emplace_back(buffer.size()).data(), stream);
    device_.wait(stream);
    for (const auto& [rank, buffer] : incoming)
      parcel->messages.receive(rank, parcel->incoming.emplace_back(buffer.size()));
    for (std::size_t i = 0; i < outgoing.size(); ++i) parcel->messages.send(outgoing[i].rank, parcel->outgoing[i]);
    return parcel;
  }

  CheckingDevice& device_;
  Communicator ranks_;
};

}  // namespace

LinkSteps checking_link_steps(Device& device, const Communicator& ranks) {
  return {.device_identity = std::to_string(ranks.rank()),
          .load = [] {},
          .make_key = [] { return std::string(); },
          .open =
              [&device, ranks](const std::string& /*key*/, const std::atomic<bool>& /*is_cancelled*/) {
                return std::make_unique<CheckingLink>(dynamic_cast<CheckingDevice&>(device), ranks);
              }};
}

}  // namespace eddyline
