/// The scaling model against closed forms and against the counters of real runs. Nothing here depends on a time.

#include "drivers/estimate/estimate.hpp"

#include "drivers/estimate/course.hpp"
#include "drivers/estimate/measure_machine.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

using testing::HasSubstr;

constexpr double speed = 1e9;

/// Every byte of a kernel takes a nanosecond, and nothing else costs anything.
Machine ideal_machine(DeviceKind device = DeviceKind::gpu) {
  constexpr Route free{.bandwidth = 1e30};
  Machine machine{.name = "ideal", .device = device, .memory = 1e9, .host_copy = free, .node = free, .network = free};
  for (const Family family : {Family::spmv, Family::axpy, Family::dot, Family::halo})
    machine.throughput[family] = {{{1, speed}}};
  return machine;
}

Case vortex_with(const Words& overrides) {
  return read_case(source_folder() / "examples/taylor-green.toml", overrides);
}

StepCounts counts_of(const Words& overrides) {
  return count_step(vortex_with(overrides), *open_device(DeviceKind::cpu));
}

double steps_of_run(const Case& definition) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  Simulation simulation(definition, *cpu, Communicator::serial());
  TimeLoop loop(simulation);
  for (loop.start(); !loop.is_done();) loop.advance();
  return static_cast<double>(loop.clock().step);
}

double sum_over_kernels(const StepCounts& counts, double (*term)(const KernelWork&)) {
  double sum = 0;
  for (const LevelWork& level : counts.levels) {
    for (const KernelWork& kernel : level.kernels) sum += term(kernel);
  }
  return sum;
}

double bytes_of(const StepCounts& counts) {
  return sum_over_kernels(counts, [](const KernelWork& kernel) { return kernel.calls * kernel.bytes; });
}

const StepCounts& small_blocks() {
  static const StepCounts counts =
      counts_of({"mesh.kind=blocks", "mesh.cells=[32, 32, 32]",
                 "pressure.solver=" + (source_folder() / "examples/solvers/blockmg.xml").string()});
  return counts;
}

TEST(Prediction, OnAnIdealMachineIsTheBytesOverTheRanks) {
  const StepCounts& counts = small_blocks();
  for (const int ranks : {1, 2, 8, 64}) {
    EXPECT_NEAR(predict(counts, ideal_machine(), {ranks}).step.total() * speed * ranks / bytes_of(counts), 1, 1e-12);
  }
  // One of three ranks has 22 of the 64 leaves, and a 65th rank has nothing to take.
  EXPECT_NEAR(predict(counts, ideal_machine(), {3}).step.total() * speed / bytes_of(counts), 22.0 / 64, 1e-12);
  EXPECT_NEAR(predict(counts, ideal_machine(), {100}).step.total() * speed / bytes_of(counts), 1.0 / 64, 1e-12);
}

TEST(Prediction, PricesEachSumAndEachMessage) {
  const StepCounts& counts = small_blocks();
  Machine machine = ideal_machine();
  machine.network.latency = 1e-5;
  const StepTime step = predict(counts, machine, {8}).step;
  const double exchanges = sum_over_kernels(counts, [](const KernelWork& kernel) { return kernel.exchanges; });
  EXPECT_NEAR(step.sums, counts.all_reduces * 3 * 1e-5, 1e-15);       // log2(8) rounds
  EXPECT_NEAR(step.halo + step.hidden, exchanges * 3 * 1e-5, 1e-15);  // 2 x 2 x 2 parts
  EXPECT_NEAR(step.hidden, 0, 1e-15);                                 // All leaves touch another rank's.

  const StepTime large = predict(with_cells(counts, 1e9), machine, {8}).step;
  EXPECT_GT(large.hidden, 0);
  EXPECT_LT(large.halo, large.hidden);
}

TEST(Prediction, SplitsABoxIntoBricks) {
  const StepCounts cube{.periodic = {true, false, false}};
  const RankShare share = rank_share(cube, 60 * 60 * 60, 12);  // 20 x 30 x 30 cells
  EXPECT_NEAR(share.ghosts, 2 * 30 * 30 + 2 * 20 * 30, 1e-6);
  EXPECT_NEAR(share.inner_share * share.rows, 18 * 29 * 29, 1e-6);
  EXPECT_EQ(share.neighbours, 4);
  EXPECT_EQ(rank_share(cube, 1000, 1).ghosts, 0);
}

