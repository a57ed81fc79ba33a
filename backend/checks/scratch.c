#include "backend/checks/scratch.h"

#include "backend/checks/forward.h"
#include "backend/symbols/cubin_sections.h"

// A register's fact has the scoreboards on which its last uses are counted, and these for a use on none.
enum {
  MAY_BE_READ = 1 << SCOREBOARD_COUNT,
  MAY_BE_WRITTEN = MAY_BE_READ << 1,
  MAY_BE_MULTIPLIED = MAY_BE_READ << 2  // by a tensor core
};

typedef struct {
  Forward forward;
  const RegisterSet *live;  // before each instruction
  uint32_t register_limit;
  bool has_variables;  // which the user can still read after their last use
  size_t other;
  Scratch *found;
} ScratchSearch;

// Liveness

static void add_live_after(const Routine *routine, const RegisterSet *live, size_t at, RegisterSet *after) {
  const FlowKind kind = routine->instructions[at].flow.kind;
  if (!routine->starts_block[at + 1]) {
    *after = live[at + 1];
    return;
  }
  if (kind == FLOW_RETURN && routine->function->is_kernel)
    *after = routine->named;
  else if (kind == FLOW_RETURN)
    registers_fill(after);
  AUTO_FREE Positions next = {0};
  routine_add_successors(routine, at, &next);
  VEC_EACH (successor, next) registers_add_all(after, &live[*successor]);
}

// The widths of an unknown instruction, and of a texture's, are only bounds.
static bool surely_overwrites(const Instruction *instruction) {
  return instruction->guard.kind != OPERAND_REGISTER && instruction->flow.kind != FLOW_CALL &&
         instruction_operation(instruction) != OPERATION_OTHER &&
         instruction_operation(instruction) != OPERATION_RESTORE_PREDICATES &&
         !(instruction_access(instruction, 0) && instruction->operands[instruction->count - 1].is_predicate);
}

static RegisterSet *find_live(const Routine *routine) {
  RegisterSet *live = xcalloc(routine->count, sizeof *live);
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (size_t at = routine->count; at--;) {
      const Instruction *instruction = &routine->instructions[at];
      RegisterSet before = {0};
      add_live_after(routine, live, at, &before);
      if (surely_overwrites(instruction)) registers_remove_all(&before, &instruction->writes);
      registers_add_all(&before, &instruction->reads);
      has_changed |= memcmp(&before, &live[at], sizeof before) != 0;
      live[at] = before;
    }
  }
  return live;
}

// Uses that are under way

static void note_use(Forward *forward, const RegisterSet *registers, Fact kept, Fact added) {
  EACH_REGISTER (where, registers)
    forward_set(forward, slot_of(where), (forward->facts.slots[slot_of(where)] & kept) | added);
}

// The compiler lets an instruction read a register only once it has been written, and write one only once it
// has been read. So whatever was under way is over by then, though no scoreboard may have said so.
static void transfer(Forward *forward, size_t at) {
  const Instruction *instruction = &forward->routine->instructions[at];
  const Encoding bits = routine_bits(forward->routine, at);
  const Schedule schedule = schedule_of(bits);
  for (Slot slot = 0; schedule.waits && slot < SLOT_UNIFORMS; slot++)
    forward->facts.slots[slot] &= ~(Fact)schedule.waits;

  Fact reading = scoreboard_bit(schedule.until_read), writing = scoreboard_bit(schedule.until_written);
  if (instruction->flow.kind == FLOW_CALL) {
    note_use(forward, &instruction->reads, UINT64_MAX, ALL_SCOREBOARDS);
    note_use(forward, &instruction->writes, UINT64_MAX, ALL_SCOREBOARDS);
    return;
  }
  if (instruction_is_on_tensor_core(instruction)) {
    reading = MAY_BE_MULTIPLIED;
    writing = MAY_BE_WRITTEN;
  } else if (!instruction_is_prompt(instruction, bits)) {
    if (!reading) reading = writing ? writing : MAY_BE_READ;
    if (!writing) writing = MAY_BE_WRITTEN;
  }
  RegisterSet data = instruction->reads;
  memset(data.bits[BANK_PREDICATE], 0, sizeof *data.bits);
  note_use(forward, &data, instruction->opcode ? ~(Fact)MAY_BE_WRITTEN : UINT64_MAX, reading);
  const Fact kept = instruction->opcode ? ~(Fact)MAY_BE_MULTIPLIED : UINT64_MAX;
  note_use(forward, &instruction->writes, surely_overwrites(instruction) ? 0 : kept, writing);
}

// The choice

// What it costs to use a register; the least is taken.
typedef enum { COST_UNNAMED, COST_FREE, COST_WAIT, COST_BORROW, COST_BORROW_AND_WAIT, COST_TOO_HIGH } Cost;

