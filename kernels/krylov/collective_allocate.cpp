#include "kernels/krylov/collective_allocate.hpp"

namespace eddyline {

void share_lack_of_memory(const Communicator& ranks, std::string_view lack) {
  if (ranks.size() == 1 || !ranks.any(!lack.empty())) return;
  const Ragged<char> lacks = ranks.all_gather_lists(std::vector<char>(lack.begin(), lack.end()));
  if (!lack.empty()) return;
  int first = 0;
  while (lacks.length(first) == 0) ++first;
  throw OutOfMemory("another rank is " + std::string(lacks[first].begin(), lacks[first].end()), "use more devices");
}

}  // namespace eddyline
