#include "backend/analysis/threads/own_faults.h"

#include "backend/analysis/dataflow/warp_view.h"
#include "backend/analysis/explain/naming.h"
#include "backend/analysis/threads/sanitizer_dump.h"

typedef enum { WAY_CLOSED, WAY_UNKNOWN, WAY_OPEN } Way;

// Whether the instruction, if it was the last that the thread came to, has taken effect. Nothing has run
// since, so the predicates are still those that decided.
static Way guard_way(CodeAnalysis *analysis, Thread thread, Code code) {
  if (!instruction_flow(code).conditional) return WAY_OPEN;
  const Instruction *instruction = instruction_at(analysis, code);
  WarpView view = warp_view(analysis, thread, code);
  bool holds;
  if (!instruction || !interpret_guard(instruction, &view.state, thread.lane, &holds)) return WAY_UNKNOWN;
  return holds ? WAY_OPEN : WAY_CLOSED;
}

// A warp that has run a trap stands on the next instruction, just as one does that has jumped over the trap
// to a breakpoint there. This says whether it can have come in that other way.
static Way way_around_trap(CodeAnalysis *analysis, Thread thread, Code trap) {
  const Way through = guard_way(analysis, thread, trap);
  if (through == WAY_CLOSED) return WAY_OPEN;
  Way around = through == WAY_UNKNOWN ? WAY_UNKNOWN : WAY_CLOSED;
  AUTO_FREE Addresses before = {0};
  flow_graph_add_predecessors(code_graph(trap), code_step(trap, 1).address, &before);
  VEC_EACH (address, before) {
    if (*address == trap.address) continue;
    const Way jump = guard_way(analysis, thread, (Code){trap.function, *address});
    around = MAX(around, jump);
  }
  return around;
}

static bool has_run_trap(const TrapFinder *finder, Thread thread, Code trap) {
  if (instruction_flow(trap).kind != FLOW_TRAP) return false;
  const bool is_live = finder->planted != NULL;
  if (is_live && !addresses_contain(finder->planted, thread.warp->pc[thread.lane])) return true;
  const Way around = way_around_trap(finder->analysis, thread, trap);
  return around == WAY_CLOSED || (around == WAY_UNKNOWN && !is_live);
}

// __trap() and __brkpt() are the same instruction. Under -G each is a function; otherwise only the source
// tells.
static bool is_pause(const TrapFinder *finder, Thread thread, Code trap) {
  const char *function = function_name(trap.function);
  if (same_text(function, "__brkpt") || same_text(function, "__trap")) return same_text(function, "__brkpt");
  const char *line = source_line_text(finder->sources, own_place(finder->analysis, trap, thread));
  return line && strstr(line, "brkpt");
}

OwnTrap own_trap_of(const TrapFinder *finder, Thread any) {
  if (!any.warp->trapped || any.warp->is_held || any.warp->fault.code) return OWN_TRAP_NONE;
  const Thread thread = {any.grid, any.warp, warp_leader(any.warp)};
  const Code here = program_locate(finder->analysis->inspector.program, any.warp->pc[thread.lane]);
  const Code behind = code_step(here, -1);
  if (has_run_trap(finder, thread, behind))
    return is_pause(finder, thread, behind) ? OWN_TRAP_PAUSED : OWN_TRAP_FAILED;
  if (instruction_flow(here).kind != FLOW_TRAP || is_pause(finder, thread, here)) return OWN_TRAP_NONE;
  return guard_way(finder->analysis, thread, here) == WAY_OPEN ? OWN_TRAP_AHEAD : OWN_TRAP_NONE;
}

static Fault trap_fault(const TrapFinder *finder, Thread thread, bool is_resuming) {
  const uint64_t pc = thread.warp->pc[thread.lane];
  const OwnTrap trap = own_trap_of(finder, thread);
  if (trap == OWN_TRAP_FAILED)
    return (Fault){.code = FAULT_TRAP, .has_pc = true, .pc = pc - INSTRUCTION_SIZE};
  if (trap == OWN_TRAP_AHEAD && is_resuming) return (Fault){.code = FAULT_TRAP, .has_pc = true, .pc = pc};
  return (Fault){.code = FAULT_NONE};
}

// A thread that has failed an assertion is in a routine of the driver's, and is reported where that would
// return to. Now and then the driver gives the start of the kernel instead. The call has left the true place
// in a pair of registers. This gives 0 if there is nothing to correct, or nothing to correct it with.
static uint64_t true_end_of_assertion(Inspector inspector, Thread thread) {
  enum { RETURN_ADDRESS = 20 };
  uint32_t low, high;
  if (follows_call(program_locate(inspector.program, thread.warp->pc[thread.lane])) ||
      target_read_register(inspector.target, thread, (Register){BANK_GENERAL, RETURN_ADDRESS}, &low) !=
          KNOWN ||
      target_read_register(inspector.target, thread, (Register){BANK_GENERAL, RETURN_ADDRESS + 1}, &high) !=
          KNOWN)
    return 0;
  const uint64_t pc = (uint64_t)high << 32 | low;
  return follows_call(program_locate(inspector.program, pc)) ? pc : 0;
}

// Returns whether it has changed the copy.
static bool correct_warp(const TrapFinder *finder, Thread thread, FaultCode caught, bool is_resuming,
                         Warp *copy) {
  if (copy->fault.code == FAULT_ASSERT) {
    const uint64_t pc = true_end_of_assertion(finder->analysis->inspector, thread);
    EACH_LANE (lane, pc ? copy->active : 0) copy->pc[lane] = pc;
    copy->fault.has_pc &= !pc;
    return pc;
  }
  copy->fault = caught ? (Fault){.code = caught, .has_pc = true, .pc = copy->pc[thread.lane]}
                       : trap_fault(finder, thread, is_resuming);
  return copy->fault.code;
}

const GpuState *mark_own_faults(const TrapFinder *finder, const GpuState *gpu, bool is_resuming) {
  const bool is_dump = finder->planted == NULL;
  const FaultCode caught = is_dump ? sanitizer_verdict(finder->analysis->inspector.program, gpu) : FAULT_NONE;
  Arena *arena = NULL;
  Warp *marked = NULL;
  for (size_t at = 0; at < gpu->warp_count; at++) {
    const Warp *warp = &gpu->warps[at];
    if (warp->fault.code ? warp->fault.code != FAULT_ASSERT : !warp->trapped) continue;
    Warp corrected = *warp;
    if (!correct_warp(finder, gpu_state_thread(gpu, warp, warp_leader(warp)), caught, is_resuming,
                      &corrected))
      continue;
    if (!marked) {
      arena = arena_create();
      marked = arena_copy(arena, gpu->warps, gpu->warp_count, sizeof *marked);
    }
    marked[at] = corrected;
  }
  if (!marked) return gpu;

  GpuState *copy = arena_copy(arena, gpu, 1, sizeof *gpu);
  copy->arena = arena;
  copy->warps = marked;
  arena_hold(arena, gpu->arena);
  arena_release(gpu->arena);
  return copy;
}
