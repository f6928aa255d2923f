#pragma once

#include <memory>

#include "discretization/fields/factory.hpp"

namespace eddyline {

class Monitor;

template <class T>
struct Observed;

template <class T>
using MakeMonitor = std::unique_ptr<Monitor>(const Observed<T>&);
using MonitorFactory = Factory<MakeMonitor>;

}  // namespace eddyline
