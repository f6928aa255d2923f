#include "discretization/fields/eddies.hpp"

#include "discretization/input/section.hpp"

namespace eddyline {

std::optional<Eddies> Eddies::read(const Section& section, const std::string& size) {
  const std::string length = size + "_length";
  if (section.has(size)) return Eddies{section.number(length), static_cast<std::uint64_t>(section.number("seed"))};
  for (const std::string& key : {length, std::string("seed")}) section.refuse(key, "has no effect without " + size);
  return {};
}

}  // namespace eddyline
