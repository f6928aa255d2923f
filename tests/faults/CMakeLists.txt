# Damaged files, killed runs and full disks. EDDYLINE_EFFORT multiplies the trials.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_faults ${sources})
eddyline_group_by_folder(test_faults)
target_link_libraries(test_faults PRIVATE test_main eddyline::drivers ZLIB::ZLIB)
add_dependencies(test_faults eddyline)
add_test(NAME faults COMMAND test_faults --gtest_brief=1)
# New memory is filled with rubbish, so that a library's path of failure cannot get by on the zeros that it often holds.
set_tests_properties(faults PROPERTIES
  PROCESSORS 2 ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=85)
add_test(NAME configuration COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/misconfigure)
