#include "backend/control/step/host_stepper.h"

#include "backend/control/step/host_launch.h"

// After so many instructions, a line is taken to be a long loop, and the rest of it is stepped over. The
// loader can need many more to find a function among hundreds of libraries.
enum {
  MOST_MOVES = 4096,
  MOST_TRAMPOLINE_MOVES = 200000,
  LONGEST_INSTRUCTION = 15,
  MOST_LANDING_FRAMES = 256
};

typedef enum { THEN_LOOK_AGAIN, THEN_ARRIVE, THEN_RUN, THEN_LAUNCH } Then;

// The thread during one advance.
typedef struct {
  HostStepper *stepper;
  HostStack *stack;
  HostActivation here;
  bool has_moved_alone;
  size_t inlined_calls;  // that it was in before its last move
} Walk;

static void aim(HostStepper *stepper, HostStack *stack, size_t depth, size_t inner_levels) {
  HostActivation call, caller;
  host_stack_call(stack, depth, &call);
  host_goal_aim(&stepper->goal, &call, inner_levels);
  stepper->return_pc = host_stack_call(stack, depth + 1, &caller) ? caller.pc : 0;
  stepper->waypoint =
      depth ? (HostWaypoint){.pc = call.pc, .stack_pointer = call.stack_pointer} : (HostWaypoint){0};
}

// From this depth outwards, past the code of libraries.
static bool aim_at_lines(HostStepper *stepper, HostStack *stack, size_t depth) {
  HostActivation call;
  size_t inner_levels;
  for (; host_stack_call(stack, depth, &call); depth++) {
    if (!host_goal_admits(&stepper->goal, &call, &inner_levels)) continue;
    aim(stepper, stack, depth, inner_levels);
    return true;
  }
  return false;
}

static bool goes_by_lines(StepKind kind) {
  return kind == STEP_LINE || kind == STEP_OVER_LINE || kind == STEP_ONWARD;
}

static bool begin(HostStepper *stepper, HostStack *stack, size_t depth, size_t inner_levels, Error *error) {
  HostGoal *goal = &stepper->goal;
  HostActivation call;
  if (!host_stack_call(stack, depth, &call) || !call.frame_address)
    return FAIL(error, "This frame cannot be stepped: it is Python's, or its stack cannot be read.");
  stepper->moves_left = MOST_MOVES;
  stepper->has_escaped = stepper->has_returned = false;
  stepper->landings.count = 0;
  aim(stepper, stack, depth, inner_levels);

  // Someone who has stopped in a library wants to go through it.
  size_t own_levels;
  goal->sources = stepper->sources;
  const bool is_own = host_goal_admits(goal, &call, &own_levels) && own_levels <= inner_levels;
  if (goal->has_lines && !is_own) goal->sources = NULL;

  if (goes_by_lines(goal->kind) && !goal->has_lines && !aim_at_lines(stepper, stack, depth + 1))
    return FAIL(error, "Neither this code nor its callers have lines, which need -g; \"continue\" runs on.");
  if (goal->kind == STEP_OUT && !goal->inlined.count && !stepper->return_pc)
    return FAIL(error, "This is the outermost frame: there is no call to finish.");

  // Entering an inlined call at whose start the thread stands takes no move.
  if (goal->kind == STEP_LINE && !depth && host_goal_admits_inner(goal, &call, inner_levels) &&
      !host_launch_at(&call, NULL)) {
    stepper->waypoint = (HostWaypoint){.pc = call.pc, .ends_step = true};
    stepper->inner_levels = inner_levels - 1;
  }
  return true;
}

static void find_escapes(HostStepper *stepper, HostStack *stack) {
  static const char *const names[] = {"_Unwind_RaiseException", "longjmp", "_longjmp", "siglongjmp",
                                      "__longjmp_chk"};
  for (size_t at = 0; at < stack->libraries.count; at++) {
    const char *name = stack->libraries.items[at].name;
    if (at && !strstr(name, "/libc.so") && !strstr(name, "/libc-") && !strstr(name, "/libgcc_s")) continue;
    const HostActivation library = host_stack_library(stack, at);
    AUTO_FREE Addresses found = {0};
    for (size_t each = 0; each < COUNT_OF(names); each++)
      host_file_find_function(library.file, names[each], true, &found);
    VEC_EACH (address, found) addresses_add(&stepper->escapes, *address + library.bias);
  }
}

