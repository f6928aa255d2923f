#include "kernels/trilinos/muelu_hierarchy.hpp"

#include <MueLu.hpp>
#include <MueLu_Hierarchy.hpp>
#include <MueLu_HierarchyUtils.hpp>
#include <MueLu_ParameterListInterpreter.hpp>
#include <MueLu_TpetraOperator.hpp>
#include <MueLu_Utilities.hpp>
#include <Teuchos_CommHelpers.hpp>
#include <Teuchos_DefaultSerialComm.hpp>
#include <iostream>

#include "core/error.hpp"
#include "kernels/trilinos/hanging_rows.hpp"
#include "kernels/trilinos/muelu_list.hpp"
#include "kernels/trilinos/muelu_operator.hpp"

namespace eddyline {

using Teuchos::rcp;
using Teuchos::RCP;
using Node = TpetraMatrix::node_type;
using Hierarchy = MueLu::Hierarchy<Real, int, long long, Node>;
using Manager = MueLu::ParameterListInterpreter<Real, int, long long, Node>;
using Matrix = Xpetra::Matrix<Real, int, long long, Node>;
using Operator = Xpetra::Operator<Real, int, long long, Node>;
using Vectors = Xpetra::MultiVector<Real, int, long long, Node>;
using VectorsFactory = Xpetra::MultiVectorFactory<Real, int, long long, Node>;

/// The manager knows the factories, under which a level keeps what they made.
struct ManagedHierarchy {
  RCP<Manager> manager;
  RCP<Hierarchy> hierarchy;
};

namespace {

RCP<Vectors> coordinates_of(const LinearSystem& system, const Matrix& A) {
  RCP<Vectors> coordinates = VectorsFactory::Build(A.getRowMap(), system.dimension);
  for (int axis = 0; axis < system.dimension; ++axis) {
    const auto values = coordinates->getDataNonConst(axis);
    for (Index row = 0; row < system.matrix.rows(); ++row)
      values[row] = system.coordinates[row * system.dimension + axis];
  }
  return coordinates;
}

/// Null on a rank that repartitioning has dropped from the level.
RCP<const TpetraMatrix> matrix_of(MueLu::Level& level, const std::string& name) {
  if (!level.IsAvailable(name)) return Teuchos::null;
  const auto matrix = Teuchos::rcp_dynamic_cast<Matrix>(level.Get<RCP<Operator>>(name));
  if (matrix.is_null()) return Teuchos::null;
  return MueLu::Utilities<Real, int, long long, Node>::Op2TpetraCrs(matrix);
}

/// A hierarchy describes itself through MPI after each set-up, even where there is none.
class HierarchyWithoutMpi final : public Hierarchy {
 public:
  using Hierarchy::describe;
  void describe(Teuchos::FancyOStream& /*out*/, const MueLu::VerbLevel /*level*/) const override {}
};

ManagedHierarchy create(const RCP<Matrix>& A, const Teuchos::ParameterList& list) {
  Teuchos::ParameterList options;
  Teuchos::ParameterList data;
  MueLu::ExtractNonSerializableData(list, options, data);
  const auto ranks = A->getDomainMap()->getComm();
  const bool lacks_mpi = dynamic_cast<const Teuchos::SerialComm<int>*>(ranks.get()) != nullptr;
  const RCP<Manager> manager = rcp(new Manager(options, ranks));
  if (!has_factory_layout(list)) {
    for (int level = 0; level < static_cast<int>(manager->getNumFactoryManagers()); ++level) {
      attach_hanging_rows(*manager->GetFactoryManager(level));
      fill_filtered_diagonal(*manager->GetFactoryManager(level));
    }
  }
  const RCP<Hierarchy> hierarchy = rcp(lacks_mpi ? new HierarchyWithoutMpi : new Hierarchy);
  hierarchy->setlib(Xpetra::UseTpetra);
  hierarchy->SetProcRankVerbose(ranks->getRank());
  hierarchy->GetLevel(0)->Set("A", A);
  MueLu::HierarchyUtils<Real, int, long long, Node>::AddNonSerializableDataToHierarchy(*manager, *hierarchy, data);
  manager->SetupHierarchy(*hierarchy);
  return {manager, hierarchy};
}

/// From the tentative prolongation, if MueLu has kept it.
std::vector<GlobalIndex> aggregates_of(const ManagedHierarchy& managed, int number) {
  MueLu::Level& level = *managed.hierarchy->GetLevel(number);
  const auto factory = managed.manager->GetFactoryManager(number)->GetFactory("Ptent");
  if (!level.IsAvailable("P", factory.get())) return {};
  const CsrMatrix tentative = from_tpetra(
      *MueLu::Utilities<Real, int, long long, Node>::Op2TpetraCrs(level.Get<RCP<Matrix>>("P", factory.get())));
  std::vector<GlobalIndex> aggregates(tentative.rows(), -1);
  for (Index row = 0; row < tentative.rows(); ++row) {
    const Offset first = tentative.row_start[row];
    if (first < tentative.row_start[row + 1]) aggregates[row] = tentative.column_ids[tentative.column[first]];
  }
  return aggregates;
}

ManagedHierarchy set_up(const RCP<Matrix>& A, const LinearSystem& system, const SolverSettings& settings) {
  // Standard output is for results alone.
  const auto log = Teuchos::fancyOStream(Teuchos::rcpFromRef(std::cerr));
  log->setOutputToRootOnly(0);
  MueLu::VerboseObject::SetMueLuOStream(log);
  try {
    Teuchos::ParameterList list = muelu_list_for(settings, system.dimension > 0);
    if (system.dimension > 0 && needs_coordinates(list)) {
      list.sublist("user data").set("Coordinates", coordinates_of(system, *A));
    }
    return create(A, list);
  } catch (const std::logic_error& error) {
    if (settings.file.empty()) throw;
    throw InputError({settings.file}, "MueLu cannot use these settings: " + teuchos_cause(error.what()));
  }
}

}  // namespace

RCP<TpetraOperator> muelu_operator(const RCP<TpetraMatrix>& A, const LinearSystem& system, SolverSettings settings) {
  settings.host_cycle_reason = "Tpetra's vectors are on the host";
  return rcp(new MueLu::TpetraOperator<Real, int, long long, Node>(
      set_up(MueLu::TpetraCrs_To_XpetraMatrix(A), system, settings).hierarchy));
}

struct MueLuHierarchy::Levels {
  RCP<Matrix> finest;
  ManagedHierarchy managed;
  bool keeps_aggregates;
};

MueLuHierarchy::MueLuHierarchy(int fortran_communicator, const LinearSystem& system, const SolverSettings& settings) {
  const RCP<Matrix> A =
      MueLu::TpetraCrs_To_XpetraMatrix(to_tpetra(fortran_communicator, system.matrix, ZeroRows::given_unit_diagonal));
  levels_ = std::make_shared<Levels>(Levels{A, set_up(A, system, settings), settings.takes_new_values});
}

std::vector<CoarseLevel> MueLuHierarchy::coarse_levels() const {
  const int held_here = levels_->managed.hierarchy->GetNumLevels();
  int count = 0;
  Teuchos::reduceAll(*levels_->finest->getRowMap()->getComm(), Teuchos::REDUCE_MAX, held_here, Teuchos::outArg(count));

  std::vector<CoarseLevel> coarse(count - 1);
  for (int number = 1; number < held_here; ++number) {
    MueLu::Level& level = *levels_->managed.hierarchy->GetLevel(number);
    CoarseLevel& copy = coarse[number - 1];
    if (const auto P = matrix_of(level, "P"); !P.is_null()) copy.P = from_tpetra(*P);
    if (levels_->keeps_aggregates) copy.aggregates = aggregates_of(levels_->managed, number);
    if (const auto A = matrix_of(level, "A"); !A.is_null()) {
      copy.A = from_tpetra(*A);
      copy.row_ids = ids_of(*A->getRowMap());
    }
  }
  return coarse;
}

void MueLuHierarchy::apply(const std::vector<Real>& r, std::vector<Real>& z) const {
  const RCP<Vectors> b = VectorsFactory::Build(levels_->finest->getRowMap(), 1);
  const RCP<Vectors> x = VectorsFactory::Build(levels_->finest->getRowMap(), 1);
  std::copy(r.begin(), r.end(), b->getDataNonConst(0).begin());
  levels_->managed.hierarchy->Iterate(*b, *x, 1, true);
  std::copy_n(x->getData(0).begin(), z.size(), z.begin());
}

}  // namespace eddyline
