#include "meshes/shares/table_records.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

using RealAsWords = std::array<Index, 2>;

/// Its length, and then its entries.
template <class List>
void append_list(const List& list, std::vector<Index>& words) {
  words.push_back(static_cast<Index>(list.size()));
  words.insert(words.end(), list.begin(), list.end());
}

class WordReader {
 public:
  explicit WordReader(std::span<const Index> words) : rest_(words) {}

  bool is_done() const { return rest_.empty(); }
  Index word() { return take(1).front(); }
  std::span<const Index> list() { return take(word()); }
  std::string text() {
    const std::span<const Index> letters = list();
    return {letters.begin(), letters.end()};
  }

 private:
  std::span<const Index> take(std::size_t count) {
    const std::span<const Index> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  std::span<const Index> rest_;
};

}  // namespace

std::vector<Index> outline_of(const Mesh& mesh) {
  std::vector<Index> words{mesh.dimension};
  append_list(mesh.boundary_numbers, words);
  for (const std::string& name : mesh.boundary_names) append_list(name, words);
  if (!mesh.flattening) return words;
  append_list(std::bit_cast<RealAsWords>(mesh.flattening->thickness), words);
  for (const Flattening::Patch& patch : mesh.flattening->patches) {
    append_list(patch.name, words);
    words.push_back(patch.faces);
  }
  return words;
}

Mesh mesh_from_outline(std::span<const Index> outline) {
  WordReader reader(outline);
  Mesh mesh{.dimension = reader.word()};
  for (const Index number : reader.list()) {
    mesh.boundary_numbers.push_back(number);
    mesh.boundary_names.push_back(reader.text());
  }
  if (reader.is_done()) return mesh;
  const std::span<const Index> thickness = reader.list();
  mesh.flattening = {.thickness = std::bit_cast<Real>(RealAsWords{thickness[0], thickness[1]})};
  while (!reader.is_done()) mesh.flattening->patches.push_back({reader.text(), reader.word()});
  return mesh;
}

void append_record(const Mesh& mesh, Index cell, std::span<const Index> place, Ragged<Index>& records) {
  std::vector<Index>& words = records.values;
  const std::span<const Index> corners = mesh.cell_points[cell];
  words.insert(words.end(), {cell, static_cast<Index>(mesh.cell_shape[cell]), mesh.cell_points.length(cell),
                             mesh.cell_faces.length(cell)});
  words.insert(words.end(), corners.begin(), corners.end());
  for (const Index face : mesh.cell_faces[cell]) {
    const Index other = mesh.across(cell, face);
    const Index twin_side = mesh.twin[face] == no_index ? no_index : mesh.side_of(other, mesh.twin[face]);
    words.insert(words.end(), {other == no_index ? no_index : place[other], twin_side, mesh.face_boundary[face]});
  }
  if (mesh.cell_shape[cell] == CellShape::polyhedron) {
    for (const Index face : mesh.cell_faces[cell]) {
      append_list(mesh.face_points[face], words);
      if (mesh.owner[face] != cell) std::reverse(words.end() - mesh.face_points.length(face), words.end());
    }
  }
  records.close_list();
}

void CellRecord::list_faces(Ragged<Index>& faces) const {
  faces.start.resize(1);
  faces.values.clear();
  for_each_face(shape(), corners(), [&](std::span<const Index> points) { faces.append(points); });
  for (WordReader reader(words_.subspan(at_side(side_count()))); !reader.is_done();) faces.append(reader.list());
}

}  // namespace eddyline
