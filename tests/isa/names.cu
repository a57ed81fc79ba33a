// Kernels for test_names.c. Each stores what its expressions come to, and then faults. A line that ends in "known" has
// one that gputui must work out there, and one that ends in "unknown" has one for which it must give no value.
#define SIDE 12
#define TWICE (2 * SIDE)
#ifndef GIVEN
#define GIVEN 3
#endif
#define BUMP(x) \
  do {          \
    (x) += 2;   \
  } while (0)

constexpr int stride = 1 << 3;
namespace first { constexpr int twin = 1; }
namespace second { constexpr int twin = 2; }
using Seen = volatile long long *;

__device__ void grow(int &value) { value *= 3; }
__device__ int thrice(int value) { return 3 * value; }
struct Counter {
  __device__ void add(int &to) const { to += 5; }
};

extern "C" __global__ void indices(Seen seen, volatile int *wild, int n, float scale) {
  const int row = blockIdx.y * SIDE + threadIdx.y + n, column = row % 5;
  unsigned wrapped = column - 100;
  size_t far = static_cast<size_t>(row) * 3000000000u;
  auto chosen = n > 3 ? TWICE : stride;
  long long least = min(row, /* a comment, with a comma */ 9) + max(-1, column);
  short narrow = n * 10000;
  bool is_late = n >= 7 && !threadIdx.x;
  float step = scale * 2.5e-1f;
  int whole = int(step * 8);
  seen[0] = row;      // known
  seen[1] = column;   // known
  seen[2] = wrapped;  // known
  seen[3] = far;      // known
  seen[4] = chosen;   // known
  seen[5] = least;    // known
  seen[6] = narrow;   // known
  seen[7] = is_late;  // known
  seen[8] = whole;    // known
  seen[9] = n;        // known
  *wild = 1;
}

extern "C" __global__ void changes(Seen seen, volatile int *wild, int n, int moved) {
  int assigned = n, counted = n, passed = n, pointed = n, aliased = n, in_macro = n, in_asm = n, in_method = n;
  int captured = n, copied = n, after = assigned + 1, early = moved;
  assigned *= 2;
  ++counted;
  grow(passed);
  int *pointer = &pointed;
  *pointer = 1;
  int &alias = aliased;
  alias = 2;
  BUMP(in_macro);
  asm("add.s32 %0, %0, 4;" : "+r"(in_asm));
  Counter().add(in_method);
  [&] { captured = 9; }();
  moved -= thrice(copied);
  seen[0] = assigned;   // unknown
  seen[1] = counted;    // unknown
  seen[2] = passed;     // unknown
  seen[3] = pointed;    // unknown
  seen[4] = aliased;    // unknown
  seen[5] = in_macro;   // unknown
  seen[6] = in_asm;     // unknown
  seen[7] = in_method;  // unknown
  seen[8] = captured;   // unknown
  seen[9] = after;      // unknown
  seen[10] = moved;     // unknown
  seen[11] = early;     // unknown
  seen[12] = copied;    // known
  *wild = 1;
}

extern "C" __global__ void scopes(Seen seen, volatile int *wild, int n) {
  using namespace first;
  const int hidden = 1, outer = n + 1;
  int sum = 0, given = GIVEN, which = twin;
#ifdef NEVER
  int either = 1;
#else
  int either = 2;
#endif
  if (n < 0) {
    const int gone = 5;
    sum += gone;
  }
  for (int i = 0; i < n; i++) {
    const int hidden = outer * 2, gone = 6, each = i * 2;
    sum += each;
    if (i == 3) {
      seen[0] = hidden;  // known
      seen[1] = gone;    // known
      seen[2] = outer;   // known
      seen[3] = each;    // unknown
      seen[4] = sum;     // unknown
      seen[5] = either;  // unknown
      seen[6] = given;   // unknown
      seen[7] = which;   // unknown
      *wild = 1;
    }
  }
}

extern "C" __global__ void loads(Seen seen, volatile int *wild, const int *__restrict__ table, int *only_read, int *both) {
  const int *row = table + 4;
  int looked_up = row[1], chained = table[looked_up % 8], plain = only_read[2];
  int before = both[0], through = *(int *)both;
  int *place = &both[3];
  int behind = *place;
  both[0] = both[3] = -1;
  seen[0] = looked_up;            // known
  seen[1] = chained;              // known
  seen[2] = plain;                // known
  seen[3] = (long long)place;     // known
  seen[4] = before;               // unknown
  seen[5] = through;              // unknown
  seen[6] = behind;               // unknown
  *wild = 1;
}

extern "C" __global__ void in_place(Seen seen, volatile int *wild, const int *in, int *out) {
  int old = in[1];
  out[1] = old + 1;
  seen[0] = old;  // known
  *wild = 1;
}

template <class T, int Rows>
__global__ void
shapes(Seen seen, volatile int *wild,
       int n) {
  constexpr int columns = Rows + 1;
  __shared__ char flags[3];
  __shared__ T tile[Rows][columns], spare[SIDE];
  __shared__ short padded[GIVEN][2];
  __shared__ double total;
  volatile char *flag = flags;
  flag[n % 3] = 7;
  *(volatile T *)&tile[n % Rows][2] = 41;
  *(volatile T *)&spare[n] = 42;
  *(volatile short *)&padded[n % 3][1] = 43;
  *(volatile double *)&total = 44;
  seen[0] = flags[n % 3];       // known
  seen[1] = tile[n % 4][2];     // known
  seen[2] = spare[n];           // known
  seen[3] = padded[n % 3][1];   // known
  seen[4] = total;              // known
  seen[5] = sizeof(tile[0]);    // known
  seen[6] = columns;            // known
  *wild = 1;
}
template __global__ void shapes<long long, 4>(Seen, volatile int *, int);
