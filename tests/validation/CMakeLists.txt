# Minutes of runs against published values, so not a part of ctest. They need Gmsh.
add_executable(validate EXCLUDE_FROM_ALL block_validation.cpp cavity_validation.cpp cylinder_validation.cpp
  taylor_green_validation.cpp two_phase_validation.cpp)
eddyline_group_by_folder(validate)
target_link_libraries(validate PRIVATE test_main eddyline::drivers)
