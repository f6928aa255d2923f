# The solver for other programs. Ours links it statically, and the shared library shows its C functions alone.

eddyline_layer(solver_api IN_LIBRARY PUBLIC eddyline::kernels PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(eddyline_solver_api PUBLIC include)
target_compile_definitions(eddyline_solver_api PRIVATE EDDYLINE_VERSION="${PROJECT_VERSION}")
target_compile_options(eddyline_solver_api PRIVATE $<$<CONFIG:Release>:-O1>)

add_library(eddyline_solver SHARED $<TARGET_OBJECTS:eddyline_solver_api>)
add_library(Eddyline::solver ALIAS eddyline_solver)
target_link_libraries(eddyline_solver PRIVATE eddyline::kernels)
target_include_directories(eddyline_solver INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_options(eddyline_solver PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(eddyline_solver PROPERTIES OUTPUT_NAME eddyline EXPORT_NAME solver VERSION ${PROJECT_VERSION}
  SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH_USE_LINK_PATH ON)
