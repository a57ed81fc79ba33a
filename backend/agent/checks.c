#include "backend/agent/checks.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "backend/agent/bounds.h"
#include "backend/agent/workbench.h"

enum { MEMO_SIZE = 1 << 13, JOURNAL_SIZE = 1 << 19 };

// What gputui has answered for one kernel.
typedef struct {
  DriverHandle handle;
  uint64_t round;  // in which it was asked
  uint64_t table;
  uint32_t row_count;
  bool wants_margins;
  PointerSources rows[MOST_BOUNDS];
} Memo;

// A forked child finds it zeroed.
typedef struct {
  pthread_mutex_t lock;
  Workbench bench;
  // A new round begins with each new generation, context or unload. A handle may mean another kernel by then.
  uint64_t round, memo_count;
  uint32_t generation;
  uint64_t unloads;
  uint64_t graph_round, graph_captures;  // when gputui was last asked about graphs
  uint64_t bounded_captures;             // that were put in a graph with their bounds
  bool has_waited_in_vain;               // for the GPU to be idle, since it last was
  Memo memos[MEMO_SIZE];
  // Every poke since the last unload, so that they can be undone once gputui has gone.
  size_t journal_count;
  Poke journal[JOURNAL_SIZE];
} Planter;

EXPORT CheckOrders gputui_check_orders;
static Planter *_Atomic planter_made;
static _Atomic uint64_t unloads;
// That are under way, in any stream. Waiting for the context would spoil them.
static _Atomic int64_t open_captures;

EXPORT __attribute__((noinline)) void gputui_consult(void);
void gputui_consult(void) { __asm__ volatile("" ::: "memory"); }

bool checks_want_bounds(void) { return gputui_check_orders.wants_bounds; }

void note_unload(void) { unloads++; }
void note_capture_start(void) { open_captures++; }
void note_capture_end(void) { open_captures--; }

static Planter *find_planter(void) {
  Planter *planter = planter_made;
  if (planter) return planter;
  Planter *fresh = map_unforked(sizeof *fresh);
  if (!fresh || atomic_compare_exchange_strong(&planter_made, &planter, fresh)) return fresh;
  munmap(fresh, sizeof *fresh);
  return planter;
}

static void begin_round(Planter *planter) {
  planter->round++;
  planter->memo_count = 0;
}

// Returns false if the launch is in a context that is not the workbench's.
static bool catch_up(Planter *planter, uint32_t generation) {
  const uint64_t context_number = planter->bench.context_number, unloaded = unloads;
  if (!workbench_enter(&planter->bench)) return false;
  gputui_check_orders.board = (uintptr_t)planter->bench.board;
  // Code that has been unloaded must not be poked, and which that is is not known here.
  const bool has_lost_code = unloaded != planter->unloads || context_number != planter->bench.context_number;
  if (has_lost_code) planter->journal_count = 0;
  if (has_lost_code || generation != planter->generation || planter->memo_count >= MEMO_SIZE / 2)
    begin_round(planter);
  planter->unloads = unloaded;
  planter->generation = generation;
  return planter->bench.board;
}

static void undo_journal(Planter *planter) {
  Poke *pokes = planter->bench.board->pokes;
  while (planter->journal_count) {
    uint32_t count = 0;
    for (; count < MOST_POKES && planter->journal_count; count++) {
      const Poke *made = &planter->journal[--planter->journal_count];
      pokes[count] = (Poke){.address = made->address, .expected = made->wanted, .wanted = made->expected};
    }
    workbench_poke(&planter->bench, count);
  }
}

static DriverStatus carry_out(Planter *planter) {
  const CheckBoard *board = planter->bench.board;
  const CheckAnswer *answer = &board->answer;
  DriverStatus status = answer->stack_limit ? workbench_set_stack_limit(answer->stack_limit) : DRIVER_FINE;
  if (!status && answer->code_size)
    status = workbench_copy_code(&planter->bench, answer->code_offset, answer->code_size);
  if (status || !answer->poke_count) return status;
  for (uint32_t at = 0; at < answer->poke_count && planter->journal_count < JOURNAL_SIZE; at++)
    planter->journal[planter->journal_count++] = board->pokes[at];
  return workbench_poke(&planter->bench, answer->poke_count);
}

// The trap is lifted while gputui switches the debug engine on or off, so a question can go unheard.
static bool ask_until_heard(CheckAnswer *answer) {
  enum { MOST_TRIES = 60000, PAUSE_NS = 1000000 };
  answer->state = ANSWER_NOT_HEARD;
  for (int tries = 0; tries < MOST_TRIES && gputui_check_orders.generation; tries++) {
    gputui_consult();
    if (answer->state != ANSWER_NOT_HEARD) break;
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
  }
  return answer->state == ANSWER_GIVEN;
}

// Returns whether gputui has answered.
static bool consult(Planter *planter, const CheckedLaunch *checked, bool has_drained) {
  const Workbench *bench = &planter->bench;
  CheckQuestion *question = &bench->board->question;
  CheckAnswer *answer = &bench->board->answer;
  question->has_drained = has_drained;
  question->kind = checked->launch ? CONSULT_ABOUT_KERNEL : CONSULT_ABOUT_GRAPH;
  question->failure = bench->failure;
  question->context = bench->context;
  question->context_number = bench->context_number;
  question->room = bench->room;
  question->shared = bench->shared;
  question->unloads = planter->unloads;
  question->stack_limit = workbench_stack_limit();
  question->may_raise_stack_limit = !open_captures;
  if (checked->launch) memcpy(question->name, checked->kernel->name, checked->kernel->name_size);
  if (!ask_until_heard(answer)) return false;
  if (!answer->code_size && !answer->poke_count) return true;

  question->failure = carry_out(planter);
  question->kind = CONSULT_DONE;
  ask_until_heard(answer);
  return true;
}

