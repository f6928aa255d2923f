/// Files of triangles: STL, ASCII and binary, and Wavefront OBJ. Any of them may be compressed with gzip.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <span>
#include "core/scanner.hpp"
#include "meshes/solids/surface.hpp"

namespace eddyline {

/// Triangles as a file lists them.
struct TriangleList {
  std::vector<Triangle> triangles;
  SurfaceParts parts;
};

/// What a piece of a file holds. Triangles before its first part belong to the last one of the pieces before it.
struct FilePiece {
  struct PartStart {
    std::string name;
    Offset triangle;
  };

  /// The triangles that follow belong to this part, which may have begun before. Blanks around the name are dropped.
  void begin_part(std::string_view name);

  std::vector<Triangle> triangles;
  std::vector<PartStart> starts;
};

/// Cuts a text into pieces for the threads, each before a line that begins with `first_word`, and joins what `read`
/// makes of them. If that throws `InputError`, it gets the text as one piece, in which the line is the file's.
TriangleList read_in_pieces(const std::filesystem::path& file, const std::string& text, std::string_view first_word,
                            const std::function<std::vector<FilePiece>(std::span<Scanner>)>& read);

/// Whether the name ends in .stl, .stlb or .obj, perhaps with .gz, in any letter case.
bool is_surface_file(const std::filesystem::path& file);

/// One triangle at least. A file whose name is not that of an OBJ is taken as STL. Throws `InputError`.
TriangleList read_surface_file(const std::filesystem::path& file);

/// Stored normals are ignored. Each named solid of an ASCII file is a part.
TriangleList read_stl(const std::filesystem::path& file);
/// Polygons are split into triangles. Each group is a part, or else each object.
TriangleList read_obj(const std::filesystem::path& file);

}  // namespace eddyline
