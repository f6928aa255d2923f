#include "discretization/physics/two_phase/net_tension.hpp"

#include <Eigen/SVD>
#include <algorithm>
#include <map>

#include "core/disjoint_sets.hpp"

namespace eddyline::blocks {

template <int D>
NetTension<D>::NetTension(BlockGeometry& geometry)
    : geometry_(geometry),
      first_leaf_(geometry.topology().rows().first() / LeafShape{D}.cells()),
      box_sides_(geometry.topology().leaf_count()),
      of_cells_(geometry.device(), geometry.layout().cells, 1 + D),
      slice_marks_(geometry.device(), std::ssize(box_sides_) * leaf_width),
      slices_(geometry.device(), std::ssize(box_sides_) * leaf_width),
      listed_(geometry.device(), std::ssize(box_sides_)),
      leaves_(geometry.device(), std::ssize(box_sides_)),
      sums_(box_sides_.size()),
      corrections_(geometry.device(), std::ssize(box_sides_)) {
  find_joints();
  std::array<Real, 4UL * D> extremes{};  // Of each side, the largest angle and the largest of 180 less the angle.
  for (const BoundaryFace& face : geometry.boundaries().faces()) {
    const BoundaryCondition& condition = geometry.boundaries().condition_of(face);
    for (int side = 0; side < 2 * D && !face.cuts_cell; ++side) {
      if (face.normal[axis_of(side)] != outward(side)) continue;
      extremes[side] = std::max(extremes[side], condition.is_closed() ? condition.contact_angle : 360);
      extremes[2 * D + side] = std::max(extremes[2 * D + side], 180 - condition.contact_angle);
    }
  }
  geometry.communicator().combine(extremes, 0);
  for (int side = 0; side < 2 * D; ++side) {
    if (extremes[side] + extremes[2 * D + side] > 180 + 1e-9) uneven_sides_ |= 1U << side;
  }
}

template <int D>
void NetTension<D>::find_joints() {
  const LeafTopology& topology = geometry_.topology();
  constexpr LeafShape shape{D};
  for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
    for (int side = 0; side < 2 * D; ++side) {
      if (topology.kind_beyond(leaf, side) == Kind::outside) box_sides_[leaf] |= 1U << side;
      const int corners = topology.kind_beyond(leaf, side) == Kind::finer ? 1 << (D - 1) : 1;
      for (int corner = 0; corner < corners; ++corner) {
        const int number = (leaf_width - 1) * (corner % 2 + corner / 2 * leaf_width);
        const Adjacent others = topology.adjacent(topology.row_at(leaf, shape.place_on(side, number)), side);
        if (others.count > 0) joints_.values.push_back({side, others.ids[0] / shape.cells()});
      }
    }
    joints_.close_list();
  }
}

template <int D>
void NetTension<D>::cancel(View<const Real> fraction, View<Real> weight, View<Real> weighted_potential) {
  Device& device = geometry_.device();
  const FieldView<Real> normal{of_cells().component(1).data, of_cells().stride, D};
  geometry_.stencil().run(
      FieldView<Real>{weight.data}, CoarseFine::common,
      SumSliceTension<D>{geometry_.stencil().template view<D>(), geometry_.apertures(), fraction, weight,
                         of_cells().component(0), normal, slice_marks_.view(), slices_.view()},
      leaf_width);
  const std::vector<Index> listed = sum_leaves();
  std::vector<LeafCorrection<D>> corrections;
  for (const Index leaf : listed) {
    if (sums_[leaf].area > 0) corrections.push_back({leaf});
  }

  const std::vector<Index> roots = sum_surfaces(listed, sums_);
  std::map<Index, Vec<Real, D>> lambdas;
  for (LeafCorrection<D>& correction : corrections) {
    const auto [found, is_new] = lambdas.try_emplace(roots[correction.leaf]);
    if (is_new) found->second = lambda_for(sums_[found->first]);
    correction.lambda = found->second;
  }
  for (const Index leaf : listed) sums_[leaf] = sums_[roots[leaf]] = {};
  std::erase_if(corrections, [](const LeafCorrection<D>& c) { return dot(c.lambda, c.lambda) == 0; });
  if (corrections.empty()) return;
  corrections_.upload(corrections);
  launch(device, {0, static_cast<Index>(corrections.size()) * LeafShape{D}.cells()},
         CorrectTension<D>{corrections_.view(), weight, normal, weighted_potential});
}

/// Few leaves have an interface, and only their sums come to the host.
template <int D>
std::vector<Index> NetTension<D>::sum_leaves() {
  const std::vector<std::uint8_t> marks = slice_marks_.download();
  std::vector<Index> listed;
  for (Index leaf = 0; leaf < joints_.size(); ++leaf) {
    std::uint8_t any = 0;
    for (int slice = 0; slice < leaf_width; ++slice) any |= marks[leaf * leaf_width + slice];
    if (any != 0) listed.push_back(leaf);
  }
  if (listed.empty()) return listed;
  const auto count = static_cast<Index>(listed.size());
  listed_.upload(listed);
  launch(geometry_.device(), {0, count},
         SumLeafTension<D>{listed_.view(), slice_marks_.view(), slices_.view(), leaves_.view()});
  for (Index row = 0; const TensionSums<D>& sum : leaves_.download(0, count)) sums_[listed[row++]] = sum;
  return listed;
}

