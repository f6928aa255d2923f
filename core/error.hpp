/// What libraries throw. Only `main` prints an error and ends the job.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace eddyline {

/// Where in a user's input something stands. Parts that are unknown stay empty or zero.
struct Place {
  std::string file;
  long line = 0;
  long column = 0;
};

/// "channel.toml:14:1", or as much of it as is known.
std::string to_string(const Place& place);

/// A failure with its place, its cause and, if there is any, advice.
class Error : public std::runtime_error {
 public:
  Error(Place place, const std::string& cause, std::string hint = {})
      : std::runtime_error(cause), place_(std::move(place)), hint_(std::move(hint)) {}

  const Place& place() const { return place_; }
  const std::string& hint() const { return hint_; }

  /// "channel.toml:14:1: error: CAUSE", and the hint on a line of its own.
  std::string describe() const;

 private:
  Place place_;
  std::string hint_;
};

/// A file, flag or value that cannot be used. The program exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A computation that failed: a blow-up, a solve, the device, the disk. The program exits with status 3.
class ComputationError : public Error {
 public:
  explicit ComputationError(const std::string& cause, std::string hint = {}) : Error({}, cause, std::move(hint)) {}
};

/// A device has too little memory. It is still usable.
class OutOfMemory : public ComputationError {
 public:
  using ComputationError::ComputationError;
};

}  // namespace eddyline
