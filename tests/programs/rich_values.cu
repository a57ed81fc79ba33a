// Values of the rarer kinds, reached through a lambda and a recursive call. In thread t at STOP:
// bits == {t % 8, -(t % 16), t odd, 100000 + t}, either.whole == 0x3f800000, circle.id == t,
// circle.radius == t / 2.0, pair == {t, t + 0.5}, four == {t, 1, 2, 3}, brain == t, tiny == 1.5,
// halves == {t, -2}, huge == 2^64 + t, grid[r][c] == 10 * r + c + t, letter == 'a' + t % 26,
// mode == Mode::Fast, total == 3 * t, *to_shared == 2 * t, *to_local == t, *to_global == 1000 + t,
// *pinned == 77, head.next->value == 2, tally == 5, limits[2] == 30 and odd == NaN in thread 17.
// Each frame of `descend` has its own depth, from 3 down to 0, and kept == 100 * depth + t. Prints "ok".
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>

namespace shapes {
struct Shape {
  int id;
};
struct Circle : Shape {
  float radius;
};
__device__ int made = 9;
}  // namespace shapes

enum class Mode : signed char { Slow = -1, Fast = 2 };
struct Bits {
  unsigned low : 3;
  int negative : 5;
  bool flag : 1;
  unsigned wide : 20;
};
union Either {
  unsigned whole;
  float real;
};
template <class First, class Second>
class Pair {
 public:
  First first;
  Second second;
};
struct Node {
  int value;
  Node *next;
};
struct Settings {
  float scale;
  short offset;
  char name[6];
};

__managed__ int tally = 5;
__constant__ int limits[3] = {10, 20, 30};
__shared__ int common[64];

__device__ __noinline__ int inspect(int t, int &total, int *to_shared, int *to_global, int *pinned) {
  Bits bits = {unsigned(t % 8), -(t % 16), t % 2 == 1, unsigned(100000 + t)};
  Either either = {0x3f800000};
  shapes::Circle circle;
  circle.id = t;
  circle.radius = t / 2.0f;
  Pair<int, double> pair = {t, t + 0.5};
  float4 four = make_float4(t, 1, 2, 3);
  __nv_bfloat16 brain = __float2bfloat16(t);
  __nv_fp8_e4m3 tiny(1.5f);
  __half2 halves = __floats2half2_rn(t, -2);
  __int128 huge = ((__int128)1 << 64) + t;
  int grid[2][3] = {{t, t + 1, t + 2}, {t + 10, t + 11, t + 12}};
  char letter = 'a' + t % 26;
  bool even = t % 2 == 0;
  Mode mode = t < 1000 ? Mode::Fast : Mode::Slow;
  int *to_local = &grid[0][0];
  Node tail = {2, nullptr}, head = {1, &tail};
  float odd = t == 17 ? nanf("") : 2.0f * t;
  __syncthreads();
  total += bits.low + either.whole % 2 + circle.id + pair.first + four.x + float(brain);  // STOP
  total += float(tiny) + __low2float(halves) + int(huge) + letter + even + int(mode) + *to_local;
  return *to_shared + *to_global + *pinned + head.next->value + (odd > 0) + tally + limits[t % 3] + shapes::made;
}

__device__ __noinline__ int descend(int depth, int t, int *to_global, int *pinned) {
  int kept = 100 * depth + t;
  if (depth > 0) return descend(depth - 1, t, to_global, pinned) + kept;
  int total = 3 * t;
  return inspect(t, total, &common[t], to_global, pinned) + kept + total;
}

__global__ void survey(int *cells, int *pinned, Settings settings, char small) {
  int t = threadIdx.x;
  common[t] = 2 * t;
  cells[t] = 1000 + t;
  auto visit = [&](int depth) { return descend(depth, t, cells + t, pinned) + settings.offset; };
  int sum = visit(3);
  cells[t] = sum * settings.scale + small;
}

int main() {
  int *cells, *pinned;
  cudaMalloc(&cells, 64 * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 77;
  survey<<<1, 64>>>(cells, pinned, Settings{0.5f, -3, "hello"}, 'x');
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "failed");
}
