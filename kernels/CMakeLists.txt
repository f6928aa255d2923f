eddyline_layer(kernels PUBLIC eddyline::core PRIVATE Eigen3::Eigen)
