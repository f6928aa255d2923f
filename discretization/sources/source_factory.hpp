#pragma once

#include <memory>
#include <vector>

#include "discretization/fields/factory.hpp"
#include "discretization/input/functions.hpp"

namespace eddyline {

template <class T>
class Source;

template <class T>
struct SourceContext;

template <class T>
using MakeSource = std::unique_ptr<Source<T>>(const SourceContext<T>&);
using SourceFactory = Factory<MakeSource>;

/// Of all kinds.
std::vector<TableKeys> source_keys();
std::vector<SourceFactory> read_sources(const Tables& tables);

}  // namespace eddyline
