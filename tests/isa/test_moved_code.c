// Code that the compiler has moved to the end of its function keeps the lines of the place that it came from.
#include "backend/isa/divergent_path.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/module_reader.h"
#include "backend/symbols/places.h"
#include "tests/isa/compiled.h"
#include "tests/support/fixtures.h"

enum { FIRST_CALL = 7, SECOND_CALL = 11 };

static const char source[] =
    "__device__ __forceinline__ float swap(float v) { return __shfl_xor_sync(~0u, v, 1); }\n"
    "__global__ void exchange(float *x, int n) {\n"
    "  float v = x[threadIdx.x];\n"
    "#pragma unroll 1\n"
    "  for (int i = threadIdx.x; i < n; i += 32) {\n"
    "    if (x[i] > 0) {\n"
    "      v += swap(v);\n"
    "      x[i + 64] = v;\n"
    "    } else {\n"
    "      x[i + 32] = v;\n"
    "      v -= swap(v * x[3]);\n"
    "    }\n"
    "    __syncthreads();\n"
    "  }\n"
    "  x[0] = v;\n"
    "}\n";

static void check_slow_shuffles(const char *architecture) {
  AUTO_ARENA Arena *arena = arena_create();
  Image image = {.arena = arena, .bytes = blob_bytes(blob_load(arena, compile_cubin(source, architecture)))};
  Module *module = module_create(&image);
  Function *kernel = module->functions.items;
  size_t in_first = 0, in_second = 0;
  for (Code code = {kernel, kernel->start}; instruction_flow(code).kind != FLOW_UNKNOWN;
       code = code_step(code, 1)) {
    const bool goes_back = instruction_flow(code).kind == FLOW_BRANCH && !instruction_flow(code).conditional;
    if (!goes_back || !divergent_path_origin(code_graph(code), code.address, kernel->start)) continue;
    AUTO_FREE SourcePositions places = {0};
    places_at(code, &places);
    assert_int_equal(places.count, 3);
    assert_string_equal(places.items[0].function, "__shfl_xor_sync");
    in_first += places.items[2].line == FIRST_CALL;
    in_second += places.items[2].line == SECOND_CALL;
  }
  assert_int_equal(in_first, 1);
  assert_int_equal(in_second, 1);
  module_destroy(module);
}

TEST(a_diverged_warp_shuffles_on_the_line_of_its_own_call) {
  NEED_TOOLKIT();
  check_slow_shuffles("80");
  check_slow_shuffles("90");
  check_slow_shuffles("120");
}

RUN_TESTS(T(a_diverged_warp_shuffles_on_the_line_of_its_own_call))
