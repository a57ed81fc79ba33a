#include "tests/support/model_gpu.h"

#include "backend/analysis/dataflow/sync_map.h"
#include "backend/analysis/dataflow/warp_view.h"
#include "backend/isa/mbarrier.h"
#include "tests/support/fixtures.h"
#include "tests/support/listings.h"
#include "tests/support/test.h"

enum { SHARED_SIZE = 0x38000, LOCAL_SIZE = 0x1000, BANK_SIZE = 0x1000, DEEPEST = 32, BARRIER_COUNT = 16 };
enum { WORKSPACE = MODEL_BUFFER_SIZE, BANK = WORKSPACE + 0x100, GLOBAL_SIZE = BANK + BANK_SIZE };
static const uint64_t shared_window = 0x7f1000000000, local_window = 0x7f2000000000,
                      code_start = 0x7f3000000000;

typedef enum { RUNS, AT_BARRIER, AT_CLUSTER_BARRIER, HAS_EXITED } ModelState;

typedef struct {
  ModelState state;
  Code code, calls[DEEPEST];
  size_t depth;
  uint32_t barrier;
  bool reduction;  // what it gives a barrier that makes an `and` of the block's predicates, and then gets
  uint32_t cluster_arrivals;
  uint32_t registers[BANK_COUNT][MAX_REGISTERS + 1];
  uint8_t local[LOCAL_SIZE];
} ModelThread;

typedef struct {
  ModelThread *threads;  // NULL until it starts
  uint32_t sm, running;
  uint32_t arrivals[BARRIER_COUNT], quorums[BARRIER_COUNT];
  uint8_t shared[SHARED_SIZE];
} ModelBlock;

struct ModelGpu {
  Target target;
  Program program;
  Progress progress;
  const char *listings;
  CodeAnalysis analysis;
  SyncMap map;
  ModelLaunch launch;
  Function *kernel;
  Grid grid;
  ModelBlock *blocks;
  uint32_t started;
  const GpuState *state;
  uint8_t global[GLOBAL_SIZE];
};

// The target

static ModelBlock *block_of(ModelGpu *gpu, Thread thread) { return &gpu->blocks[thread.warp->block.x]; }

static ModelThread *thread_of(ModelGpu *gpu, Thread thread) {
  return &block_of(gpu, thread)->threads[thread.warp->first_thread + thread.lane];
}

static Address resolve(Target *target, Thread thread, Address address) {
  if (address.offset - shared_window < 16ULL * WINDOW_SIZE)
    return (Address){SPACE_SHARED, address.offset % WINDOW_SIZE};
  if (address.offset - local_window < WINDOW_SIZE)
    return (Address){SPACE_LOCAL, address.offset % WINDOW_SIZE};
  return (Address){SPACE_GLOBAL, address.offset};
}

// NULL if there is no such memory.
static uint8_t *bytes_at(ModelGpu *gpu, Thread thread, Address place, size_t size) {
  switch (place.space) {
    case SPACE_SHARED:
      return place.offset + size <= SHARED_SIZE ? block_of(gpu, thread)->shared + place.offset : NULL;
    case SPACE_LOCAL:
      return place.offset + size <= LOCAL_SIZE ? thread_of(gpu, thread)->local + place.offset : NULL;
    case SPACE_PARAMETER: return place.offset + size <= BANK_SIZE ? gpu->global + BANK + place.offset : NULL;
    default:
      return place.offset - model_buffer <= GLOBAL_SIZE - size ? gpu->global + (place.offset - model_buffer)
                                                               : NULL;
  }
}

static Availability memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  const uint8_t *found = bytes_at((ModelGpu *)target, thread, address, size);
  if (found) memcpy(bytes, found, size);
  return found ? KNOWN : UNKNOWN_READ_FAILED;
}

static Availability registers(Target *target, Thread thread, RegisterBank bank, RegisterValues *values) {
  values->count = bank_is_predicate(bank) ? PREDICATE_COUNT : MAX_REGISTERS;
  memcpy(values->values, thread_of((ModelGpu *)target, thread)->registers[bank], sizeof values->values);
  return KNOWN;
}

static Availability shared_size(Target *target, Thread thread, uint32_t *size) {
  *size = SHARED_SIZE;
  return KNOWN;
}

