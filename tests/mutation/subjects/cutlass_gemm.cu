// CUTLASS's warp-specialised GEMM for sm_90, on one column of tiles. Its bugs are planted in the library.
#include <cutlass/cutlass.h>

#include <cute/tensor.hpp>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

#include "harness.cuh"

constexpr int TILE_M = 64, TILE_N = ${tile_n}, TILE_K = 64, STAGES = ${stages};
constexpr int M = ${blocks} * TILE_M, N = TILE_N, K = ${tiles} * TILE_K;

using Half = cutlass::half_t;
using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;
using Tile = cute::Shape<cute::Int<TILE_M>, cute::Int<TILE_N>, cute::Int<TILE_K>>;
using Alone = cute::Shape<cute::_1, cute::_1, cute::_1>;
using Hopper = cutlass::arch::Sm90;
using TensorCores = cutlass::arch::OpClassTensorOp;

using Mainloop = cutlass::gemm::collective::CollectiveBuilder<
    Hopper, TensorCores, Half, Rows, 8, Half, Columns, 8, float, Tile, Alone,
    cutlass::gemm::collective::StageCount<STAGES>, cutlass::gemm::KernelTmaWarpSpecialized>::CollectiveOp;
using Epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    Hopper, TensorCores, Tile, Alone, cutlass::epilogue::collective::EpilogueTileAuto, float, float, float, Rows, 4,
    float, Rows, 4, cutlass::epilogue::NoSmemWarpSpecialized>::CollectiveOp;
using Kernel = cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Mainloop, Epilogue>;
using Gemm = cutlass::gemm::device::GemmUniversalAdapter<Kernel>;

// The strides of a packed matrix whose second index runs fastest.
template <class Stride> Stride packed(int length) {
  Stride stride{};
  cute::get<0>(stride) = length;
  return stride;
}

int main() {
  start();
  const std::vector<int> numbers = scattered((M + N) * K, 7);
  Half *left = upload(std::vector<Half>(numbers.begin(), numbers.end())), *right = left + M * K;
  float *product = zeros<float>(M * N);  // @product
  const Gemm::Arguments arguments{       // @arguments
      cutlass::gemm::GemmUniversalMode::kGemm,
      {M, N, K},
      {left, packed<Kernel::StrideA>(K), right, packed<Kernel::StrideB>(K)},
      {{1.0f, 0.0f}, product, packed<Kernel::StrideC>(N), product, packed<Kernel::StrideD>(N)}};
  Gemm gemm;
  const cutlass::Status status = gemm.run(arguments);
  if (status == cutlass::Status::kSuccess) return finish();
  fprintf(stderr, "subject: %s\n", cutlassGetStatusString(status));
  return 1;
}
