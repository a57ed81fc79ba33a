// Keeps the recorder's orders and the gates as the user's checks want them, and passes questions and answers.
//
// Checks serve one process: the first that asks. The debug engine is needed to learn where a new kernel lies,
// and to look at a warp that is held. Under --on-fault it is attached for those, and let go of once no new
// kernel has come for a while, since it slows every launch.
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/target/host/ring_access.h"
#include "backend/target/live/live_internal.h"

enum { TICK_MS = 5, PASS_MS = 250, FIRST_LINGER_MS = 2000, LONGEST_LINGER_MS = 60000 };

static bool read_board(const Live *live, size_t offset, void *bytes, size_t size) {
  return live->checks.board && process_read(live->checks.process, live->checks.board + offset, bytes, size);
}

static bool write_board(const Live *live, size_t offset, const void *bytes, size_t size) {
  return live->checks.board &&
         (!size || process_write(live->checks.process, live->checks.board + offset, bytes, size));
}

static void write_gates(const Live *live, bool are_in_force) {
  uint32_t is_open[GATE_COUNT];
  for (size_t gate = 0; gate < GATE_COUNT; gate++)
    is_open[gate] = are_in_force && live->checks.setup.is_open[gate];
  write_board(live, offsetof(CheckBoard, gates.is_open), is_open, sizeof is_open);
}

void live_name_moving_block(const Live *live, uint32_t key) {
  write_board(live, offsetof(CheckBoard, gates.moving_block), &key, sizeof key);
}

static void pass_no_launch(Live *live) {
  uint32_t launches[GATE_COUNT];
  for (size_t gate = 0; gate < GATE_COUNT; gate++) launches[gate] = NO_LAUNCH_NUMBER;
  write_board(live, offsetof(CheckBoard, gates.passed_launch), launches, sizeof launches);
  live->checks.is_passing = false;
}

// A graph's kernel may have the same number at each replay, so a launch is not passed for long. If it is
// still running after that, its next warp to fail has it passed again.
static void pass_launch(Target *target, uint32_t gate, uint32_t launch_number) {
  Live *live = live_of(target);
  write_board(live, offsetof(CheckBoard, gates.passed_launch) + gate * sizeof launch_number, &launch_number,
              sizeof launch_number);
  live->checks.is_passing = true;
}

static void write_orders(const Live *live, const CheckedProcess *each) {
  const CheckSetup *setup = &live->checks.setup;
  const uint32_t orders[] = {each->is_left_out ? 0 : setup->generation, setup->must_drain,
                             setup->wants_bounds, setup->has_checks};
  process_write(each->process, each->orders + offsetof(CheckOrders, generation), orders, sizeof orders);
}

static CheckedProcess *find_process(const Live *live, pid_t process) {
  VEC_EACH (each, live->checks.processes)
    if (each->process == process) return each;
  return NULL;
}

void live_give_orders(Live *live, pid_t process) {
  if (!live->checks.setup.generation || find_process(live, process)) return;
  AUTO_ARENA Arena *arena = arena_create();
  const Library recorder = recorder_lookup(process, arena);
  const CheckedProcess fresh = {.process = process, .orders = library_symbol(&recorder, ORDERS_SYMBOL)};
  if (!fresh.orders || !library_lookup(process, "libcuda.so", arena).path) return;
  VEC_PUSH(live->checks.processes, fresh);
  live_set_trap(live, process, TRAP_CONSULT, library_symbol(&recorder, CONSULT_SYMBOL));
  ledger_add_switch(live->guardian.ledger, process, fresh.orders + offsetof(CheckOrders, generation),
                    sizeof(uint32_t));
  write_orders(live, &fresh);
}

// It ticks only while a bell could ring or the engine is to be let go of, so that an idle gputui sleeps.
void live_time_checks(Live *live) {
  const bool ticks =
      live->checks.board && !live_is_stopped(live) && (live->checks.setup.generation || live->checks.lingers);
  if (ticks == live->checks.is_ticking) return;
  const struct timespec period = {.tv_nsec = ticks ? TICK_MS * 1000000L : 0};
  timerfd_settime(live->checks.timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period},
                  NULL);
  live->checks.is_ticking = ticks;
}

