eddyline_layer(kernels IN_LIBRARY PUBLIC eddyline::core PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json pugixml::pugixml)
target_link_libraries(eddyline_kernels_trilinos PRIVATE pugixml::pugixml)
