#include "backend/checks/sites.h"

#include "backend/checks/pointer_flow.h"

const char *gap_words(Gap gap) {
  static const char *const words[GAP_COUNT] = {
      [GAP_UNKNOWN_POINTER] = "with a pointer that is not traced to one parameter",
      [GAP_UNKNOWN_TYPE] = "with a value of unknown type",
      [GAP_UNKNOWN_INSTRUCTION] = "that gputui does not know",
      [GAP_BULK] = "with a bulk copy or a surface",
      [GAP_SHARED_SIZE] = "in shared memory of unknown size",
      [GAP_LEFT_TO_GPU] = "in shared memory, where the GPU itself faults within 128 bytes of the end",
      [GAP_NO_REGISTERS] = "with no register that is safe to use",
      [GAP_UNKNOWN_CALL] = "with a call through a pointer"};
  return words[gap];
}

typedef struct {
  const Routine *routine;
  const PointerSources *sources;
  const StoredFloats *floats;
  const Scratch *scratch;
  bool has_bulk_store;
  size_t shared_accesses;
  SiteMap *map;
} Survey;

static bool is_global(const Operand *address) {
  return address->space == SPACE_GLOBAL || address->space == SPACE_GENERIC;
}

// Of an access that is not one of those which the interpreter works out.
static bool is_bulk(const Instruction *instruction) {
  return instruction_operation(instruction) == OPERATION_BULK_WRITE && instruction->opcode->access;
}

static bool is_bulk_store(const Instruction *instruction) {
  return is_bulk(instruction) && instruction->opcode->access != ACCESS_LOAD;
}

// A kernel that writes its results by bulk copies last has them in registers as it puts them in shared
// memory.
static Gap consider_nan(const Survey *survey, Site *site) {
  const Operand *address = &site->address;
  const bool is_on_way_out =
      address->space == SPACE_SHARED && address->access == ACCESS_STORE && survey->has_bulk_store;
  if (address->access == ACCESS_LOAD || (!is_global(address) && !is_on_way_out)) return GAP_NONE;
  site->has_check[CHECK_NAN] = site->floats.count > 0;
  return site->floats.has_unknown ? GAP_UNKNOWN_TYPE : GAP_NONE;
}

static Gap consider_overrun(const Survey *survey, const Instruction *instruction, Site *site) {
  if (is_global(&site->address)) {
    site->has_check[CHECK_OVERRUN] = site->sources.count > 0;
    return site->sources.count ? GAP_NONE : GAP_UNKNOWN_POINTER;
  }
  const Operation operation = instruction_operation(instruction);
  if (site->address.space != SPACE_SHARED || operation == OPERATION_MBARRIER_TEST ||
      operation == OPERATION_MBARRIER_UPDATE)
    return GAP_NONE;
  // Such a kernel, as a matrix product is, would spend most of its time in the tests.
  enum { MOST_SHARED_ACCESSES = 64 };
  if (survey->shared_accesses > MOST_SHARED_ACCESSES) return GAP_LEFT_TO_GPU;
  // From sm_100 on, where a launch has its size depends on the cluster.
  site->has_check[CHECK_OVERRUN] = survey->routine->function->is_kernel && survey->map->sm_version < 100 &&
                                   operation != OPERATION_MOVE_MATRIX;
  return site->has_check[CHECK_OVERRUN] ? GAP_NONE : GAP_SHARED_SIZE;
}

// Returns false if the lanes that make the access, or its address, cannot be told by a check.
static bool describe_access(const Routine *routine, size_t at, Site *site) {
  const Instruction *instruction = &routine->instructions[at];
  const Operand *last = &instruction->operands[instruction->count - 1];
  site->size = data_size(instruction->type);
  site->may_fall_short = instruction_has(instruction, MODIFIER_ZERO_FILL);
  site->mask = PREDICATE_ALWAYS;
  const bool is_masked = site->address.access == ACCESS_LOAD && last->is_predicate;
  return predicate_of(&instruction->guard, &site->guard) && (!is_masked || predicate_of(last, &site->mask)) &&
         (site->address.width == 2) == is_global(&site->address) && site->size &&
         !listing_row(routine_code(routine, at))->fixup;
}