bool host_stepper_start(HostStepper *stepper, HostStack *stack, StepKind kind, Error *error) {
  stepper->process = stack->thread.process;
  stepper->thread = stack->thread.id;
  stepper->goal.kind = kind;
  find_escapes(stepper, stack);
  const bool by_instruction = step_is_by_instruction(kind);
  return begin(stepper, stack, by_instruction ? 0 : stack->depth, by_instruction ? 0 : stack->inner_levels,
               error);
}

void host_stepper_destroy(HostStepper *stepper) {
  if (!stepper) return;
  host_goal_deinit(&stepper->goal);
  VEC_FREE(stepper->targets);
  VEC_FREE(stepper->escapes);
  VEC_FREE(stepper->landings);
  VEC_FREE(stepper->traps);
  free(stepper->kernel);
  free(stepper);
}

static void add_all(Addresses *traps, const Addresses *more) {
  VEC_EACH (pc, *more) VEC_PUSH(*traps, *pc);
}

static void choose_traps(HostStepper *stepper) {
  Addresses *traps = &stepper->traps;
  traps->count = 0;
  add_all(traps, &stepper->escapes);
  add_all(traps, &stepper->targets);
  if (stepper->waypoint.pc) {
    VEC_PUSH(*traps, stepper->waypoint.pc);
    return;
  }
  add_all(traps, &stepper->landings);
  if (stepper->return_pc) VEC_PUSH(*traps, stepper->return_pc);
  host_goal_add_traps(&stepper->goal, traps);
}

static Then run_to(Walk *walk, HostWaypoint waypoint) {
  walk->stepper->waypoint = waypoint;
  return THEN_RUN;
}

// An exception or a longjmp can come down in any caller, and pass every return address.
static void follow_escape(Walk *walk) {
  HostStepper *stepper = walk->stepper;
  stepper->waypoint = (HostWaypoint){0};
  stepper->moves_left = 0;
  if (stepper->has_escaped) return;
  stepper->has_escaped = true;
  HostActivation call;
  size_t unused;
  for (size_t depth = 0, frames = 0;
       frames < MOST_LANDING_FRAMES && host_stack_call(walk->stack, depth, &call); depth++) {
    if (call.frame_address <= stepper->goal.call.frame_address) continue;
    if (host_goal_admits(&stepper->goal, &call, &unused)) host_call_add_statements(&call, &stepper->landings);
    frames++;
  }
}

// A recursion would hit the line's traps in each of its calls. Waiting for it to come back hits fewer.
static Then leave_deeper_calls(Walk *walk) {
  HostActivation call;
  for (size_t depth = 1; !walk->stepper->has_escaped && host_stack_call(walk->stack, depth, &call); depth++)
    if (call.frame_address == walk->stepper->goal.call.frame_address &&
        host_goal_holds(&walk->stepper->goal, call.code))
      return run_to(walk, (HostWaypoint){.pc = call.pc, .stack_pointer = call.stack_pointer});
  return THEN_RUN;
}

// A step by lines goes on to the end of the caller's line.
static Then follow_return(Walk *walk) {
  HostStepper *stepper = walk->stepper;
  stepper->has_returned = walk->here.pc == stepper->return_pc && !stepper->has_escaped;
  const bool has_lines = host_goal_admits(&stepper->goal, &walk->here, &stepper->inner_levels);
  if (!goes_by_lines(stepper->goal.kind) || (has_lines && host_call_begins_statement(&walk->here)))
    return THEN_ARRIVE;
  // The line to be left is that of the call. What follows it in optimised code may belong to a later one.
  if (has_lines && stepper->has_returned) {
    HostActivation call = walk->here;
    call.code--;
    host_goal_admits(&stepper->goal, &call, &stepper->inner_levels);
    aim(stepper, walk->stack, 0, 0);
    host_goal_aim(&stepper->goal, &call, stepper->inner_levels);
    return THEN_LOOK_AGAIN;
  }
  return aim_at_lines(stepper, walk->stack, 0) ? THEN_LOOK_AGAIN : THEN_ARRIVE;
}