static Availability constant_bank(Target *target, Thread thread, uint32_t bank, uint64_t *address,
                                  uint32_t *size) {
  *address = model_buffer + BANK;
  *size = BANK_SIZE;
  return bank ? UNKNOWN_NOT_LIVE : KNOWN;
}

static Availability return_addresses(Target *target, Thread thread, Addresses *addresses) {
  const ModelThread *model = thread_of((ModelGpu *)target, thread);
  for (size_t at = model->depth; at--;) VEC_PUSH(*addresses, code_pc(model->calls[at]) + INSTRUCTION_SIZE);
  return KNOWN;
}

CodeAnalysis model_analysis(ModelGpu *gpu) {
  return (CodeAnalysis){.inspector = {.target = &gpu->target, .program = &gpu->program},
                        .saved_sass = gpu->listings,
                        .progress = &gpu->progress};
}

ModelGpu *model_create(const char *cubin) {
  static const TargetReads reads = {.registers = registers,
                                    .memory = memory,
                                    .resolve = resolve,
                                    .shared_size = shared_size,
                                    .constant_bank = constant_bank,
                                    .return_addresses = return_addresses};
  ModelGpu *gpu = xcalloc(1, sizeof *gpu);
  gpu->target.reads = &reads;
  Image *image = target_add_image(&gpu->target, 1, 0);
  image->bytes = blob_bytes(blob_load(image->arena, cubin));
  program_update(&gpu->program, &gpu->target);
  Module *module = gpu->program.modules.items[0];
  VEC_EACH (section, module->sections)
    VEC_PUSH(image->loaded, (LoadedSection){section->number, code_start + ((uint64_t)section->number << 20)});
  program_update(&gpu->program, &gpu->target);
  gpu->listings = save_listings(module);
  gpu->analysis = model_analysis(gpu);
  gpu->map.analysis = &gpu->analysis;
  return gpu;
}

static void end_launch(ModelGpu *gpu) {
  for (uint32_t at = 0; at < gpu->started; at++) free(gpu->blocks[at].threads);
  free(gpu->blocks);
  if (gpu->state) arena_release(gpu->state->arena);
  gpu->state = NULL;
  gpu->started = 0;
}

// Launches

static void start_block(ModelGpu *gpu, uint32_t sm) {
  if (gpu->started == gpu->launch.blocks) return;
  ModelBlock *block = &gpu->blocks[gpu->started++];
  block->threads = xcalloc(gpu->launch.threads, sizeof *block->threads);
  block->sm = sm;
  block->running = gpu->launch.threads;
  for (uint32_t at = 0; at < gpu->launch.threads; at++)
    block->threads[at].code = (Code){gpu->kernel, gpu->kernel->start};
}

static void fill_bank(ModelGpu *gpu) {
  enum { SIZES = 0, WINDOWS = 0x18, STACK = 0x28, WORKSPACE_HALVES = 0x44, HAS_CLUSTERS = 0x140 };
  uint8_t *bank = gpu->global + BANK;
  const Dim3 sizes[] = {gpu->grid.block_dim, gpu->grid.grid_dim};
  const uint64_t windows[] = {shared_window, local_window}, workspace = model_buffer + WORKSPACE;
  const uint32_t halves[] = {(uint32_t)(workspace >> 32), (uint32_t)workspace};
  memcpy(bank + SIZES, sizes, sizeof sizes);
  memcpy(bank + WINDOWS, windows, sizeof windows);
  memcpy(bank + STACK, &(uint32_t){LOCAL_SIZE}, sizeof(uint32_t));
  memcpy(bank + WORKSPACE_HALVES, halves, sizeof halves);
  bank[HAS_CLUSTERS] = gpu->launch.cluster > 0;
  AUTO_FREE KernelParameters parameters = kernel_parameters(gpu->kernel);
  memcpy(bank + parameters.items->offset, gpu->launch.arguments.data, gpu->launch.arguments.size);
}

