// clang-format off
// For test_line_terms.c. A comment "=> ..." lists all that is shown at a stop on its line: each term with how
// many lines above it stands.
struct Point { float x, y; };
__device__ int counter;
__device__ __noinline__ int use(int x) { return x + counter; }
__device__ __noinline__ void fill(int *to) { *to = 4; }

__global__ void unassigned(int *out, int n) {
  int late;
  int maybe;
  if (n) maybe = 1;
  out[0] = maybe + late;  // => out n^1 out^4 n^4
  late = 2;
  out[1] = late;  // => out late late^1 out^2 out[0]^2 n^3 n^6
}

__global__ void both_branches(int *out, int n) {
  int one, two;
  if (n) one = 1;
  else one = 2;
  if (n > 1)
    two = 1;
  else
    two = 2;
  use(one + two);  // => one two two^1 two^3 n^4 one^5 n^6 out^8 n^8
}

__global__ void through_its_address() {
  int x;
  int *p = &x;
  use(1);  // => p^1
  fill(&x);
  use(x);  // => x x^1 p^3
}

__global__ void shadowed(int i) {
  use(i);
  for (int i = 0; i < 3; i++) use(i);
  {
    int i = 5;
    use(i);  // => i i^1
  }
  use(2);  // => nothing
}

__global__ void lambda(int t) {
  auto twice = [](int t) { return 2 * t; }; use(3);
  use(1);  // => twice^1 t^2
}

__global__ void changed_since(const int *next) {
  int i = 1;
  int first = next[i];
  i = next[i];
  use(first);  // => first i^1 next^1 first^2 next^2 next^4
}

__global__ void after_a_loop(int *out) {
  int i;
  for (i = 0; i < 4; i++)
    out[i] = 1;
  use(0);  // => out^1 i^2
}

__global__ void passed_over(int *out, int n) {
  if (n) out[n] = 1;
  if (n > 4)
    out[4] = 2;
  use(0);  // => out^1 n^2 n^3 n^4
}

__global__ void side_effects(int *in, int i) {
  use(in[i++] + in[use(1)] + (&in[2] - in) /* in[3] */ + sizeof("in[4]"));  // => in i in^1 i^1
}

__global__ void paths(Point *points, const int *index, int *flag) {
  __shared__ int cells[4];
  int slot = threadIdx.x;
  cells[slot] = points[index[slot]].x + points->y + *flag + counter;  // => slot points index index[slot] points[index[slot]].x points->y flag *flag counter slot^1 points^3 index^3 flag^3
}

__global__ void unfinished(int n) {
  int sum = use(n) +
            use(2 * n);  // => n n^1 n^2
  for (int k = 0; k < sum; k++)  // => sum n^1 sum^2 n^2 n^3
    use(k);  // => k k^1 sum^1 n^2 sum^3 n^3 n^4
}
