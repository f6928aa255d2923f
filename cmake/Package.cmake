# The Debian package that `make package` writes.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME eddyline)
set(CPACK_PACKAGE_CONTACT "The Eddyline project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Large-eddy simulation on CPUs and GPUs")
set(CPACK_PACKAGE_DESCRIPTION "The program with its examples and manual, the pressure solver's library, and the C++ framework.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gmsh, libfmt-dev, paraview")
include(CPack)