void model_launch(ModelGpu *gpu, ModelLaunch launch) {
  end_launch(gpu);
  gpu->kernel = NULL;
  VEC_EACH (function, gpu->program.modules.items[0]->functions)
    if (function->is_kernel && strstr(function->symbol, launch.kernel)) gpu->kernel = function;
  if (!gpu->kernel) FAIL_TEST("there is no kernel %s", launch.kernel);
  if (!launch.sm_count) launch.sm_count = 2 * launch.blocks;
  gpu->launch = launch;
  gpu->grid = (Grid){.id = gpu->grid.id + 1,
                     .entry = code_pc((Code){gpu->kernel, gpu->kernel->start}),
                     .grid_dim = {launch.blocks, 1, 1},
                     .block_dim = {launch.threads, 1, 1},
                     .cluster_dim = {launch.cluster, 1, 1}};
  memset(gpu->global, 0, sizeof gpu->global);
  fill_bank(gpu);
  gpu->blocks = xcalloc(launch.blocks, sizeof *gpu->blocks);
  for (uint32_t sm = 0; sm < launch.sm_count; sm++) start_block(gpu, sm);
}

// Of a warp that has split, the lanes that run are the active ones, and the rest stand just before their
// barrier.
static Warp warp_at(const ModelGpu *gpu, uint32_t block, uint32_t first) {
  const ModelThread *threads = gpu->blocks[block].threads + first, *lead = NULL;
  Warp warp = {
      .sm = gpu->blocks[block].sm, .slot = first / WARP_SIZE, .block = {block, 0, 0}, .first_thread = first};
  for (uint32_t lane = 0; lane < MIN(WARP_SIZE, gpu->launch.threads - first); lane++) {
    if (threads[lane].state == HAS_EXITED) continue;
    warp.valid |= lane_bit(lane);
    if (!lead || (lead->state != RUNS && threads[lane].state == RUNS)) lead = &threads[lane];
  }
  EACH_LANE (lane, warp.valid) {
    const bool is_active = code_pc(threads[lane].code) == code_pc(lead->code);
    warp.active |= is_active ? lane_bit(lane) : 0;
    warp.pc[lane] =
        code_pc(threads[lane].code) - (is_active || threads[lane].state == RUNS ? 0 : INSTRUCTION_SIZE);
  }
  return warp;
}

const GpuState *model_state(ModelGpu *gpu) {
  GpuStateBuilder builder = {0};
  VEC_PUSH(builder.devices, (Device){.name = "model",
                                     .sm_version = 90,
                                     .sm_count = gpu->launch.sm_count,
                                     .warps_per_sm = MAX_WARPS_PER_SM});
  VEC_PUSH(builder.grids, gpu->grid);
  for (uint32_t block = 0; block < gpu->started; block++) {
    for (uint32_t first = 0; first < gpu->launch.threads; first += WARP_SIZE) {
      const Warp warp = warp_at(gpu, block, first);
      if (warp.valid) VEC_PUSH(builder.warps, warp);
    }
  }
  if (gpu->state) arena_release(gpu->state->arena);
  gpu->state = gpu_state_build(&builder);
  return gpu->state;
}

// Running

// One thread at one instruction.
typedef struct {
  WarpView view;
  ModelGpu *gpu;
  ModelBlock *block;
  ModelThread *thread;
  const Instruction *instruction;
  LaneMask voters;                             // that run it together, if it is a vote
  const uint32_t (*ballots)[PREDICATE_COUNT];  // their predicates before it
} Step;

// Outside a vote, another lane is taken to hold the same, which is all that the kernels shuffle.
static bool read_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  const Step *step = (const Step *)state;
  if (step->voters && where.bank == BANK_PREDICATE && where.number < PREDICATE_COUNT)
    *value = step->ballots[lane][where.number];
  else
    *value = step->thread->registers[where.bank][where.number];
  return true;
}

static uint64_t value_of(Step *step, const Operand *operand) {
  uint64_t value = 0;
  if (operand) interpret_operand(operand, &step->view.state, step->view.any.lane, &value);
  return value;
}

static void set_result(Step *step, bool is_predicate, uint32_t value) {
  for (const Operand *result = step->instruction->operands;
       result < step->instruction->operands + step->instruction->result_count; result++)
    if (result->kind == OPERAND_REGISTER && result->is_predicate == is_predicate)
      step->thread->registers[result->base.bank][result->base.number] = value;
}

static uint8_t *bytes_for(Step *step, Address raw, size_t size) {
  return bytes_at(step->gpu, step->view.any, access_place(&step->gpu->analysis, step->view.any, raw), size);
}

