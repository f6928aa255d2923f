#include "discretization/grids/mass_matrix.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {

/// The members, in a numbering of their own.
struct MassMatrix::Lists {
  /// What the rank of a host is told of each cell that it bears.
  struct Guest {
    GlobalIndex host;
    GlobalIndex member;
    GlobalIndex order;  ///< Its number in the grid, so that sums do not depend on the ranks.
    Vec3 masses;
  };

  Lists(const Cells& cells, const Distribution& ids, const std::vector<CutCell>& cut, int count)
      : components(count), rows(rows_of_members(ids, cut)), numbers(ids.communicator(), std::ssize(rows)) {
    const Communicator& communicator = ids.communicator();
    std::vector<Guest> guests = tabulate(static_cast<Index>(cut.size()), [&](Index k) {
      return Guest{cut[k].host, number_of(cut[k].row), cells.label_of(cut[k].row).number, cut[k].masses};
    });
    if (communicator.size() > 1)
      guests = deliver(
          guests, [&](const Guest& guest) { return ids.owner_of(guest.host); }, communicator);
    parallel_sort(
        guests, [](const Guest& a, const Guest& b) { return std::pair(a.host, a.order) < std::pair(b.host, b.order); });

    const auto push_cluster = [&](Index k, std::vector<Entry>& entries) {
      const auto first = guests.begin() + k;
      if (k > 0 && guests[k - 1].host == first->host) return;
      const auto end = std::find_if(first, guests.end(), [&](const Guest& guest) { return guest.host != first->host; });
      add_cluster(number_of(first->host - ids.first()), {first, end}, entries);
    };
    share_clusters(collect_lists<Entry>(static_cast<Index>(guests.size()), push_cluster));
  }

  struct Entry {
    GlobalIndex member;
    Vec3 couplings;
  };

  /// Each member learns of its whole cluster, which the rank of its host has.
  void share_clusters(Ragged<Entry> own) {
    struct Copy {
      GlobalIndex reader;
      Entry entry;
    };
    clusters = std::move(own);
    cluster_of.resize(rows.size());
    const auto tell_members = [&](Index cluster, std::vector<Copy>& copies) {
      for (const Entry& reader : clusters[cluster]) {
        if (numbers.owns(reader.member)) {
          cluster_of[reader.member - numbers.first()] = cluster;
        } else {
          for (const Entry& entry : clusters[cluster]) copies.push_back({reader.member, entry});
        }
      }
    };
    const std::vector<Copy> copies = deliver(
        collect<Copy>(clusters.size(), tell_members), [&](const Copy& copy) { return numbers.owner_of(copy.reader); },
        numbers.communicator());
    for (std::size_t k = 0; k < copies.size(); ++k) {
      cluster_of[copies[k].reader - numbers.first()] = clusters.size();
      clusters.values.push_back(copies[k].entry);
      if (k + 1 == copies.size() || copies[k + 1].reader != copies[k].reader) clusters.close_list();
    }
    map.emplace(numbers, tabulate(static_cast<Index>(clusters.values.size()),
                                  [&](Index k) { return clusters.values[k].member; }));
  }

  static std::vector<Index> rows_of_members(const Distribution& ids, const std::vector<CutCell>& cut) {
    std::vector<GlobalIndex> hosts;
    std::vector<Index> rows;
    for (const CutCell& cell : cut) {
      hosts.push_back(cell.host);
      rows.push_back(cell.row);
    }
    const auto owner = [&](GlobalIndex host) { return ids.owner_of(host); };
    for (const GlobalIndex host : deliver(hosts, owner, ids.communicator()))
      rows.push_back(static_cast<Index>(host - ids.first()));
    parallel_sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    return rows;
  }

  /// In a gap that has no whole cell, the host is made heavy enough for the cluster to have the mass of one.
  static void add_cluster(GlobalIndex host, std::span<const Guest> guests, std::vector<Entry>& entries) {
    const Vec3 whole{1, 1, 1};
    const std::size_t first = entries.size();
    entries.push_back({host, whole});
    for (const Guest& guest : guests) {
      Vec3& mass = entries[first].couplings;
      const Vec3 mu = whole - guest.masses;
      for (int i = 0; i < 3; ++i) mass[i] += guest.member == host ? -mu[i] : mu[i] * guest.masses[i];
      if (guest.member != host) entries.push_back({guest.member, mu});
    }
    for (Real& mass : entries[first].couplings.component) mass = std::max(mass, 1.0);
  }

