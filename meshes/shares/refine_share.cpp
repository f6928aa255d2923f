#include "meshes/shares/refine_share.hpp"

#include "meshes/exchange.hpp"
#include "meshes/unstructured/refine.hpp"

namespace eddyline {

/// Only pyramids have another number of children than the rest. Each rank counts those in one run of the numbers.
ChildNumbers number_children(const MeshShare& share, const Communicator& communicator) {
  const Runs cells = Runs::equal(share.total_cells, communicator);
  const auto counter_of = [&](GlobalIndex number) { return cells.rank_of(number); };
  std::vector<GlobalIndex> pyramids;
  for (const Index cell : share.own_cells()) {
    if (share.mesh.cell_shape[cell] == CellShape::pyramid) pyramids.push_back(share.numbers[cell]);
  }
  pyramids = deliver(pyramids, counter_of, communicator);
  std::ranges::sort(pyramids);
  const Runs counted(std::ssize(pyramids), communicator);

  const int usual = 1 << share.mesh.dimension;
  const int surplus = child_count(CellShape::pyramid) - usual;
  const auto first_child = [&](GlobalIndex number) {
    return usual * number + surplus * (counted.begin() + count_below(pyramids, number));
  };
  return {ask(share.numbers, counter_of, first_child, communicator),
          usual * share.total_cells + surplus * counted.total()};
}

MeshShare refine(const MeshShare& share, const ChildNumbers& children) {
  MeshShare fine{.rank = share.rank, .total_cells = children.total};
  for (Index cell = 0; cell < share.mesh.cell_count(); ++cell) {
    for (int child = 0; child < child_count(share.mesh.cell_shape[cell]); ++child) {
      fine.numbers.push_back(children.first[cell] + child);
      fine.ranks.push_back(share.ranks[cell]);
    }
  }
  fine.mesh = refine(share.mesh, fine.numbers);
  trim(fine);
  return fine;
}

}  // namespace eddyline