static bool setups_agree(const CheckSetup *a, const CheckSetup *b) {
  return a->generation == b->generation && a->must_drain == b->must_drain &&
         a->wants_bounds == b->wants_bounds && a->has_checks == b->has_checks &&
         a->has_counts == b->has_counts && a->has_lines == b->has_lines &&
         a->needs_engine == b->needs_engine && memcmp(a->is_open, b->is_open, sizeof a->is_open) == 0;
}

static void set_up(Target *target, const CheckSetup *setup) {
  Live *live = live_of(target);
  LiveChecks *checks = &live->checks;
  if (setups_agree(setup, &checks->setup)) return;
  checks->setup = *setup;
  VEC_EACH (each, checks->processes) write_orders(live, each);
  AUTO_FREE Pids processes = tracer_processes(live->tracer);
  VEC_EACH (process, processes) live_give_orders(live, *process);
  write_gates(live, true);
  live_time_checks(live);
}

void live_end_checks(Live *live) { set_up(&live->target, &(CheckSetup){.generation = 0}); }

void live_forget_checks_of(Live *live, pid_t process) {
  LiveChecks *checks = &live->checks;
  const CheckedProcess *gone = find_process(live, process);
  if (!gone) return;
  VEC_REMOVE(checks->processes, (size_t)(gone - checks->processes.items));
  if (process != checks->process) return;
  checks->process = 0;
  checks->board = 0;
  checks->is_installing = checks->lingers = false;
  live_time_checks(live);
}

// Questions

static void leave_out(Live *live, CheckedProcess *other) {
  other->is_left_out = true;
  write_orders(live, other);
  live->checks.losses.processes++;
  Error notice;
  error_set(&notice, "Process %d is not checked: checks serve one process at a time.", other->process);
  live_add_notice(live, &notice);
}

static void adopt_board(Live *live, const CheckedProcess *asker) {
  LiveChecks *checks = &live->checks;
  uint64_t board = 0;
  process_read(asker->process, asker->orders + offsetof(CheckOrders, board), &board, sizeof board);
  if (checks->process == asker->process && checks->board == board) return;
  checks->process = asker->process;
  checks->board = board;
  ledger_add_switch(live->guardian.ledger, asker->process, board + offsetof(CheckBoard, gates.is_open),
                    sizeof(uint32_t[GATE_COUNT]));
  pass_no_launch(live);
  live_name_moving_block(live, (uint32_t)NO_BLOCK);
  live_open_pages(live);
  write_gates(live, true);
  live_time_checks(live);
}

static void linger(Live *live) {
  live->checks.lingers = live->mode == LIVE_ON_FAULT;
  live->checks.busy_ms = now_ms();
}

// Each attach costs the program a moment, so one that keeps bringing new kernels keeps the engine for longer.
static void engage(Live *live) {
  LiveChecks *checks = &live->checks;
  if (!engine_is_on(live)) {
    checks->linger_ms = CLAMP(2 * checks->linger_ms, FIRST_LINGER_MS, LONGEST_LINGER_MS);
    live_engage(live, checks->process);
    tracer_release(live->tracer, true);
  }
  linger(live);
}

static bool read_question(Live *live, Consultation *consultation) {
  CheckQuestion *question = ARENA_NEW(live->host.scratch, CheckQuestion, 1);
  if (!read_board(live, offsetof(CheckBoard, question), question, sizeof *question) ||
      question->kind > CONSULT_DONE)
    return false;
  question->name[LONGEST_KERNEL_NAME - 1] = '\0';
  live->checks.room = question->room;
  *consultation =
      (Consultation){.kind = question->kind,
                     .has_drained = question->has_drained,
                     .lacks_bounds = question->lacks_bounds,
                     .may_raise_stack_limit = question->may_raise_stack_limit,
                     .failure = question->failure,
                     .context = question->context,
                     .context_number = hash_with(question->context_number, (uint64_t)live->checks.process),
                     .room = question->room,
                     .gates = question->shared + offsetof(CheckBoard, gates),
                     .pages = question->shared + offsetof(CheckBoard, pages),
                     .unloads = question->unloads,
                     .stack_limit = question->stack_limit,
                     .name = question->name};
  return true;
}

