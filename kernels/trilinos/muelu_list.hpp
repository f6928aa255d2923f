/// MueLu's parameter list: what a user's asks of our cycle, and what MueLu is finally given.
#pragma once

#include <Teuchos_ParameterList.hpp>

#include "kernels/krylov/solver_settings.hpp"
#include "kernels/trilinos/xml_list.hpp"

namespace eddyline {

/// Whether the list names MueLu's factories one by one.
bool has_factory_layout(const Teuchos::ParameterList& list);

/// Checks a user's list and keeps it in `settings`, with its smoother or the reason that our kernels cannot run it.
void adopt_muelu_list(const XmlList& list, SolverSettings& settings);

/// The user's list or our own, without Amesos2 and without what needs coordinates if there are none.
Teuchos::ParameterList muelu_list_for(const SolverSettings& settings, bool has_coordinates);

/// Whether MueLu may read coordinates with this list. Carrying them down the levels costs time.
bool needs_coordinates(const Teuchos::ParameterList& list);

}  // namespace eddyline
