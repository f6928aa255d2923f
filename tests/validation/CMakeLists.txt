# Long runs against published values, so not a part of ctest. They write docs/validation.md, and some need Gmsh.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(validate EXCLUDE_FROM_ALL ${sources})
eddyline_group_by_folder(validate)
target_link_libraries(validate PRIVATE test_main eddyline::drivers)
add_dependencies(validate eddyline)