static HostMove move_alone(Walk *walk) {
  Target *target = walk->stack->thread.target;
  const HostMove move = target->host->step_thread(target, walk->stepper->thread);
  if (move == HOST_AT_TRAP) return move;
  host_stack_forget_calls(walk->stack);
  walk->has_moved_alone |= move == HOST_MOVED;
  return host_stack_call(walk->stack, 0, &walk->here) ? move : HOST_CANNOT_MOVE;
}

static uint64_t top_of_stack(const Walk *walk) {
  uint64_t word = 0;
  thread_read_memory(walk->stepper->thread, walk->here.stack_pointer, &word, sizeof word);
  return word;
}

// A call is known by what it does: it pushes the address of the next instruction, and goes elsewhere.
static bool has_called(const Walk *walk, const HostActivation *before) {
  if (walk->here.stack_pointer != before->stack_pointer - sizeof(uint64_t)) return false;
  const uint64_t pushed = top_of_stack(walk);
  return pushed - before->pc <= LONGEST_INSTRUCTION && pushed != walk->here.pc;
}

// The loader calls other functions meanwhile, but leaves the stack as it was for the one that was meant.
static bool pass_trampolines(Walk *walk) {
  const uint64_t entry = walk->here.stack_pointer;
  const HostActivation *here = &walk->here;
  for (size_t moves = 0; moves < MOST_TRAMPOLINE_MOVES && here->stack_pointer <= entry; moves++) {
    if (here->stack_pointer == entry &&
        !(here->file && host_is_trampoline(here->file, here->pc - here->bias)))
      return true;
    if (move_alone(walk) != HOST_MOVED) break;
  }
  return false;
}

// For a thread at the first instruction of a call.
static Then enter_call(Walk *walk) {
  HostStepper *stepper = walk->stepper;
  const HostActivation *here = &walk->here;
  const HostWaypoint back = {.pc = top_of_stack(walk),
                             .stack_pointer = here->stack_pointer + sizeof(uint64_t)};
  if (!pass_trampolines(walk))
    return here->stack_pointer >= back.stack_pointer ? THEN_LOOK_AGAIN : run_to(walk, back);
  if (host_launch_at(here, &stepper->kernel)) return THEN_LAUNCH;

  const HostSymbol function =
      here->file ? host_function_at(here->file, here->pc - here->bias) : (HostSymbol){0};
  HostActivation body = *here;
  if (function.name && function.start == here->pc - here->bias)
    body.pc = body.code = host_function_body(here->file, function) + here->bias;
  size_t inner_levels;
  if (!host_goal_admits(&stepper->goal, &body, &inner_levels)) return run_to(walk, back);

  // Optimised code may have a way round what looks like the start of its body, so the thread is walked there.
  const uint64_t frame_address = here->frame_address;
  for (size_t moves = 0; here->pc != body.pc && moves < MOST_MOVES; moves++) {
    const HostActivation before = *here;
    if (move_alone(walk) != HOST_MOVED || has_called(walk, &before) || here->frame_address != frame_address)
      break;
    if (here->pc > body.pc && host_call_begins_statement(here)) body = *here;
  }
  if (here->stack_pointer >= back.stack_pointer) return THEN_LOOK_AGAIN;
  stepper->inner_levels = host_call_inlined_count(&body);
  return run_to(walk, (HostWaypoint){.pc = body.pc, .ends_step = true});
}

static Then move_along_line(Walk *walk) {
  HostStepper *stepper = walk->stepper;
  const size_t inlined_calls = host_call_inlined_count(&walk->here);
  if (inlined_calls != walk->inlined_calls && host_launch_at(&walk->here, &stepper->kernel))
    return THEN_LAUNCH;
  walk->inlined_calls = inlined_calls;
  const HostActivation before = walk->here;
  const HostMove move = move_alone(walk);
  if (move == HOST_AT_TRAP) return run_to(walk, (HostWaypoint){.pc = before.pc});
  if (move == HOST_CANNOT_MOVE) return THEN_RUN;
  stepper->moves_left--;
  const bool has_jumped_out = !host_goal_holds(&stepper->goal, walk->here.pc) &&
                              walk->here.stack_pointer + sizeof(uint64_t) == stepper->goal.call.frame_address;
  return has_called(walk, &before) || has_jumped_out ? enter_call(walk) : THEN_LOOK_AGAIN;
}

