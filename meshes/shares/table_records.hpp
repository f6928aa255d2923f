/// How the outline and the cells of a `MeshTable` are written as lists of numbers.
#pragma once

#include <span>
#include <vector>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

std::vector<Index> outline_of(const Mesh& mesh);
/// A mesh without cells.
Mesh mesh_from_outline(std::span<const Index> outline);

/// Appends the record of a cell. `place` has that of every cell.
void append_record(const Mesh& mesh, Index cell, std::span<const Index> place, Ragged<Index>& records);

/// Reads a record. A *side* is one of the cell's faces, by its position among them.
class CellRecord {
 public:
  struct Side {
    Index across;     ///< The place of the cell there, through a periodic pair too; or `no_index`.
    Index twin_side;  ///< If the face is periodic, which side of that cell its twin is.
    Index boundary;   ///< `no_index` between cells.
  };

  explicit CellRecord(std::span<const Index> words) : words_(words) {}

  Index number() const { return words_[0]; }
  CellShape shape() const { return static_cast<CellShape>(words_[1]); }
  int side_count() const { return words_[3]; }
  std::span<const Index> corners() const { return words_.subspan(4, words_[2]); }
  Side side(int k) const { return {words_[at_side(k)], words_[at_side(k) + 1], words_[at_side(k) + 2]}; }
  /// Replaces `faces` by the points of each side, anticlockwise seen from outside.
  void list_faces(Ragged<Index>& faces) const;

 private:
  std::size_t at_side(int k) const { return 4 + words_[2] + 3 * k; }

  std::span<const Index> words_;
};

}  // namespace eddyline
