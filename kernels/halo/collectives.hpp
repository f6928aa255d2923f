/// What all ranks exchange at once within a step. A rank that is alone counts it too, for `eddyline estimate`.
#pragma once

#include <span>

#include "core/device/device.hpp"

namespace eddyline {

/// The counters of these two in a device's profile. They have exchanges, but no launches.
constexpr std::string_view all_reduce_counter = "all_reduce";
constexpr std::string_view all_to_all_counter = "all_to_all";

/// `Communicator::combine` for values in the device's memory, in its turn on the main stream: the first `sum_count` are
/// summed over the ranks, and the rest become maxima. The host waits unless the ranks are `is_stream_ordered`.
/// Collective.
void all_reduce(Device& device, const Communicator& ranks, std::span<Real> values, std::size_t sum_count);

/// For the code that deals a vector out anew, so that each rank sends an equal part of its entries to every other.
/// `entries` are this rank's.
void count_all_to_all(Device& device, double entries, std::size_t entry_bytes);

}  // namespace eddyline
