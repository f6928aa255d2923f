#include "core/parallel/communicator.hpp"

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <thread>

#include "core/error.hpp"
#include "core/named_range.hpp"

namespace eddyline {
namespace {

long all_reduce_count = 0;

int checked_count(Offset count) {
  if (count > std::numeric_limits<int>::max()) {
    throw ComputationError("a message between ranks has more than 2^31 items", "use more ranks");
  }
  return static_cast<int>(count);
}

/// A value with the way it combines, so that sums and maxima share one all-reduce.
struct Term {
  Real value;
  Real is_sum;
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void combine_terms(void* incoming, void* result, int* count, MPI_Datatype* /*type*/) {
  const auto* a = static_cast<const Term*>(incoming);
  auto* b = static_cast<Term*>(result);
  for (int i = 0; i < *count; ++i) {
    b[i].value = a[i].is_sum != 0 ? a[i].value + b[i].value : std::fmax(a[i].value, b[i].value);
  }
}

MPI_Op term_operation() {
  static MPI_Op operation = [] {
    MPI_Op made = MPI_OP_NULL;
    MPI_Op_create(combine_terms, 1, &made);
    return made;
  }();
  return operation;
}

/// The counts and displacements that MPI's collectives take.
struct Layout {
  std::vector<int> counts;
  std::vector<int> starts;

  explicit Layout(const std::vector<Offset>& offsets) {
    for (std::size_t rank = 0; rank + 1 < offsets.size(); ++rank) {
      counts.push_back(checked_count(offsets[rank + 1] - offsets[rank]));
      starts.push_back(checked_count(offsets[rank]));
    }
  }
};

}  // namespace

Communicator Communicator::world() {
  static const Communicator all = from_fortran_handle(MPI_Comm_c2f(MPI_COMM_WORLD));
  return all;
}

bool Communicator::has_mpi() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

Communicator Communicator::from_fortran_handle(int handle) {
  MPI_Comm ranks = MPI_Comm_f2c(handle);
  if (ranks == MPI_Comm{} || ranks == MPI_COMM_NULL) throw InputError({}, "the MPI communicator is not valid");
  Communicator made;
  made.handle_ = handle;
  MPI_Comm_rank(ranks, &made.rank_);
  MPI_Comm_size(ranks, &made.size_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, made.rank_, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &made.node_rank_);
  made.node_leader_ = made.rank_;
  MPI_Bcast(&made.node_leader_, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  return made;
}

Communicator Communicator::split(int group) const {
  if (size_ == 1) return serial();
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_Comm_f2c(handle_), group, rank_, &part);
  const Communicator made = from_fortran_handle(MPI_Comm_c2f(part));
  if (made.size_ == 1) MPI_Comm_free(&part);
  return made;
}

void Communicator::release() const {
  if (size_ == 1 || !has_mpi()) return;
  MPI_Comm ranks = MPI_Comm_f2c(handle_);
  MPI_Comm_free(&ranks);
}

int Communicator::fortran_handle() const {
  if (size_ > 1) return handle_;
  return has_mpi() ? MPI_Comm_c2f(MPI_COMM_SELF) : -1;
}

Communicator Communicator::with(HaloMode mode) const {
  Communicator changed = *this;
  changed.halo_mode_ = {.overlaps = mode.overlaps, .loops_back = mode.loops_back && size_ == 1};
  return changed;
}

long Communicator::all_reduces() { return all_reduce_count; }

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(MPI_Comm_f2c(handle_));
}

void Communicator::barrier_at_rest() const {
  if (size_ == 1) return;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_Comm_f2c(handle_), &request);
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void Communicator::combine(std::span<Real> values, std::size_t sum_count) const {
  ++all_reduce_count;
  if (size_ == 1) return;
  const NamedRange range("all_reduce");
  const int count = checked_count(std::ssize(values));
  if (sum_count == 0 || sum_count == values.size()) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, sum_count == 0 ? MPI_MAX : MPI_SUM,
                  MPI_Comm_f2c(handle_));
    return;
  }
  std::vector<Term> terms(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) terms[i] = {values[i], i < sum_count ? 1.0 : 0.0};
  MPI_Allreduce(MPI_IN_PLACE, terms.data(), count, MPI_C_DOUBLE_COMPLEX, term_operation(), MPI_Comm_f2c(handle_));
  std::ranges::transform(terms, values.begin(), &Term::value);
}

