// The flow graph and the analyses that follow it, on the kernels of flows.cu.
#include "backend/analysis/dataflow/backtrack.h"
#include "backend/analysis/dataflow/call_tree.h"
#include "backend/analysis/dataflow/lookahead.h"
#include "backend/control/step/step_goal.h"
#include "backend/symbols/module_reader.h"
#include "tests/isa/compiled.h"
#include "tests/isa/paper_gpu.h"

static const struct {
  uint64_t in, out;
  int32_t count;
} arguments = {0x7f0000000000, 0x7f1000000000, 3};

static Text source;
static PaperGpu gpu;

typedef struct {
  Image image;
  Module *module;
  const char *listings;
} Build;

static CodeAnalysis start(const char *name, uint32_t sm_version, Function **kernel) {
  static Build builds[2];
  Build *build = &builds[sm_version == 90];
  Error error;
  if (!source.length) assert_true(file_read_text("tests/isa/flows.cu", &source, &error));
  if (!build->module) {
    build->image.arena = arena_create();
    build->image.bytes =
        blob_bytes(blob_load(build->image.arena, compile_cubin(source.data, format("%u", sm_version))));
    build->module = module_create(&build->image);
    build->listings = save_listings(build->module);
  }
  VEC_EACH (function, build->module->functions) {
    *kernel = function;
    if (same_text(function->symbol, name))
      return launch(&gpu, function, (Bytes){(const uint8_t *)&arguments, sizeof arguments}, build->listings);
  }
  FAIL_TEST("there is no kernel %s", name);
}

static uint32_t line_with(const char *comment) {
  uint32_t line = 1;
  for (const char *at = strstr(source.data, comment); at > source.data; at--) line += *at == '\n';
  return line;
}

#define EACH_CODE(code, kernel)                                                            \
  for (Code code = {kernel, (kernel)->start}; instruction_flow(code).kind != FLOW_UNKNOWN; \
       (code) = code_step(code, 1))

static Code first_named(CodeAnalysis *analysis, Function *kernel, const char *name) {
  EACH_CODE(code, kernel)
  if (same_text(instruction_at(analysis, code)->name.text, name)) return code;
  FAIL_TEST("%s has no %s", kernel->symbol, name);
}

static uint32_t thread_x(uint32_t lane) { return (FIRST_THREAD + lane) % block_dim.x; }

TEST(the_call_that_leaves_a_long_loop_is_a_jump) {
  NEED_TOOLKIT();
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start("long_loop", 80, &kernel);
  const Code call = first_named(&analysis, kernel, "CALL"), store = first_named(&analysis, kernel, "STG");
  assert_int_equal(instruction_flow(call).kind, FLOW_BRANCH);
  assert_true(instruction_flow(call).conditional);
  assert_true(trail_between(&analysis, call, store).exists);
  assert_false(registers_have(&instruction_at(&analysis, call)->writes, (Register){BANK_GENERAL, 0}));

  // A step over the loop's last line must plant a trap after the loop.
  move_warp(&gpu, call);
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis.inspector, gpu.thread);
  StepGoal goal = step_goal(STEP_OVER_LINE, &stack, 0, &(Addresses){0});
  AUTO_FREE Addresses waypoints = goal_waypoints(&goal, &stack);
  bool stops_after_loop = false;
  VEC_EACH (pc, waypoints)
    stops_after_loop |=
        innermost_place(program_locate(&gpu.program, *pc)).line == line_with("// after the loop");
  VEC_FREE(goal.instances);
  assert_true(stops_after_loop);
}

TEST(an_indirect_jump_leads_to_the_targets_in_its_table) {
  NEED_TOOLKIT();
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start("jump_table", 90, &kernel);
  AUTO_FREE Addresses targets = {0};
  flow_graph_add_successors(function_graph(kernel), first_named(&analysis, kernel, "BRX").address, &targets);
  assert_int_equal(targets.count, 4);
  assert_false(function_graph(kernel)->has_blind_jump);
  // One case falls into the next, so the instruction just above is not the only writer.
  const Code count = first_named(&analysis, kernel, "POPC");
  assert_int_equal(find_writer(&analysis, count, instruction_at(&analysis, count)->operands[1].base).kind,
                   WRITER_UNKNOWN);
}

TEST(a_retry_loop_has_the_lines_of_the_wait_that_enters_it) {
  NEED_TOOLKIT();
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start("two_waits", 90, &kernel);
  size_t producer = 0, consumer = 0, out_of_line = 0;
  EACH_CODE(code, kernel) {
    const Instruction *instruction = instruction_at(&analysis, code);
    if (!instruction || instruction_operation(instruction) != OPERATION_MBARRIER_TEST) continue;
    RetryLoop loop;
    out_of_line += idiom_retry_loop(code_graph(code), code.address, &loop);
    AUTO_FREE SourcePositions places = {0};
    places_at(code, &places);
    assert_int_equal(places.count, 2);
    producer += places.items[1].line == line_with("// the producer's wait");
    consumer += places.items[1].line == line_with("// the consumer's wait");
  }
  assert_int_equal(out_of_line, 2);
  assert_int_equal(producer, 2);
  assert_int_equal(consumer, 2);
}

