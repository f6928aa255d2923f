eddyline_tests(discretization RANKS 2 3)