static void survey_access(const Survey *survey, size_t at) {
  const Instruction *instruction = &survey->routine->instructions[at];
  Site site = {.offset = at * INSTRUCTION_SIZE,
               .bits = routine_bits(survey->routine, at),
               .address = *instruction_access(instruction, 0),
               .sources = survey->sources[at],
               .floats = survey->floats[at],
               .scratch = survey->scratch[at]};
  Gap gaps[CHECK_KIND_COUNT] = {[CHECK_NAN] = consider_nan(survey, &site),
                                [CHECK_OVERRUN] = consider_overrun(survey, instruction, &site)};
  site.has_check[CHECK_WATCH] = is_global(&site.address) && site.address.access != ACCESS_LOAD;
  Gap obstacle = site.scratch.is_found ? GAP_NONE : GAP_NO_REGISTERS;
  if (!describe_access(survey->routine, at, &site)) obstacle = GAP_UNKNOWN_INSTRUCTION;

  site.has_margin_test = gaps[CHECK_OVERRUN] == GAP_UNKNOWN_POINTER && !obstacle && !site.may_fall_short;
  survey->map->has_margin_tests |= site.has_margin_test;
  bool is_site = site.has_margin_test;
  for (CheckKind kind = CHECK_NAN; kind < CHECK_KIND_COUNT; kind++) {
    if (site.has_check[kind] && obstacle) {
      gaps[kind] = obstacle;
      site.has_check[kind] = false;
    }
    survey->map->gaps[kind][gaps[kind]] += gaps[kind] != GAP_NONE;
    survey->map->counts[kind] += site.has_check[kind];
    is_site |= site.has_check[kind];
  }
  if (is_site) VEC_PUSH(survey->map->sites, site);
}

static void add_gap_to_all(SiteMap *map, Gap gap) {
  for (CheckKind kind = CHECK_NAN; kind < CHECK_KIND_COUNT; kind++) map->gaps[kind][gap]++;
}

static void survey_call(const Survey *survey, size_t at) {
  SiteMap *map = survey->map;
  const Function *callee = routine_callee(survey->routine, at);
  size_t entry;
  if (callee && strings_find(&map->callees, callee->symbol) == map->callees.count)
    VEC_PUSH(map->callees, xstrdup(callee->symbol));
  const bool is_named = listing_row(routine_code(survey->routine, at))->fixup != NULL;
  if (!is_named && !routine_helper(survey->routine, at, &entry) && !routine_calls_driver(survey->routine, at))
    add_gap_to_all(map, GAP_UNKNOWN_CALL);
}

static void survey_instruction(const Survey *survey, size_t at) {
  const Instruction *instruction = &survey->routine->instructions[at];
  if (instruction_never_runs(instruction)) return;
  if (!instruction->opcode) {
    if (encoding_touches_memory(routine_bits(survey->routine, at)))
      add_gap_to_all(survey->map, GAP_UNKNOWN_INSTRUCTION);
  } else if (instruction->flow.kind == FLOW_CALL) {
    survey_call(survey, at);
  } else if (is_bulk(instruction)) {
    survey->map->gaps[CHECK_OVERRUN][GAP_BULK]++;
    survey->map->gaps[CHECK_WATCH][GAP_BULK] += is_bulk_store(instruction);
  } else if (instruction_access(instruction, 0)) {
    survey_access(survey, at);
  }
}

static void describe_kernel(const Function *kernel, SiteMap *map) {
  AUTO_FREE KernelParameters parameters = kernel_parameters(kernel);
  map->parameters_start = parameters.count ? parameters.items->offset : 0;
  map->static_shared_end =
      MAX(kernel_static_shared_size(kernel), module_reserved_shared_size(kernel->section->module));
  map->stack_size = kernel_stack_size(kernel);
}