/// Three ranks have leaves 0 to 20, 21 to 41 and 42 to 63 of the curve, and no bricks.
TEST(Prediction, CutsABlockGridAlongItsCurve) {
  const RankShare half = refined_share(curve_share(small_blocks(), 2).value(), 32 * 32 * 32, 2, 3);
  EXPECT_NEAR(half.ghosts, 2 * 32 * 32, 1e-6);
  EXPECT_EQ(half.neighbours, 1);
  EXPECT_GT(curve_share(small_blocks(), 3).value().ghosts, 2 * 4 * 4);
  EXPECT_FALSE(curve_share(small_blocks(), 9));
}

TEST(Prediction, PricesAVectorThatIsDealtOutAnew) {
  StepCounts counts{.all_to_alls = 4, .all_to_all_bytes = 8e6, .cells = 1e6};
  Machine machine = ideal_machine(DeviceKind::cpu);
  machine.network = {.latency = 1e-5, .bandwidth = 1e8};
  EXPECT_EQ(predict(counts, machine, {1}).step.total(), 0);
  // Each of four ranks reads and writes its 2 MB twice, and sends three quarters of them.
  EXPECT_NEAR(predict(counts, machine, {4}).step.halo, 4 * (8e6 / speed + 3e-5 + 1.5e6 / 1e8), 1e-12);
}

TEST(Prediction, KeepsGraphsOnSeveralRanksOnlyWithNccl) {
  const StepCounts counts{.levels = {{.kernels = {{.calls = 10, .replayed = 10}}}}, .cells = 1e6};
  Machine machine = ideal_machine();
  machine.launch_seconds = 4e-6;
  machine.replay_seconds = 1e-6;
  EXPECT_NEAR(predict(counts, machine, {2}).step.total(), 40e-6, 1e-15);
  machine.has_nccl = true;
  EXPECT_NEAR(predict(counts, machine, {2}).step.total(), 10e-6, 1e-15);
}

/// One kernel took 1 s on one thread and 0.4 s on four, and the step 0.1 s more.
TEST(Prediction, TakesTheCasesOwnTimesOnTheSameProcessor) {
  const StepCounts counts{.levels = {{.kernels = {{.calls = 1, .bytes = 1e8, .seconds = {{1, 1.0}, {4, 0.4}}}}}},
                          .processor = "here",
                          .threads = 4,
                          .seconds = 0.5,
                          .cells = 1e6};
  Machine machine = ideal_machine(DeviceKind::cpu);
  machine.cores = machine.ranks_per_node = 4;
  const auto step_on = [&](int ranks, std::optional<int> threads) {
    return make_estimate(counts, machine, {}, Scaling::strong, {ranks}, threads).rows[0].prediction.step.total();
  };
  EXPECT_NEAR(step_on(1, {}), 0.1 / 4, 1e-12);
  machine.origin = {"here", speed};
  EXPECT_NEAR(step_on(1, {}), 0.4 + 0.1, 1e-12);
  EXPECT_NEAR(step_on(1, 1), 1 + 0.1, 1e-12);
  EXPECT_NEAR(step_on(2, {}), 0.4 + 0.1 / 2, 1e-12);
  EXPECT_NEAR(step_on(8, {}), 0.4 / 2 + 0.1 / 8, 1e-12);
  for (auto& [family, curve] : machine.throughput) curve.points[0].second *= 2;
  EXPECT_NEAR(step_on(1, {}), 0.4 / 2 + 0.1, 1e-12);
}

/// 100 steps of 0.1 s, with fields at t = 0, 2, 4, 6 and 8 that take 3 s to write, and checkpoints at t = 4 and 8.
TEST(Prediction, AddsTheSetUpAndTheResultsThatNoStepHides) {
  const StepCounts counts{.levels = {{.kernels = {{.calls = 1, .bytes = 1e8}}}},
                          .cells = 1e6,
                          .time = {.end = 10, .step = 0.1},
                          .job = {.constant = 1,
                                  .set_up = {.fixed = 1, .serial = 2, .threaded = 8},
                                  .fields = {.fixed = 0.5},
                                  .fields_behind = {.fixed = 3},
                                  .checkpoint = {.fixed = 0.25},
                                  .ending = {.fixed = 4},
                                  .output = {.every = 2, .checkpoint_every = 4}}};
  const JobTime job = predict(counts, ideal_machine(), {1, 4}).job;
  EXPECT_NEAR(job.set_up, 1 + 1 + 2 + 8.0 / 4, 1e-12);
  EXPECT_NEAR(job.steps, 10, 1e-12);
  EXPECT_NEAR(job.results, 5 * (0.5 + 3 - 2) + 2 * 0.25 + 4, 1e-12);
}

