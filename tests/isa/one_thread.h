// A GPU with one thread, which the interpreter runs until it faults. It has registers, a stack, shared memory
// and one buffer, so that a kernel that nvcc has just built can be explained as a dump would be.
#pragma once

#include "backend/analysis/dataflow/access.h"
#include "backend/isa/bulk_copy.h"
#include "tests/support/fixtures.h"
#include "tests/support/listings.h"
#include "tests/support/test.h"

#define BUFFER 0x7f0000000000
#define BANK 0x7e8000000000
#define CODE 0x7e0000000000
#define SHARED_WINDOW 0x7d0000000000
#define LOCAL_WINDOW 0x7d0101000000
enum { BUFFER_SIZE = 0x4000, SPACE_SIZE = 0x1000, STACK_TOP = 0xfffdc0, JUNK = 0x5bad0bad };

typedef struct {
  Target target;
  Program program;
  const char *listings;
  RegisterValues registers[BANK_COUNT];
  uint8_t bank[SPACE_SIZE], shared[SPACE_SIZE], stack[SPACE_SIZE], buffer[BUFFER_SIZE];
  uint64_t far_byte;  // the address of one more that is mapped
  Addresses returns;  // outermost first
  Grid grid;
  Warp warp;
  Progress progress;
} OneThread;

static uint8_t *bytes_at(OneThread *gpu, Address address, size_t size) {
  const struct {
    Space space;
    uint64_t start, size;
    uint8_t *bytes;
  } parts[] = {{SPACE_GLOBAL, BUFFER, BUFFER_SIZE, gpu->buffer},
               {SPACE_GLOBAL, gpu->far_byte, 1, gpu->buffer},
               {SPACE_GLOBAL, BANK, SPACE_SIZE, gpu->bank},
               {SPACE_PARAMETER, 0, SPACE_SIZE, gpu->bank},
               {SPACE_SHARED, 0, SPACE_SIZE, gpu->shared},
               {SPACE_LOCAL, WINDOW_SIZE - SPACE_SIZE, SPACE_SIZE, gpu->stack}};
  for (size_t at = 0; at < COUNT_OF(parts); at++) {
    const uint64_t into = address.offset - parts[at].start;
    if (address.space == parts[at].space && into < parts[at].size && size <= parts[at].size - into)
      return parts[at].bytes + into;
  }
  return NULL;
}

static Availability one_registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values) {
  *values = ((OneThread *)target)->registers[bank];
  return KNOWN;
}

static Availability one_memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  const uint8_t *found = bytes_at((OneThread *)target, address, size);
  if (found) memcpy(bytes, found, size);
  return found ? KNOWN : UNKNOWN_NOT_IN_DUMP;
}

static Address one_resolve(Target *target, Thread thread, Address address) {
  if (address.offset - SHARED_WINDOW < WINDOW_SIZE)
    return (Address){SPACE_SHARED, address.offset - SHARED_WINDOW};
  if (address.offset - LOCAL_WINDOW < WINDOW_SIZE)
    return (Address){SPACE_LOCAL, address.offset - LOCAL_WINDOW};
  const Address global = {SPACE_GLOBAL, address.offset};
  return bytes_at((OneThread *)target, global, 1) ? global : address;
}

static Availability one_shared_size(Target *target, Thread thread, uint32_t *size) {
  *size = SPACE_SIZE;
  return KNOWN;
}

static Availability one_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                             uint32_t *size) {
  *address = BANK;
  *size = SPACE_SIZE;
  return bank ? UNKNOWN_NOT_IN_DUMP : KNOWN;
}

static Availability one_returns(Target *target, Thread thread, Addresses *addresses) {
  const Addresses *returns = &((OneThread *)target)->returns;
  for (size_t at = returns->count; at--;) VEC_PUSH(*addresses, returns->items[at]);
  return KNOWN;
}

static void one_destroy(Target *target) {
  OneThread *gpu = (OneThread *)target;
  VEC_FREE(gpu->returns);
  program_deinit(&gpu->program);
  free(gpu);
}

static const TargetReads one_reads = {.destroy = one_destroy,
                                      .registers = one_registers,
                                      .memory = one_memory,
                                      .resolve = one_resolve,
                                      .shared_size = one_shared_size,
                                      .constant_bank = one_bank,
                                      .return_addresses = one_returns};

static OneThread *one_thread_load(const char *cubin) {
  OneThread *gpu = xcalloc(1, sizeof *gpu);
  gpu->target.reads = &one_reads;
  Image *image = target_add_image(&gpu->target, 1, 0);
  image->bytes = blob_bytes(blob_load(image->arena, cubin));
  program_update(&gpu->program, &gpu->target);
  Module *module = gpu->program.modules.items[0];
  VEC_EACH (section, module->sections)
    VEC_PUSH(image->loaded, (LoadedSection){section->number, CODE + ((uint64_t)section->number << 20)});
  program_update(&gpu->program, &gpu->target);
  gpu->listings = save_listings(module);
  return gpu;
}

static CodeAnalysis one_thread_analysis(OneThread *gpu) {
  return (CodeAnalysis){.inspector = {.target = &gpu->target, .program = &gpu->program},
                        .saved_sass = gpu->listings,
                        .progress = &gpu->progress};
}

