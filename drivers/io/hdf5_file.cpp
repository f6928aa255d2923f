#include "drivers/io/hdf5_file.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/memory/large_vector.hpp"
#include "core/parallel/collective.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "drivers/io/checksum.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// Owns one of HDF5's identifiers, of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// After a write has failed, HDF5 1.10 crashes when it shuts down. Opened before MPI and without an exit handler, it
/// never does.
[[maybe_unused]] const bool is_started = H5dont_atexit() >= 0 && H5open() >= 0;

hid_t make_file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);  // This format has checksums on its own records.
  H5Pset_file_locking(access, false, true);                        // Many cluster file systems have no locks.
  H5Pset_sieve_buf_size(access, 0);  // Or a write would fail later, where its array is closed.
  return access;
}

template <class T>
hid_t type_in_file() {
  return std::is_same_v<T, Real> ? H5T_IEEE_F64LE : H5T_STD_I32LE;
}

template <class T>
hid_t type_in_memory() {
  return std::is_same_v<T, Real> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT32;
}

hid_t make_space(Offset length) {
  const auto size = static_cast<hsize_t>(length);
  return H5Screate_simple(1, &size, nullptr);
}

herr_t select(const Slab& slab, hid_t space) {
  const auto begin = static_cast<hsize_t>(slab.begin);
  const auto count = static_cast<hsize_t>(slab.end - slab.begin);
  return count == 0 ? H5Sselect_none(space)
                    : H5Sselect_hyperslab(space, H5S_SELECT_SET, &begin, nullptr, &count, nullptr);
}

std::int64_t readable(std::int64_t result, const std::string& what) {
  if (result < 0) throw ComputationError(what + " cannot be read");
  return result;
}

}  // namespace

template <class T>
std::uint64_t threaded_checksum(std::span<const T> part, Offset first) {
  constexpr Offset run = 1 << 16;
  const auto sum_run = [&](Offset i) {
    return checksum(part.subspan(i * run, std::min(run, std::ssize(part) - i * run)), first + i * run);
  };
  const std::vector<std::uint64_t> sums = tabulate(static_cast<Index>((std::ssize(part) + run - 1) / run), sum_run, 1);
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
}

template std::uint64_t threaded_checksum(std::span<const Real>, Offset);

void Hdf5Writer::write(const std::filesystem::path& file, const std::function<void(const Hdf5Writer&)>& fill) {
  const Hdf5Writer writer(file);
  fill(writer);
  writer.checked(H5Fclose(writer.id_));
}

Hdf5Writer::Hdf5Writer(std::filesystem::path file) : file_(std::move(file)) {
  id_ = checked(H5Fcreate(file_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, Handle(make_file_access())));
}

std::int64_t Hdf5Writer::create_array(const std::string& name, std::int64_t type, Offset length) const {
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  const Handle storage(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER);
  return checked(H5Dcreate2(id_, name.c_str(), type, Handle(make_space(length)), links, storage, H5P_DEFAULT));
}

template <class T>
void Hdf5Writer::add_array(const std::string& name, const std::vector<T>& values) const {
  const Handle array(create_array(name, type_in_file<T>(), std::ssize(values)));
  if (!values.empty()) checked(H5Dwrite(array, type_in_memory<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  add_attribute(name, "checksum", threaded_checksum<T>(values, 0));
}

template void Hdf5Writer::add_array(const std::string&, const std::vector<Real>&) const;
template void Hdf5Writer::add_array(const std::string&, const std::vector<Index>&) const;

Offset Hdf5Writer::add_room(const std::string& name, const Room& room) const {
  const Handle array(create_array(name, room.is_float ? H5T_IEEE_F32LE : H5T_IEEE_F64LE, room.length));
  add_attribute(name, "checksum", room.checksum);
  return room.length == 0 ? 0 : checked(static_cast<Offset>(H5Dget_offset(array)));
}

void Hdf5Writer::add_attribute(const std::string& object, const std::string& name, std::uint64_t value) const {
  const Handle scalar(H5Screate(H5S_SCALAR));
  const Handle attribute(checked(H5Acreate_by_name(id_, object.c_str(), name.c_str(), H5T_STD_U64LE, scalar,
                                                   H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, H5T_NATIVE_UINT64, &value));
}

std::int64_t Hdf5Writer::checked(std::int64_t result) const {
  if (result < 0) throw write_failure(file_);
  return result;
}

Hdf5Reader::Hdf5Reader(const std::filesystem::path& file)
    : id_(readable(H5Fopen(file.c_str(), H5F_ACC_RDONLY, Handle(make_file_access())), "it")) {}

Hdf5Reader::~Hdf5Reader() { H5Fclose(id_); }

std::vector<std::string> Hdf5Reader::arrays() const {
  std::vector<std::string> names;
  const auto visit = [](hid_t file, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    const Handle object(H5Oopen(file, name, H5P_DEFAULT));
    if (H5Iget_type(object) == H5I_DATASET) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return object < 0 ? -1 : 0;
  };
  // If it has to sort a damaged group itself, HDF5 1.10 frees entries that it never filled.
  readable(H5Lvisit(id_, H5_INDEX_NAME, H5_ITER_NATIVE, visit, &names), "its list of arrays");
  std::ranges::sort(names);
  return names;
}

Offset Hdf5Reader::length(const std::string& array) const {
  const Handle dataset(H5Dopen2(id_, array.c_str(), H5P_DEFAULT));
  const Handle space(H5Dget_space(dataset));
  return readable(H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : -1, array);
}

template <class T>
std::vector<T> Hdf5Reader::read(const std::string& array, const Slab& slab, const Communicator& communicator) const {
  std::vector<T> values;
  std::uint64_t expected = 0;
  collective_try(communicator, [&] {
    if (length(array) != slab.total) throw ComputationError(array + " has the wrong length");
    const Handle dataset(H5Dopen2(id_, array.c_str(), H5P_DEFAULT));
    const Handle whole(make_space(slab.total));
    const Handle part(make_space(slab.end - slab.begin));
    values = large_vector<T>(slab.end - slab.begin);
    readable(select(slab, whole), array);
    readable(H5Dread(dataset, type_in_memory<T>(), part, whole, H5P_DEFAULT, values.data()), array);
    expected = attribute(array, "checksum");
  });
  if (joint_checksum(threaded_checksum<T>(values, slab.begin), communicator) == expected) return values;
  throw ComputationError(array + " fails its checksum");
}

template std::vector<Real> Hdf5Reader::read(const std::string&, const Slab&, const Communicator&) const;
template std::vector<Index> Hdf5Reader::read(const std::string&, const Slab&, const Communicator&) const;

bool Hdf5Reader::has_attribute(const std::string& object, const std::string& name) const {
  return readable(H5Aexists_by_name(id_, object.c_str(), name.c_str(), H5P_DEFAULT), object) > 0;
}

std::uint64_t Hdf5Reader::attribute(const std::string& object, const std::string& name) const {
  const Handle attribute(H5Aopen_by_name(id_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  const bool is_scalar = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1;
  std::uint64_t value = 0;
  readable(is_scalar ? H5Aread(attribute, H5T_NATIVE_UINT64, &value) : -1, fmt::format("the {} of {}", name, object));
  return value;
}

}  // namespace eddyline
