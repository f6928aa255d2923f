#include <nlohmann/json.hpp>
#include <set>

#include "meshes/io/read_mesh.hpp"
#include "meshes/unstructured/facts.hpp"
#include "tests/meshes/samples.hpp"
#include "tests/support/files.hpp"

namespace eddyline {
namespace {

using Json = nlohmann::json;

/// Every mesh under a folder, so that one without facts fails the test.
std::set<std::filesystem::path> meshes_under(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> meshes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::filesystem::path extension = entry.path().extension();
    if (extension == ".msh" || extension == ".vtk" || extension == ".vtu") meshes.insert(entry.path());
    if (entry.path().stem() == "points") meshes.insert(entry.path().parent_path());
  }
  return meshes;
}

/// They are in the facts.json beside the mesh, or else in the one at the top.
Json stored_facts(const std::filesystem::path& mesh, const std::filesystem::path& inputs) {
  const std::filesystem::path folder = exists(mesh.parent_path() / "facts.json") ? mesh.parent_path() : inputs;
  return Json::parse(read_text(folder / "facts.json")).at(mesh.lexically_relative(folder).string());
}

void expect_facts(const Mesh& mesh, const Json& stored) {
  const MeshFacts facts = facts_of(mesh);
  EXPECT_EQ(flaw_of(mesh, 1e-9), "");  // Small faces far from the origin lose digits.
  EXPECT_EQ(facts.cells, stored.at("cells").get<Index>());

  // Some files have points in single precision, and checkMesh's "total_volume" treats warped faces differently.
  const bool is_from_check_mesh = stored.contains("total_volume");
  const auto volume = stored.at(is_from_check_mesh        ? "total_volume"
                                : stored.contains("area") ? "area"
                                                          : "volume")
                          .get<Real>();
  EXPECT_NEAR(facts.volume / volume, 1, is_from_check_mesh ? 1e-6 : 1e-8);

  const auto inner_faces = stored.at(is_from_check_mesh ? "internal_faces" : "interior_faces").get<Index>();
  EXPECT_EQ(mesh.face_count() - std::ranges::count(mesh.neighbour, no_index), inner_faces);
  EXPECT_EQ(count_twins(mesh) > 0, stored.value("periodic_section", false) ||
                                       stored.value("patches", Json()).dump().find("\"cyclic\"") != std::string::npos);
}

TEST(PublicMeshes, AllHaveTheirStoredCellCountAndVolume) {
  const std::filesystem::path inputs = shared_folder() / "inputs";
  if (!exists(inputs)) GTEST_SKIP() << inputs << " is absent";
  const std::set<std::filesystem::path> meshes = meshes_under(inputs);
  EXPECT_FALSE(meshes.empty());
  for (const std::filesystem::path& path : meshes) {
    SCOPED_TRACE(path.string());
    EXPECT_EQ(refusal_of([&] { expect_facts(read_mesh(path), stored_facts(path, inputs)); }), "accepted");
  }
  RecordProperty("meshes", static_cast<int>(meshes.size()));
}

}  // namespace
}  // namespace eddyline
