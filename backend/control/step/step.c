// A step goes round one loop, in `look`. Each stepper plans a move, the moves are made, and the GPU is read
// again. When none can move, either all have arrived, and the step ends or the next of a series begins; or
// some are parked, and the whole GPU runs until one of those comes to a trap.
#include "backend/control/step/step.h"

#include "backend/control/breakpoints/hits.h"
#include "backend/control/checks/check_hits.h"
#include "backend/control/checks/guards.h"
#include "backend/control/focus.h"
#include "backend/control/run/refresh.h"
#include "backend/control/run/vacancy_filling.h"
#include "backend/control/step/step_start.h"
#include "backend/control/stop_report.h"

typedef enum { NEXT_LOOK_AGAIN, NEXT_RUN_GPU, NEXT_REPORTED } Next;
typedef VEC(Move) Moves;

Step *step_create(Inferior *inferior, const StepOrder *order, Error *error) {
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, inferior, error)) return NULL;
  Step *step = xcalloc(1, sizeof *step);
  *step = (Step){.kind = order->kind, .whole_block = order->whole_block};
  VEC_EACH (pc, order->targets) VEC_PUSH(step->targets, *pc);
  if (step_until_init(&step->until, order, &focused.context, error)) {
    step_start(step, inferior->gpu, inferior_inspector(inferior), focused.stack.thread, focused.real_frame);
    if (step->steppers.count) return step;
    error_set(error, "This is the outermost frame: there is no call to finish.");
  }
  step_destroy(step);
  return NULL;
}

static StopKind kind_of_stop(const Step *step) {
  if (step->until.kind == UNTIL_CHANGE) return STOPPED_AFTER_WATCH;
  return step->whole_block ? STOPPED_AFTER_BLOCK_STEP : STOPPED_AFTER_STEP;
}

static Next finish(Inferior *inferior, Thread thread, size_t frame, Text *remark) {
  const Step *step = inferior->step;
  if (!remark->length && step->remark) text_add(remark, step->remark);
  if (step->has_passed_hits) text_add(remark, " Other warps passed a breakpoint meanwhile.");
  const char *said = remark->length ? trim(remark->data) : NULL;
  report_stop(inferior,
              (StopCause){.kind = kind_of_stop(step), .remark = said, .thread = thread, .frame = frame});
  return NEXT_REPORTED;
}

static Next give_up(Inferior *inferior, const char *why) {
  report_stop(inferior, (StopCause){.kind = STOPPED_BY_FAILED_STEP, .remark = why, .failed = true});
  return NEXT_REPORTED;
}

static Next thread_has_exited(Inferior *inferior) {
  const GpuState *gpu = inferior->gpu;
  const Step *step = inferior->step;
  AUTO_FREE Text remark = {0};
  step_until_explain_failure(&step->until, &remark);
  if (!gpu->warp_count) {
    text_add(&remark, "The thread has exited, and no other is on the GPU; \"continue\" runs on.");
    return finish(inferior, (Thread){0}, 0, &remark);
  }
  text_add(&remark, "The thread has exited, so the focus has moved to the nearest one left.");
  const size_t next = gpu_state_seek(gpu, step->steppers.items->thread);
  const Warp *nearest = &gpu->warps[MIN(next, gpu->warp_count - 1)];
  return finish(inferior, gpu_state_thread(gpu, nearest, warp_leader(nearest)), 0, &remark);
}

// A condition is about the whole block, so it goes on with any thread that is left.
static Thread leading_thread(const Inferior *inferior) {
  const Step *step = inferior->step;
  VEC_EACH (stepper, step->steppers) {
    const Thread thread = gpu_state_find(inferior->gpu, stepper->thread);
    if (thread.warp || step->until.kind != UNTIL_TRUE) return thread;
  }
  return (Thread){0};
}

// Returns false if the thread has come to no breakpoint, or that has been deleted since.
static bool report_breakpoint_on_the_way(Inferior *inferior, Thread thread) {
  Step *step = inferior->step;
  VEC_EACH (breakpoint, inferior->breakpoints->list) {
    if (breakpoint->serial != step->hit_serial) continue;
    const Hit hit = {.breakpoint = breakpoint, .thread = thread_id(thread), .doubt = step->hit_doubt};
    step->hit_doubt = NULL;
    report_hit(inferior, hit);
    return true;
  }
  return false;
}

