#include <fmt/core.h>

#include <algorithm>

#include "core/parallel/collective.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "drivers/io/files.hpp"
#include "drivers/report/page.hpp"
#include "drivers/report/picture.hpp"
#include "drivers/report/raster.hpp"

namespace eddyline::report {
namespace {

struct Quantity {
  const char* name;
  Colours colours;
  Real outliers;  ///< The share of the values at each end of the scale that may lie beyond it.
};

constexpr std::array<Quantity, 8> quantities{{{"liquid", Colours::rising, 0},
                                              {"density", Colours::rising, 0.001},
                                              {"schlieren", Colours::darkening, 0.03},
                                              {"scalar", Colours::rising, 0.001},
                                              {"speed", Colours::rising, 0.001},
                                              {"pressure", Colours::rising, 0.004},
                                              {"Q", Colours::diverging, 0.02},
                                              {"eddy_viscosity", Colours::rising, 0.004}}};

struct Sample {
  Span span;
  std::array<Real, quantities.size()> values;
};

/// On the root, those of all ranks.
std::vector<Sample> gather_samples(const std::vector<Span>& spans, const FlowFields& fields,
                                   const Communicator& communicator) {
  const NamedField& fluid_share = fields["fluid_share"];
  std::vector<Sample> samples;
  samples.reserve(spans.size());
  for (const Span& span : spans) {
    if (!fluid_share.values.empty() && fluid_share.values[span.row] < 0.5) continue;
    samples.push_back({span});
  }
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    const bool is_speed = quantities[i].name == std::string_view("speed");
    const NamedField& field = fields[is_speed ? "velocity" : quantities[i].name];
    if (field.values.empty()) continue;
    for (auto& [span, values] : samples)
      values[i] = is_speed ? norm(field.vector_at(span.row)) : field.values[span.row];
  }
  if (communicator.size() > 1) return deliver_to(0, samples, communicator);
  return samples;
}

std::pair<Real, Real> scale_of(const std::vector<Sample>& samples, std::size_t quantity) {
  std::vector<Real> values(samples.size());
  std::ranges::transform(samples, values.begin(), [&](const Sample& sample) { return sample.values[quantity]; });
  const auto nth = [&](std::size_t n) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(n));
    return values[n];
  };
  const auto skipped = static_cast<std::size_t>(quantities[quantity].outliers * static_cast<Real>(values.size()));
  const Real low = nth(skipped);
  const Real high = nth(values.size() - 1 - skipped);
  if (quantities[quantity].colours != Colours::diverging) return {low, high};
  return {-std::max(-low, high), std::max(-low, high)};
}

std::string picture_name(int normal, const Quantity& quantity) {
  return fmt::format("{}-{}.png", "xyz"[normal], quantity.name);
}

/// A field that is zero all over the plane gets no picture, except for the speed.
nlohmann::ordered_json write_pictures(const OutputFolder& folder, const Plane& plane,
                                      const std::vector<Sample>& samples) {
  const auto write_picture = [&](Index i) -> nlohmann::ordered_json {
    const Quantity& quantity = quantities[i];
    const auto [low, high] = scale_of(samples, i);
    if (low == 0 && high == 0 && quantity.name != std::string_view("speed")) return nullptr;
    Picture picture{plane.right.pixels, plane.up.pixels, quantity.colours};
    picture.shades.resize(Offset{picture.width} * picture.height, Picture::no_fluid);
    for (const auto& [span, values] : samples) {
      const auto line = picture.shades.begin() + Offset{picture.height - 1 - span.line} * picture.width;
      std::fill(line + span.begin, line + span.end, shade_of(values[i], low, high));
    }
    const std::string file = picture_name(plane.normal, quantity);
    replace_file(folder.slices() / file, to_png(picture), Sync::no);
    return {{"field", quantity.name},
            {"file", file},
            {"low", low},
            {"high", high},
            {"colours", static_cast<int>(quantity.colours)}};
  };
  auto pictures = nlohmann::ordered_json::array();
  for (const nlohmann::ordered_json& picture : eddyline::tabulate(quantities.size(), write_picture, 1)) {
    if (!picture.is_null()) pictures.push_back(picture);
  }
  return pictures;
}

}  // namespace

FileSet slice_files(const OutputFolder& folder) {
  FileSet files;
  for (int normal = 0; normal < 3; ++normal) {
    for (const Quantity& quantity : quantities) files.insert(folder.slices() / picture_name(normal, quantity));
  }
  return files;
}

nlohmann::ordered_json write_slices(const OutputFolder& folder, const Grid& grid, const FlowFields& fields,
                                    const Communicator& communicator) {
  const auto describe = [](const Plane::Side& side) {
    return nlohmann::ordered_json{{"axis", std::string(1, "xyz"[side.axis])}, {"from", side.from}, {"to", side.to}};
  };
  auto slices = nlohmann::ordered_json::array();
  for (const Plane& plane : choose_planes(grid, communicator)) {
    const std::vector<Sample> samples = gather_samples(spans_of(grid, plane), fields, communicator);
    on_root(communicator, [&] {
      if (samples.empty()) return;
      std::filesystem::create_directories(folder.slices());
      nlohmann::ordered_json& slice = slices.emplace_back();
      if (grid.dimension() == 3) {
        slice["normal"] = std::string(1, "xyz"[plane.normal]);
        slice["position"] = plane.position;
      }
      slice["right"] = describe(plane.right);
      slice["up"] = describe(plane.up);
      slice["pictures"] = write_pictures(folder, plane, samples);
    });
  }
  return slices;
}

}  // namespace eddyline::report