Real Communicator::sum(Real value) const {
  combine({&value, 1}, 1);
  return value;
}

Real Communicator::max(Real value) const {
  combine({&value, 1}, 0);
  return value;
}

void Communicator::broadcast_bytes(void* data, std::size_t bytes) const {
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t done = 0; size_ > 1 && done < bytes; done += piece) {
    MPI_Bcast(static_cast<std::byte*>(data) + done, static_cast<int>(std::min(piece, bytes - done)), MPI_BYTE, 0,
              MPI_Comm_f2c(handle_));
  }
}

void Communicator::all_gather_bytes(const void* own, std::size_t bytes, void* all) const {
  if (size_ == 1) {
    std::memcpy(all, own, bytes);
    return;
  }
  const int count = static_cast<int>(bytes);
  MPI_Allgather(own, count, MPI_BYTE, all, count, MPI_BYTE, MPI_Comm_f2c(handle_));
}

std::vector<Offset> Communicator::incoming_starts(const std::vector<Offset>& outgoing_starts) const {
  if (size_ == 1) return outgoing_starts;
  const Layout outgoing(outgoing_starts);
  std::vector<int> counts(size_);
  MPI_Alltoall(outgoing.counts.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_Comm_f2c(handle_));
  std::vector<Offset> starts(size_ + 1, 0);
  std::inclusive_scan(counts.begin(), counts.end(), starts.begin() + 1, std::plus<>(), Offset{0});
  return starts;
}

void Communicator::all_to_all_items(const void* outgoing, const std::vector<Offset>& outgoing_starts, void* incoming,
                                    const std::vector<Offset>& incoming_starts, std::size_t item_bytes) const {
  if (size_ == 1) {
    std::copy_n(static_cast<const std::byte*>(outgoing), outgoing_starts.back() * item_bytes,
                static_cast<std::byte*>(incoming));
    return;
  }
  const Layout out(outgoing_starts);
  const Layout in(incoming_starts);
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Alltoallv(outgoing, out.counts.data(), out.starts.data(), item, incoming, in.counts.data(), in.starts.data(),
                item, MPI_Comm_f2c(handle_));
  MPI_Type_free(&item);
}

struct Messages::Requests {
  Communicator communicator;
  std::vector<MPI_Request> open;

  MPI_Comm handle() const { return MPI_Comm_f2c(communicator.fortran_handle()); }
};

Messages::Messages(const Communicator& communicator) : requests_(new Requests{communicator, {}}) {}
Messages::Messages(Messages&&) noexcept = default;
Messages& Messages::operator=(Messages&&) noexcept = default;
Messages::~Messages() = default;

const Communicator& Messages::communicator() const { return requests_->communicator; }

bool Messages::take_device_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

void Messages::receive(int from_rank, std::span<std::byte> buffer) {
  MPI_Irecv(buffer.data(), checked_count(std::ssize(buffer)), MPI_BYTE, from_rank, 0, requests_->handle(),
            &requests_->open.emplace_back());
}

void Messages::send(int to_rank, std::span<const std::byte> buffer) {
  MPI_Isend(buffer.data(), checked_count(std::ssize(buffer)), MPI_BYTE, to_rank, 0, requests_->handle(),
            &requests_->open.emplace_back());
}

void Messages::wait_for_all() {
  std::vector<MPI_Request>& open = requests_->open;
  if (!open.empty()) MPI_Waitall(static_cast<int>(open.size()), open.data(), MPI_STATUSES_IGNORE);
  open.clear();
}

}  // namespace eddyline
