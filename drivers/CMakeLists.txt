add_subdirectory(api)
file(GLOB api_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} api/*.cpp)

eddyline_layer(drivers EXCLUDE main.cpp ${api_sources}
  PUBLIC eddyline::discretization eddyline::api nlohmann_json::nlohmann_json
  PRIVATE tomlplusplus::tomlplusplus muparser::muparser HDF5::HDF5 MPI::MPI_CXX eddyline::vtk Eigen3::Eigen
          PNG::PNG ${CMAKE_DL_LIBS})

include(${PROJECT_SOURCE_DIR}/cmake/Examples.cmake)
eddyline_embed_examples(eddyline_drivers)

add_executable(eddyline main.cpp)
eddyline_compile_options(eddyline)
target_link_libraries(eddyline PRIVATE eddyline::drivers CLI11::CLI11)
target_compile_definitions(eddyline PRIVATE EDDYLINE_VERSION="${PROJECT_VERSION}")

# No time is spent in this layer, and it compiles much faster so.
target_compile_options(eddyline_drivers PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
target_compile_options(eddyline PRIVATE -O0)
