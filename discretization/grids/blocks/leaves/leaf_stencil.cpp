#include "discretization/grids/blocks/leaves/leaf_stencil.hpp"

#include <limits>

#include "core/error.hpp"
#include "core/memory/staged_upload.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {
namespace {

/// Without its ghosts. `coefficients_of` takes a fine cell's id, and `side` is that cell's.
template <class CoefficientsOf>
CoarseFineFace coarse_fine_face(const ColumnMap& map, GlobalIndex coarse, const Adjacent& fine, int side,
                                const CoefficientsOf& coefficients_of) {
  const auto weight_of = [&](GlobalIndex id) { return coefficients_of(id)[side]; };
  CoarseFineFace face{
      .coarse = map.local(coarse), .coarse_ghost = no_index, .fine_side = side, .fine_count = fine.count};
  Real sum = 0;
  for (const GlobalIndex id : fine.cells()) sum += weight_of(id);
  for (int k = 0; k < 4; ++k) {
    face.fine[k] = map.local(fine.ids[k % fine.count]);
    face.fine_ghost[k] = no_index;
    if (k < fine.count) face.weight[k] = sum > 0 ? weight_of(fine.ids[k]) / sum : 1.0 / fine.count;
  }
  return face;
}

/// From the coarse cells that adjoin the leaf of the fine one at `row`, which its rank has. There is none where a solid
/// is near.
template <class CoefficientsOf>
CoarseSlopes coarse_slopes(const LeafTopology& topology, GlobalIndex coarse, Index row, int normal_axis,
                           const CoefficientsOf& coefficients_of) {
  const HostShape shape = topology.shape();
  const auto is_whole = [&](GlobalIndex id) {
    const std::array<Real, 6> open = coefficients_of(id);
    return *std::min_element(open.begin(), open.begin() + shape.sides()) == 1;
  };
  const Index own = topology.map().local(coarse);
  CoarseSlopes slopes{{own, own}, {own, own}, {}};
  const int half = shape.width / 2;
  for (int k = 0; k < shape.dimension - 1 && half > 1 && is_whole(coarse); ++k) {
    const int axis = k < normal_axis ? k : k + 1;
    const int place = shape.place_of(static_cast<Index>(coarse & (shape.cells() - 1)))[axis] % half;
    const int below = place > 0 && is_whole(coarse - shape.stride(axis)) ? 1 : 0;
    const int above = place < half - 1 && is_whole(coarse + shape.stride(axis)) ? 1 : 0;
    slopes.lower[k] = topology.map().local(coarse - GlobalIndex{below} * shape.stride(axis));
    slopes.upper[k] = topology.map().local(coarse + GlobalIndex{above} * shape.stride(axis));
    if (below + above == 0) continue;
    const Leaf& fine = topology.leaf(shape.leaf_of(row));
    const auto width = [&](int step) {
      const Index position = (fine.position[axis] * half + place + step) * (leaf_width / shape.width);
      return topology.forest().grading().width(axis, fine.level - 1, position);
    };
    const Real span = (below * (width(-1) + width(0)) + above * (width(0) + width(1))) / 2;
    slopes.factor[k] = static_cast<float>(0.25 * width(0) / span);
  }
  return slopes;
}

}  // namespace

LeafStencil::LeafStencil(Device& device, const LeafTopology& topology, const FaceCoefficients& coefficients,
                         int max_components, SameColour same_colour)
    : device_(device),
      topology_(topology),
      same_colour_(same_colour),
      halos_(Halo<float>(device, topology.map(), max_components),
             Halo<double>(device, topology.map(), max_components)) {
  lay_out();
  link_ghosts(coefficients);
}

void LeafStencil::weigh_coarse_fine_faces(FieldView<const Real> coefficients) {
  for (Array<CoarseFineFace>* coarse_fine_faces : {&own_.coarse_fine_faces, &foreign_.coarse_fine_faces}) {
    launch(device_, {0, static_cast<Index>(coarse_fine_faces->size())},
           WeighCoarseFineFaces{coefficients, coarse_fine_faces->view()});
  }
}

bool LeafStencil::has_ghosts(Index leaf, int side) const {
  const Index other = topology_.own_leaf_beyond(leaf, side);
  if (other == no_index) return topology_.kind_beyond(leaf, side) != Kind::solid;
  return same_colour_ == SameColour::frozen && colour_of(topology_.leaf(leaf)) == colour_of(topology_.leaf(other));
}

