eddyline_layer(discretization IN_LIBRARY PUBLIC eddyline::kernels eddyline::meshes PRIVATE Eigen3::Eigen)
