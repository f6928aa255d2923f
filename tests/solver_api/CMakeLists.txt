eddyline_tests(solver_api RANKS 4 LINK nlohmann_json::nlohmann_json)
add_dependencies(test_solver_api eddyline eddyline_solver)

add_test(NAME installation COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use-installed ${PROJECT_BINARY_DIR})