// Each parameter takes as many of the arguments as it has words of eight bytes.
static void one_thread_launch(OneThread *gpu, const char *name, const uint64_t *arguments) {
  const Module *module = gpu->program.modules.items[0];
  Function *kernel = NULL;
  VEC_EACH (function, module->functions)
    if (same_text(function->symbol, name)) kernel = function;
  if (!kernel) FAIL_TEST("there is no kernel %s", name);
  const uint64_t entry = code_pc((Code){kernel, kernel->start});
  gpu->grid = (Grid){.entry = entry, .grid_dim = {1, 1, 1}, .block_dim = {1, 1, 1}};
  gpu->warp = (Warp){.valid = 1, .active = 1, .pc = {entry}};
  gpu->returns.count = 0;
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++)
    gpu->registers[bank] =
        (RegisterValues){.count = bank_is_predicate(bank) ? PREDICATE_COUNT : MAX_REGISTERS};

  enum { WINDOWS_AT = 0x18, NEWER_STACK_AT = 0x37c };
  const uint64_t windows[] = {SHARED_WINDOW, LOCAL_WINDOW, STACK_TOP};
  memset(gpu->bank, 0, sizeof gpu->bank);
  memcpy(gpu->bank + WINDOWS_AT, windows, sizeof windows);
  if (module->sm_version >= 100) memcpy(gpu->bank + NEWER_STACK_AT, &(uint32_t){STACK_TOP}, sizeof(uint32_t));
  AUTO_FREE KernelParameters parameters = kernel_parameters(kernel);
  VEC_EACH (parameter, parameters) {
    memcpy(gpu->bank + parameter->offset, arguments, parameter->size);
    arguments += (parameter->size + sizeof *arguments - 1) / sizeof *arguments;
  }
}

static bool one_special(WarpState *state, uint32_t lane, Special special, uint32_t *value) {
  *value = 0;
  return special == SPECIAL_STACK_LIMIT || warp_view_read_special(state, lane, special, value);
}

// What the interpreter does not know becomes junk, as does the result of a load that faults.
static void write_results(OneThread *gpu, const Instruction *instruction, const Effects *effects) {
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    for (uint32_t number = 0; number < gpu->registers[bank].count; number++) {
      uint32_t *value = &gpu->registers[bank].values[number];
      const Register where = {bank, number};
      if (registers_have(&instruction->writes, where) && !effects_value(effects, where, value))
        *value = bank_is_predicate(bank) ? 0 : JUNK;
    }
  }
}

// Every bulk copy faults here, and the test says how.
static FaultCode compute(OneThread *gpu, WarpView *view, const Instruction *instruction,
                         FaultCode copy_fault) {
  BulkCopy copy;
  if (instruction_bulk_copy(instruction, &copy)) return copy_fault;
  const Operand *operand = instruction_access(instruction, 0);
  const LaneAccess access = operand ? access_lane(view, 0, operand) : (LaneAccess){.verdict = LANE_IDLE};
  Effects effects = {.write_count = 0};
  if (access.verdict <= LANE_VALID) interpret(instruction, &view->state, 0, &effects);
  write_results(gpu, instruction, &effects);
  if (access.verdict > LANE_VALID) return FAULT_WARP_ADDRESS;
  if (effects.store.kind == STORE_KNOWN)
    memcpy(bytes_at(gpu, access.place, effects.store.size), effects.store.bytes, effects.store.size);
  return FAULT_NONE;
}

// The only function that a cubin calls and does not have is the one for a failed assertion.
static FaultCode call(OneThread *gpu, CodeAnalysis *analysis, Code code) {
  Function *callee = callee_of(analysis, code);
  if (!callee) {
    write_results(gpu, instruction_at(analysis, code), &(Effects){.write_count = 0});
    return FAULT_ASSERT;
  }
  VEC_PUSH(gpu->returns, gpu->warp.pc[0]);
  gpu->warp.pc[0] = code_pc((Code){callee, callee->start});
  return FAULT_NONE;
}

static void one_thread_run_to_fault(OneThread *gpu, FaultCode copy_fault) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = one_thread_analysis(gpu);
  uint64_t *pc = &gpu->warp.pc[0];
  for (int steps = 0; steps < 100000; steps++) {
    const Code code = program_locate(&gpu->program, *pc);
    const Instruction *instruction = instruction_at(&analysis, code);
    WarpView view = warp_view(&analysis, (Thread){&gpu->grid, &gpu->warp, 0}, code);
    view.state.read_special = one_special;
    view.state.active = 1;
    const FlowKind flow = instruction->flow.kind;
    const bool is_jump = flow != FLOW_PLAIN && flow != FLOW_BARRIER && flow != FLOW_CONVERGE;
    bool runs;
    assert_true((is_jump ? interpret_jump : interpret_guard)(instruction, &view.state, 0, &runs));
    *pc += INSTRUCTION_SIZE;
    if (!runs) continue;

    FaultCode fault = FAULT_NONE;
    if (!is_jump)
      fault = compute(gpu, &view, instruction, copy_fault);
    else if (flow == FLOW_BRANCH)
      *pc = code_pc((Code){code.function, instruction->flow.target});
    else if (flow == FLOW_CALL)
      fault = call(gpu, &analysis, code);
    else if (flow == FLOW_RETURN)
      *pc = gpu->returns.items[--gpu->returns.count];
    else
      break;
    gpu->warp.fault = (Fault){.code = fault, .has_pc = fault != FAULT_ASSERT, .pc = code_pc(code)};
    if (fault) return;
  }
  FAIL_TEST("the thread has not faulted");
}
