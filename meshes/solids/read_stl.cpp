#include <fmt/core.h>

#include <cstring>

#include <utility>
#include "core/parallel/threaded_lists.hpp"
#include "core/scanner.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"
#include "meshes/solids/surface_file.hpp"

namespace eddyline {
namespace {

constexpr std::size_t header_bytes = 84;  // The last four hold the count of triangles.
constexpr std::size_t record_bytes = 50;  // The normal and the corners as floats, and two spare bytes.

template <class T>
T value_at(std::string_view bytes, std::size_t position) {
  T value{};
  std::memcpy(&value, bytes.data() + position, sizeof value);
  return value;
}

std::size_t stated_count(std::string_view bytes) { return value_at<std::uint32_t>(bytes, header_bytes - 4); }

/// Some programs pad the file, and some that write it as a stream leave the count at zero.
std::optional<std::size_t> binary_count(std::string_view bytes) {
  if (bytes.size() < header_bytes) return std::nullopt;
  const std::size_t stated = stated_count(bytes);
  const std::size_t room = (bytes.size() - header_bytes) / record_bytes;
  if (stated > room) return std::nullopt;
  const std::string_view rest = bytes.substr(header_bytes + stated * record_bytes);
  if (stated == room || rest.find_first_not_of(std::string_view("\0 ", 2)) == std::string_view::npos) return stated;
  return stated == 0 && rest.size() % record_bytes == 0 ? std::optional(room) : std::nullopt;
}

TriangleList read_binary(std::string_view bytes, std::size_t count, const Place& place) {
  const auto triangle_at = [&](std::size_t t) {
    Triangle triangle{};
    for (int k = 0; k < 9; ++k) {
      const auto value = value_at<float>(bytes, header_bytes + t * record_bytes + (3 + k) * sizeof(float));
      if (!std::isfinite(value)) throw InputError(place, fmt::format("a corner of triangle {} is not finite", t + 1));
      triangle[k / 3][k % 3] = value;
    }
    return triangle;
  };
  return {tabulate(static_cast<Index>(count), triangle_at), {.names = {""}, .of_triangle = std::vector<Index>(count)}};
}

[[noreturn]] void refuse_binary(std::string_view bytes, const Place& place) {
  throw InputError(place,
                   bytes.size() < header_bytes
                       ? fmt::format("the file has {} bytes, too few for a binary STL", bytes.size())
                       : fmt::format("the file has {} bytes, but a binary STL of {} triangles has {}", bytes.size(),
                                     stated_count(bytes), header_bytes + stated_count(bytes) * record_bytes),
                   "it may have been cut short, or be no STL file; an ASCII one must not be saved as UTF-16");
}

bool accept(Scanner& scanner, std::string_view keyword) {
  const std::string_view next = scanner.peek();
  return next.size() == keyword.size() && lower_case(next) == keyword && scanner.accept(next);
}

void expect(Scanner& scanner, std::string_view keyword) {
  if (!accept(scanner, keyword)) scanner.fail_on(scanner.word(), fmt::format("'{}'", keyword));
}

/// A keyword that some programs write as two words, and others as one.
void expect_compound(Scanner& scanner, const std::string& first, const std::string& second, std::string_view expected) {
  if (accept(scanner, first + second) || (accept(scanner, first) && accept(scanner, second))) return;
  scanner.fail_on(scanner.word(), expected);
}

void skip_colours(Scanner& scanner) {
  while (accept(scanner, "color") || accept(scanner, "colour")) scanner.skip_line();
}

Triangle read_facet(Scanner& scanner) {
  if (accept(scanner, "normal")) {
    for (int k = 0; k < 3; ++k) scanner.word();  // That of a flat triangle is often "nan".
  }
  skip_colours(scanner);
  expect_compound(scanner, "outer", "loop", "'outer loop'");
  Triangle triangle{};
  for (Vec3& corner : triangle) {
    expect(scanner, "vertex");
    for (Real& component : corner.component) component = scanner.number<Real>();
  }
  expect_compound(scanner, "end", "loop", "'endloop'");
  expect_compound(scanner, "end", "facet", "'endfacet'");
  return triangle;
}

/// A piece of a file may begin and end within a solid.
FilePiece read_ascii(Scanner& scanner, bool is_in_solid, bool goes_on) {
  FilePiece surface;
  while (!scanner.peek().empty()) {
    if (!std::exchange(is_in_solid, false)) {
      expect(scanner, "solid");
      surface.begin_part(scanner.rest_of_line());
      scanner.skip_line();
    }
    for (skip_colours(scanner); accept(scanner, "facet"); skip_colours(scanner))
      surface.triangles.push_back(read_facet(scanner));
    if (goes_on && scanner.peek().empty()) return surface;
    expect_compound(scanner, "end", "solid", "'facet' or 'endsolid'");
    scanner.skip_line();
  }
  if (goes_on) scanner.fail("a facet lies outside all solids");
  return surface;
}

}  // namespace

TriangleList read_stl(const std::filesystem::path& file) {
  const Place place{file.string()};
  std::string bytes = read_file(file);
  if (const std::optional<std::size_t> count = binary_count(bytes)) return read_binary(bytes, *count, place);
  if (bytes.substr(0, header_bytes).find('\0') != std::string::npos) refuse_binary(bytes, place);
  bytes.erase(bytes.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);  // Padding, and the end mark of DOS.
  return read_in_pieces(file, bytes, "facet", [](std::span<Scanner> pieces) {
    const auto count = static_cast<Index>(pieces.size());
    return tabulate(
        count, [&](Index k) { return read_ascii(pieces[k], k > 0, k + 1 < count); }, 1);
  });
}

}  // namespace eddyline
