/// The solid where a function is negative. Parts that fall between two points are sought where the function dips.
#include "meshes/solids/formula_solid.hpp"

#include <utility>

namespace eddyline {
namespace {

/// Looks between two places for one where a function is negative, by golden-section search for its minimum.
template <class Function>
std::optional<Real> negative_dip(const Function& function, Real a, Real b) {
  constexpr Real golden = 0.381966011250105;
  Real best = std::lerp(a, b, golden);
  Real least = function(best);
  for (int step = 0; step < 24 && least >= 0; ++step) {
    const Real next = std::lerp(best, b, golden);  // `b` is the farther end.
    const Real value = function(next);
    if (value < least) {
      a = std::exchange(best, next);
      least = value;
    } else {
      b = std::exchange(a, next);
    }
  }
  return least < 0 ? std::optional(best) : std::nullopt;
}

class FormulaSolid : public Solid {
 public:
  explicit FormulaSolid(std::function<Real(const Vec3&)> function) : function_(std::move(function)) {}

  FormulaSolid(std::function<Real(const Vec3&)> function, std::function<Interval(const Bounds&)> range_in,
               const Bounds& box)
      : function_(std::move(function)), range_in_(std::move(range_in)), extent_() {
    constexpr int halvings = 15;
    extend_to(box, halvings);
    for (int axis = 0; axis < 3; ++axis) {
      if (extent_.lower[axis] == box.lower[axis]) extent_.lower[axis] = -Bounds::far;
      if (extent_.upper[axis] == box.upper[axis]) extent_.upper[axis] = Bounds::far;
    }
  }

  bool contains(const Vec3& point) const override { return meet(extent_, {point, point}) && function_(point) < 0; }

  bool may_cut(const Bounds& region) const override {
    if (!meet(extent_, region)) return false;
    const Interval range = range_in_ ? range_in_(region) : Interval();
    return !range.is_known() || (range.lower < 0 && range.upper >= 0);
  }
  bool may_touch(const Bounds& region) const override { return may_cut(region); }

  /// Near another part the function may show no dip, so the edges beside a crossed one are searched too.
  std::vector<std::uint8_t> sample(const GridLines& lines) const override {
    Coordinates counts{};
    for (int axis = 0; axis < 3; ++axis) counts[axis] = static_cast<Index>(lines[axis].size());
    const auto point_of = [&](const Coordinates& node) {
      return Vec3{lines[0][node[0]], lines[1][node[1]], lines[2][node[2]]};
    };
    std::vector<Real> values(lines[0].size() * lines[1].size() * lines[2].size());
    for_each_site(counts,
                  [&](const Coordinates& node) { values[number_of_site(node, counts)] = function_(point_of(node)); });
    std::vector<std::uint8_t> flags(values.size());
    std::ranges::transform(values, flags.begin(), [](Real value) { return value < 0 ? inside_flag : 0; });
    const auto [least, most] = std::ranges::minmax(values);
    if (least > most / 2 || most < least / 2) return flags;

    for (int axis = 0; axis < 3; ++axis) {
      std::vector<Coordinates> suspects = dips_along(axis, lines[axis], counts, values);
      Coordinates step{};
      step[axis] = 1;
      while (!suspects.empty()) {
        const Coordinates node = suspects.back();
        suspects.pop_back();
        std::uint8_t& flag = flags[number_of_site(node, counts)];
        const Ray edge{point_of(node),
                       {1.0 * step[0], 1.0 * step[1], 1.0 * step[2]},
                       lines[axis][node[axis] + 1] - lines[axis][node[axis]]};
        if ((flag & crossed_flag(axis)) != 0 ||
            ((flag ^ flags[number_of_site(node + step, counts)]) & inside_flag) != 0 || !bracket_of_crossing(edge))
          continue;
        flag |= crossed_flag(axis);
        for (int k = 0; k < 4; ++k) {
          const int across = (axis + 1 + k / 2) % 3;
          Coordinates beside = node;
          beside[across] += k % 2 * 2 - 1;
          if (0 <= beside[across] && beside[across] < counts[across]) suspects.push_back(beside);
        }
      }
    }
    return flags;
  }

