eddyline_layer(discretization PUBLIC eddyline::kernels eddyline::meshes)
