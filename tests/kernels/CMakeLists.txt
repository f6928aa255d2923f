eddyline_tests(kernels RANKS 2 3)