// A store to the stack goes through the same queue as any access that has yet to read the register, so one
// that may be read can still be borrowed.
static Cost weigh(const ScratchSearch *search, size_t at, Register first, uint32_t count,
                  ScratchRegister *choice) {
  const Routine *routine = search->forward.routine;
  const Instruction *instruction = &routine->instructions[at];
  Fact under_way = 0;
  bool is_live = false, is_named = false;
  for (Register where = first; where.number < first.number + count; where.number++) {
    if (registers_have(&instruction->reads, where)) return COST_TOO_HIGH;
    under_way |= search->forward.facts.slots[slot_of(where)];
    is_live |= registers_have(&search->live[at], where);
    is_named |= registers_have(&routine->named, where);
  }
  if (under_way & (MAY_BE_WRITTEN | MAY_BE_MULTIPLIED)) return COST_TOO_HIGH;
  is_live |= is_named && search->has_variables;
  const Scoreboards waits = under_way & ALL_SCOREBOARDS & ~schedule_of(routine_bits(routine, at)).waits;
  *choice = (ScratchRegister){
      .number = (uint8_t)first.number, .is_free = !is_live && !(under_way & MAY_BE_READ), .waits = waits};
  if (!choice->is_free) return waits ? COST_BORROW_AND_WAIT : COST_BORROW;
  if (waits) return COST_WAIT;
  return is_named ? COST_FREE : COST_UNNAMED;
}

static bool choose_predicate(const ScratchSearch *search, size_t at, ScratchRegister *best) {
  Cost least = COST_TOO_HIGH;
  for (uint32_t number = PREDICATE_COUNT; number--;) {
    ScratchRegister choice;
    const Cost cost = weigh(search, at, (Register){BANK_PREDICATE, number}, 1, &choice);
    if (cost >= least) continue;
    least = cost;
    *best = choice;
  }
  return least != COST_TOO_HIGH;
}

static bool choose_pair(const ScratchSearch *search, size_t at, uint32_t taken, ScratchRegister *best) {
  Cost least = COST_TOO_HIGH;
  for (uint32_t first = STACK_POINTER + 1; first + 2 <= search->register_limit; first += 2) {
    ScratchRegister choice;
    const Cost cost = weigh(search, at, (Register){BANK_GENERAL, first}, 2, &choice);
    if (cost >= least || first == taken) continue;
    least = cost;
    *best = choice;
  }
  return least != COST_TOO_HIGH;
}

static void visit(Forward *forward, size_t at) {
  const ScratchSearch *search = (const ScratchSearch *)forward;
  if (at != search->other && !instruction_access(&forward->routine->instructions[at], 0)) return;
  Scratch *scratch = &search->found[at];
  scratch->stack_waits = forward->facts.slots[STACK_POINTER] & ALL_SCOREBOARDS;
  scratch->is_found = choose_predicate(search, at, &scratch->predicate) &&
                      choose_pair(search, at, 0, &scratch->pairs[0]) &&
                      choose_pair(search, at, scratch->pairs[0].number, &scratch->pairs[1]);
}

// The GPU keeps the last two of a thread's registers for itself, and no kernel is launched with fewer than
// sixteen. A function that is called has at least those that it names.
static uint32_t register_limit(const Routine *routine) {
  enum { FEWEST = 16, KEPT_BY_GPU = 2 };
  uint32_t count = routine->function->is_kernel ? kernel_register_count(routine->function) : 0;
  count = CLAMP(count, FEWEST, MAX_REGISTERS);
  for (size_t at = 0; at < routine->count; at++) {
    const uint32_t changed = instruction_new_register_count(&routine->instructions[at]);
    if (changed) count = CLAMP(changed, FEWEST, count);
  }
  return count - KEPT_BY_GPU;
}

static uint32_t least_used_scoreboard(const Routine *routine) {
  size_t uses[NO_SCOREBOARD + 1] = {0};
  for (size_t at = 0; at < routine->count; at++) {
    const Schedule schedule = schedule_of(routine_bits(routine, at));
    uses[schedule.until_written]++;
    uses[schedule.until_read]++;
  }
  uint32_t least = SCOREBOARD_COUNT - 1;
  for (uint32_t number = least; number--;)
    if (uses[number] < uses[least]) least = number;
  return least;
}

// Returns false if the kernel does not start as the compiler's do, by loading its stack pointer.
static bool find_stack(const Routine *routine, uint32_t *constant) {
  const Register pointer = {BANK_GENERAL, STACK_POINTER};
  *constant = 0;
  if (!routine->function->is_kernel) return true;
  size_t writers = 0;
  for (const Instruction *writer = routine->instructions; writer < routine->instructions + routine->count;
       writer++) {
    if (writer->flow.kind == FLOW_CALL || !registers_have(&writer->writes, pointer) || writers++) continue;
    const Operand *source = &writer->operands[writer->count - 1];
    if (source->kind != OPERAND_CONSTANT || source->bank || source->has_base) return false;
    *constant = (uint32_t)source->number;
  }
  if (writers > 1) *constant = 0;
  return writers > 0;
}

ScratchPlan find_scratch(const Routine *routine, size_t other) {
  ScratchPlan plan = {.at = xcalloc(routine->count, sizeof *plan.at),
                      .scoreboard = least_used_scoreboard(routine)};
  if (routine->graph->has_blind_jump || !find_stack(routine, &plan.stack_constant)) return plan;
  AUTO_FREE RegisterSet *live = find_live(routine);
  ScratchSearch search = {
      .forward = {.routine = routine, .transfer = transfer, .visit = visit},
      .live = live,
      .register_limit = register_limit(routine),
      .has_variables = cubin_find_section(routine->function->section->module->elf, ".debug_info"),
      .other = other,
      .found = plan.at};
  forward_run(&search.forward, 0);
  return plan;
}
