// Lines, variable locations and instruction decoding in cubins for each generation of GPU. No GPU is needed:
// the cubins are bundled, and tests/fixtures/make-cubins builds them again.
#include <dwarf.h>
#include <elf.h>

#include "backend/analysis/threads/barriers.h"
#include "backend/symbols/call_frames.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/module_reader.h"
#include "backend/symbols/nvdisasm.h"
#include "backend/symbols/places.h"
#include "backend/symbols/register_map.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

static const unsigned architectures[] = {75, 80, 90, 100, 120};

typedef void Check(Module *module);

static void for_each_cubin(const char *program, Check *check) {
  for (size_t i = 0; i < COUNT_OF(architectures); i++) {
    AUTO_ARENA Arena *arena = arena_create();
    const char *path = format("tests/fixtures/cubins/%s.sm_%u.cubin.zst", program, architectures[i]);
    const Image image = {.arena = arena, .bytes = blob_bytes(blob_load(arena, path))};
    Module *module = module_create(&image);
    assert_int_equal(module->sm_version, architectures[i]);
    check(module);
    if (module->damage) FAIL_TEST("%s: %s", path, module->damage);
    module_destroy(module);
  }
}

static Code code_of(Module *module, const char *file, uint32_t line) {
  AUTO_FREE Codes found = {0};
  assert_int_equal(find_line(module, file, line, &found), line);
  if (!found.count) FAIL_TEST("line %u has no code", line);
  return found.items[0];
}

static const char *chain_at(Code code) {
  AUTO_FREE SourcePositions places = {0};
  const char *chain = "";
  places_at(code, &places);
  VEC_EACH (place, places)
    chain = format("%s%s%s:%u", chain, *chain ? " " : "", place->function, place->line);
  return chain;
}

static void check_lines(Module *module) {
  assert_string_equal(chain_at(code_of(module, "typed_values.cu", 24)), "shade:24");
  assert_string_equal(chain_at(code_of(module, "typed_values.cu", 30)), "trace:30 render:35");
}

TEST(lines_and_inlined_calls_resolve_in_both_builds) {
  for_each_cubin("typed_values", check_lines);
  for_each_cubin("typed_values.opt", check_lines);
}

static const Type *locate(Code code, const char *name, Location *location) {
  Module *module = code_module(code);
  for (const Scope *scope = debug_info_scope(module, code.address);; scope = scope->parent) {
    const Variables variables = scope ? scope->variables : debug_info_globals(module);
    for (size_t i = 0; i < variables.count; i++) {
      if (strcmp(variables.items[i].name, name) != 0) continue;
      variable_location(module, &variables.items[i], code.address, location);
      return variable_type(module, &variables.items[i]);
    }
    if (!scope) FAIL_TEST("no variable %s on sm_%u", name, module->sm_version);
  }
}

// Gives the first word's home.
static Home assert_in_registers(Code code, const char *name, uint32_t words) {
  Location location;
  assert_int_equal(locate(code, name, &location)->size, 4 * words);
  assert_int_equal(location.availability, KNOWN);
  assert_int_equal(location.ops[0].code, DW_OP_regx);
  for (uint32_t word = 0; word < words; word++)
    if (!register_homes(code, location.ops[0].first, word).count)
      FAIL_TEST("%s has no home on sm_%u", name, code_module(code)->sm_version);
  return register_homes(code, location.ops[0].first, 0).items[0];
}

static void assert_on_stack(Code code, const char *name, uint64_t size) {
  Location location;
  FrameRules rules;
  assert_int_equal(locate(code, name, &location)->size, size);
  assert_int_equal(location.ops[0].code, DW_OP_fbreg);
  assert_true(frame_rules_at(code, &rules));
  assert_int_equal(rules.base, STACK_POINTER);
  const int64_t offset = rules.offset + (int64_t)location.ops[0].first +
                         (location.ops[location.count - 1].code == DW_OP_plus_uconst
                              ? (int64_t)location.ops[location.count - 1].first
                              : 0);
  assert_in_range(offset, 0, rules.offset - (int64_t)size);
}