// For when every stepper has arrived.
static Next conclude(Inferior *inferior) {
  Step *step = inferior->step;
  Thread thread = leading_thread(inferior);
  if (!thread.warp) return thread_has_exited(inferior);
  if (report_breakpoint_on_the_way(inferior, thread)) return NEXT_REPORTED;

  const WarpStepper *first = step->steppers.items;
  const Inspector inspector = inferior_inspector(inferior);
  const SourceLine from = {.line = first->goal.place.line};
  size_t frame = first->frame;
  AUTO_FREE Text remark = {0};
  if (step_until_is_over(&step->until, inferior->gpu, inspector, from, &thread, &frame, &remark))
    return finish(inferior, thread, frame, &remark);

  inferior->focus = thread_id(thread);
  step_start(step, inferior->gpu, inspector, thread, frame);
  if (!step->steppers.count) return finish(inferior, thread, frame, &remark);
  return NEXT_LOOK_AGAIN;
}

// A parked warp with nowhere to put a trap would be waited for without end. The step fails if it is the
// focused one, and goes on without it otherwise.
static Next choose_traps(Inferior *inferior) {
  Step *step = inferior->step;
  VEC_EACH (stepper, step->steppers) {
    if (stepper->state != STEPPER_PARKED) continue;
    if (stepper_add_traps(stepper, inferior->gpu, inferior_inspector(inferior), &step->traps)) continue;
    if (stepper == step->steppers.items)
      return give_up(inferior,
                     "The code from here never leaves this line, or is not known; \"continue\" runs on.");
    stepper->state = STEPPER_ARRIVED;
  }
  return step->traps.count ? NEXT_RUN_GPU : NEXT_LOOK_AGAIN;
}

// Returns whether any stepper has come to a trap. The traps stop every warp of the grid that passes them, so
// most of the GPU's stops are for strangers, and it must run again.
//
// Those that set out from the same place have been let through with that one, even if the GPU stopped before
// they reached their traps. They go on by moves too, since another run would take the first past its goal.
static bool gather_after_run(Inferior *inferior, const Addresses *breakpoints) {
  Step *step = inferior->step;
  const GpuState *gpu = inferior->gpu;
  AUTO_FREE Addresses opened = {0};
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED &&
        stepper_has_reached_trap(stepper, gpu, &inferior->program, &step->traps, breakpoints))
      addresses_add(&opened, stepper->parked_at);
  if (!opened.count) return false;
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED && addresses_contain(&opened, stepper->parked_at))
      stepper_unpark(stepper, gpu);
  step->traps.count = 0;
  run_plant(inferior);
  return true;
}

static bool is_single_step(const Move *move) { return move->to == move->from; }

static bool is_same_run(const Move *a, const Move *b) {
  return !is_single_step(a) && a->from == b->from && a->to == b->to;
}

// Takes out the first move, and all that are the same straight run. The driver makes those in one call, which
// spares a block of 32 warps from paying for each. Warps that have exited since the plan are dropped.
static Moves take_batch(Moves *moves, const GpuState *gpu) {
  const Move first = *moves->items;
  Moves batch = {0};
  for (size_t at = moves->count; at--;) {
    const Move move = moves->items[at];
    if (at && !is_same_run(&first, &move)) continue;
    VEC_REMOVE(*moves, at);
    if (gpu_state_find(gpu, move.lead).warp) VEC_PUSH(batch, move);
  }
  return batch;
}

// A block lies on one SM, where the driver knows its warps by their slots.
static MoveResult ask_driver(Inferior *inferior, const Moves *batch, Error *error) {
  Target *target = inferior->target;
  const Move *first = batch->items;
  const Thread lead = gpu_state_find(inferior->gpu, first->lead);
  if (is_single_step(first)) return target->control->step_warp(target, lead, error);
  uint64_t slots = 0;
  VEC_EACH (move, *batch) slots |= 1ULL << gpu_state_find(inferior->gpu, move->lead).warp->slot;
  return target->control->run_warps_to(target, lead, slots, first->to, error);
}

// A move that the driver refuses has changed nothing, and is left to a run of the whole GPU. One that fails
// may have moved warps, so the GPU is read even then.
static bool make_next_batch(Inferior *inferior, Moves *moves, Error *error) {
  AUTO_FREE Moves batch = take_batch(moves, inferior->gpu);
  if (!batch.count) return true;
  const MoveResult result = ask_driver(inferior, &batch, error);
  if (result == MOVE_REFUSED) {
    VEC_EACH (move, batch) stepper_park(move->stepper, inferior->gpu);
    return true;
  }
  vacancies_note_move(&inferior->vacancies);
  Error refresh_error;
  if (!run_refresh_gpu(inferior, &refresh_error)) return FAIL(error, "%s", refresh_error.message);
  VEC_EACH (move, batch) stepper_note_move(move, inferior->gpu);
  return result != MOVE_FAILED;
}