// Any kernel of its module may call a function.
static void describe_function(const Function *function, SiteMap *map) {
  if (function->is_kernel) {
    describe_kernel(function, map);
    return;
  }
  VEC_EACH (kernel, function->section->module->functions)
    if (kernel->is_kernel) map->stack_size = MAX(map->stack_size, kernel_stack_size(kernel));
}

bool site_map_init(SiteMap *map, CodeSection *section, Progress *progress, Error *error) {
  *map = (SiteMap){.sm_version = section->module->sm_version};
  AUTO_ROUTINE Routine routine;
  if (!routine_open(&routine, section, progress, error)) return false;
  describe_function(routine.function, map);

  AUTO_FREE PointerSources *sources = find_pointer_sources(&routine);
  AUTO_FREE StoredFloats *floats = find_stored_floats(&routine, progress);
  const ScratchPlan plan = find_scratch(&routine, routine.count);
  AUTO_FREE Scratch *scratch = plan.at;
  map->scoreboard = plan.scoreboard;
  map->stack_constant = plan.stack_constant;
  Survey survey = {.routine = &routine, .sources = sources, .floats = floats, .scratch = scratch, .map = map};
  for (size_t at = 0; at < routine.count; at++) {
    const Operand *address = instruction_access(&routine.instructions[at], 0);
    survey.has_bulk_store |= is_bulk_store(&routine.instructions[at]);
    survey.shared_accesses += address && address->space == SPACE_SHARED;
  }
  for (size_t at = 0; at < routine.count; at++) survey_instruction(&survey, at);
  return true;
}

// A kernel with a frame has no stack until its first instructions have run.
static bool has_stack_at(const Routine *routine, const ScratchPlan *plan, size_t site) {
  bool has_stack = plan->stack_constant || !routine->function->is_kernel;
  for (size_t at = 0; at < site; at++)
    has_stack |= registers_have(&routine->instructions[at].writes, (Register){BANK_GENERAL, STACK_POINTER});
  return has_stack;
}

// Their registers are then not taken for scratch.
static void add_reads(Instruction *instruction, const SieveStep *steps, size_t count) {
  for (const SieveStep *step = steps; step < steps + count; step++)
    if (step->kind == SIEVE_REGISTER)
      registers_add(&instruction->reads, (Register){BANK_GENERAL, step->number});
}

bool site_map_init_for_sieve(SiteMap *map, Code code, const Sieve *sieve, const Capture *capture,
                             Progress *progress) {
  CodeSection *section = code.function->section;
  const size_t at = (code.address - section->link) / INSTRUCTION_SIZE;
  *map = (SiteMap){.sm_version = section->module->sm_version};
  AUTO_ROUTINE Routine routine;
  Error ignored;
  if (!routine_open(&routine, section, progress, &ignored) || at >= routine.count ||
      !instruction_can_be_moved(&routine.instructions[at]) || listing_row(code)->fixup)
    return false;
  describe_function(routine.function, map);

  add_reads(&routine.instructions[at], sieve->steps, sieve->count);
  add_reads(&routine.instructions[at], capture->steps, capture->count);
  const ScratchPlan plan = find_scratch(&routine, at);
  AUTO_FREE Scratch *scratch = plan.at;
  map->scoreboard = plan.scoreboard;
  map->stack_constant = plan.stack_constant;
  VEC_PUSH(map->sites, (Site){.offset = at * INSTRUCTION_SIZE,
                              .bits = routine_bits(&routine, at),
                              .guard = PREDICATE_ALWAYS,
                              .mask = PREDICATE_ALWAYS,
                              .scratch = scratch[at]});
  return scratch[at].is_found && has_stack_at(&routine, &plan, at);
}

void site_map_deinit(SiteMap *map) {
  VEC_FREE(map->sites);
  strings_free(&map->callees);
}

const Site *site_map_find(const SiteMap *map, uint64_t offset) {
  const size_t count = COUNT_UP_TO(map->sites.items, map->sites.count, offset, offset);
  return count && map->sites.items[count - 1].offset == offset ? &map->sites.items[count - 1] : NULL;
}
