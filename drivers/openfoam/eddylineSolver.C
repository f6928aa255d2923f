/// `solver eddyline;` for OpenFOAM's symmetric matrices. Once built against OpenFOAM, it falls under the GPL.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "IPstream.H"
#include "MeshObject.H"
#include "OPstream.H"
#include "Time.H"
#include "cyclicLduInterfaceField.H"
#include "eddylineLibrary.H"
#include "lduMatrix.H"
#include "processorLduInterface.H"
#include "processorLduInterfaceField.H"

namespace Foam {

/// OpenFOAM makes a solver object for each solve. What lasts stays with the mesh, until its topology changes.
class EddylineSystems : public MeshObject<lduMesh, TopologicalMeshObject, EddylineSystems> {
 public:
  struct System {
    label communicator = 0;
    std::shared_ptr<eddyline_solver> solver;
    label solves = 0;
  };

  TypeName("EddylineSystems");
  explicit EddylineSystems(const lduMesh& mesh) : MeshObject(mesh) {}

  static const EddylineSystems& of(const lduMesh& mesh) {
    const auto* found = mesh.thisDb().cfindObject<EddylineSystems>(typeName);
    return found ? *found : regIOobject::store(new EddylineSystems(mesh));
  }

  mutable std::map<std::string, System> by_name;
};

defineTypeNameAndDebug(EddylineSystems, 0);

class EddylineSolver : public lduMatrix::solver {
 public:
  TypeName("eddyline");
  using lduMatrix::solver::solver;

  solverPerformance solve(scalarField& psi, const scalarField& source, direction /*component*/) const override {
    EddylineSystems::System& system = system_with_values();
    const eddyline_stop stop = stopping_rule();
    if (++system.solves <= controlDict_.getOrDefault<label>("dump", 0)) {
      const fileName folder = time().globalPath() / "eddyline" / fieldName_ + "." + name(system.solves);
      check(library_.dump(system.solver.get(), source.cdata(), &stop, psi.cdata(), folder.c_str()));
    }

    eddyline_report report{sizeof report};
    const eddyline_status status = library_.solve(system.solver.get(), source.cdata(), &stop, psi.data(), &report);
    if (status != EDDYLINE_NOT_CONVERGED || !std::isfinite(report.residual)) check(status);
    if (status == EDDYLINE_NOT_CONVERGED && report.iterations < maxIter_) {
      WarningInFunction << "Eddyline stopped early on " << fieldName_ << ": " << library_.last_error() << endl;
    }
    return {typeName, fieldName_, report.initial_residual, report.residual, report.iterations, status == EDDYLINE_OK};
  }

 private:
  using Numbers = std::vector<int32_t>;

  const Time& time() const { return matrix_.mesh().thisDb().time(); }

  void check(eddyline_status status) const {
    if (status == EDDYLINE_OK) return;
    FatalErrorInFunction << "Eddyline cannot solve for " << fieldName_ << ": " << library_.last_error()
                         << exit(FatalError);
  }

  /// As OpenFOAM's PCG, it makes one iteration even if none is allowed.
  eddyline_stop stopping_rule() const {
    const int norm = normType_ == lduMatrix::normTypes::NO_NORM ? EDDYLINE_NORM_1 : EDDYLINE_NORM_OPENFOAM;
    return {sizeof(eddyline_stop),
            norm,
            static_cast<int32_t>(minIter_),
            static_cast<int32_t>(max(maxIter_, label{1})),
            tolerance_,
            relTol_};
  }

  /// Dictionaries that differ in their tolerances only, as those of p and pFinal do, share one system.
  EddylineSystems::System& system_with_values() const {
    const word device = controlDict_.getOrDefault<word>("device", "auto");
    fileName settings = controlDict_.getOrDefault<fileName>("settings", "");
    settings.expand();
    if (!settings.empty() && !settings.isAbsolute()) settings = time().globalPath() / settings;
    auto& system = EddylineSystems::of(matrix_.mesh()).by_name[fieldName_ + ' ' + device + ' ' + settings];

    const std::vector<double> coupling = coupling_coefficients();
    const double* upper = matrix_.hasUpper() ? matrix_.upper().cdata() : nullptr;
    if (system.solver) {
      check(library_.update_ldu(system.solver.get(), matrix_.diag().cdata(), upper, coupling.data()));
    } else {
      create(device, settings, system);
      set_matrix(upper, coupling, system.solver.get());
    }
    return system;
  }

