#pragma once

#include <filesystem>
#include <span>

#include "core/types.hpp"

namespace eddyline {

/// A file that takes large arrays without a buffer between. Failures throw `ComputationError`.
class RawFile {
 public:
  enum class Opening { anew, existing };

  RawFile(std::filesystem::path file, Opening opening);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile();

  /// Where the next write begins.
  void move_to(Offset position) { position_ = position; }
  template <class Values>
  void write(const Values& values) {
    write_bytes(std::as_bytes(std::span(values)));
  }

  /// Takes room on the disk for the file's whole length. False if the file system cannot promise that.
  bool reserve();
  /// Lets the disk begin with what has been written, which shortens `sync`.
  void start_sync() const;
  /// Returns when all is on the disk.
  void sync();
  /// Some file systems report a full disk only here.
  void close();

 private:
  void write_bytes(std::span<const std::byte> bytes);

  std::filesystem::path file_;
  int descriptor_;
  Offset position_ = 0;
};

}  // namespace eddyline