static Next make_moves(Inferior *inferior, Moves *moves) {
  while (moves->count && !progress_cancelled(inferior->progress)) {
    Error error;
    if (!make_next_batch(inferior, moves, &error)) return give_up(inferior, error.message);
    if (moves->count && report_fault(inferior)) return NEXT_REPORTED;
  }
  return NEXT_LOOK_AGAIN;
}

// A warp that is moved onto a breakpoint does not trap, so a step would pass it in silence. Only a thread
// that has just moved is asked, or a step from a breakpoint would stop at that same one.
static void look_for_breakpoint(Inferior *inferior) {
  Step *step = inferior->step;
  WarpStepper *stepper = step->steppers.items;
  if (!stepper->just_moved) return;
  stepper->just_moved = false;
  const Thread thread = gpu_state_find(inferior->gpu, stepper->thread);
  if (!thread.warp) return;

  const Hit hit = find_hit_in(inferior, thread);
  if (!hit.breakpoint) return;
  free(step->hit_doubt);
  step->hit_doubt = hit.doubt;
  step->hit_serial = hit.breakpoint->serial;
  stepper->state = STEPPER_ARRIVED;
}

// The checks on the GPU are off during a move, so each warp that has moved is judged here.
static bool report_catch_on_the_way(Inferior *inferior) {
  VEC_EACH (stepper, inferior->step->steppers) {
    const Thread thread = gpu_state_find(inferior->gpu, stepper->thread);
    if (stepper->just_moved && thread.warp && report_catch_in(inferior, thread)) return true;
  }
  return false;
}

// Each move of the step takes a trapped warp on, or the whole GPU, and new blocks could slip past the
// breakpoints meanwhile: see breakpoints/vacancies.h.
static Next make_way(Inferior *inferior) {
  Error error;
  return run_fill_vacancies(inferior, &error) ? NEXT_LOOK_AGAIN : give_up(inferior, error.message);
}

static Moves plan_moves(Inferior *inferior, const Addresses *breakpoints) {
  Moves moves = {0};
  VEC_EACH (stepper, inferior->step->steppers) {
    Move move;
    if (stepper_plan(stepper, inferior->gpu, inferior_inspector(inferior), breakpoints, &move))
      VEC_PUSH(moves, move);
  }
  return moves;
}

static bool is_any_parked(const Step *step) {
  VEC_EACH (stepper, step->steppers)
    if (stepper->state == STEPPER_PARKED) return true;
  return false;
}

static Next look(Inferior *inferior) {
  const Step *step = inferior->step;
  if (report_fault(inferior) || report_any_catch(inferior)) return NEXT_REPORTED;
  if (progress_cancelled(inferior->progress)) {
    report_stop(inferior, (StopCause){.kind = STOPPED_BY_INTERRUPT});
    return NEXT_REPORTED;
  }

  AUTO_FREE Addresses breakpoints = breakpoints_pcs(inferior->breakpoints);
  checks_add_sites(inferior, leading_thread(inferior), &breakpoints);
  const bool gpu_has_run = step->traps.count > 0;
  if (gpu_has_run) return gather_after_run(inferior, &breakpoints) ? make_way(inferior) : NEXT_RUN_GPU;

  if (report_catch_on_the_way(inferior)) return NEXT_REPORTED;
  look_for_breakpoint(inferior);
  AUTO_FREE Moves moves = plan_moves(inferior, &breakpoints);
  if (moves.count) return make_moves(inferior, &moves);
  if (is_any_parked(step)) return choose_traps(inferior);
  return conclude(inferior);
}

// Any report destroys the step, so none of these touches it after NEXT_REPORTED.
bool step_advance(Inferior *inferior) {
  const bool gpu_has_run = inferior->step->traps.count > 0;
  Next next = gpu_has_run ? NEXT_LOOK_AGAIN : make_way(inferior);
  while (next == NEXT_LOOK_AGAIN) next = look(inferior);
  if (next == NEXT_REPORTED) return false;

  // The blocks that fill the vacancies can fault.
  if (make_way(inferior) == NEXT_REPORTED || report_fault(inferior)) return false;
  // Warps that wait at a breakpoint get no stop during a step, and the user must hear of that.
  inferior->step->has_passed_hits |= hits_are_waiting(inferior);
  return true;
}
