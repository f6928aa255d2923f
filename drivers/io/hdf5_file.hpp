/// An HDF5 file of one-dimensional arrays of `Real` or `Index`, each with a checksum, and of 64-bit attributes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "core/types.hpp"

namespace eddyline {

/// The entries of an array that one rank writes or reads.
struct Slab {
  Offset begin = 0;
  Offset end = 0;
  Offset total = 0;  ///< The length of the whole array.
};

/// `checksum`, on all threads.
template <class T>
std::uint64_t threaded_checksum(std::span<const T> part, Offset first);

/// For one rank. Failures throw `ComputationError`.
class Hdf5Writer {
 public:
  /// Creates the file, lets `fill` write to it, and closes it.
  static void write(const std::filesystem::path& file, const std::function<void(const Hdf5Writer&)>& fill);

  /// `name` is a path; the groups along it are made as needed.
  template <class T>
  void add_array(const std::string& name, const std::vector<T>& values) const;

  /// An array of `Real` whose values come later.
  struct Room {
    Offset length = 0;
    bool is_float = false;  ///< Whether they are stored in single precision, which must hold them exactly.
    std::uint64_t checksum = 0;
  };
  /// Returns the byte at which they begin. Once the file is closed, anyone can write them there, without HDF5.
  Offset add_room(const std::string& name, const Room& room) const;

  /// `object` is the name of an array, or "/".
  void add_attribute(const std::string& object, const std::string& name, std::uint64_t value) const;

 private:
  explicit Hdf5Writer(std::filesystem::path file);
  std::int64_t create_array(const std::string& name, std::int64_t type, Offset length) const;
  std::int64_t checked(std::int64_t result) const;

  std::filesystem::path file_;
  std::int64_t id_ = -1;
};

/// Each rank reads by itself, so one that meets damage leaves no other waiting. Failures throw `ComputationError`.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& file);
  Hdf5Reader(const Hdf5Reader&) = delete;
  Hdf5Reader& operator=(const Hdf5Reader&) = delete;
  ~Hdf5Reader();

  /// The paths of all arrays, in alphabetical order.
  std::vector<std::string> arrays() const;
  Offset length(const std::string& array) const;
  /// Collective. The ranks' slabs make up the array, and all throw if it is damaged.
  template <class T>
  std::vector<T> read(const std::string& array, const Slab& slab, const Communicator& communicator) const;
  template <class T>
  std::vector<T> read_whole(const std::string& array) const {
    return read<T>(array, {0, length(array), length(array)}, Communicator::serial());
  }
  bool has_attribute(const std::string& object, const std::string& name) const;
  std::uint64_t attribute(const std::string& object, const std::string& name) const;

 private:
  std::int64_t id_ = -1;
};

}  // namespace eddyline
