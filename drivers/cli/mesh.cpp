
#include "core/parallel/collective.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/grids/partition_file.hpp"
#include "meshes/io/read_mesh.hpp"
#include "meshes/solids/read_stl.hpp"
#include "meshes/solids/surface.hpp"
#include "meshes/unstructured/facts.hpp"

namespace eddyline {
namespace {

std::string json_of(const MeshFacts& facts) {
  using Json = nlohmann::ordered_json;
  const auto point = [&](const Vec3& x) { return std::vector<Real>(x.component, x.component + facts.dimension); };
  Json json;
  json["dimension"] = facts.dimension;
  json["cells"] = facts.cells;
  json["volume"] = facts.volume;
  if (facts.area) json["area"] = *facts.area;
  if (facts.thickness) json["thickness"] = *facts.thickness;
  json["boundaries"] = Json::object();
  json["periodic"] = Json::array();
  for (const BoundaryFacts& boundary : facts.boundaries) {
    json["boundaries"][boundary.name] = boundary.faces;
    if (boundary.periodic) json["periodic"].push_back(boundary.name);
  }
  json["shapes"] = facts.shapes;
  json["faces"] = facts.faces;
  json["points"] = facts.points;
  json["lower"] = point(facts.lower);
  json["upper"] = point(facts.upper);
  json["smallest_cell"] = facts.smallest_cell;
  json["largest_cell"] = facts.largest_cell;
  json["max_non_orthogonality"] = facts.max_non_orthogonality;
  json["mean_non_orthogonality"] = facts.mean_non_orthogonality;
  json["max_skewness"] = facts.max_skewness;
  json["max_aspect_ratio"] = facts.max_aspect_ratio;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string text_of(const BoundaryFacts& boundary) {
  return fmt::format("  {}: {} faces{}{}{}\n", boundary.name, boundary.faces,
                     boundary.number != 0 ? fmt::format(", group {}", boundary.number) : "",
                     boundary.periodic ? ", periodic" : "",
                     boundary.empty ? ", front or back (needs no condition)" : "");
}

std::string text_of(const MeshFacts& facts) {
  std::vector<std::string> shapes;
  shapes.reserve(facts.shapes.size());
  for (const auto& [shape, count] : facts.shapes) shapes.push_back(fmt::format("{} {}", shape, count));
  std::string text =
      fmt::format("Dimension: {}\nCells: {} ({})\nFaces: {}\nPoints: {}\nExtent: {} to {}\n", facts.dimension,
                  facts.cells, fmt::join(shapes, ", "), facts.faces, facts.points,
                  position_text(facts.lower, facts.dimension), position_text(facts.upper, facts.dimension));
  text += fmt::format("{}: {:.9g}, in cells from {:.3g} to {:.3g}\n", facts.dimension == 2 ? "Area" : "Volume",
                      facts.area.value_or(facts.volume), facts.smallest_cell, facts.largest_cell);
  if (facts.thickness) {
    text += fmt::format("Flattened from one layer of cells: thickness {:.6g}, volume {:.9g}\n", *facts.thickness,
                        facts.volume);
  }
  text += fmt::format("Non-orthogonality: {:.1f} degrees at most, {:.1f} in the mean\n", facts.max_non_orthogonality,
                      facts.mean_non_orthogonality);
  text += fmt::format("Skewness: {:.3g} at most\nAspect ratio: {:.3g} at most\nBoundaries:\n", facts.max_skewness,
                      facts.max_aspect_ratio);
  for (const BoundaryFacts& boundary : facts.boundaries) text += text_of(boundary);
  return text;
}

std::string json_of(const Surface& surface) {
  nlohmann::ordered_json json;
  json["triangles"] = surface.triangles.size();
  json["volume"] = surface.volume;
  json["watertight"] = surface.is_watertight();
  json["area"] = surface.area;
  json["shells"] = surface.shells;
  json["open_edges"] = surface.open_edges.size();
  json["non_manifold_edges"] = surface.crowded_edges;
  json["turned_triangles"] = surface.turned_triangles;
  json["lower"] = surface.bounds.lower.component;
  json["upper"] = surface.bounds.upper.component;
  return json.dump(2) + '\n';
}

std::string text_of(const Surface& surface) {
  std::string text =
      fmt::format("Triangles: {}\nShells: {}\nExtent: {} to {}\nArea: {:.9g}\nVolume: {}{:.9g}\nWatertight: {}\n",
                  surface.triangles.size(), surface.shells, position_text(surface.bounds.lower, 3),
                  position_text(surface.bounds.upper, 3), surface.area, surface.rims.empty() ? "" : "about ",
                  surface.volume, surface.is_watertight() ? "yes" : "no");
  if (!surface.open_edges.empty()) {
    const Surface::Edge& edge = surface.open_edges.front();
    text += fmt::format("Open edges: {}, one of them at {}\n", surface.open_edges.size(),
                        position_text(0.5 * (edge[0] + edge[1]), 3));
  }
  if (surface.crowded_edges > 0) text += fmt::format("Edges with more than two triangles: {}\n", surface.crowded_edges);
  if (surface.turned_triangles > 0)
    text += fmt::format("Triangles turned to face outwards: {}\n", surface.turned_triangles);
  return text;
}

}  // namespace

void show_mesh(const MeshOptions& options, const Communicator& communicator) {
  on_root(communicator, [&] {
    const auto show = [&](const auto& facts) { fmt::print("{}", options.json ? json_of(facts) : text_of(facts)); };
    if (is_stl(options.file)) {
      show(make_surface(read_stl(options.file)));
    } else if (is_partition_file(options.file)) {
      show(facts_of(read_partition(options.file, 1, Communicator::serial()).mesh));
    } else {
      show(facts_of(read_mesh(options.file)));
    }
  });
}

}  // namespace eddyline
