#include "drivers/io/raw_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "drivers/io/files.hpp"

namespace eddyline {

RawFile::RawFile(std::filesystem::path file, Opening opening)
    : file_(std::move(file)),
      descriptor_(
          open(file_.c_str(), O_WRONLY | O_CLOEXEC | (opening == Opening::anew ? O_CREAT | O_TRUNC : 0), 0666)) {
  if (descriptor_ < 0) throw write_failure(file_);
}

RawFile::~RawFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void RawFile::write_bytes(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), position_);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) throw write_failure(file_);
    position_ += written;
    bytes = bytes.subspan(written);
  }
}

bool RawFile::reserve() {
  if (fallocate(descriptor_, 0, 0, lseek(descriptor_, 0, SEEK_END)) == 0) return true;
  if (errno == ENOSPC || errno == EDQUOT) throw write_failure(file_);
  return false;
}

void RawFile::start_sync() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void RawFile::sync() {
  if (fsync(descriptor_) != 0 && errno != EINVAL) throw write_failure(file_);
}

void RawFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throw write_failure(file_);
}

}  // namespace eddyline
