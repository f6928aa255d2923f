eddyline_tests(core RANKS 2 3)
