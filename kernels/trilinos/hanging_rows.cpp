#include "kernels/trilinos/hanging_rows.hpp"

#include <MueLu.hpp>
#include <MueLu_LWGraph.hpp>
#include <MueLu_Level.hpp>
#include <MueLu_SaPFactory.hpp>
#include <MueLu_SingleLevelFactoryBase.hpp>
#include <MueLu_UncoupledAggregationFactory.hpp>
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/trilinos/tpetra_matrix.hpp"

namespace eddyline {
namespace {

using StrongCouplings = MueLu::GraphBase<int, long long, TpetraMatrix::node_type>;
using LevelMatrix = Xpetra::Matrix<Real, int, long long, TpetraMatrix::node_type>;

/// For each row whose only strong coupling is to itself, the row of this rank that it is coupled to most.
std::vector<Index> find_anchors(const LevelMatrix& A, const StrongCouplings& strong) {
  std::vector<Index> anchors(strong.GetNodeNumVertices(), no_index);
  for (Index row = 0; row < static_cast<Index>(anchors.size()); ++row) {
    const auto neighbours = strong.getNeighborVertices(row);
    if (std::any_of(neighbours.begin(), neighbours.end(), [&](int other) { return other != row; })) continue;
    Teuchos::ArrayView<const int> columns;
    Teuchos::ArrayView<const Real> values;
    A.getLocalRowView(row, columns, values);
    Real largest = 0;
    for (int k = 0; k < columns.size(); ++k) {
      if (columns[k] == row || !strong.isLocalNeighborVertex(columns[k]) || std::abs(values[k]) <= largest) continue;
      largest = std::abs(values[k]);
      anchors[row] = columns[k];
    }
  }
  return anchors;
}

/// The strong couplings, and one from each hanging row to its anchor.
class AnchoredGraphFactory final : public MueLu::SingleLevelFactoryBase {
 public:
  explicit AnchoredGraphFactory(Teuchos::RCP<const MueLu::FactoryBase> strong) : strong_(std::move(strong)) {}

  void DeclareInput(MueLu::Level& level) const override {
    Input(level, "A");
    level.DeclareInput("Graph", strong_.get(), this);
  }

  void Build(MueLu::Level& level) const override {
    const auto A = Get<Teuchos::RCP<LevelMatrix>>(level, "A");
    const auto strong = level.Get<Teuchos::RCP<StrongCouplings>>("Graph", strong_.get());
    const bool has_blocks = A->GetFixedBlockSize() > 1;
    Set(level, "Graph", has_blocks ? strong : with_anchors(strong, find_anchors(*A, *strong)));
  }

 private:
  static Teuchos::RCP<StrongCouplings> with_anchors(Teuchos::RCP<StrongCouplings> strong,
                                                    const std::vector<Index>& anchors) {
    const auto hanging = std::count_if(anchors.begin(), anchors.end(), [](Index row) { return row != no_index; });
    if (hanging == 0) return strong;
    const Teuchos::ArrayRCP<int> starts(anchors.size() + 1, 0);
    const Teuchos::ArrayRCP<int> columns(strong->GetNodeNumEdges() + hanging);
    for (std::size_t row = 0; row < anchors.size(); ++row) {
      const auto neighbours = strong->getNeighborVertices(static_cast<int>(row));
      int* end = std::copy(neighbours.begin(), neighbours.end(), columns.get() + starts[row]);
      if (anchors[row] != no_index) *end++ = anchors[row];
      starts[row + 1] = static_cast<int>(end - columns.get());
    }
    static const std::string label = "anchored graph";  // The graph keeps a reference to it.
    const auto graph = Teuchos::rcp(new MueLu::LWGraph<int, long long, TpetraMatrix::node_type>(
        starts, columns, strong->GetDomainMap(), strong->GetImportMap(), label));
    graph->SetBoundaryNodeMap(strong->GetBoundaryNodeMap());
    return graph;
  }

  Teuchos::RCP<const MueLu::FactoryBase> strong_;
};

/// The filtered matrix, with the size of round-off for each zero on its diagonal.
class FilledDiagonalFactory final : public MueLu::SingleLevelFactoryBase {
 public:
  explicit FilledDiagonalFactory(Teuchos::RCP<const MueLu::FactoryBase> filter) : filter_(std::move(filter)) {}

  void DeclareInput(MueLu::Level& level) const override { level.DeclareInput("A", filter_.get(), this); }

  void Build(MueLu::Level& level) const override {
    const auto A = level.Get<Teuchos::RCP<LevelMatrix>>("A", filter_.get());
    const auto local = A->getLocalMatrixHost();
    for (int row = 0; row < local.numRows(); ++row) {
      for (auto k = local.graph.row_map(row); k < local.graph.row_map(row + 1); ++k) {
        if (local.graph.entries(k) == row && local.values(k) == 0)
          local.values(k) = std::numeric_limits<Real>::epsilon();
      }
    }
    Set(level, "A", A);
  }

 private:
  Teuchos::RCP<const MueLu::FactoryBase> filter_;
};

}  // namespace

void attach_hanging_rows(MueLu::FactoryManagerBase& level) {
  using Aggregation = MueLu::UncoupledAggregationFactory<int, long long, TpetraMatrix::node_type>;
  const auto aggregation = Teuchos::rcp_dynamic_cast<Aggregation>(
      Teuchos::rcp_const_cast<MueLu::FactoryBase>(level.GetFactory("Aggregates")));
  if (aggregation.is_null()) return;
  aggregation->SetFactory("Graph", Teuchos::rcp(new AnchoredGraphFactory(level.GetFactory("Graph"))));
}

void fill_filtered_diagonal(MueLu::FactoryManagerBase& level) {
  using Smoothing = MueLu::SaPFactory<Real, int, long long, TpetraMatrix::node_type>;
  // Repartitioning puts a factory of its own in front of the one that smooths.
  auto factory = Teuchos::rcp_dynamic_cast<const MueLu::Factory>(level.GetFactory("P"));
  for (; !factory.is_null() && factory->GetParameterList().isParameter("P");
       factory = Teuchos::rcp_dynamic_cast<const MueLu::Factory>(factory->GetFactory("P"))) {
    const auto smoothing = Teuchos::rcp_const_cast<Smoothing>(Teuchos::rcp_dynamic_cast<const Smoothing>(factory));
    if (smoothing.is_null() || smoothing->GetFactory("A").is_null()) continue;
    smoothing->SetFactory("A", Teuchos::rcp(new FilledDiagonalFactory(smoothing->GetFactory("A"))));
  }
}

}  // namespace eddyline