/// A force carries the vortex along ever faster, and its steps become much shorter than the counted ones.
TEST(Prediction, LearnsOfLaterStepsFromACoarserGrid) {
  const auto on_cells = [](const std::string& cells) {
    return vortex_with(
        {"mesh={kind='blocks', lower=['-pi', '-pi'], upper=['pi', 'pi'], periodic=['x', 'y'], cells=" + cells + "}",
         "initial.velocity=['sin(x)*cos(y)', '-cos(x)*sin(y)']", "fluid={viscosity=1e-3, force=[0.4, 0]}",
         "turbulence.model='none'", "time={end=10, scheme='rk4'}", "output={}"});
  };
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  const Case fine = on_cells("[64, 64]");
  Simulation simulation(fine, *cpu, Communicator::serial());
  TimeLoop loop(simulation);
  StepCounts counts = count_step(fine, *cpu);
  for (loop.start(); loop.clock().step < counts.last_step;) loop.advance();
  const double steps = steps_of_run(fine);
  ASSERT_LT(counts.steps, 0.75 * steps);
  follow_coarse_course(on_cells("[24, 24]"), *cpu, {loop.clock(), loop.next_step().nominal_dt}, counts);
  EXPECT_NEAR(counts.steps / steps, 1, 0.1);
}

/// Iterations differ a little between the two meshes, and so does the fastest cell.
TEST(Prediction, FromACoarseMeshMeetsTheCountsOfAFineOne) {
  const std::string single = "numerics.precision=single";
  for (const std::string kind : {"box", "blocks"}) {
    const StepCounts fine = counts_of({"mesh.kind=" + kind, "mesh.cells=[48, 48, 48]", single});
    const StepCounts grown =
        with_cells(counts_of({"mesh.kind=" + kind, "mesh.cells=[24, 24, 24]", single}), fine.cells);
    EXPECT_NEAR(bytes_of(grown) / bytes_of(fine), 1, 0.2) << kind;
    EXPECT_NEAR(grown.device_bytes / fine.device_bytes, 1, 0.1) << kind;
    EXPECT_NEAR(steps_to_end(grown) / steps_to_end(fine), 1, 0.3) << kind;
  }
}

TEST(Prediction, GainsLevelsBelowASingleAlgebraicOne) {
  const StepCounts& counts = small_blocks();
  ASSERT_EQ(std::ranges::count(counts.levels, LevelWork::Kind::algebraic, &LevelWork::kind), 1);
  const StepCounts grown = with_cells(counts, 4096 * counts.cells);
  EXPECT_GT(grown.levels.size(), counts.levels.size() + 1);
  EXPECT_EQ(grown.levels.back().rows, counts.levels.back().rows);
}

TEST(Prediction, ShortensACapillaryStepByThePowerOneAndAHalf) {
  const StepCounts counts =
      count_step(read_case(source_folder() / "examples/bubble.toml", {"interface.surface_tension=500"}),
                 *open_device(DeviceKind::cpu));
  EXPECT_NEAR(counts.stable_step / with_cells(counts, 16 * counts.cells).stable_step, 8, 0.5);
}

TEST(Prediction, LetsIterationsGrowWithoutAMultigrid) {
  const StepCounts counts = counts_of(
      {"mesh.cells=[12, 12, 12]", "pressure.solver=" + (source_folder() / "examples/solvers/jacobi.xml").string()});
  const Estimate estimate = make_estimate(counts, ideal_machine(), 8 * counts.cells, Scaling::strong, {1});
  EXPECT_NEAR(estimate.counts.pressure_iterations, 2 * counts.pressure_iterations, 1e-9);
  EXPECT_GT(bytes_of(estimate.counts), 8.5 * bytes_of(counts));
  EXPECT_THAT(to_text(estimate), HasSubstr("iterations grow"));
}

TEST(Prediction, OfWeakScalingKeepsTheCellsOfARank) {
  const Estimate estimate = make_estimate(small_blocks(), ideal_machine(), {}, Scaling::weak, {1, 27});
  EXPECT_EQ(estimate.rows[1].prediction.cells, 27 * small_blocks().cells);
  EXPECT_NEAR(estimate.rows[1].efficiency, 0.995, 0.005);  // The coarsest levels are on fewer ranks.
  EXPECT_GT(estimate.rows[1].steps, 2.9 * estimate.rows[0].steps);
}

