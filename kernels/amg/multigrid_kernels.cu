#include "kernels/amg/aggregation_kernels.hpp"
#include "kernels/amg/galerkin_product.cuh"
#include "kernels/amg/regroup_kernels.hpp"

namespace eddyline {

template <class T>
using LevelKernels = TypeList<FindScale<T>, ScaleOperator<T>, ScaleProlongation<T>, ScaleRestriction<T>,
                              FillRandomly<T>, PairProducts<T>>;

GPU_KERNELS(LevelKernels<float>, LevelKernels<double>);
GPU_KERNELS(FindStrongest, LinkStrongly, ElectRoots, SeatRoots, JoinRoots, ReopenGaps, JoinAggregates);
GPU_KERNELS(MeasureFromGhosts, NumberAggregates, MeasureGrowth, Regroup);
GPU_KERNELS(ListNearAggregates, CopyColumns, SmoothProlongation, ListFineRows, SortColumns, GalerkinProduct);

}  // namespace eddyline
