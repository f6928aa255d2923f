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

/// On the root, those of all ranks. The fields have a value for each span, from `first` on.
std::vector<Sample> gather_samples(const std::vector<Span>& spans, const FlowFields& fields, Index first,
                                   const Communicator& communicator) {
  const auto count = static_cast<Index>(spans.size());
  const NamedField& fluid_share = fields["fluid_share"];
  std::array<const NamedField*, quantities.size()> sources{};
  std::ranges::transform(quantities, sources.begin(), [&](const Quantity& quantity) {
    return &fields[quantity.name == std::string_view("speed") ? "velocity" : quantity.name];
  });
  std::vector<Sample> samples = collect<Sample>(count, [&](Index number, std::vector<Sample>& found) {
    const Index k = first + number;
    if (!fluid_share.values.empty() && fluid_share.values[k] < 0.5) return;
    std::ranges::transform(
        sources, found.emplace_back(Sample{spans[number]}).values.begin(), [&](const NamedField* field) {
          return field->values.empty() ? 0 : field->components == 3 ? norm(field->vector_at(k)) : field->values[k];
        });
  });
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

nlohmann::ordered_json write_slices(const OutputFolder& folder, const Grid& grid, const FieldsOfRows& fields_of,
                                    const Communicator& communicator) {
  const auto describe = [](const Plane::Side& side) {
    return nlohmann::ordered_json{{"axis", std::string(1, "xyz"[side.axis])}, {"from", side.from}, {"to", side.to}};
  };
  auto slices = nlohmann::ordered_json::array();
  const std::vector<Plane> planes = choose_planes(grid, communicator);
  std::vector<std::vector<Span>> spans;
  std::vector<Index> rows;
  for (const Plane& plane : planes)
    std::ranges::transform(spans.emplace_back(spans_of(grid, plane)), std::back_inserter(rows), &Span::row);
  const FlowFields fields = fields_of(rows);
  Index first = 0;
  for (std::size_t i = 0; i < planes.size(); first += static_cast<Index>(spans[i++].size())) {
    const Plane& plane = planes[i];
    const std::vector<Sample> samples = gather_samples(spans[i], fields, first, communicator);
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