TEST(a_look_ahead_sees_the_stores_on_its_way) {
  NEED_TOOLKIT();
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start("through_memory", 90, &kernel);
  Prospect prospect;
  Error error;
  first_named(&analysis, kernel, "LDL");
  assert_true(lookahead_access(&analysis, gpu.thread, WANT_GLOBAL, &prospect, &error));
  EACH_LANE (lane, gpu.warp.valid)
    assert_int_equal(prospect.access.lanes[lane].raw, arguments.in + sizeof(float) * 4 * thread_x(lane));
}

static void assert_cannot_be_foreseen(const char *name) {
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start(name, 90, &kernel);
  Prospect prospect;
  Error error;
  assert_false(lookahead_access(&analysis, gpu.thread, WANT_GLOBAL, &prospect, &error));
  assert_contains(error.message, "is not computed yet, and cannot be foreseen");
}

TEST(lanes_that_cannot_be_followed_are_not_taken_for_idle) {
  NEED_TOOLKIT();
  assert_cannot_be_foreseen("some_lanes_in_doubt");
}

TEST(an_address_that_rests_on_the_last_bits_of_an_approximation_is_unknown) {
  NEED_TOOLKIT();
  assert_cannot_be_foreseen("rough_root");
}

// In a loop the kernel cannot be run again from its start, so all of this is found backwards.
TEST(a_shuffle_and_a_division_are_followed_back) {
  NEED_TOOLKIT();
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start("shuffled_in_a_loop", 90, &kernel);
  const Code load = first_named(&analysis, kernel, "LDG"), end = first_named(&analysis, kernel, "STG");
  AUTO_PAPER_RUN PaperRun *run = paper_run_from_here(&analysis, gpu.thread, gpu.warp.valid, -1);
  assert_int_equal(paper_run_to(run, end), gpu.warp.valid);
  gpu.run = run;
  move_warp(&gpu, end);
  LaneMask sure;
  const Operand *operand = instruction_access(instruction_at(&analysis, load), 0);
  const Access access = backtrack_access(&analysis, load, operand, gpu.thread, gpu.warp.valid, &sure);
  assert_int_equal(analysis.replay_steps, 0);
  EACH_LANE (lane, gpu.warp.valid) {
    assert_true(access.lanes[lane].is_recomputed);
    assert_int_equal(access.lanes[lane].raw,
                     arguments.in + sizeof(float) * (thread_x(lane ^ 1) / arguments.count));
  }
}

static Visitors visitors_of_load(const char *name) {
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start(name, 90, &kernel);
  gpu.grid.entry = code_pc((Code){kernel, kernel->start});
  return visitors_of(&analysis, gpu.thread, first_named(&analysis, kernel, "LDG"));
}

TEST(a_lane_surely_passes_only_if_neither_memory_nor_an_approximation_decides) {
  NEED_TOOLKIT();
  LaneMask leaving = 0;
  EACH_LANE (lane, UINT32_MAX) leaving |= thread_x(lane) % arguments.count ? lane_bit(lane) : 0;
  assert_int_equal(visitors_of_load("leaves_by_a_remainder").surely_passing, leaving);
  assert_int_equal(visitors_of_load("leaves_by_rough_bits").surely_passing, 0);
  const Visitors loaded = visitors_of_load("leaves_by_a_load");
  assert_int_equal(loaded.arriving, ~leaving);
  assert_int_equal(loaded.surely_passing, 0);
}

// Optimised code has a copy of a callee for each kernel, with the kernel's name before its own.
static size_t count_sole_ways(const char *kernel_name, const char *callee) {
  Function *kernel;
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = start(kernel_name, 90, &kernel);
  AUTO_CALL_TREE CallTree tree = {0};
  AUTO_FREE Codes calls = {0};
  size_t count = 0;
  VEC_EACH (function, kernel->section->module->functions)
    count += strstr(function->symbol, callee) && call_tree_sole_way(&tree, kernel, function, &calls);
  return count;
}

TEST(a_second_call_or_one_through_a_pointer_leaves_no_sole_way) {
  NEED_TOOLKIT();
  assert_int_equal(count_sole_ways("calls_by_name", "halved"), 1);
  assert_int_equal(count_sole_ways("calls_by_name", "doubled"), 0);
  assert_int_equal(count_sole_ways("calls_by_pointer_too", "halved"), 0);
}

RUN_TESTS(T(a_second_call_or_one_through_a_pointer_leaves_no_sole_way),
          T(a_lane_surely_passes_only_if_neither_memory_nor_an_approximation_decides),
          T(the_call_that_leaves_a_long_loop_is_a_jump),
          T(an_indirect_jump_leads_to_the_targets_in_its_table),
          T(a_retry_loop_has_the_lines_of_the_wait_that_enters_it),
          T(a_look_ahead_sees_the_stores_on_its_way), T(lanes_that_cannot_be_followed_are_not_taken_for_idle),
          T(an_address_that_rests_on_the_last_bits_of_an_approximation_is_unknown),
          T(a_shuffle_and_a_division_are_followed_back))
