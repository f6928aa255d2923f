#include <fmt/core.h>

#include <optional>
#include "core/parallel/threaded_lists.hpp"
#include "core/scanner.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"
#include "meshes/solids/surface_file.hpp"

namespace eddyline {
namespace {

/// By ear clipping, since a fan would reach out of a polygon that is not convex.
void add_polygon(std::vector<Vec3>& corners, FilePiece& surface) {
  Vec3 normal{};
  for (std::size_t k = 2; k < corners.size(); ++k) normal += area_vector({corners[0], corners[k - 1], corners[k]});
  const auto turn = [&](const Vec3& a, const Vec3& b, const Vec3& c) { return dot(area_vector({a, b, c}), normal); };
  for (std::size_t k = 1, failures = 0; corners.size() > 3; k %= corners.size()) {
    const Triangle ear{corners[(k + corners.size() - 1) % corners.size()], corners[k],
                       corners[(k + 1) % corners.size()]};
    const auto is_in_ear = [&](const Vec3& x) {
      return turn(ear[2], ear[0], x) >= 0 && turn(ear[0], ear[1], x) > 0 && turn(ear[1], ear[2], x) > 0 &&
             std::ranges::none_of(ear, [&](const Vec3& corner) { return norm(x - corner) == 0; });
    };
    // A polygon that crosses itself, or has no area, may have no ear.
    if (failures < corners.size() && (turn(ear[0], ear[1], ear[2]) <= 0 || std::ranges::any_of(corners, is_in_ear))) {
      ++failures;
      ++k;
      continue;
    }
    surface.triangles.push_back(ear);
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(k));
    if (failures < corners.size()) failures = 0;
  }
  surface.triangles.push_back({corners[0], corners[1], corners[2]});
}

bool has_more_on_line(const Scanner& scanner) {
  const std::string_view rest = trimmed(scanner.rest_of_line());
  return !rest.empty() && !rest.starts_with('#');
}

Vec3 read_vertex(Scanner& scanner) {
  Vec3 vertex{};
  for (Real& component : vertex.component) {
    if (!has_more_on_line(scanner)) scanner.fail("a vertex needs three coordinates");
    component = scanner.number<Real>();
  }
  return vertex;
}

/// A corner is "vertex/texture/normal". Vertices count from 1, or from -1 back from the latest.
void read_face(Scanner& scanner, std::span<const Vec3> vertices, std::vector<Vec3>& corners) {
  constexpr std::size_t most_corners = 10000;
  corners.clear();
  while (has_more_on_line(scanner)) {
    const std::string_view word = scanner.word();
    const auto number = parse_number<std::int64_t>(word.substr(0, word.find('/')));
    if (!number) scanner.fail_on(word, "the number of a vertex");
    const std::int64_t index = *number < 0 ? std::ssize(vertices) + *number : *number - 1;
    if (index < 0 || index >= std::ssize(vertices))
      scanner.fail(fmt::format("a face has the vertex {}, but {} come before it", *number, vertices.size()));
    corners.push_back(vertices[index]);
    if (corners.size() > most_corners) scanner.fail(fmt::format("a face has more than {} corners", most_corners));
  }
  if (corners.size() < 3) scanner.fail("a face needs three corners or more", "the file may have been cut short");
}

/// A backslash at the end of a statement continues it. The line ends that go follow the statement, to keep the count.
std::string with_joined_lines(std::string text) {
  for (std::size_t at = text.find("\\\n"); at != std::string::npos; at = text.find("\\\n", at + 1)) {
    if (text[text.rfind('\n', at) + 1] == '#') continue;
    const std::size_t first = at;
    std::size_t joints = 0;
    std::string rest;
    for (; text.compare(at, 2, "\\\n") == 0; ++joints) {
      const std::size_t start = at + 2;
      at = std::min(text.find('\n', start), text.size());
      if (at < text.size() && text[at - 1] == '\\') --at;
      rest += ' ' + text.substr(start, at - start);
    }
    text.replace(first, at - first, rest + std::string(joints, '\n'));
  }
  return text;
}

/// What later statements refer to.
struct Definitions {
  std::vector<Vec3> vertices;
  std::optional<std::string> object;  ///< The last one.
};

Definitions read_definitions(Scanner& scanner) {
  Definitions found;
  for (; !scanner.peek().empty(); scanner.skip_line()) {
    const std::string_view keyword = scanner.word();
    if (keyword == "v") found.vertices.push_back(read_vertex(scanner));
    if (keyword == "o") found.object = scanner.rest_of_line();
  }
  scanner.rewind();
  return found;
}

/// Of a piece that so many of the file's vertices come before, and that object.
FilePiece read_faces(Scanner& scanner, std::span<const Vec3> vertices, std::size_t known, std::string object) {
  FilePiece surface;
  std::vector<Vec3> corners;
  for (; !scanner.peek().empty(); scanner.skip_line()) {
    const std::string_view keyword = scanner.word();
    if (keyword == "v") {
      ++known;
    } else if (keyword == "f") {
      read_face(scanner, vertices.first(known), corners);
      add_polygon(corners, surface);
    } else if (keyword == "o") {
      object = scanner.rest_of_line();
      surface.begin_part(object);
    } else if (keyword == "g") {
      surface.begin_part(has_more_on_line(scanner) ? scanner.rest_of_line() : std::string_view(object));
    } else if (keyword == "surf") {
      scanner.fail("free-form surfaces cannot be read", "export the body as polygons");
    }
  }
  return surface;
}

}  // namespace

TriangleList read_obj(const std::filesystem::path& file) {
  return read_in_pieces(file, with_joined_lines(read_text_file(file)), "", [](std::span<Scanner> pieces) {
    const auto count = static_cast<Index>(pieces.size());
    Ragged<Vec3> vertices;
    std::vector<std::string> objects(1);
    for (const Definitions& found : tabulate(
             count, [&](Index k) { return read_definitions(pieces[k]); }, 1)) {
      vertices.append(found.vertices);
      objects.push_back(found.object.value_or(objects.back()));
    }
    return tabulate(
        count, [&](Index k) { return read_faces(pieces[k], vertices.values, vertices.start[k], objects[k]); }, 1);
  });
}

}  // namespace eddyline
