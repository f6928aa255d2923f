eddyline_layer(discretization PUBLIC eddyline::kernels eddyline::meshes PRIVATE Eigen3::Eigen)
