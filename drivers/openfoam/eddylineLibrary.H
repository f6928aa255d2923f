/// Eddyline's C functions, from a library that is loaded apart from OpenFOAM's symbols. The two may have been built
/// with different MPIs, and each must call its own.
#pragma once

#include <dlfcn.h>
#include <eddyline/solver.h>

#include "error.H"

namespace Foam {

class EddylineLibrary {
  void* handle_ = open();

  static void* open() {
    void* handle = dlopen(EDDYLINE_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (handle == nullptr) FatalErrorInFunction << "Cannot load Eddyline: " << dlerror() << exit(FatalError);
    return handle;
  }

 public:
#define EDDYLINE_FUNCTION(name) \
  decltype(&eddyline_##name) name = reinterpret_cast<decltype(&eddyline_##name)>(dlsym(handle_, "eddyline_" #name))
  EDDYLINE_FUNCTION(last_error);
  EDDYLINE_FUNCTION(shares_mpi);
  EDDYLINE_FUNCTION(create);
  EDDYLINE_FUNCTION(destroy);
  EDDYLINE_FUNCTION(set_ldu);
  EDDYLINE_FUNCTION(update_ldu);
  EDDYLINE_FUNCTION(solve);
  EDDYLINE_FUNCTION(dump);
#undef EDDYLINE_FUNCTION

  static const EddylineLibrary& get() {
    static const EddylineLibrary library;
    return library;
  }
};

}  // namespace Foam
