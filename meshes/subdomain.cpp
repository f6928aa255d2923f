#include "meshes/subdomain.hpp"