// Traps are about to make way for patches. While the GPU counts as running, the driver leaves a trap that has
// been lifted in the code, and the recorder would find that in place of the instruction.
static void suspend_for_consult(Live *live) {
  Error ignored;
  live->checks.has_suspended = live->engine.trap_count && live_suspend_devices(live, &ignored);
}

void live_end_consult(Live *live) {
  Error error;
  if (!live->checks.has_suspended) return;
  live->checks.has_suspended = false;
  live_drain_events(live);
  if (!live_is_stopped(live) && !live_resume_devices(live, &error)) live_add_notice(live, &error);
}

TargetEvent live_handle_consult(Live *live, pid_t process) {
  TargetEvent event = {.kind = TARGET_QUIET};
  LiveChecks *checks = &live->checks;
  live_give_orders(live, process);
  CheckedProcess *asker = find_process(live, process);
  if (!asker || asker->is_left_out) return event;
  if ((checks->process && checks->process != process) ||
      (engine_is_on(live) && live->engine.process != process)) {
    leave_out(live, asker);
    return event;
  }
  adopt_board(live, asker);
  // Until an answer takes its place.
  write_board(live, offsetof(CheckBoard, answer.state), &(uint32_t){ANSWER_REFUSED}, sizeof(uint32_t));
  if (!read_question(live, &event.consultation)) return event;
  checks->is_installing = false;
  if (event.consultation.kind != CONSULT_DONE && !live_is_stopped(live)) engage(live);
  if (engine_is_on(live) || event.consultation.kind == CONSULT_DONE) event.kind = TARGET_CONSULTED;
  live_drain_events(live);
  if (event.consultation.kind != CONSULT_DONE && event.consultation.has_drained &&
      live->state == PROGRAM_RUNNING)
    suspend_for_consult(live);
  return event;
}

static bool answer(Target *target, const Planting *planting, Error *error) {
  Live *live = live_of(target);
  const Pokes *pokes = planting->pokes;
  CheckAnswer given = {.state = ANSWER_GIVEN,
                       .poke_count = (uint32_t)pokes->count,
                       .code_offset = planting->code_offset,
                       .code_size = planting->code.size,
                       .stack_limit = planting->stack_limit,
                       .table = planting->table,
                       .row_count = (uint32_t)planting->row_count,
                       .wants_margins = planting->wants_margins};
  for (size_t row = 0; row < planting->row_count; row++) given.rows[row] = planting->rows[row];
  live->checks.poke_count = pokes->count;
  live->checks.is_installing = pokes->count || planting->code.size;
  linger(live);
  return (write_board(live, offsetof(CheckBoard, code) + planting->code_offset, planting->code.data,
                      planting->code.size) &&
          write_board(live, offsetof(CheckBoard, pokes), pokes->items, pokes->count * sizeof *pokes->items) &&
          write_board(live, offsetof(CheckBoard, answer), &given, sizeof given)) ||
         FAIL(error, "The recorder's memory cannot be written.");
}

static Addresses failed_pokes(Target *target) {
  Live *live = live_of(target);
  const size_t count = live->checks.poke_count;
  AUTO_FREE Poke *pokes = xcalloc(count + 1, sizeof *pokes);
  Addresses failed = {0};
  if (count) read_board(live, offsetof(CheckBoard, pokes), pokes, count * sizeof *pokes);
  for (const Poke *poke = pokes; poke < pokes + count; poke++)
    if (poke->has_failed && poke[1].address != poke->address) VEC_PUSH(failed, poke->address);
  linger(live);
  return failed;
}

// The bell

static void note_losses(Live *live) {
  LiveChecks *checks = &live->checks;
  const CheckedProcess *served = find_process(live, checks->process);
  uint32_t has_missed[GATE_COUNT];
  if (served)
    process_read(served->process, served->orders + offsetof(CheckOrders, unchecked_launches),
                 &checks->losses.launches, sizeof checks->losses.launches);
  if (!read_board(live, offsetof(CheckBoard, gates.has_missed), has_missed, sizeof has_missed)) return;
  for (size_t gate = 0; gate < GATE_COUNT; gate++) checks->losses.has_missed[gate] |= has_missed[gate] != 0;
}