/// Of a surface, `touched` keeps only the sides of the box.
template <int D>
std::vector<Index> NetTension<D>::sum_surfaces(const std::vector<Index>& listed,
                                               std::vector<TensionSums<D>>& sums) const {
  const Index count = joints_.size();
  DisjointSets surfaces(count);
  std::vector<unsigned> touched(count);
  for (const Index leaf : listed) {
    touched[leaf] = sums[leaf].touched;
    if (touched[leaf] == 0) continue;
    sums[leaf].touched &= box_sides_[leaf] | TensionSums<D>::at_solid;
    for (const Joint& joint : joints_[leaf]) {
      const GlobalIndex other = joint.leaf - first_leaf_;
      if ((touched[leaf] >> joint.side & 1) != 0 && 0 <= other && other < count)
        surfaces.join(leaf, static_cast<Index>(other));
    }
  }
  std::vector<Index> roots(count);
  for (Index leaf = 0; leaf < count; ++leaf) {
    roots[leaf] = surfaces.of(leaf);
    if (roots[leaf] != leaf) sums[roots[leaf]].add(sums[leaf]);
  }
  if (geometry_.communicator().size() > 1) join_ranks(roots, touched, sums);
  return roots;
}

/// All ranks learn of the surfaces that lie at any rank's border.
template <int D>
void NetTension<D>::join_ranks(const std::vector<Index>& roots, const std::vector<unsigned>& touched,
                               std::vector<TensionSums<D>>& sums) const {
  struct Link {
    GlobalIndex root;
    GlobalIndex leaf;
  };
  struct Piece {
    GlobalIndex root;
    TensionSums<D> sums;
  };
  std::vector<Link> links;
  std::vector<Piece> pieces;
  std::vector<bool> is_listed(roots.size());
  for (Index leaf = 0; leaf < joints_.size(); ++leaf) {
    const Index root = roots[leaf];
    if (sums[root].area == 0) continue;
    bool is_at_border = false;
    for (const Joint& joint : joints_[leaf]) {
      if (first_leaf_ <= joint.leaf && joint.leaf < first_leaf_ + joints_.size()) continue;
      is_at_border = true;
      if ((touched[leaf] >> joint.side & 1) != 0) links.push_back({first_leaf_ + root, joint.leaf});
    }
    if (!is_at_border) continue;
    links.push_back({first_leaf_ + root, first_leaf_ + leaf});
    if (!is_listed[root]) pieces.push_back({first_leaf_ + root, sums[root]});
    is_listed[root] = true;
  }

  const std::vector<Link> all_links = geometry_.communicator().all_gather_lists(links).values;
  std::map<GlobalIndex, Index> numbers;
  DisjointSets surfaces(2 * static_cast<Index>(all_links.size()));
  const auto number_of = [&](GlobalIndex leaf) {
    return numbers.try_emplace(leaf, static_cast<Index>(numbers.size())).first->second;
  };
  for (const Link& link : all_links) surfaces.join(number_of(link.root), number_of(link.leaf));
  std::map<Index, TensionSums<D>> totals;
  for (const Piece& piece : geometry_.communicator().all_gather_lists(pieces).values)
    totals[surfaces.of(number_of(piece.root))].add(piece.sums);
  for (const Piece& piece : pieces) sums[piece.root - first_leaf_] = totals[surfaces.of(number_of(piece.root))];
}

/// The force vanishes along each axis in which the surface is closed, and could move without a change at the walls.
/// A direction in which it is nearly flat is left alone.
template <int D>
Vec<Real, D> NetTension<D>::lambda_for(const TensionSums<D>& surface) const {
  constexpr Real least_response = 0.02;
  Vec<Real, D> lambda{};
  if ((surface.touched & (uneven_sides_ | TensionSums<D>::at_solid)) != 0) return lambda;
  Eigen::Matrix3d response = Eigen::Matrix3d::Zero();
  Eigen::Vector3d force = Eigen::Vector3d::Zero();
  for (int i = 0; i < D; ++i) {
    if ((surface.touched >> 2 * i & 3) != 0 || std::abs(surface.opening[i]) > 1e-6 * surface.area) continue;
    force[i] = surface.force[i];
    for (int j = 0; j < D; ++j) response(i, j) = surface.response[i][j];
  }
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(response, Eigen::ComputeFullU | Eigen::ComputeFullV);
  for (int k = 0; k < D && svd.singularValues()[k] > least_response * surface.area; ++k) {
    const Real amount = svd.matrixU().col(k).dot(force) / svd.singularValues()[k];
    for (int i = 0; i < D; ++i) lambda[i] += amount * svd.matrixV()(i, k);
  }
  return lambda;
}

template class NetTension<2>;
template class NetTension<3>;

}  // namespace eddyline::blocks