  std::optional<Hit> first_hit(const Ray& ray, const Bounds& box) const override {
    const auto bracket =
        may_cut(bounds_of(std::array{ray.start, ray.at(ray.length)})) ? bracket_of_crossing(ray) : std::nullopt;
    if (!bracket) return std::nullopt;
    auto [before, after] = *bracket;
    const bool starts_inside = contains(ray.start);
    for (int halving = 0; halving < 24; ++halving) {
      const Real middle = (before + after) / 2;
      (contains(ray.at(middle)) == starts_inside ? before : after) = middle;
    }
    // The differences are taken just before the surface, where a function that jumps is flat.
    const Real step = 1e-6 * ray.length;
    const Vec3 point = ray.at(std::max(before - 10 * step, 0.0));
    const Real value = function_(point);
    Vec3 gradient{};
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 beside = point;
      beside[axis] += point[axis] + step <= box.upper[axis] ? step : -step;
      if (beside[axis] >= box.lower[axis]) gradient[axis] = (function_(beside) - value) / (beside[axis] - point[axis]);
    }
    const Real slope = norm(gradient);
    return Hit{before, std::isnormal(slope) ? gradient / (starts_inside ? -slope : slope) : Vec3{}};
  }

 private:
  void extend_to(const Bounds& region, int halvings) {
    if (encloses(extent_, region)) return;
    const Interval range = range_in_(region);
    if (range.lower >= 0) return;
    if (halvings == 0 || range.upper < 0) return unite(region, extent_);
    const Vec3 size = region.upper - region.lower;
    const auto axis = static_cast<int>(std::ranges::max_element(size.component) - size.component);
    std::array halves{region, region};
    halves[0].upper[axis] = halves[1].lower[axis] = region.lower[axis] + size[axis] / 2;
    for (const Bounds& half : halves) extend_to(half, halvings - 1);
  }

  /// The edges towards which the function falls from both sides, and from one of them fast enough to change its sign.
  static std::vector<Coordinates> dips_along(int axis, const std::vector<Real>& line, const Coordinates& counts,
                                             const std::vector<Real>& values) {
    Coordinates step{};
    step[axis] = 1;
    const Index stride = number_of_site(step, counts);
    std::vector<Coordinates> dips;
    for_each_site(counts - step, [&](const Coordinates& node) {
      const Index i = node[axis];
      const Real* f = &values[number_of_site(node, counts)];
      const Real sign = f[0] < 0 ? -1 : 1;
      const Real a = sign * f[0];
      const Real b = sign * f[stride];
      const Real before = i > 0 && line[i - 1] < line[i] ? sign * f[-stride] : a;
      const Real after = i + 2 < counts[axis] && line[i + 1] < line[i + 2] ? sign * f[stride + stride] : b;
      if (before <= 2 * a && after <= 2 * b) return;
      if (b >= 0 && (before >= a || before < 0) && (after >= b || after < 0) && line[i] < line[i + 1])
        dips.push_back(node);
    });
    return dips;
  }

  /// Two distances along the ray, between which the function first changes its sign.
  std::optional<std::pair<Real, Real>> bracket_of_crossing(const Ray& ray) const {
    constexpr int steps = 16;
    const Real start = function_(ray.start);
    const auto height = [&](Real distance) { return (start < 0 ? -1 : 1) * function_(ray.at(distance)); };
    const auto distance_of = [&](int k) { return std::clamp(k, 0, steps) * ray.length / steps; };
    std::array<Real, steps + 1> heights{std::abs(start)};
    int last = 0;
    for (; last < steps && heights[last] >= 0; ++last) heights[last + 1] = height(distance_of(last + 1));
    const auto at = [&](int k) { return heights[std::clamp(k, 0, last)]; };
    for (int k = 0; k <= last; ++k) {
      if (at(k) < 0) return std::pair(distance_of(k - 1), distance_of(k));
      const bool is_low = at(k) <= std::min(at(k - 1), at(k + 1)) && 2 * at(k) < std::max(at(k - 2), at(k + 2));
      if (const auto dip = is_low ? negative_dip(height, distance_of(k - 1), distance_of(k + 1)) : std::nullopt)
        return std::pair(distance_of(k - 1), *dip);
    }
    return std::nullopt;
  }

  std::function<Real(const Vec3&)> function_;
  std::function<Interval(const Bounds&)> range_in_;
  /// The function is not negative beyond these.
  Bounds extent_{{-Bounds::far, -Bounds::far, -Bounds::far}, {Bounds::far, Bounds::far, Bounds::far}};
};

}  // namespace

std::shared_ptr<const Solid> solid_where_negative(std::function<Real(const Vec3&)> function) {
  return std::make_shared<FormulaSolid>(std::move(function));
}

std::shared_ptr<const Solid> solid_where_negative(std::function<Real(const Vec3&)> function,
                                                  std::function<Interval(const Bounds&)> range_in, const Bounds& box) {
  return std::make_shared<FormulaSolid>(std::move(function), std::move(range_in), box);
}

}  // namespace eddyline