static bool drain_and_consult(Planter *planter, const CheckedLaunch *checked) {
  return consult(planter, checked, gputui_check_orders.must_drain && !open_captures && workbench_drain());
}

static bool check_graph(Planter *planter, const Recorder *recorder, const CheckedLaunch *checked) {
  const uint64_t captures = recorder->ring.header.capture_count;
  if (planter->graph_round == planter->round && planter->graph_captures == captures) return true;
  planter->bench.board->question.lacks_bounds = captures > planter->bounded_captures;
  if (!drain_and_consult(planter, checked)) return false;
  planter->graph_round = planter->round;
  planter->graph_captures = captures;
  return true;
}

// The handle's, or an unused one.
static Memo *find_memo(Planter *planter, DriverHandle handle) {
  for (uint64_t at = mix(0, handle);; at++) {
    Memo *memo = &planter->memos[at % MEMO_SIZE];
    if (memo->round != planter->round || memo->handle == handle) return memo;
  }
}

static bool give_bounds(const Workbench *bench, Recorder *recorder, const Memo *memo,
                        const CheckedLaunch *checked) {
  if (!memo->row_count && !memo->wants_margins) return true;
  // A node that is put in a graph by hand has no stream in which its bounds could go first.
  if (checked->launch->is_node) return false;
  BoundsRow rows[MOST_BOUNDS] = {{0}}, margins[MOST_BOUNDS] = {{0}};
  pthread_mutex_lock(&recorder->lock);
  for (uint32_t at = 0; at < memo->row_count; at++)
    rows[at] = bounds_for(recorder, checked->kernel, &memo->rows[at]);
  const uint32_t margin_rows = memo->wants_margins ? find_margins(recorder, checked->kernel, margins) + 1 : 0;
  pthread_mutex_unlock(&recorder->lock);

  const DriverHandle stream = checked->launch->stream;
  return !workbench_write_bounds(bench, stream, memo->table, rows, memo->row_count) &&
         !workbench_write_bounds(bench, stream, bench->room + offsetof(RoomHead, margins), margins,
                                 margin_rows);
}

static void load_kernel(Recorder *recorder, const CheckedLaunch *checked) {
  recorder->ring.header.questions++;
  workbench_load(checked->launch->function, checked->kernel->kind);
  recorder->ring.header.questions--;
}

static bool check_kernel(Planter *planter, Recorder *recorder, const CheckedLaunch *checked) {
  const DriverHandle handle = checked->launch->function;
  Memo *memo = find_memo(planter, handle);
  if (memo->round != planter->round) {
    load_kernel(recorder, checked);
    if (!drain_and_consult(planter, checked)) return false;
    const CheckAnswer *answer = &planter->bench.board->answer;
    *memo = (Memo){.handle = handle,
                   .round = planter->round,
                   .table = answer->table,
                   .row_count = answer->row_count,
                   .wants_margins = answer->wants_margins};
    memcpy(memo->rows, answer->rows, sizeof memo->rows);
    planter->memo_count++;
  }
  if (!give_bounds(&planter->bench, recorder, memo, checked)) return false;
  planter->bounded_captures += checked->is_captured && gputui_check_orders.wants_bounds;
  return true;
}

// A kernel that is running may be waiting for the very launch that is being held up, and planting waits for
// all kernels. So what can be put off is done only if the GPU is idle, or comes to be within a moment.
static bool finds_gpu_idle(Planter *planter) {
  enum { PATIENCE_MS = 1000 };
  if (open_captures) return false;
  planter->has_waited_in_vain = !workbench_await_idle(planter->has_waited_in_vain ? 0 : PATIENCE_MS);
  return !planter->has_waited_in_vain;
}

// Until they are planted, conditions have their traps. Loading the kernel is what tells gputui of its code.
static void plant_conditions(Planter *planter, Recorder *recorder, const CheckedLaunch *checked) {
  if (checked->launch) load_kernel(recorder, checked);
  if (gputui_check_orders.must_drain && finds_gpu_idle(planter) &&
      catch_up(planter, gputui_check_orders.generation))
    consult(planter, checked, true);
}

// Returns false if the launch goes unchecked.
static bool follow_orders(Planter *planter, Recorder *recorder, const CheckedLaunch *checked,
                          uint32_t generation) {
  if (!generation) {
    if (finds_gpu_idle(planter) && catch_up(planter, generation)) undo_journal(planter);
    return true;
  }
  if (checked->launch && (!checked->kernel->name || checked->kernel->name_size > LONGEST_KERNEL_NAME))
    return false;
  if (!gputui_check_orders.has_checks) {
    plant_conditions(planter, recorder, checked);
    return true;
  }
  if (!catch_up(planter, generation)) return false;
  return checked->launch ? check_kernel(planter, recorder, checked) : check_graph(planter, recorder, checked);
}

void check_launch(Recorder *recorder, const CheckedLaunch *checked) {
  const uint32_t generation = gputui_check_orders.generation;
  Planter *planter = generation ? find_planter() : planter_made;
  if (!generation && (!planter || !planter->journal_count)) return;
  bool is_checked = planter && workbench_find_calls();
  if (is_checked) {
    pthread_mutex_lock(&planter->lock);
    is_checked = follow_orders(planter, recorder, checked, generation);
    pthread_mutex_unlock(&planter->lock);
  }
  if (!is_checked && gputui_check_orders.has_checks) gputui_check_orders.unchecked_launches++;
}