static void compute(Step *step) {
  const Instruction *instruction = step->instruction;
  const uint32_t lane = step->view.any.lane;
  Effects effects;
  step->view.state.active =
      instruction_operation(instruction) == OPERATION_SHUFFLE ? UINT32_MAX : lane_bit(lane);
  if (step->voters) step->view.state.active = step->voters;
  sync_interpret_alone(instruction, &step->view.state, lane, &effects);
  if (!effects.write_count) set_result(step, false, 0);
  // What is not modelled, such as an election or a request for registers, succeeds in the first lane.
  if (!effects.write_count) set_result(step, true, !same_text(instruction->name.text, "ELECT") || !lane);
  for (size_t at = 0; at < effects.write_count; at++)
    step->thread->registers[effects.writes[at].where.bank][effects.writes[at].where.number] =
        effects.writes[at].value;
  uint8_t *bytes =
      effects.store.kind == STORE_KNOWN ? bytes_for(step, effects.store.address, effects.store.size) : NULL;
  if (bytes) memcpy(bytes, effects.store.bytes, effects.store.size);
}

static uint64_t mbarrier_word(Mbarrier mbarrier) {
  return (uint64_t)mbarrier.phase << 63 | (-(uint64_t)mbarrier.missing & low_bits(20)) << 43 |
         (-(uint64_t)mbarrier.bytes & low_bits(21)) << 21 |
         (-(uint64_t)mbarrier.expected & low_bits(20)) << 1;
}

static void use_mbarrier(Step *step, SyncKinds kinds, uint64_t address) {
  const Instruction *instruction = step->instruction;
  const uint32_t cluster = MAX(step->gpu->launch.cluster, 1), own = step->view.any.warp->block.x;
  uint8_t *bytes =
      step->gpu->blocks[own - own % cluster + address / WINDOW_SIZE % cluster].shared + address % WINDOW_SIZE;
  const uint64_t value = value_of(step, sync_value(instruction));
  uint64_t word;
  Mbarrier mbarrier;
  memcpy(&word, bytes, sizeof word);
  const bool is_ready = mbarrier_decode(word, &mbarrier);
  if (kinds == SYNC_INIT) memcpy(bytes, &value, sizeof value);
  if (kinds == SYNC_TEST) set_result(step, true, is_ready && mbarrier_lets_pass(mbarrier, (uint32_t)value));
  if (!(kinds & SYNC_SUPPLY) || !is_ready) return;

  const Operand *ticket = instruction->result_count ? instruction->operands : NULL;
  if (ticket && ticket->kind == OPERAND_REGISTER)
    memcpy(&step->thread->registers[BANK_GENERAL][ticket->base.number], &word, sizeof word);
  if (kinds & SYNC_ARRIVE) mbarrier.missing -= kinds & SYNC_EXPECT ? 1 : MAX((uint32_t)value, 1);
  if (kinds & SYNC_EXPECT) mbarrier.bytes += (int32_t)value;
  if (kinds & SYNC_COPY)
    mbarrier.bytes -=
        (int32_t)(same_text(instruction->name.text, "UBLKCP") ? 16 * value_of(step, &instruction->operands[2])
                                                              : step->gpu->launch.tensor_bytes);
  if (!mbarrier.missing && !mbarrier.bytes)
    mbarrier =
        (Mbarrier){.phase = !mbarrier.phase, .expected = mbarrier.expected, .missing = mbarrier.expected};
  word = mbarrier_word(mbarrier);
  memcpy(bytes, &word, sizeof word);
}

// Any atomic that does not swap adds.
static void use_atomic(Step *step, SyncKinds kinds, Address address) {
  const Instruction *instruction = step->instruction;
  const Operand *first = sync_value(instruction), *last = &instruction->operands[instruction->count - 1];
  uint8_t *bytes = bytes_for(step, address, sizeof(uint32_t));
  if (!bytes) FAIL_TEST("an atomic at 0x%lx", address.offset);
  uint32_t old, next = first ? (uint32_t)value_of(step, last) : 1;
  memcpy(&old, bytes, sizeof old);
  if (kinds == SYNC_COUNT) next += old;
  if (first && first != last && old != value_of(step, first)) next = old;
  memcpy(bytes, &next, sizeof next);
  set_result(step, false, old);
  set_result(step, true, true);
}

