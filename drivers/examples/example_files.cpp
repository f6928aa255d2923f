#include "drivers/examples/example_files.hpp"

namespace eddyline {

std::vector<ExampleFile> example_files() {
  return {
#include "example_files.inc"
  };
}

}  // namespace eddyline
