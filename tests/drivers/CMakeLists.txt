eddyline_tests(drivers LINK eddyline::vtk HDF5::HDF5 MPI::MPI_CXX ZLIB::ZLIB)
add_dependencies(test_drivers eddyline)
set_tests_properties(drivers PROPERTIES PROCESSORS 2)