static void open_barriers(ModelGpu *gpu, ModelBlock *block) {
  for (uint32_t number = 0; number < BARRIER_COUNT; number++) {
    if (!block->arrivals[number] ||
        block->arrivals[number] < (block->quorums[number] ? block->quorums[number] : block->running))
      continue;
    block->arrivals[number] = 0;
    bool all = true;
    for (ModelThread *thread = block->threads; thread < block->threads + gpu->launch.threads; thread++)
      all &= thread->state != AT_BARRIER || thread->reduction;
    for (ModelThread *thread = block->threads; thread < block->threads + gpu->launch.threads; thread++) {
      if (thread->state != AT_BARRIER || thread->barrier != number) continue;
      thread->state = RUNS;
      thread->reduction = all;
    }
  }
}

static void use_barrier(Step *step, SyncKinds kinds) {
  const Instruction *instruction = step->instruction;
  const uint64_t values[] = {value_of(step, &instruction->operands[0]),
                             value_of(step, &instruction->operands[1])};
  const BarrierId id = sync_barrier(instruction, values);
  if (id.is_cluster) {
    if (kinds) step->thread->state = AT_CLUSTER_BARRIER;
    if (!kinds) step->thread->cluster_arrivals++;
    return;
  }
  if (kinds == SYNC_BARRIER) step->thread->state = AT_BARRIER;
  bool unused;
  step->thread->reduction =
      !sync_settles_reduction(instruction, &step->view.state, step->view.any.lane, &unused);
  step->thread->barrier = id.number;
  step->block->arrivals[id.number]++;
  step->block->quorums[id.number] = id.quorum;
  open_barriers(step->gpu, step->block);
}

static void open_cluster_barrier(ModelGpu *gpu, ModelBlock *first) {
  uint32_t fewest = UINT32_MAX;
  for (int is_opening = 0; is_opening < 2; is_opening++) {
    for (ModelBlock *block = first; block < first + gpu->launch.cluster; block++) {
      for (ModelThread *thread = block->threads; thread < block->threads + gpu->launch.threads; thread++) {
        if (thread->state != HAS_EXITED) fewest = MIN(fewest, thread->cluster_arrivals);
        if (is_opening && thread->state == AT_CLUSTER_BARRIER && thread->cluster_arrivals == fewest)
          thread->state = RUNS;
      }
    }
  }
}

static void jump(Step *step) {
  ModelThread *thread = step->thread;
  const Flow flow = step->instruction->flow;
  bool is_taken = true;
  interpret_jump(step->instruction, &step->view.state, step->view.any.lane, &is_taken);
  if (!is_taken) return;
  Function *callee = sync_callee(&step->gpu->map, step->view.code);
  if (flow.kind == FLOW_BRANCH) {
    thread->code.address = flow.target;
  } else if (callee && thread->depth < DEEPEST) {
    thread->calls[thread->depth++] = step->view.code;
    thread->code = (Code){callee, callee->start};
  } else if (flow.kind == FLOW_RETURN) {
    thread->code = code_step(thread->calls[--thread->depth], 1);
  } else if (flow.kind == FLOW_EXIT) {
    thread->state = HAS_EXITED;
    if (!--step->block->running) start_block(step->gpu, step->block->sm);
    open_barriers(step->gpu, step->block);
  } else {
    FAIL_TEST("%s+0x%lx cannot be run", step->view.code.function->symbol,
              step->view.code.address - step->view.code.function->start);
  }
}

static void run_instruction(Step *step) {
  const Instruction *instruction = step->instruction;
  const SyncKinds kinds = sync_kinds_at(step->view.code);
  const Operation operation = instruction_operation(instruction);
  const FlowKind flow = instruction->flow.kind;
  Operand address;
  Space space;
  const uint64_t raw = sync_address(instruction, kinds, &address) ? value_of(step, &address) : 0;
  if (kinds & SYNC_MBARRIER)
    use_mbarrier(step, kinds, raw);
  else if (kinds & (SYNC_SWAP | SYNC_COUNT))
    use_atomic(step, kinds, (Address){address.space, raw});
  else if (operation == OPERATION_BLOCK_BARRIER || operation == OPERATION_CLUSTER_BARRIER)
    use_barrier(step, kinds);
  else if (sync_fetches_reduction(instruction))
    set_result(step, true, step->thread->reduction);
  else if (sync_asks_space(code_bits(step->view.code), &space))
    set_result(step, true, resolve(NULL, step->view.any, (Address){SPACE_GENERIC, raw}).space == space);
  else if (flow == FLOW_PLAIN || flow == FLOW_CONVERGE || flow == FLOW_BARRIER)
    compute(step);
  else
    jump(step);
}

