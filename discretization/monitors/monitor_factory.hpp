#pragma once

#include <memory>
#include <vector>

#include "discretization/fields/factory.hpp"
#include "discretization/input/functions.hpp"

namespace eddyline {

class Monitor;

template <class T>
struct Observed;

template <class T>
using MakeMonitor = std::unique_ptr<Monitor>(const Observed<T>&);
using MonitorFactory = Factory<MakeMonitor>;

/// Of all kinds.
std::vector<TableKeys> monitor_keys();
std::vector<MonitorFactory> read_monitors(const Tables& tables);

}  // namespace eddyline
