// A target for analysing a kernel that nvcc has just built.
#pragma once

#include "backend/analysis/dataflow/paper_run.h"
#include "tests/support/fixtures.h"
#include "tests/support/listings.h"
#include "tests/support/test.h"

// Where its one warp is.
static const Dim3 block_dim = {12, 4, 2}, grid_dim = {40, 3, 1}, block = {17, 2, 0};
enum { FIRST_THREAD = 32 };
enum { BANK_ADDRESS = 0x100000, BANK_SIZE = 0x1000, LITERALS = 2, CODE_ADDRESS = 0x200000 };

// A GPU with one warp, whose only memory is the constant banks of the launch and of the kernel's literals.
typedef struct {
  Target target;
  uint8_t banks[LITERALS + 1][BANK_SIZE];
  const PaperRun *run;  // whose registers it has, or NULL; the rest hold junk
  PlacedSection placed;
  Program program;
  Grid grid;
  Warp warp;
  Thread thread;
  Progress progress;
} PaperGpu;

static Availability gpu_registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values) {
  const PaperRun *run = ((PaperGpu *)target)->run;
  values->count = bank_is_predicate(bank) ? PREDICATE_COUNT : MAX_REGISTERS;
  for (uint32_t number = 0; number < values->count; number++)
    if (!run || !paper_run_written(run, thread.lane, (Register){bank, number}, &values->values[number]))
      values->values[number] = bank_is_predicate(bank) ? number % 2 : 0xbad0bad0;
  return KNOWN;
}

static Availability gpu_memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  if (address.space != SPACE_GLOBAL || address.offset - BANK_ADDRESS > (LITERALS + 1) * BANK_SIZE - size)
    return UNKNOWN_NOT_LIVE;
  memcpy(bytes, (uint8_t *)((PaperGpu *)target)->banks + (address.offset - BANK_ADDRESS), size);
  return KNOWN;
}

static Address gpu_resolve(Target *target, Thread thread, Address address) {
  return (Address){SPACE_GLOBAL, address.offset};
}

static Availability gpu_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                             uint32_t *size) {
  *address = BANK_ADDRESS + bank * BANK_SIZE;
  *size = BANK_SIZE;
  return bank == 0 || bank == LITERALS ? KNOWN : UNKNOWN_NOT_LIVE;
}

static Availability gpu_shared_size(Target *target, Thread thread, uint32_t *size) {
  return UNKNOWN_NOT_LIVE;
}

static const TargetReads gpu_reads = {.shared_size = gpu_shared_size,
                                      .registers = gpu_registers,
                                      .memory = gpu_memory,
                                      .resolve = gpu_resolve,
                                      .constant_bank = gpu_bank};

static void move_warp(PaperGpu *gpu, Code code) {
  EACH_LANE (lane, gpu->warp.valid) gpu->warp.pc[lane] = code_pc(code);
}

static void fill_banks(PaperGpu *gpu, const Function *function, Bytes arguments) {
  const size_t sizes_at = function->section->module->sm_version >= 100 ? 0x360 : 0;
  const size_t grid_at = sizes_at ? sizes_at + 0x10 : sizeof block_dim;
  memcpy(gpu->banks[0] + sizes_at, &block_dim, sizeof block_dim);
  memcpy(gpu->banks[0] + grid_at, &grid_dim, sizeof grid_dim);
  AUTO_FREE KernelParameters parameters = kernel_parameters(function);
  assert_int_equal(parameters.count, 1);
  assert_int_equal(parameters.items->size, arguments.size);
  memcpy(gpu->banks[0] + parameters.items->offset, arguments.data, arguments.size);

  const Module *module = function->section->module;
  const char *name = format(".nv.constant%d.%s", LITERALS, function->symbol);
  if (!module_mentions(module, name, "")) return;
  const Blob cubin = {(uint8_t *)module->image->bytes.data, module->image->bytes.size};
  const Blob literals = blob_section(cubin, blob_section_named(cubin, name));
  memcpy(gpu->banks[LITERALS], literals.data, MIN(literals.size, BANK_SIZE));
}

// Puts the warp at the start of a kernel that has one parameter.
static CodeAnalysis launch(PaperGpu *gpu, Function *kernel, Bytes arguments, const char *listings) {
  *gpu = (PaperGpu){
      .target.reads = &gpu_reads,
      .placed = {CODE_ADDRESS, kernel->section},
      .program.placed = {&gpu->placed, 1, 1},
      .grid = {.grid_dim = grid_dim, .block_dim = block_dim},
      .warp = {.block = block, .first_thread = FIRST_THREAD, .valid = UINT32_MAX, .active = UINT32_MAX},
      .thread = {&gpu->grid, &gpu->warp, 0}};
  kernel->section->load = CODE_ADDRESS;
  move_warp(gpu, (Code){kernel, kernel->start});
  fill_banks(gpu, kernel, arguments);
  return (CodeAnalysis){.inspector = {.target = &gpu->target, .program = &gpu->program},
                        .saved_sass = listings,
                        .progress = &gpu->progress};
}
