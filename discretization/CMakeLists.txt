eddyline_layer(discretization IN_LIBRARY PUBLIC eddyline::kernels eddyline::meshes
  PRIVATE Eigen3::Eigen tomlplusplus::tomlplusplus)

# FOLDER.inc includes every header of an extension point, so that a new kind needs only its place in the list.
foreach(folder IN ITEMS boundaries/kinds sources/kinds monitors/kinds subgrid/models)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.hpp)
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" includes ${headers})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/discretization/${folder}.inc CONTENT "${includes}")
endforeach()
target_include_directories(eddyline_discretization PUBLIC ${PROJECT_BINARY_DIR}/generated)

# The files of sources and monitors hold their kernels and their messages. Under nvcc, fmt 9 turns off the constexpr
# functions that it needs in C++20.
target_compile_definitions(eddyline_discretization PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
