eddyline_tests(discretization RANKS 2 3 LINK Eigen3::Eigen)