TEST(Prediction, SaysOnHowManyRanksACaseFits) {
  const double cells = 3e9 / small_blocks().device_bytes * small_blocks().cells;
  EXPECT_THAT(to_text(make_estimate(small_blocks(), ideal_machine(), cells, Scaling::strong, {1, 2, 4, 8})),
              HasSubstr("the case fits on 4 ranks"));
}

std::string fault_in(const std::filesystem::path& file) {
  try {
    read_machine(file);
  } catch (const InputError& error) {
    return error.describe();
  }
  return "accepted";
}

TEST(MachineFile, IsRefusedWithTheEntryAtFault) {
  const Scratch scratch;
  const auto fault_with = [&](const char* pointer, const nlohmann::ordered_json& value) {
    nlohmann::ordered_json json = to_json(ideal_machine());
    json[nlohmann::ordered_json::json_pointer(pointer)] = value;
    return fault_in(scratch.write("m.json", "\xEF\xBB\xBF// Mine\r\n" + json.dump()));
  };
  EXPECT_THAT(fault_with("/network/bandwidth", 0), HasSubstr("m.json: error: 'network.bandwidth' must be a positive"));
  EXPECT_THAT(fault_with("/network/latancy", 1), HasSubstr("did you mean 'latency'?"));
  EXPECT_THAT(fault_with("/throughput/dot", {{2, 1}, {1, 1}}), HasSubstr("'throughput.dot' must be in rising order"));
  EXPECT_THAT(fault_with("/cores", 0), HasSubstr("'cores' must be a positive"));
  EXPECT_THAT(fault_with("/ranks_per_node", 2.5), HasSubstr("whole number"));
  EXPECT_THAT(fault_with("/format_version", 3), HasSubstr("newer format"));
  EXPECT_THAT(fault_in(scratch.write("m.json", "{\n1")), HasSubstr("line 2"));
  EXPECT_THAT(fault_in(scratch.path()), HasSubstr("cannot read"));
}

using EstimateCommand = Channel;

TEST_F(EstimateCommand, CountsTheExchangesThatTwoRanksMake) {
  scratch().write("ideal.json", to_json(ideal_machine()).dump());
  const Outcome outcome = program({"estimate", "channel.toml", "--machine", "ideal.json", "--ranks", "2,1", "--json"});
  ASSERT_TRUE(ends(outcome, 0));
  const nlohmann::json estimate = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(estimate.at("predictions").at(1).at("ranks"), 2);
  EXPECT_NEAR(estimate.at("predictions").at(1).at("efficiency"), 1, 1e-9);

  const nlohmann::json steps =
      nlohmann::json::parse(program({"bench", "step", "--case", "channel.toml", "--json"}, 2).out);
  const auto is_packing = [](const nlohmann::json& kernel) { return kernel.at("name") == "halo_pack"; };
  const double packings = std::find_if(steps.at("kernels").begin(), steps.at("kernels").end(), is_packing)->at("calls");
  EXPECT_NEAR(estimate.at("levels").at(0).at("exchanges"), packings / steps.at("steps").get<double>(), 1e-9);

  EXPECT_TRUE(ends(program({"estimate", "channel.toml", "--ranks", "1,0"}), 2, "--ranks"));
  EXPECT_TRUE(ends(program({"estimate", "channel.toml", "--cells", "nan"}), 2, "--cells"));
}

TEST_F(EstimateCommand, FollowsEachTimeSchemeAndLeavesNoFile) {
  scratch().write("ideal.json", to_json(ideal_machine()).dump());
  for (const std::string scheme : {"auto", "implicit", "rk3"}) {
    const Words changes = setting({"time.end=3", "mesh.grading=[1, 30]", "output={}", "time.scheme=" + scheme});
    const auto files = [&] { return std::distance(std::filesystem::directory_iterator(scratch().path()), {}); };
    const auto files_before = files();
    const Outcome outcome = program(Words{"estimate", "channel.toml", "--machine", "ideal.json", "--json"} + changes);
    ASSERT_TRUE(ends(outcome, 0));
    EXPECT_EQ(files(), files_before);
    const nlohmann::json alone = nlohmann::json::parse(outcome.out).at("predictions").at(0);
    ASSERT_TRUE(ends(run(scheme, changes), 0));
    EXPECT_NEAR(alone.at("steps").get<double>() / read_summary(path(scheme)).at("steps").get<double>(), 1, 0.1)
        << scheme;
    EXPECT_GT(alone.at("seconds_results"), 0);
    EXPECT_GT(alone.at("seconds_total"), alone.at("seconds_to_end"));
  }
}

