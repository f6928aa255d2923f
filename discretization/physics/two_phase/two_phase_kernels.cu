#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/physics/two_phase/cut_inertia_kernels.hpp"
#include "discretization/physics/two_phase/interpolation_kernels.hpp"
#include "discretization/physics/two_phase/leapfrog_kernels.hpp"
#include "discretization/physics/two_phase/mixture_kernels.hpp"
#include "discretization/physics/two_phase/net_tension_kernels.hpp"
#include "discretization/physics/two_phase/redistribution_kernels.hpp"
#include "discretization/physics/two_phase/sweep_kernels.hpp"
#include "discretization/physics/two_phase/viscous_kernels.hpp"

namespace eddyline {

namespace blocks {

template <int D, int Axis>
using SweepKernels = TypeList<SweepFaces<D, Axis>, SweepCells<D, Axis>>;

template <int D>
using TwoPhaseKernels =
    TypeList<SweepKernels<D, 0>, SweepKernels<D, 1>, SweepOpenFaces<D>, LiquidBalance<D>, ConvectCutCells<D>,
             AccelerateCutCells<D>, OfferLiquid<D>, DivideLiquid<D>, ReceiveLiquid<D>, SumSliceTension<D>,
             SumLeafTension<D>, CorrectTension<D>, HalfKick<D>, FollowTransport<D>, Synchronise<D>, HalveCells<D>,
             JoinHalves<D>, InterfacePotential<D>, FaceMixture<D>, InterfaceForce<D>, Weigh<D>, PhaseSums<D>,
             WholePressure<D>, FaceWeight<D>, MarkInterface<D>, InterfaceNormals<D>, MixtureGradient<D>,
             SetGradientGhosts<D>, MixtureStress<D>, MixtureDiffusion<D>, MixtureBounds<D>>;

}  // namespace blocks

GPU_KERNELS(blocks::TwoPhaseKernels<2>, blocks::TwoPhaseKernels<3>, blocks::SweepKernels<3, 2>, blocks::Fluidity,
            blocks::SettleLiquid, blocks::PressSubmergedFaces);

}  // namespace eddyline
