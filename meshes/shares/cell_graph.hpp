/// Which cells of a mesh touch, and how METIS cuts that graph.
#pragma once

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// For each cell, the other cells that it shares a face with, each once and in ascending order.
Ragged<Index> cell_graph(const Mesh& mesh);

enum class Cutting {
  at_once,    ///< The quickest way to a short cut.
  by_halving  ///< Pieces that follow each other lie together.
};

/// The cells of each piece, in ascending order. A piece may be empty. Throws `ComputationError` if METIS fails.
Ragged<Index> cut_into_pieces(const Mesh& mesh, int pieces, Cutting cutting);

}  // namespace eddyline