TEST_F(EstimateCommand, TakesTheFileThatBenchMachineWrites) {
  ASSERT_TRUE(ends(run_program(scratch().path(), {"bench", "machine", "--device", "cpu"}, 2, 180), 0));
  const Machine machine = read_machine(path("machine.json"));
  EXPECT_FALSE(machine.node.is_assumed);
  EXPECT_TRUE(machine.network.is_assumed);
  EXPECT_EQ(machine.steps.at("blocks").slowdown.points.back().first, 2);
  EXPECT_FALSE(machine.steps.at("unstructured").efficiency.empty());
  EXPECT_EQ(machine.origin.processor, processor_of(*open_device(DeviceKind::cpu)));
  EXPECT_THAT(program({"estimate", "channel.toml", "--machine", "machine.json"}).out,
              HasSubstr("Messages between nodes"));
  EXPECT_TRUE(ends(program({"bench", "machine"}), 2, "exists already"));
}

TEST_F(EstimateCommand, BenchScalingTakesTheCountedStepsOnEachNumberOfRanks) {
  scratch().write("ideal.json", to_json(ideal_machine(DeviceKind::cpu)).dump());
  const Words longer = setting({"time.end=9"});
  const Words on_ideal = longer + Words{"--machine", "ideal.json", "--device", "cpu", "--threads", "1", "--json"};
  const Outcome outcome = program(Words{"bench", "scaling", "--case", "channel.toml"} + on_ideal, 3);
  ASSERT_TRUE(ends(outcome, 0));
  const nlohmann::json trials = nlohmann::json::parse(outcome.out).at("trials");
  const nlohmann::json estimate =
      nlohmann::json::parse(program(Words{"estimate", "channel.toml", "--ranks", "1,2,3"} + on_ideal).out);
  ASSERT_TRUE(ends(run("out", longer + setting({"time.max_steps=24"})), 0));
  ASSERT_EQ(trials.size(), 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(trials[i].at("ranks"), i + 1);
    EXPECT_EQ(trials[i].at("seconds_estimated"), estimate.at("predictions").at(i).at("seconds_per_step"));
    EXPECT_NEAR(trials[i].at("kinetic_energy"), read_history(path("out")).column("kinetic_energy").back(), 1e-8);
  }
}

TEST_F(EstimateCommand, BenchScalingRefusesWhatItCannotCompare) {
  scratch().write("ideal.json", to_json(ideal_machine(DeviceKind::gpu)).dump());
  const Words scaling{"bench", "scaling", "--case", "channel.toml", "--device", "cpu"};
  EXPECT_TRUE(ends(program(scaling + Words{"--machine", "ideal.json"}), 2, "it describes a gpu"));
  EXPECT_TRUE(ends(program(scaling + Words{"--skip", "3"}), 2, "only the benchmark 'step'"));
  EXPECT_TRUE(ends(program({"bench", "scaling"}, 2), 2, "needs a case"));
  EXPECT_TRUE(ends(program({"bench", "amg", "--machine", "ideal.json"}), 2, "only the benchmark 'scaling'"));
}

TEST_F(EstimateCommand, RanksWithHalosOnTheirStreamsGiveTheFlowOfOne) {
  ASSERT_TRUE(ends(run("alone"), 0));
  ASSERT_TRUE(ends(run("linked", {}, 3, "checking"), 0, "Halos pass through the checking device's streams"));
  expect_same_flow("linked", "alone");
}

TEST_F(EstimateCommand, BenchOverlapSendsThePeriodicSides) {
  const Outcome outcome = program({"bench", "overlap", "--size", "20", "--device", "checking", "--json"});
  ASSERT_TRUE(ends(outcome, 0));
  EXPECT_EQ(nlohmann::json::parse(outcome.out).at("sent_bytes"), sizeof(Real) * (20 * 20 * 20 - 18 * 18 * 18));
  EXPECT_TRUE(ends(program({"bench", "overlap", "--case", "channel.toml"}), 2, "no periodic sides"));
}

}  // namespace
}  // namespace eddyline
