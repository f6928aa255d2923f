#include "meshes/shares/box_share.hpp"

#include "core/parallel/exchange.hpp"

namespace eddyline {
namespace {

using Triple = std::array<Index, 3>;

/// The work of the largest brick, in cells. A cell on a cut counts more, and most where the cut breaks the rows along
/// x, which sliced matrices read in one piece.
double work_of(const Triple& cells, const Triple& bricks) {
  constexpr std::array<double, 3> cut_weight{1, 0.55, 0.5};
  double volume = 1;
  double cut_share = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = std::ceil(static_cast<double>(cells[axis]) / bricks[axis]);
    volume *= length;
    if (bricks[axis] > 1) cut_share += cut_weight[axis] / length;
  }
  return volume * (1 + cut_share);
}

/// How many there are along each axis.
Triple count_bricks(const Triple& cells, int ranks) {
  Triple best{1, 1, ranks};
  for (int x = 1; x <= ranks; ++x) {
    for (int y = 1; ranks % x == 0 && x * y <= ranks; ++y) {
      const Triple bricks{x, y, ranks / (x * y)};
      if (ranks % (x * y) == 0 && work_of(cells, bricks) < work_of(cells, best)) best = bricks;
    }
  }
  return best;
}

/// The grid lines of a brick and its overlap along one axis, and those at both ends of the box.
std::vector<Index> lines_around(Range brick, Index cells, bool is_periodic) {
  std::vector<Index> lines{0, cells};
  for (GlobalIndex line = brick.begin - overlap_layers; line <= GlobalIndex{brick.end} + overlap_layers; ++line) {
    if (is_periodic || (0 <= line && line < cells)) lines.push_back(static_cast<Index>((line % cells + cells) % cells));
  }
  sort_and_drop_repeats(lines);
  return lines;
}

}  // namespace

/// The brick is built as a whole box, in which a few wide cells stand for all that lies beyond the overlap.
MeshShare box_share(const Box& box, int rank, int ranks) {
  require_sound(box);
  const Triple cells{box.cells[0], box.cells[1], box.dimension == 3 ? box.cells[2] : 1};
  const Triple bricks = count_bricks(cells, ranks);
  const Triple own{rank % bricks[0], rank / bricks[0] % bricks[1], rank / (bricks[0] * bricks[1])};
  KeptLines lines;
  for (int axis = 0; axis < 3; ++axis) {
    const auto start_of = [&](int brick) { return static_cast<Index>(run_start(cells[axis], brick, bricks[axis])); };
    lines[axis] = lines_around({start_of(own[axis]), start_of(own[axis] + 1)}, cells[axis], box.periodic[axis]);
  }

  MeshShare share{.mesh = make_box(box, lines), .rank = rank};
  share.total_cells = GlobalIndex{cells[0]} * cells[1] * cells[2];
  share.numbers.reserve(share.mesh.cell_count());
  share.ranks.reserve(share.mesh.cell_count());
  const auto starts = [&](int axis) { return std::span(lines[axis]).first(lines[axis].size() - 1); };
  const auto brick_at = [&](int axis, GlobalIndex line) {
    return static_cast<int>(((line + 1) * bricks[axis] - 1) / cells[axis]);
  };
  for (const GlobalIndex k : starts(2)) {
    for (const GlobalIndex j : starts(1)) {
      const int first_brick = bricks[0] * (brick_at(1, j) + bricks[1] * brick_at(2, k));
      for (const GlobalIndex i : starts(0)) {
        share.numbers.push_back(i + cells[0] * (j + cells[1] * k));
        share.ranks.push_back(first_brick + brick_at(0, i));
      }
    }
  }
  trim(share);
  return share;
}

}  // namespace eddyline
