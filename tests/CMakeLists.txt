# One test program a layer. Suites whose name ends in "OnRanks" also run on two and three ranks.

find_package(GTest REQUIRED)
set(EDDYLINE_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Public meshes and reference data. The tests that need them are skipped if the folder is absent.")

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC eddyline::core GTest::gtest GTest::gmock)
target_compile_definitions(test_main PRIVATE
  EDDYLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" EDDYLINE_SHARED_DIR="${EDDYLINE_SHARED_DIR}")
target_compile_options(test_main PUBLIC -O1 -Wno-psabi)

function(eddyline_tests layer)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "RANKS;LINK")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${layer} ${sources})
  eddyline_group_by_folder(test_${layer})
  target_link_libraries(test_${layer} PRIVATE test_main eddyline::${layer} ${ARG_LINK})
  add_test(NAME ${layer} COMMAND test_${layer} --gtest_brief=1)
  foreach(ranks IN LISTS ARG_RANKS)
    set(name ${layer}_on_${ranks}_ranks)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} --oversubscribe -n ${ranks} $<TARGET_FILE:test_${layer}>
                                  --gtest_filter=*OnRanks* --gtest_brief=1)
    set(own_folder OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/${name})
    set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks} TIMEOUT 600
      ENVIRONMENT "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;${own_folder}")
  endforeach()
endfunction()

foreach(folder IN ITEMS core kernels meshes discretization drivers solver_api faults validation)
  add_subdirectory(${folder})
endforeach()
