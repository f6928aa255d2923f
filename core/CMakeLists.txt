eddyline_layer(core PUBLIC fmt::fmt PRIVATE MPI::MPI_CXX)
if(EDDYLINE_CUDA)
  target_compile_definitions(eddyline_core PUBLIC EDDYLINE_WITH_CUDA)
endif()
