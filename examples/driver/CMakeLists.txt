# A driver of one's own, on an installed Eddyline or on one that is fetched and built with it:
#
#     cmake -B build [-DCMAKE_PREFIX_PATH=INSTALLATION | -DEDDYLINE_URL=GIT_URL] && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(Heat CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(EDDYLINE_URL)
  include(FetchContent)
  FetchContent_Declare(Eddyline GIT_REPOSITORY ${EDDYLINE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Eddyline)
  set_property(DIRECTORY ${eddyline_SOURCE_DIR} PROPERTY EXCLUDE_FROM_ALL ON)
else()
  find_package(Eddyline 0.1 REQUIRED COMPONENTS framework)
endif()

# If Eddyline has its GPU back end, each kernel of the driver needs compiling for it too.
get_target_property(has_cuda Eddyline::framework EDDYLINE_CUDA)
if(has_cuda)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin REQUIRED)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real CACHE STRING "")
  enable_language(CUDA)
  set(gpu_sources heat_kernel.cu)
endif()

add_executable(heat heat.cpp ${gpu_sources})
target_link_libraries(heat PRIVATE Eddyline::framework)