/// Behind a side that a solid closes, a cell finds itself.
void LeafStencil::lay_out() {
  const HostShape shape = topology_.shape();
  Offset size = round_up<Offset>(topology_.map().size(), shape.cells());
  std::array<Offset, 3> stack{};
  std::array<int, 3> planes{};
  for (Index leaf = 0; leaf < topology_.leaf_count(); ++leaf) {
    const auto fineness = static_cast<float>(1 << topology_.leaf(leaf).level);
    LeafRecord record{.jump = {}, .coarseness = 1 / fineness, .fineness = fineness};
    for (int side = 0; side < shape.sides(); ++side) {
      const int axis = axis_of(side);
      const Index first = topology_.row_at(leaf, shape.place_on(side, 0));
      if (has_ghosts(leaf, side)) {
        const int lowest = std::exchange(planes[axis], planes[axis] + topology_.layers()) % shape.width;
        if (lowest == 0) stack[axis] = std::exchange(size, size + shape.cells());
        const int plane = is_upper(side) ? lowest : lowest + topology_.layers() - 1;
        record.jump[side] = static_cast<Index>(stack[axis] + plane * shape.stride(axis) - first);
      } else if (const Index other = topology_.own_leaf_beyond(leaf, side); other != no_index) {
        record.jump[side] = topology_.row_at(other, shape.place_on(opposite(side), 0)) - first;
      }
    }
    records_.push_back(record);
  }
  if (communicator().any(size > std::numeric_limits<Index>::max())) {
    throw InputError({}, "a rank's cells and their ghosts are too many for 32-bit indices", "use more ranks");
  }
  size_ = static_cast<Index>(size);
  device_records_ = {device_, records_};
}

void LeafStencil::link_ghosts(const FaceCoefficients& coefficients) {
  const ColumnMap& map = topology_.map();
  const auto coefficients_of = topology_.with_ghosts([&](Index row) { return coefficients.around(row); });
  struct Lists {
    std::array<std::vector<GhostCopy>, 2> copies;
    std::array<std::vector<CoarseFineFace>, 2> coarse_fine_faces;
    std::array<std::vector<CoarseSlopes>, 2> slopes;
  };

  const auto link = [&](Index row, int side, Lists& lists) {
    auto& [copies, coarse_fine_faces, slopes] = lists;
    const Adjacent others = topology_.adjacent(row, side);
    if (others.count == 0) return;
    const int list = topology_.rows().owns(others.ids[0]) ? 0 : 1;
    if (others.kind == Kind::same) {
      for (int layer = 0; layer < topology_.layers(); ++layer) {
        const int step = layer * topology_.shape().step_towards(side);
        copies[list].push_back({map.local(others.ids[0] + step), behind(row, side) + step});
      }
    } else if (others.kind == Kind::finer) {
      coarse_fine_faces[list].push_back(
          coarse_fine_face(map, topology_.rows().first() + row, others, opposite(side), coefficients_of));
      coarse_fine_faces[list].back().coarse_ghost = behind(row, side);
      slopes[list].emplace_back();
    } else if (const Adjacent fine = topology_.siblings_from(row, side); fine.count > 0) {
      CoarseFineFace face = coarse_fine_face(map, others.ids[0], fine, side, coefficients_of);
      for (int k = 0; k < fine.count; ++k) face.fine_ghost[k] = behind(face.fine[k], side);
      coarse_fine_faces[list].push_back(face);
      slopes[list].push_back(coarse_slopes(topology_, others.ids[0], row, axis_of(side), coefficients_of));
    }
  };
  const auto is_linked = [&](Index leaf, int side) {
    return topology_.kind_beyond(leaf, side) != Kind::outside && has_ghosts(leaf, side);
  };
  const std::vector<Lists> parts = side_cells_in_parts<Lists>(topology_, is_linked, link);
  for (const int list : {0, 1}) {
    const auto joined = [&](auto member) {
      return upload_joined(
          device_, parts, [&](const Lists& lists) -> const auto& { return (lists.*member)[list]; });
    };
    (list == 0 ? own_ : foreign_) = {joined(&Lists::copies), joined(&Lists::coarse_fine_faces), joined(&Lists::slopes)};
  }
}

}  // namespace eddyline::blocks