  GlobalIndex number_of(GlobalIndex row) const { return numbers.first() + count_below(rows, static_cast<Index>(row)); }

  int components;
  std::vector<Index> rows;
  Distribution numbers;
  Ragged<Entry> clusters;
  std::vector<Index> cluster_of;  ///< For each of the rank's members.
  std::optional<ColumnMap> map;
};

MassMatrix::MassMatrix(const Cells& cells, const Distribution& rows, const std::vector<CutCell>& cut, int components)
    : MassMatrix(cells, Lists(cells, rows, cut, components)) {}

MassMatrix::MassMatrix(const Cells& cells, const Lists& lists)
    : device_(cells.device()),
      rows_(device_, lists.rows),
      couplings_(device_, lists.map->size(), lists.components),
      values_(device_, lists.map->size(), lists.components),
      halo_(device_, *lists.map, lists.components) {
  const Index count = lists.numbers.owned();
  const Ragged<Index> members = collect_lists<Index>(count, [&](Index member, std::vector<Index>& others) {
    for (const Lists::Entry& entry : lists.clusters[lists.cluster_of[member]])
      others.push_back(lists.map->local(entry.member));
  });
  start_ = {device_, converted<Index>(members.start)};
  members_ = {device_, members.values};
  std::vector<Real> couplings(lists.map->size());
  for (int i = 0; i < lists.components; ++i) {
    for (const Lists::Entry& entry : lists.clusters.values)
      couplings[lists.map->local(entry.member)] = entry.couplings[i];
    couplings_.upload(i, couplings);
  }
  shares_ = {device_, tabulate(count, [&](Index member) { return cells.fluid_share(lists.rows[member]); })};
  volumes_ = {device_, tabulate(count, [&](Index member) { return cells.volume_of(lists.rows[member]); })};
}

ClusterView MassMatrix::view() const {
  return {rows_.view(), start_.view(), members_.view(), couplings_.view(), shares_.view(), volumes_.view()};
}

template <class T, class Factor, class K>
auto MassMatrix::run(const FieldSum<T, Factor>& sum, const K& kernel) {
  const Range members{0, static_cast<Index>(rows_.size())};
  launch(device_, members, GatherMembers<T, Factor>{rows_.view(), sum, values_.view()});
  if (halo_.has_neighbours()) return halo_.overlap(values_.view(), {}, members, kernel);
  if constexpr (Reduction<K>) {
    return reduce(device_, members, kernel);
  } else {
    launch(device_, members, kernel);
  }
}

template <class T>
void MassMatrix::solve(const FieldSum<T>& forces, FieldView<T> x) {
  run(forces, SolveClusters<T>{view(), values_.view(), x});
}

template <class T>
Real MassMatrix::solve_change_for_energy(FieldView<const T> start, FieldView<T> x) {
  return run(FieldSum<T>{{{{1, x}, {-1, start}}}}, SolveClustersForEnergy<T>{{view(), values_.view(), x}}).sum(0);
}

template <class T, class Factor>
void MassMatrix::multiply(const FieldSum<T, Factor>& accelerations, Real kept, FieldView<T> x) {
  run(accelerations, MultiplyClusters<T>{view(), values_.view(), kept, x});
}

template void MassMatrix::solve(const FieldSum<float>&, FieldView<float>);
template void MassMatrix::solve(const FieldSum<double>&, FieldView<double>);
template Real MassMatrix::solve_change_for_energy(FieldView<const float>, FieldView<float>);
template Real MassMatrix::solve_change_for_energy(FieldView<const double>, FieldView<double>);
template void MassMatrix::multiply(const FieldSum<float>&, Real, FieldView<float>);
template void MassMatrix::multiply(const FieldSum<float, double>&, Real, FieldView<float>);
template void MassMatrix::multiply(const FieldSum<double>&, Real, FieldView<double>);

}  // namespace eddyline
