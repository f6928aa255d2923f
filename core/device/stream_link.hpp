/// Messages between the devices of several ranks that take their turn on a stream, as kernels do. The host does not
/// wait for them, so a recording may hold them. NCCL carries them between GPUs, and the checking device imitates it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "core/device/device.hpp"

namespace eddyline {

/// All buffers are in the device's memory. Two ranks must queue the messages between them in the same order.
class StreamLink {
 public:
  StreamLink() = default;
  StreamLink(const StreamLink&) = delete;
  StreamLink& operator=(const StreamLink&) = delete;
  virtual ~StreamLink() = default;

  /// Such as "NCCL 2.28.9".
  virtual std::string description() const = 0;

  /// These two add to the messages that `queue` then sends on their way together.
  void receive(int from_rank, std::span<std::byte> buffer) { incoming_.push_back({from_rank, buffer}); }
  void send(int to_rank, std::span<std::byte> buffer) { outgoing_.push_back({to_rank, buffer}); }
  void queue(Stream stream);

  /// Queues what `Communicator::combine` does. Collective.
  virtual void combine(std::span<Real> values, std::size_t sum_count, Stream stream) = 0;

 protected:
  struct Message {
    int rank;
    std::span<std::byte> buffer;
  };
  virtual void exchange(std::span<const Message> outgoing, std::span<const Message> incoming, Stream stream) = 0;

 private:
  std::vector<Message> outgoing_;
  std::vector<Message> incoming_;
};

/// The steps by which one rank joins a link. None calls MPI, and each may throw `ComputationError` on this rank alone.
struct LinkSteps {
  std::string device_identity;  ///< Equal on the ranks that share a device.
  std::function<void()> load;
  std::function<std::string()> make_key;  ///< On the root, for all ranks.
  /// Runs on a thread of its own, since it may never return if another rank fails. It should once it `is_cancelled`.
  std::function<std::unique_ptr<StreamLink>(const std::string& key, const std::atomic<bool>& is_cancelled)> open;
};

/// For a GPU or the checking device.
LinkSteps link_steps(Device& device, const Communicator& ranks);

/// Gives a device the link to those ranks, in the place of any other. Whatever used that other must be gone.
void set_link(const Device& device, const Communicator& ranks, std::unique_ptr<StreamLink> link);
void remove_link(const Device& device);
/// Null unless the device has a link to those very ranks. Then all of them have.
StreamLink* link_of(const Device& device, const Communicator& ranks);

}  // namespace eddyline
