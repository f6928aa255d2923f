eddyline_layer(meshes PUBLIC eddyline::core PRIVATE eddyline::metis eddyline::vtk ZLIB::ZLIB)
