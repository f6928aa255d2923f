#include "drivers/bench/cusparse_peer.hpp"

#if __has_include(<cusparse.h>)

#include <cusparse.h>
#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/device/cuda/cuda_device.cuh"
#include "core/error.hpp"
#include "core/memory/array.hpp"

/// A function of the library, with the type that its header declares.
#define CUSPARSE(function) reinterpret_cast<decltype(&function)>(symbol(#function))

namespace eddyline {
namespace {

constexpr int slice_height = 32;

/// Null if it is not installed.
void* library() {
  static void* const loaded = dlopen(("libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR)).c_str(), RTLD_NOW);
  return loaded;
}

void* symbol(const char* name) {
  void* address = dlsym(library(), name);
  if (address == nullptr) throw ComputationError(std::string("the installed cuSPARSE lacks ") + name);
  return address;
}

void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw ComputationError(std::string("cuSPARSE failed: ") + CUSPARSE(cusparseGetErrorString)(status));
}

/// The three arrays of either format.
struct HostArrays {
  std::vector<Offset> offsets{0};
  std::vector<Index> columns;
  std::vector<Real> values;
};

HostArrays sorted_csr(const CsrMatrix& matrix) {
  HostArrays csr{.offsets = matrix.row_start};
  std::vector<std::pair<Index, Real>> entries;
  for (Index row = 0; row < matrix.rows(); ++row) {
    entries.clear();
    for (Offset k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      entries.emplace_back(matrix.column[k], matrix.value[k]);
    }
    std::sort(entries.begin(), entries.end());
    for (const auto& [column, value] : entries) {
      csr.columns.push_back(column);
      csr.values.push_back(value);
    }
  }
  return csr;
}

/// Slot after slot in each slice; padding has the column -1.
HostArrays sliced(const HostArrays& csr) {
  const auto rows = static_cast<Index>(csr.offsets.size()) - 1;
  HostArrays sell;
  for (Index first = 0; first < rows; first += slice_height) {
    const Index end = std::min(first + slice_height, rows);
    Offset width = 0;
    for (Index row = first; row < end; ++row) width = std::max(width, csr.offsets[row + 1] - csr.offsets[row]);
    const Offset start = sell.offsets.back();
    sell.offsets.push_back(start + width * slice_height);
    sell.columns.resize(sell.offsets.back(), -1);
    sell.values.resize(sell.offsets.back(), 0);
    for (Index row = first; row < end; ++row) {
      for (Offset k = csr.offsets[row]; k < csr.offsets[row + 1]; ++k) {
        const Offset at = start + (k - csr.offsets[row]) * slice_height + (row - first);
        sell.columns[at] = csr.columns[k];
        sell.values[at] = csr.values[k];
      }
    }
  }
  return sell;
}

class Product {
 public:
  Product(Device& device, const HostArrays& host, Index rows, Offset entries, CusparseFormat format)
      : offsets_(device, std::vector<Index>(host.offsets.begin(), host.offsets.end())),
        columns_(device, host.columns),
        values_(device, host.values),
        first_vectors_(device, rows, 2) {
    check(CUSPARSE(cusparseCreate)(&handle_));
    check(CUSPARSE(cusparseSetStream)(handle_, static_cast<cuda::CudaDevice&>(device).handle(Stream::main)));
    if (format == CusparseFormat::csr) {
      check(CUSPARSE(cusparseCreateCsr)(&A_, rows, rows, entries, offsets_.data(), columns_.data(), values_.data(),
                                        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    } else {
      check(CUSPARSE(cusparseCreateSlicedEll)(&A_, rows, rows, entries, values_.size(), slice_height, offsets_.data(),
                                              columns_.data(), values_.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                              CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    }
    check(CUSPARSE(cusparseCreateDnVec)(&x_, rows, first_vectors_.view().component(0).data, CUDA_R_64F));
    check(CUSPARSE(cusparseCreateDnVec)(&y_, rows, first_vectors_.view().component(1).data, CUDA_R_64F));

    std::size_t bytes = 0;
    check(with_operands(CUSPARSE(cusparseSpMV_bufferSize), &bytes));
    buffer_ = Array<std::byte>(device, static_cast<Offset>(bytes));
    if (format == CusparseFormat::csr) check(with_operands(CUSPARSE(cusparseSpMV_preprocess), buffer_.data()));
  }
  ~Product() {
    destroy_vector_(x_);
    destroy_vector_(y_);
    destroy_matrix_(A_);
    destroy_(handle_);
  }

  void multiply(const Real* x, Real* y) {
    check(set_values_(x_, const_cast<Real*>(x)));
    check(set_values_(y_, y));
    check(with_operands(spmv_, buffer_.data()));
  }

 private:
  /// The three calls for y = 1 A x + 0 y differ in their last argument alone.
  template <class Function, class Last>
  cusparseStatus_t with_operands(Function function, Last last) {
    const Real one = 1;
    const Real zero = 0;
    return function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, A_, x_, &zero, y_, CUDA_R_64F,
                    CUSPARSE_SPMV_ALG_DEFAULT, last);
  }

  decltype(&cusparseSpMV) spmv_ = CUSPARSE(cusparseSpMV);
  decltype(&cusparseDnVecSetValues) set_values_ = CUSPARSE(cusparseDnVecSetValues);
  decltype(&cusparseDestroyDnVec) destroy_vector_ = CUSPARSE(cusparseDestroyDnVec);
  decltype(&cusparseDestroySpMat) destroy_matrix_ = CUSPARSE(cusparseDestroySpMat);
  decltype(&cusparseDestroy) destroy_ = CUSPARSE(cusparseDestroy);

  Array<Index> offsets_;
  Array<Index> columns_;
  Array<Real> values_;
  Field<Real> first_vectors_;  ///< What the descriptors point to until the first product.
  Array<std::byte> buffer_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t A_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
};

}  // namespace

CusparseProduct cusparse_product(Device& device, const CsrMatrix& matrix, CusparseFormat format) {
  if (library() == nullptr) return {};
  const HostArrays host = format == CusparseFormat::csr ? sorted_csr(matrix) : sliced(sorted_csr(matrix));
  if (host.offsets.back() > std::numeric_limits<Index>::max()) return {};
  const auto product = std::make_shared<Product>(device, host, matrix.rows(), matrix.entries(), format);
  const std::size_t bytes = matrix.entries() * (sizeof(Real) + sizeof(Index)) + host.offsets.size() * sizeof(Index) +
                            matrix.rows() * 2 * sizeof(Real);
  return {[product](const Real* x, Real* y) { product->multiply(x, y); }, static_cast<double>(bytes)};
}

}  // namespace eddyline

#else

eddyline::CusparseProduct eddyline::cusparse_product(Device&, const CsrMatrix&, CusparseFormat) { return {}; }

#endif
