eddyline_tests(meshes RANKS 2 3 LINK nlohmann_json::nlohmann_json ZLIB::ZLIB)