static CheckLosses losses(Target *target) {
  note_losses(live_of(target));
  return live_of(target)->checks.losses;
}

// The warps would wait for ever.
static void give_up(Live *live, const char *cause) {
  Error notice;
  error_set(&notice, "A check has fired, but the GPU could not be stopped, so checking has ended. %s", cause);
  live_add_notice(live, &notice);
  live->checks.has_given_up = true;
  write_gates(live, false);
}

static bool answer_bell(Live *live) {
  engage(live);
  Error error;
  error_set(&error, "The debug engine could not be attached.");
  if (live->engine.process == live->checks.process && live_suspend(&live->target, &error)) return true;
  give_up(live, error.message);
  return false;
}

static bool may_rest(const Live *live) {
  const LiveChecks *checks = &live->checks;
  return checks->lingers && !checks->is_installing && !checks->setup.needs_engine &&
         now_ms() - checks->busy_ms >= checks->linger_ms;
}

TargetEvent live_poll_checks(Live *live) {
  LiveChecks *checks = &live->checks;
  uint64_t ticks;
  if (read(checks->timer, &ticks, sizeof ticks) <= 0 || live->state != PROGRAM_RUNNING)
    return (TargetEvent){0};
  note_losses(live);
  if (checks->is_passing && now_ms() - checks->resumed_ms >= PASS_MS) pass_no_launch(live);
  uint32_t bell = 0;
  read_board(live, offsetof(CheckBoard, gates.bell), &bell, sizeof bell);
  if (bell && !checks->has_given_up && answer_bell(live)) return (TargetEvent){.kind = TARGET_STOPPED};
  if (live_collect_lines(live)) return (TargetEvent){.kind = TARGET_PRINTED};
  if (!may_rest(live)) return (TargetEvent){0};
  checks->lingers = false;
  live_time_checks(live);
  return (TargetEvent){.kind = live_rest_engine(live) ? TARGET_FAULTED : TARGET_BUSY};
}

void live_rearm_bell(Live *live) {
  write_board(live, offsetof(CheckBoard, gates.bell), &(uint32_t){0}, sizeof(uint32_t));
  live->checks.resumed_ms = now_ms();
  if (live->checks.board) linger(live);
}

static bool can_plant(const Target *target) {
  const Live *live = live_of(target);
  // A helper that the program runs may well lack it, as one that is linked statically does.
  const bool lacks_it = live->host.unrecorded && live->host.unrecorded == live->engine.process;
  return live->mode != LIVE_ATTACHED && !live->launch.is_unrecorded && !lacks_it;
}

static void end_turn(Target *target) {
  live_drop_gpu_lock(live_of(target));
  live_expect_stop(live_of(target), false);
}

static Addresses take_disturbed(Target *target) {
  LiveChecks *checks = &live_of(target)->checks;
  const Addresses disturbed = checks->disturbed;
  checks->disturbed = (Addresses){0};
  return disturbed;
}

void live_read_counts(Live *live) {
  LiveChecks *checks = &live->checks;
  GateCounts fresh;
  live_collect_lines(live);
  if (checks->setup.has_counts && live_has_context(live) &&
      DRIVER_CALL(&live->driver, read_global, checks->room, (uint8_t *)&fresh, sizeof fresh) == DRIVER_OK)
    checks->counts = fresh;
}

static const GateCounts *counts(const Target *target) { return &live_of(target)->checks.counts; }

const TargetChecks live_checks = {.can_plant = can_plant,
                                  .end_turn = end_turn,
                                  .set_up = set_up,
                                  .answer = answer,
                                  .failed_pokes = failed_pokes,
                                  .pass_launch = pass_launch,
                                  .take_disturbed = take_disturbed,
                                  .losses = losses,
                                  .counts = counts,
                                  .take_lines = live_take_lines};
