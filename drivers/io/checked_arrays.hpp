/// Arrays of an HDF5 file that carry a checksum. `T` is `Real` or `Index`.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/parallel/collective.hpp"
#include "drivers/io/checksum.hpp"
#include "drivers/io/hdf5_file.hpp"

namespace eddyline {

/// Collective. Each rank writes its slab.
template <class T>
void write_array(const Hdf5Writer& writer, const std::string& name, const Slab& slab, std::span<const T> values,
                 const Communicator& communicator) {
  writer.add_array(name, slab, values);
  writer.add_attribute(name, "checksum", joint_checksum(checksum(values, slab.begin), communicator));
}

/// Collective. Of an array that every rank holds whole, the root writes all.
template <class T>
void write_shared_array(const Hdf5Writer& writer, const std::string& name, const std::vector<T>& values,
                        const Communicator& communicator) {
  const Slab slab{0, communicator.is_root() ? std::ssize(values) : 0, std::ssize(values)};
  write_array(writer, name, slab, std::span(values).first(slab.end), communicator);
}

/// Collective. The ranks' slabs make up the array. All throw `ComputationError` if it is damaged.
template <class T>
std::vector<T> read_array(const Hdf5Reader& reader, const std::string& name, const Slab& slab,
                          const Communicator& communicator) {
  std::vector<T> values;
  std::uint64_t expected = 0;
  collective_try(communicator, [&] {
    values = reader.read<T>(name, slab);
    expected = reader.attribute(name, "checksum");
  });
  if (joint_checksum(checksum<T>(values, slab.begin), communicator) != expected) {
    throw ComputationError(name + " fails its checksum");
  }
  return values;
}

/// Not collective.
template <class T>
std::vector<T> read_shared_array(const Hdf5Reader& reader, const std::string& name) {
  const Offset length = reader.length(name);
  return read_array<T>(reader, name, {0, length, length}, Communicator::serial());
}

}  // namespace eddyline
