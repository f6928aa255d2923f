/// All the kernels on `Faces`.
#pragma once

#include "discretization/les/budget_kernel.hpp"
#include "discretization/les/dynamic_kernels.hpp"
#include "discretization/les/scalar_cell_kernels.hpp"

/// For a .cu file.
#define GPU_FACE_KERNELS(Faces)                       \
  GPU_KERNEL(GermanoProducts<Faces>);                 \
  GPU_KERNEL(DynamicViscosity<Faces>);                \
  GPU_KERNEL(FindRoughness<Faces, 1>);                \
  GPU_KERNEL(FindRoughness<Faces, Faces::dimension>); \
  GPU_KERNEL(AddUpwinding<Faces>);                    \
  GPU_KERNEL(SumEnergyRates<Faces>);                  \
  GPU_KERNEL(AdvanceScalar<Faces>);                   \
  GPU_KERNEL(ScalarRates<Faces>)
