add_subdirectory(solver_api)

# Cases, the simulation and its results are a library. The commands, the benchmarks and the estimate are built on it.
eddyline_layer(simulation FOLDERS case io grids report simulation
  PUBLIC eddyline::discretization nlohmann_json::nlohmann_json
  PRIVATE HDF5::HDF5 MPI::MPI_CXX eddyline::vtk Eigen3::Eigen PNG::PNG)
eddyline_layer(drivers FOLDERS estimate examples bench cli EXCLUDE cli/main.cpp cli/allocation.cpp
  PUBLIC eddyline::simulation eddyline::solver_api PRIVATE MPI::MPI_CXX Eigen3::Eigen ${CMAKE_DL_LIBS})

include(${PROJECT_SOURCE_DIR}/cmake/Examples.cmake)
eddyline_embed_examples(eddyline_drivers)

add_executable(eddyline cli/main.cpp cli/allocation.cpp)
eddyline_compile_options(eddyline)
target_link_libraries(eddyline PRIVATE eddyline::drivers CLI11::CLI11)
target_compile_definitions(eddyline PRIVATE EDDYLINE_VERSION="${PROJECT_VERSION}")

# No time is spent in this layer, and it compiles much faster so.
foreach(library IN ITEMS eddyline_simulation eddyline_drivers)
  target_compile_options(${library} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
endforeach()
target_compile_options(eddyline PRIVATE -O0)
