#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>

#include "core/device/cuda/cuda_device.cuh"
#include "core/device/cuda/cuda_support.hpp"
#include "core/device/cuda/nccl_library.cuh"
#include "core/device/stream_link.hpp"
#include "core/error.hpp"

namespace eddyline {
namespace cuda {
namespace {

/// From this version on, NCCL's manual sets no condition on the first message to a rank within a graph.
constexpr int oldest_version = 22000;

Nccl open_library(const std::string& file) {
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw ComputationError(std::string("NCCL cannot be loaded: ") + dlerror());
  const auto find = [&](const char* symbol, auto& function) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, symbol));
    if (function == nullptr) throw ComputationError(file + " lacks the function " + symbol);
  };
  Nccl nccl{};
  find("ncclGetVersion", nccl.get_version);
  find("ncclGetErrorString", nccl.get_error_string);
  find("ncclGetUniqueId", nccl.get_unique_id);
  find("ncclCommInitRank", nccl.comm_init_rank);
  find("ncclCommDestroy", nccl.comm_destroy);
  find("ncclCommAbort", nccl.comm_abort);
  find("ncclGroupStart", nccl.group_start);
  find("ncclGroupEnd", nccl.group_end);
  find("ncclSend", nccl.send);
  find("ncclRecv", nccl.recv);
  find("ncclAllReduce", nccl.all_reduce);
  int version = 0;
  nccl.check(nccl.get_version(&version), "starting");
  if (version < oldest_version || version / 10000 != 2)
    throw ComputationError("NCCL is not of version 2.20 or a later 2");
  nccl.name = "NCCL 2." + std::to_string(version / 100 % 100) + "." + std::to_string(version % 100);
  return nccl;
}

class NcclLink final : public StreamLink {
 public:
  NcclLink(const CudaDevice& device, const Communicator& ranks, const std::string& key) : device_(device) {
    Nccl::Key unique{};
    key.copy(unique.data(), unique.size());
    nccl_.check(nccl_.comm_init_rank(&ranks_, ranks.size(), unique, ranks.rank()), "starting");
  }

  /// An orderly end waits for the other ranks, which after a failure may never come.
  ~NcclLink() override { std::uncaught_exceptions() > 0 ? nccl_.comm_abort(ranks_) : nccl_.comm_destroy(ranks_); }

  std::string description() const override { return nccl_.name; }

  void combine(std::span<Real> values, std::size_t sum_count, Stream stream) override {
    combine(values, sum_count, device_.handle(stream));
  }

  /// NCCL connects two ranks at their first message, and a bad set-up shows as a failure or as silence only then.
  void greet_neighbours(const Communicator& ranks, cudaStream_t stream, std::span<Real, 2> scratch,
                        const std::atomic<bool>& is_cancelled) {
    const Message outgoing{(ranks.rank() + 1) % ranks.size(), std::as_writable_bytes(scratch.first(1))};
    const Message incoming{(ranks.rank() + ranks.size() - 1) % ranks.size(), std::as_writable_bytes(scratch.last(1))};
    exchange({&outgoing, 1}, {&incoming, 1}, stream);
    combine(scratch, 1, stream);
    while (cudaStreamQuery(stream) == cudaErrorNotReady) {
      if (is_cancelled) throw ComputationError("NCCL's first message did not arrive");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    check(cudaStreamSynchronize(stream), "NCCL's first message");
  }

 private:
  void exchange(std::span<const Message> outgoing, std::span<const Message> incoming, Stream stream) override {
    exchange(outgoing, incoming, device_.handle(stream));
  }

  /// A group is one kernel, whose messages all travel at once.
  void exchange(std::span<const Message> outgoing, std::span<const Message> incoming, cudaStream_t stream) {
    nccl_.check(nccl_.group_start(), "an exchange");
    for (const Message& one : outgoing)
      nccl_.check(nccl_.send(one.buffer.data(), one.buffer.size(), Nccl::byte, one.rank, ranks_, stream), "sending");
    for (const Message& one : incoming)
      nccl_.check(nccl_.recv(one.buffer.data(), one.buffer.size(), Nccl::byte, one.rank, ranks_, stream), "receiving");
    nccl_.check(nccl_.group_end(), "an exchange");
  }

  void combine(std::span<Real> values, std::size_t sum_count, cudaStream_t stream) {
    const auto reduce = [&](std::span<Real> part, Nccl::Operation operation) {
      if (part.empty()) return;
      nccl_.check(nccl_.all_reduce(part.data(), part.data(), part.size(), Nccl::float64, operation, ranks_, stream),
                  "a sum");
    };
    nccl_.check(nccl_.group_start(), "a sum");
    reduce(values.first(sum_count), Nccl::sum);
    reduce(values.subspan(sum_count), Nccl::maximum);
    nccl_.check(nccl_.group_end(), "a sum");
  }

  const Nccl& nccl_ = Nccl::load();
  const CudaDevice& device_;
  Nccl::Ranks ranks_ = nullptr;
};

/// It leaves the device's own streams alone, which go on without it if it is cancelled.
std::unique_ptr<StreamLink> open_link(const CudaDevice& device, int number, const Communicator& ranks,
                                      const std::string& key, const std::atomic<bool>& is_cancelled) {
  check(cudaSetDevice(number), "starting NCCL");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "starting NCCL");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_owner(stream, cudaStreamDestroy);
  Real* scratch = nullptr;
  check(cudaMalloc(&scratch, 2 * sizeof(Real)), "starting NCCL");
  const std::unique_ptr<Real, decltype(&cudaFree)> scratch_owner(scratch, cudaFree);

  auto link = std::make_unique<NcclLink>(device, ranks, key);
  link->greet_neighbours(ranks, stream, std::span<Real, 2>(scratch, 2), is_cancelled);
  return link;
}

}  // namespace

const Nccl& Nccl::load() {
  const char* const given = std::getenv("EDDYLINE_NCCL");
  const std::string file = given != nullptr && *given != '\0' ? given : "libnccl.so.2";
  if (file == "off") throw ComputationError("EDDYLINE_NCCL is off");
  static const Nccl library = open_library(file);
  return library;
}

void Nccl::check(Status status, std::string_view action) const {
  if (status == success) return;
  throw ComputationError("NCCL failed in " + std::string(action) + ": " + get_error_string(status),
                         "set NCCL_DEBUG=WARN to see why, or EDDYLINE_NCCL=off to use MPI");
}

}  // namespace cuda

LinkSteps nccl_link_steps(Device& device, const Communicator& ranks) {
  int number = 0;
  cudaDeviceProp properties{};
  cuda::check(cudaGetDevice(&number), "starting NCCL");
  cuda::check(cudaGetDeviceProperties(&properties, number), "starting NCCL");
  const auto& gpu = static_cast<const cuda::CudaDevice&>(device);
  LinkSteps steps;
  steps.device_identity.assign(properties.uuid.bytes, sizeof properties.uuid.bytes);
  steps.load = [] { cuda::Nccl::load(); };
  steps.make_key = [] {
    cuda::Nccl::Key key{};
    cuda::Nccl::load().check(cuda::Nccl::load().get_unique_id(&key), "starting");
    return std::string(key.begin(), key.end());
  };
  steps.open = [&gpu, number, ranks](const std::string& key, const std::atomic<bool>& is_cancelled) {
    return cuda::open_link(gpu, number, ranks, key, is_cancelled);
  };
  return steps;
}

}  // namespace eddyline
