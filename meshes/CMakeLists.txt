eddyline_layer(meshes IN_LIBRARY PUBLIC eddyline::core PRIVATE eddyline::metis eddyline::vtk)