static void check_locations(Module *module) {
  const Code stop = code_of(module, "typed_values.cu", 24), kernel = code_of(module, "typed_values.cu", 34);
  const Home homes[] = {assert_in_registers(stop, "weight", 2), assert_in_registers(stop, "wide", 2),
                        assert_in_registers(stop, "light", 1)};
  assert_true(homes[0].where.number != homes[1].where.number &&
              homes[1].where.number != homes[2].where.number);
  assert_on_stack(stop, "ray", 20);
  assert_on_stack(stop, "history", 16);
  Location location;
  assert_int_equal(locate(stop, "dim", &location)->format, FLOAT_16);
  locate(code_of(module, "typed_values.cu", 20), "light", &location);
  assert_int_equal(location.availability, UNKNOWN_NOT_LIVE);
  locate(stop, "gains", &location);
  assert_int_equal(location.space, SPACE_CONSTANT);
  locate(kernel, "image", &location);
  AUTO_FREE KernelParameters raw = kernel_parameters(kernel.function);
  assert_int_equal(raw.count, 1);
  assert_int_equal(raw.items[0].offset, module->sm_version < 90    ? 0x160
                                        : module->sm_version < 100 ? 0x210
                                                                   : 0x380);
  assert_int_equal(location.space, SPACE_PARAMETER);
  assert_int_equal(location.ops[0].first, raw.items[0].offset);
}

TEST(variables_have_their_places) { for_each_cubin("typed_values", check_locations); }

static void check_spills(Module *module) {
  const Code stop = code_of(module, "spills.cu", 25);
  AUTO_FREE Addresses taken = {0};
  int spilled = 0;
  for (int number = 10; number < 50; number++) {
    const Home home = assert_in_registers(stop, format("v%d", number), 1);
    spilled += home.kind == HOME_STACK;
    addresses_add(&taken, home.kind == HOME_STACK ? 1000 + home.offset : home.where.number);
  }
  assert_true(spilled >= 20);
  assert_int_equal(taken.count, 40);
  const Code aligned = code_of(module, "spills.cu", 15);
  assert_int_equal(idiom_callers_stack_pointer(code_graph(aligned), aligned.address).kind, KEPT_IN_REGISTER);
}

TEST(spilled_variables_each_have_a_slot_of_their_own) { for_each_cubin("spills", check_spills); }

static FlowKind kind_named(const char *opcode) {
  static const struct {
    const char *prefix;
    FlowKind kind;
  } kinds[] = {{"BAR.ARV", FLOW_PLAIN},     {"BAR", FLOW_BARRIER},    {"BRA", FLOW_BRANCH},
               {"BRX", FLOW_INDIRECT},      {"CALL", FLOW_CALL},      {"RET", FLOW_RETURN},
               {"EXIT", FLOW_EXIT},         {"BPT", FLOW_TRAP},       {"BSYNC", FLOW_CONVERGE},
               {"WARPSYNC", FLOW_CONVERGE}, {"YIELD", FLOW_CONVERGE}, {"NANOSLEEP", FLOW_CONVERGE}};
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (starts_with(opcode, kinds[i].prefix)) return kinds[i].kind;
  return FLOW_PLAIN;
}

