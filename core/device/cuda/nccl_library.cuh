/// The few functions of NCCL 2 that we call. The library is loaded when it is first needed, so that neither the build
/// nor a run on one GPU depends on it. The types and numbers are those of nccl.h.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <string>
#include <string_view>

namespace eddyline::cuda {

struct Nccl {
  using Ranks = struct OpaqueRanks*;  ///< ncclComm_t
  using Key = std::array<char, 128>;  ///< ncclUniqueId
  enum Status : int { success = 0 };
  enum Type : int { byte = 1, float64 = 8 };
  enum Operation : int { sum = 0, maximum = 2 };

  /// Throws `ComputationError` if it is absent, too old or turned off.
  static const Nccl& load();
  /// Throws `ComputationError` unless `status` is success.
  void check(Status status, std::string_view action) const;

  std::string name;  ///< With its version.
  Status (*get_version)(int*);
  const char* (*get_error_string)(Status);
  Status (*get_unique_id)(Key*);
  Status (*comm_init_rank)(Ranks*, int size, Key, int rank);
  Status (*comm_destroy)(Ranks);
  Status (*comm_abort)(Ranks);
  Status (*group_start)();
  Status (*group_end)();
  Status (*send)(const void*, std::size_t count, Type, int to_rank, Ranks, cudaStream_t);
  Status (*recv)(void*, std::size_t count, Type, int from_rank, Ranks, cudaStream_t);
  Status (*all_reduce)(const void* from, void* to, std::size_t count, Type, Operation, Ranks, cudaStream_t);
};

}  // namespace eddyline::cuda