static uint64_t pc_after_syscall(const Walk *walk) {
  static const uint8_t syscall[] = {0x0f, 0x05};
  uint8_t code[sizeof syscall] = {0};
  thread_read_memory(walk->stepper->thread, walk->here.pc, code, sizeof code);
  return walk->here.pc + (memcmp(code, syscall, sizeof code) == 0 ? sizeof code : 0);
}

static Then move_one_instruction(Walk *walk) {
  HostStepper *stepper = walk->stepper;
  const HostActivation before = walk->here;
  const HostMove move = move_alone(walk);
  stepper->inner_levels = 0;
  if (move == HOST_AT_TRAP) return run_to(walk, (HostWaypoint){.pc = before.pc});
  // It is let go until it is back from its system call, or from its signal's handler.
  if (move == HOST_CANNOT_MOVE)
    return run_to(walk, (HostWaypoint){.pc = pc_after_syscall(walk), .ends_step = true});
  if (stepper->goal.kind == STEP_INSTRUCTION || !has_called(walk, &before)) return THEN_ARRIVE;
  return run_to(
      walk,
      (HostWaypoint){.pc = top_of_stack(walk), .stack_pointer = before.stack_pointer, .ends_step = true});
}

// `until` in a recursion means this call, and not one that it makes.
static bool is_at_target(Walk *walk) {
  HostGoal *goal = &walk->stepper->goal;
  return addresses_contain(&walk->stepper->targets, walk->here.pc) &&
         (!host_goal_holds(goal, walk->here.pc) || walk->here.frame_address >= goal->call.frame_address);
}

static Then look(Walk *walk, bool has_set_out) {
  HostStepper *stepper = walk->stepper;
  HostGoal *goal = &stepper->goal;
  const HostActivation *here = &walk->here;
  if (has_set_out && is_at_target(walk)) {
    host_goal_admits(goal, here, &stepper->inner_levels);
    return THEN_ARRIVE;
  }
  if (has_set_out && !walk->has_moved_alone && addresses_contain(&stepper->escapes, here->pc))
    follow_escape(walk);

  const HostWaypoint waypoint = stepper->waypoint;
  if (waypoint.pc && (here->pc != waypoint.pc || here->stack_pointer < waypoint.stack_pointer))
    return THEN_RUN;
  stepper->waypoint = (HostWaypoint){0};
  if (waypoint.ends_step) return THEN_ARRIVE;
  if (step_is_by_instruction(goal->kind) && !stepper->has_escaped) return move_one_instruction(walk);

  if (here->frame_address > goal->call.frame_address) return follow_return(walk);
  if (here->frame_address < goal->call.frame_address || !host_goal_holds(goal, here->pc))
    return leave_deeper_calls(walk);
  if (has_set_out && host_goal_is_reached(goal, here->pc, &stepper->inner_levels)) return THEN_ARRIVE;
  return goal->kind == STEP_LINE && stepper->moves_left ? move_along_line(walk) : THEN_RUN;
}

HostProgress host_stepper_advance(HostStepper *stepper, HostStack *stack, bool has_hit_trap) {
  Walk walk = {.stepper = stepper, .stack = stack};
  Then then = host_stack_call(stack, 0, &walk.here) ? THEN_LOOK_AGAIN : THEN_RUN;
  while (then == THEN_LOOK_AGAIN) {
    then = look(&walk, has_hit_trap || walk.has_moved_alone);
    if (then != THEN_ARRIVE) continue;
    Error ignored;
    if (walk.has_moved_alone) {
      then = run_to(&walk, (HostWaypoint){.pc = walk.here.pc, .ends_step = true});
    } else if (--stepper->steps_left && begin(stepper, stack, 0, stepper->inner_levels, &ignored)) {
      then = THEN_LOOK_AGAIN;
      has_hit_trap = false;
    }
  }
  if (then == THEN_ARRIVE) return HOST_STEP_ARRIVED;
  if (then == THEN_LAUNCH) {
    stepper->traps.count = 0;
    return HOST_STEP_LAUNCHES;
  }
  choose_traps(stepper);
  return HOST_STEP_RUNS;
}

void host_stepper_give_up_launch(HostStepper *stepper) {
  free(stepper->kernel);
  stepper->kernel = NULL;
  stepper->goal.kind = STEP_OVER_LINE;
  choose_traps(stepper);
}