static void check_flow(Module *module) {
  size_t branches = 0;
  VEC_EACH (section, module->sections) {
    AUTO_FREE Text output = {0};
    Error error;
    // nvdisasm is slow to start, and the kernel and its callee have every kind of instruction.
    if (!strstr(module_function_at(module, section->link)->symbol, "wander") &&
        !strstr(module_function_at(module, section->link)->symbol, "twice"))
      continue;
    if (!nvdisasm_run(section, &(Progress){.activity = NULL}, &output, &error))
      FAIL_TEST("%s", error.message);
    char *cursor = output.data;
    for (char *line; (line = next_line(&cursor));) {
      if (!starts_with(skip_spaces(line), "/*") || !strchr(line, ';')) continue;
      const char *text = format("%s", line), *offset = next_word(&line), *opcode = next_word(&line);
      const bool is_guarded = *opcode == '@';
      const Flow flow = instruction_flow(code_in(module, section->link + strtoul(offset + 2, NULL, 16)));
      if (flow.kind != kind_named(is_guarded ? next_word(&line) : opcode))
        FAIL_TEST("sm_%u: %s", module->sm_version, text);
      if (flow.kind != FLOW_BRANCH) continue;
      branches++;
      assert_int_equal(flow.target - section->link, strtoul(strstr(line, "0x"), NULL, 16));
      if (flow.conditional != (is_guarded || strchr(line, ',')))
        FAIL_TEST("sm_%u: %s", module->sm_version, text);
    }
  }
  assert_true(branches >= 3);
}

TEST(control_flow_is_decoded_as_nvdisasm_does) {
  if (!has_program("nvdisasm")) SKIP("this needs nvdisasm on the PATH");
  for_each_cubin("detours", check_flow);
  for_each_cubin("detours.opt", check_flow);
}

static bool is_in_a_loop(Code code) {
  for (Code at = code; instruction_flow(at).kind != FLOW_UNKNOWN; at = code_step(at, 1))
    if (instruction_flow(at).kind == FLOW_BRANCH && instruction_flow(at).target <= code.address &&
        instruction_flow(at).target < at.address)
      return true;
  return false;
}

static void check_hoisting(Module *module) {
  const Code store = code_of(module, "tiled_matmul.cu", 21);
  assert_true(is_in_a_loop(code_of(module, "tiled_matmul.cu", 18)));
  for (Code at = store; instruction_flow(at).kind != FLOW_UNKNOWN; at = code_step(at, 1))
    assert_int_not_equal(instruction_flow(at).kind, FLOW_BARRIER);
}

TEST(a_breakpoint_in_optimised_code_passes_over_what_was_hoisted) {
  for_each_cubin("tiled_matmul.opt", check_hoisting);
}

static bool waits(Module *module, Code at, Code other) {
  Program program = {.placed = {&(PlacedSection){0x1000, at.function->section}, 1, 1}};
  at.function->section->load = 0x1000;
  const Warp warps[] = {{.valid = 1, .active = 1, .pc = {code_pc(at)}},
                        {.valid = 1, .active = 1, .pc = {code_pc(other)}}};
  Phases phases = {0};
  const bool result = waits_at_barrier(&program, &phases, (Thread){NULL, warps, 0}, warps, 2);
  phases_deinit(&phases);
  return result;
}

static void check_waiting(Module *module) {
  Code barriers[2], at = code_of(module, "tiled_matmul.cu", 10);
  for (size_t found = 0; found < 2; at = code_step(at, 1)) {
    assert_int_not_equal(instruction_flow(at).kind, FLOW_UNKNOWN);
    if (is_whole_block_barrier(at)) barriers[found++] = at;
  }
  const Code past_second = code_step(barriers[1], 1);
  assert_true(waits(module, past_second, code_step(barriers[1], -3)));
  assert_false(waits(module, past_second, code_step(barriers[0], -3)));
  assert_false(waits(module, past_second, past_second));
}

TEST(a_warp_is_not_waiting_once_another_has_gone_round_the_loop) {
  for_each_cubin("tiled_matmul.opt", check_waiting);
}

RUN_TESTS(T(a_warp_is_not_waiting_once_another_has_gone_round_the_loop),
          T(lines_and_inlined_calls_resolve_in_both_builds), T(variables_have_their_places),
          T(spilled_variables_each_have_a_slot_of_their_own), T(control_flow_is_decoded_as_nvdisasm_does),
          T(a_breakpoint_in_optimised_code_passes_over_what_was_hoisted))
