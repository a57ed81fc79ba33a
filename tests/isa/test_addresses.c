// Random address expressions, compiled for each generation of GPU and worked out from their SASS, against C.
// GPUTUI_SEED chooses other expressions. No address wraps round, which C leaves undefined, and nothing is
// subtracted straight from a __umulhi, since nvcc 13.0 can lose the borrow there.
#include "backend/analysis/dataflow/backtrack.h"
#include "backend/analysis/dataflow/lookahead.h"
#include "backend/symbols/module_reader.h"
#include "tests/isa/compiled.h"
#include "tests/isa/expressions.h"

enum { KERNELS = 600, MOST_UNKNOWN = KERNELS * 2 / 100 };

typedef enum { RIGHT, UNKNOWN, WRONG, OUTCOME_COUNT } Outcome;

static Outcome judge(const Access *access, const Kernel *kernel) {
  Outcome outcome = RIGHT;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const LaneAccess *own = &access->lanes[lane];
    if (own->verdict == LANE_UNKNOWN)
      outcome = UNKNOWN;
    else if (own->verdict == LANE_IDLE || own->raw != kernel->addresses[lane])
      return WRONG;
  }
  return outcome;
}

// The next store after the load, where a fault in the load would be noticed at the latest.
static Code store_after(CodeAnalysis *analysis, Code code) {
  for (;; code = code_step(code, 1)) {
    assert_non_null(instruction_at(analysis, code));
    const Operand *operand = instruction_access(instruction_at(analysis, code), 0);
    if (operand && operand->access == ACCESS_STORE) return code;
  }
}

typedef struct {
  Outcome ahead, back;
} Outcomes;

// First from the kernel's start. Then from its end, as after a fault, where the registers are those of a GPU
// whose approximations err upwards.
static Outcomes try_kernel(Function *function, const Kernel *kernel, const char *listings) {
  static PaperGpu gpu;
  const Bytes arguments = {(const uint8_t *)&kernel->arguments, sizeof kernel->arguments};
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = launch(&gpu, function, arguments, listings);
  const Thread thread = gpu.thread;
  Prospect prospect;
  Error error;
  if (!lookahead_access(&analysis, thread, WANT_GLOBAL, &prospect, &error))
    return (Outcomes){UNKNOWN, UNKNOWN};
  const Code load = prospect.access.code, end = store_after(&analysis, load);

  AUTO_PAPER_RUN PaperRun *run = paper_run_from_here(&analysis, thread, gpu.warp.valid, 1);
  if (paper_run_to(run, end) != gpu.warp.valid) return (Outcomes){judge(&prospect.access, kernel), UNKNOWN};
  gpu.run = run;
  move_warp(&gpu, end);
  LaneMask sure;
  const Access access = backtrack_access(
      &analysis, load, instruction_access(instruction_at(&analysis, load), 0), thread, gpu.warp.valid, &sure);
  gpu.run = NULL;
  return (Outcomes){judge(&prospect.access, kernel), judge(&access, kernel)};
}

static void check_architecture(const char *architecture) {
  const char *seed = getenv("GPUTUI_SEED");
  Generator generator = {.random = hash_with_text(seed ? strtoull(seed, NULL, 0) : 1, architecture)};
  static Kernel kernels[KERNELS];
  text_add(&generator.source, kernels_prologue);
  for (size_t at = 0; at < KERNELS; at++) kernels[at] = random_kernel(&generator, at);

  AUTO_ARENA Arena *arena = arena_create();
  const char *cubin = compile_cubin(generator.source.data, architecture);
  const Image image = {.arena = arena, .bytes = blob_bytes(blob_load(arena, cubin))};
  Module *module = module_create(&image);
  const char *listings = save_listings(module);
  size_t ahead[OUTCOME_COUNT] = {0}, back[OUTCOME_COUNT] = {0};
  VEC_EACH (function, module->functions) {
    if (!function->is_kernel) continue;
    const Kernel *kernel = &kernels[strtoul(function->symbol + 1, NULL, 10)];
    const Outcomes outcomes = try_kernel(function, kernel, listings);
    ahead[outcomes.ahead]++;
    back[outcomes.back]++;
    const Outcome worse = MAX(outcomes.ahead, outcomes.back);
    if (worse != RIGHT)
      print_message("%s in %s: %s\n", function->symbol, cubin, worse == WRONG ? "wrong" : "unknown");
    if (worse == WRONG)
      fprintf(stderr, "%.*s", (int)(kernel->source_end - kernel->source_start),
              generator.source.data + kernel->source_start);
  }
  module_destroy(module);
  text_free(&generator.source);

  print_message("sm_%s: looking ahead, %zu wrong and %zu unknown; looking back, %zu and %zu\n", architecture,
                ahead[WRONG], ahead[UNKNOWN], back[WRONG], back[UNKNOWN]);
  assert_int_equal(ahead[WRONG] + back[WRONG], 0);
  assert_in_range(ahead[RIGHT], KERNELS - MOST_UNKNOWN, KERNELS);
  assert_in_range(back[RIGHT], KERNELS - MOST_UNKNOWN, KERNELS);
}

#define ADDRESS_TEST(architecture)                    \
  TEST(addresses_agree_with_c_on_sm_##architecture) { \
    NEED_TOOLKIT();                                   \
    check_architecture(#architecture);                \
  }
ADDRESS_TEST(75)
ADDRESS_TEST(80)
ADDRESS_TEST(86)
ADDRESS_TEST(90)
ADDRESS_TEST(100)
ADDRESS_TEST(120)

RUN_TESTS(T(addresses_agree_with_c_on_sm_75), T(addresses_agree_with_c_on_sm_80),
          T(addresses_agree_with_c_on_sm_86), T(addresses_agree_with_c_on_sm_90),
          T(addresses_agree_with_c_on_sm_100), T(addresses_agree_with_c_on_sm_120))
