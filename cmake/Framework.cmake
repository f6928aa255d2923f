# Eddyline::framework: the four lower layers as one shared library, for drivers of other projects.

add_library(eddyline_framework SHARED)
add_library(Eddyline::framework ALIAS eddyline_framework)
foreach(layer IN ITEMS core kernels meshes discretization)
  target_sources(eddyline_framework PRIVATE $<TARGET_OBJECTS:eddyline_${layer}>)
endforeach()
target_link_libraries(eddyline_framework PUBLIC fmt::fmt PRIVATE eddyline::discretization)
target_link_options(eddyline_framework PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
target_include_directories(eddyline_framework INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(eddyline_framework INTERFACE cxx_std_20)
target_compile_definitions(eddyline_framework INTERFACE $<$<BOOL:${EDDYLINE_CUDA}>:EDDYLINE_WITH_CUDA>)
target_compile_options(eddyline_framework INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${EDDYLINE_CXX_OPTIONS};-Wno-psabi>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
# Its headers hold code, so a driver is built anew for each release.
set_target_properties(eddyline_framework PROPERTIES EXPORT_NAME framework VERSION ${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH_USE_LINK_PATH ON
  EDDYLINE_CUDA ${EDDYLINE_CUDA} EXPORT_PROPERTIES EDDYLINE_CUDA)
