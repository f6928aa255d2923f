eddyline_layer(core IN_LIBRARY PUBLIC fmt::fmt PRIVATE MPI::MPI_CXX TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
if(EDDYLINE_CUDA)
  target_compile_definitions(eddyline_core PUBLIC EDDYLINE_WITH_CUDA)
endif()
