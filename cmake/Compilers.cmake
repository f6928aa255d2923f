# Languages, instruction sets and warnings.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
option(CMAKE_UNITY_BUILD "Compile the sources of each folder as one unit" ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# AVX2 where this machine has it, but never "native": the program is often built on one machine and run on another.
include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" EDDYLINE_HOST_HAS_AVX2)
if(EDDYLINE_HOST_HAS_AVX2)
  set(default_arch x86-64-v3)
endif()
set(EDDYLINE_CPU_ARCH "${default_arch}" CACHE STRING "The value of -march; empty for the compiler's default")

set(EDDYLINE_CXX_OPTIONS -fno-math-errno -ffp-contract=fast)
if(EDDYLINE_CPU_ARCH)
  list(APPEND EDDYLINE_CXX_OPTIONS -march=${EDDYLINE_CPU_ARCH})
endif()

set(EDDYLINE_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wno-psabi -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND EDDYLINE_WARNINGS -Wno-restrict)  # g++ 12 raises it, falsely, on "text" + std::string.
endif()
if(EDDYLINE_WERROR)
  list(APPEND EDDYLINE_WARNINGS -Werror)
  set(EDDYLINE_CUDA_WARNINGS --Werror=all-warnings)
endif()

if(EDDYLINE_CUDA)
  # nvcc finds its headers from its own path, so take the toolkit's copy before any link to it.
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      # Machine code for the H100; the driver compiles the PTX for any other card from Turing on.
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
    endif()
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    set(CMAKE_CUDA_STANDARD 20)
    enable_language(CUDA)  # This compiles for each architecture, and names one that nvcc lacks.
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
      message(FATAL_ERROR "nvcc ${CMAKE_CUDA_COMPILER_VERSION} lacks C++20. Install CUDA 12 or later, or set EDDYLINE_CUDA=OFF.")
    endif()
    if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know nvcc's flag for C++20.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    message(STATUS "GPU back end: CUDA ${CMAKE_CUDA_COMPILER_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
  else()
    message(STATUS "GPU back end: none, since nvcc was not found")
    set(EDDYLINE_CUDA OFF)
  endif()
endif()