// A deeper call is further behind only if it was made from further behind.
static int compare_progress(const ModelThread *a, const ModelThread *b) {
  for (size_t at = 0;; at++) {
    const Code first = at < a->depth ? a->calls[at] : a->code,
               second = at < b->depth ? b->calls[at] : b->code;
    if (first.address != second.address) return COMPARE(first.address, second.address);
    if (at == a->depth || at == b->depth) return COMPARE(a->depth, b->depth);
  }
}

// The lanes that are furthest behind go first, so that a warp meets again. Now and then the foremost do, as
// on a GPU, where a lane that spins does not hold up the others.
static LaneMask choose_lanes(const ModelThread *threads, uint32_t count) {
  enum { FAIRNESS = 4 };
  const int sense = random_below(FAIRNESS) ? 1 : -1;
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < count; lane++) {
    if (threads[lane].state != RUNS) continue;
    const int order = lanes ? sense * compare_progress(&threads[lane], &threads[next_lane(lanes, 0)]) : 0;
    if (order < 0) lanes = 0;
    if (order <= 0) lanes |= lane_bit(lane);
  }
  const bool must_wait =
      sense < 0 && lanes &&
      encoding_operation(code_bits(threads[next_lane(lanes, 0)].code)) == OPERATION_WARP_SYNC;
  return must_wait ? 0 : lanes;
}

static void step_warp(ModelGpu *gpu, uint32_t block, uint32_t first) {
  const Warp warp = {.block = {block, 0, 0}, .first_thread = first, .valid = UINT32_MAX};
  const LaneMask lanes =
      choose_lanes(gpu->blocks[block].threads + first, MIN(WARP_SIZE, gpu->launch.threads - first));
  uint32_t ballots[WARP_SIZE][PREDICATE_COUNT];
  EACH_LANE (lane, lanes)
    memcpy(ballots[lane], gpu->blocks[block].threads[first + lane].registers[BANK_PREDICATE],
           sizeof *ballots);
  EACH_LANE (lane, lanes) {
    ModelThread *thread = &gpu->blocks[block].threads[first + lane];
    Step step = {.view = warp_view(&gpu->analysis, (Thread){&gpu->grid, &warp, lane}, thread->code),
                 .gpu = gpu,
                 .block = &gpu->blocks[block],
                 .thread = thread,
                 .instruction = instruction_at(&gpu->analysis, thread->code)};
    step.view.state.read_register = read_register;
    step.ballots = ballots;
    if (same_text(step.instruction->name.text, "VOTE")) step.voters = lanes;
    thread->code = code_step(thread->code, 1);
    bool runs = true;
    interpret_guard(step.instruction, &step.view.state, lane, &runs);
    if (runs) run_instruction(&step);
  }
}

// A warp that lingered where a named barrier has let it go could not be told from one that waits there.
static bool takes_its_turn(const ModelThread *thread) {
  enum { LAZINESS = 4 };
  const Code barrier = barrier_behind(thread->code);
  return (barrier.function && !is_whole_block_barrier(barrier)) || random_below(LAZINESS);
}

bool model_run(ModelGpu *gpu, uint32_t rounds) {
  bool has_threads = true;
  for (uint32_t round = 0; round < rounds && has_threads; round++) {
    has_threads = false;
    for (uint32_t block = 0; block < gpu->started; block++) {
      if (gpu->launch.cluster && block % gpu->launch.cluster == 0)
        open_cluster_barrier(gpu, &gpu->blocks[block]);
      for (uint32_t first = 0; first < gpu->launch.threads; first += WARP_SIZE)
        if (takes_its_turn(&gpu->blocks[block].threads[first])) step_warp(gpu, block, first);
      has_threads |= gpu->blocks[block].running > 0;
    }
  }
  return has_threads;
}