  void create(const word& device, const fileName& settings, EddylineSystems::System& system) const {
    eddyline_options options{sizeof options, device.c_str(), settings.empty() ? nullptr : settings.c_str()};
    options.quiet = log_ == 0;
    options.ranks_per_solver = controlDict_.getOrDefault<label>("ranksPerSolver", 0);
    system.communicator = matrix_.mesh().comm();
    if (UPstream::parRun()) {
      const bool is_world = system.communicator == UPstream::commGlobal();
      options.ranks = is_world && library_.shares_mpi() ? EDDYLINE_MPI_WORLD : EDDYLINE_TRANSPORT;
      options.rank = UPstream::myProcNo(system.communicator);
      options.rank_count = UPstream::nProcs(system.communicator);
      options.send = send;
      options.receive = receive;
      options.context = &system.communicator;
    }
    eddyline_solver* made = nullptr;
    check(library_.create(&options, &made));
    system.solver.reset(made, library_.destroy);
  }

  static int send(void* communicator, int to_rank, const void* data, size_t bytes) {
    return !UOPstream::write(UPstream::commsTypes::scheduled, to_rank, static_cast<const char*>(data), bytes,
                             UPstream::msgType(), *static_cast<label*>(communicator));
  }

  static int receive(void* communicator, int from_rank, void* data, size_t bytes) {
    return UIPstream::read(UPstream::commsTypes::scheduled, from_rank, static_cast<char*>(data), bytes,
                           UPstream::msgType(), *static_cast<label*>(communicator)) != std::streamsize(bytes);
  }

  std::vector<double> coupling_coefficients() const {
    std::vector<double> all;
    forAll(interfaces_, patch) {
      if (interfaces_.set(patch))
        all.insert(all.end(), interfaceBouCoeffs_[patch].begin(), interfaceBouCoeffs_[patch].end());
    }
    return all;
  }

  /// A coupling must be one coefficient times the plain value of one cell: no jump, rotation or interpolation.
  void require_plain_coupling(const lduInterfaceField& field) const {
    const auto* cyclic = dynamic_cast<const cyclicLduInterfaceField*>(&field);
    const auto* processor = dynamic_cast<const processorLduInterfaceField*>(&field);
    const bool rotates = (cyclic && cyclic->doTransform()) || (processor && processor->doTransform());
    const wordList plain{"processor", "processorCyclic", "cyclic", "cyclicSlip"};
    if (plain.found(field.type()) && !rotates) return;
    FatalIOErrorInFunction(controlDict_) << "Eddyline cannot treat the " << (rotates ? "rotating " : "")
                                         << "interface type " << field.type() << " of " << fieldName_ << ". It takes "
                                         << flatOutput(plain) << "; choose GAMG or PCG" << exit(FatalIOError);
  }

  void set_matrix(const double* upper, const std::vector<double>& coupling, eddyline_solver* solver) const {
    const lduAddressing& addressing = matrix_.lduAddr();
    const labelList numbers = identity(addressing.size());
    const label first_request = UPstream::nRequests();
    forAll(interfaces_, patch) {
      if (!interfaces_.set(patch)) continue;
      require_plain_coupling(interfaces_[patch]);
      interfaces_[patch].interface().initInternalFieldTransfer(UPstream::commsTypes::nonBlocking, numbers);
    }
    UPstream::waitRequests(first_request);

    Numbers cells, ranks, neighbours;
    forAll(interfaces_, patch) {
      if (!interfaces_.set(patch)) continue;
      const lduInterface& interface = interfaces_[patch].interface();
      const auto* processor = dynamic_cast<const processorLduInterface*>(&interface);
      const labelField across(interface.internalFieldTransfer(UPstream::commsTypes::nonBlocking, numbers));
      cells.insert(cells.end(), addressing.patchAddr(patch).begin(), addressing.patchAddr(patch).end());
      neighbours.insert(neighbours.end(), across.begin(), across.end());
      ranks.resize(cells.size(), processor ? processor->neighbProcNo() : UPstream::myProcNo(matrix_.mesh().comm()));
    }

    const Numbers lower_cells(addressing.lowerAddr().begin(), addressing.lowerAddr().end());
    const Numbers upper_cells(addressing.upperAddr().begin(), addressing.upperAddr().end());
    const eddyline_ldu ldu{sizeof ldu,
                           static_cast<int32_t>(addressing.size()),
                           static_cast<int32_t>(lower_cells.size()),
                           lower_cells.data(),
                           upper_cells.data(),
                           matrix_.diag().cdata(),
                           upper,
                           static_cast<int32_t>(cells.size()),
                           cells.data(),
                           ranks.data(),
                           neighbours.data(),
                           coupling.data()};
    check(library_.set_ldu(solver, &ldu));
  }

  const EddylineLibrary& library_ = EddylineLibrary::get();
};

defineTypeNameAndDebug(EddylineSolver, 0);
lduMatrix::solver::addsymMatrixConstructorToTable<EddylineSolver> add_eddyline_solver;

}  // namespace Foam
