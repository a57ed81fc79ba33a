#include "backend/checks/routine.h"

#include "backend/base/index.h"
#include "backend/symbols/code_flow.h"

void routine_add_successors(const Routine *routine, size_t at, Positions *found) {
  AUTO_FREE Addresses addresses = {0};
  flow_graph_add_successors(routine->graph, routine_code(routine, at).address, &addresses);
  VEC_EACH (address, addresses) {
    const size_t next = flow_graph_position(routine->graph, *address);
    if (next < routine->count) VEC_PUSH(*found, next);
  }
}

static const Fixup *fixup_of(const Routine *routine, size_t at) {
  return listing_row(routine_code(routine, at))->fixup;
}

bool routine_helper(const Routine *routine, size_t call, size_t *entry) {
  const Flow flow = routine->instructions[call].flow;
  *entry = flow_graph_position(routine->graph, flow.target);
  return flow.kind == FLOW_CALL && flow.target && *entry < routine->count && !fixup_of(routine, call);
}

Function *routine_callee(const Routine *routine, size_t call) {
  const Fixup *fixup = routine->instructions[call].flow.kind == FLOW_CALL ? fixup_of(routine, call) : NULL;
  if (!fixup) return NULL;
  VEC_EACH (function, routine->function->section->module->functions)
    if (same_text(function->symbol, fixup->symbol)) return function;
  return NULL;
}

bool routine_calls_driver(const Routine *routine, size_t call) {
  return addresses_contain(&routine->driver_calls, call * INSTRUCTION_SIZE);
}

// The driver's routines have few arguments. Without this, an assertion would keep every register alive.
static void narrow_driver_call(Instruction *call) {
  enum { FIRST_ARGUMENT = 4, RETURN_ADDRESS_END = 22 };
  call->reads = (RegisterSet){0};
  registers_add(&call->reads, (Register){BANK_GENERAL, STACK_POINTER});
  registers_add_run(&call->reads, (Register){BANK_GENERAL, FIRST_ARGUMENT},
                    RETURN_ADDRESS_END - FIRST_ARGUMENT);
  registers_add_operand(&call->reads, &call->guard);
  for (size_t at = 0; at < call->count; at++) registers_add_operand(&call->reads, &call->operands[at]);
}

typedef struct {
  RegisterSet reads, writes;
} Uses;

// Of all that can run before the helper returns, in further helpers too.
static Uses uses_of_helper(const Routine *routine, size_t entry) {
  Uses uses = {0};
  AUTO_FREE bool *is_seen = xcalloc(routine->count, sizeof *is_seen);
  AUTO_FREE Positions pending = {0};
  VEC_PUSH(pending, entry);
  while (pending.count) {
    const size_t at = pending.items[--pending.count];
    if (is_seen[at]) continue;
    is_seen[at] = true;
    routine_add_successors(routine, at, &pending);
    size_t inner;
    if (routine_helper(routine, at, &inner)) {
      VEC_PUSH(pending, inner);
      registers_add_operand(&uses.reads, &routine->instructions[at].guard);
      continue;
    }
    registers_add_all(&uses.reads, &routine->instructions[at].reads);
    registers_add_all(&uses.writes, &routine->instructions[at].writes);
  }
  return uses;
}

static void narrow_calls(Routine *routine) {
  AUTO_FREE VEC(Uses) helpers = {0};
  AUTO_FREE Index by_entry = {0};
  for (size_t at = 0, entry; at < routine->count; at++) {
    if (!routine_helper(routine, at, &entry)) continue;
    size_t known = helpers.count;
    index_find(&by_entry, entry, &known);
    if (known >= helpers.count) {
      index_put(&by_entry, entry, known);
      VEC_PUSH(helpers, uses_of_helper(routine, entry));
    }
    Instruction *call = &routine->instructions[at];
    call->reads = helpers.items[known].reads;
    call->writes = helpers.items[known].writes;
    registers_add_operand(&call->reads, &call->guard);
    registers_add_operand(&call->reads, &call->operands[0]);
  }
}

static void mark_blocks(Routine *routine) {
  const FlowGraph *graph = routine->graph;
  routine->starts_block = xcalloc(routine->count + 1, sizeof *routine->starts_block);
  routine->starts_block[0] = routine->starts_block[routine->count] = true;
  for (const Jump *jump = graph->jumps; jump < graph->jumps + graph->jump_count; jump++)
    routine->starts_block[MIN(flow_graph_position(graph, jump->to), routine->count)] = true;
  for (size_t at = 0, entry; at < routine->count; at++) {
    const FlowKind kind = routine->instructions[at].flow.kind;
    routine->starts_block[at + 1] |= kind >= FLOW_BRANCH && kind <= FLOW_EXIT;
    if (routine_helper(routine, at, &entry)) routine->starts_block[entry] = true;
  }
}

static Function *outermost_function(const CodeSection *section) {
  Function *outermost = NULL;
  VEC_EACH (function, section->module->functions)
    if (function->section == section && (!outermost || function->size > outermost->size))
      outermost = function;
  return outermost && outermost->start == section->link ? outermost : NULL;
}

bool routine_open(Routine *routine, CodeSection *section, Progress *progress, Error *error) {
  *routine = (Routine){.function = outermost_function(section)};
  if (!routine->function) return FAIL(error, "No function starts its code.");
  const Listing *listing = listing_of(section, NULL, progress, error);
  if (!listing) return false;
  routine->graph = function_graph(routine->function);
  if (!listing->count || routine->graph->count < listing->count)
    return FAIL(error, "No function covers all of its code.");

  routine->driver_calls = function_driver_calls(routine->function);
  routine->count = listing->count;
  routine->instructions = xcalloc(routine->count, sizeof *routine->instructions);
  for (size_t at = 0; at < routine->count; at++) {
    Instruction *instruction = &routine->instructions[at];
    listing_decode(routine_code(routine, at), instruction);
    if (instruction->flow.kind == FLOW_CALL && routine_calls_driver(routine, at))
      narrow_driver_call(instruction);
    if (instruction->flow.kind == FLOW_CALL) continue;
    registers_add_all(&routine->named, &instruction->reads);
    registers_add_all(&routine->named, &instruction->writes);
  }
  narrow_calls(routine);
  mark_blocks(routine);
  return true;
}

void routine_close(Routine *routine) {
  free(routine->instructions);
  free(routine->starts_block);
  VEC_FREE(routine->driver_calls);
}
