#include "drivers/checkpoint/file_order.hpp"

#include <algorithm>
#include <stdexcept>

namespace eddyline {

FileOrder::FileOrder(const Mesh& mesh, const Subdomain& subdomain, Entity entity, const Communicator& communicator)
    : communicator_(communicator) {
  const int ranks = communicator.size();
  const Offset cells_per_slab = (Offset{mesh.cell_count()} + ranks - 1) / ranks;
  const auto first_value = [&](Offset cell) {
    cell = std::min<Offset>(cell, mesh.cell_count());
    return entity == Entity::cell ? cell : mesh.cell_faces.start[cell];
  };
  const auto slab_begin = [&](Offset rank) { return first_value(rank * cells_per_slab); };
  slab_ = {slab_begin(communicator.rank()), slab_begin(communicator.rank() + 1), slab_begin(ranks)};

  std::vector<std::vector<Index>> here(ranks);
  std::vector<std::vector<Index>> there(ranks);
  for (Index position = 0; const Index cell : subdomain.cells) {
    const Offset rank = cell / cells_per_slab;
    for (Offset value = first_value(cell); value < first_value(cell + 1); ++value) {
      here[rank].push_back(position++);
      there[rank].push_back(static_cast<Index>(value - slab_begin(rank)));
    }
  }
  Ragged<Index> destinations;
  for (int rank = 0; rank < ranks; ++rank) {
    local_positions_.append(here[rank]);
    destinations.append(there[rank]);
  }
  slab_positions_ = communicator.all_to_all(destinations);
}

std::vector<Real> FileOrder::to_slab(const std::vector<Real>& local) const {
  return exchange(local, local_positions_, slab_positions_);
}

std::vector<Real> FileOrder::from_slab(const std::vector<Real>& slab) const {
  return exchange(slab, slab_positions_, local_positions_);
}

std::vector<Real> FileOrder::exchange(const std::vector<Real>& values, const Ragged<Index>& from,
                                      const Ragged<Index>& to) const {
  if (values.size() != from.values.size()) throw std::logic_error("an array of a snapshot does not fit its mesh");
  Ragged<Real> outgoing{.start = from.start, .values = std::vector<Real>(values.size())};
  for (std::size_t i = 0; i < values.size(); ++i) outgoing.values[i] = values[from.values[i]];
  const Ragged<Real> incoming = communicator_.all_to_all(outgoing);
  std::vector<Real> result(to.values.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[to.values[i]] = incoming.values[i];
  return result;
}

}  // namespace eddyline
