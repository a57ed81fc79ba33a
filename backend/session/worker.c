// The worker's loop: follow the target, serve requests, publish what has changed.
#include <poll.h>
#include <sys/eventfd.h>

#include "backend/base/file.h"
#include "backend/commands/command.h"
#include "backend/commands/saved_setup.h"
#include "backend/commands/script.h"
#include "backend/control/checks/adding.h"
#include "backend/control/dump_damage.h"
#include "backend/control/ranks.h"
#include "backend/control/run/events.h"
#include "backend/control/run/lifetime.h"
#include "backend/control/run/refresh.h"
#include "backend/control/run/run_control.h"
#include "backend/control/search/background.h"
#include "backend/control/stale_sources.h"
#include "backend/session/mailbox.h"
#include "backend/session/snapshot_builder.h"
#include "backend/session/story.h"
#include "backend/target/host/launch_check.h"

// A block, a file or a command of the user's that is under way. It gets one line at each turn.
typedef struct {
  Script lines;
  char *command;  // NULL if there is none
  Result result;
  bool has_faulted;
  int64_t shown_ms;  // when its text was last passed on
} RunningScript;

typedef struct {
  Session *session;
  Debugger debugger;
  Identity identity;
  SavedSetup saved;
  size_t restored_breakpoints;
  SnapshotBuilder snapshot_builder;
  ViewRequest view;
  uint64_t served;
  // The command whose result is the next stop.
  char *awaiting;
  Result awaited;
  RunningScript script;
  bool is_dirty, owes_sass;
  uint64_t stop_shown, skips_shown;
  bool is_scanning;
  int64_t scan_shown_ms;
} Worker;

static void send(const Worker *worker, Reply reply) {
  Session *session = worker->session;
  char **const texts[] = {&reply.command, &reply.text, &reply.error};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (!*texts[i]) *texts[i] = xstrdup("");
  pthread_mutex_lock(&session->lock);
  VEC_PUSH(session->replies, reply);
  pthread_mutex_unlock(&session->lock);
  eventfd_write(session->from_worker, 1);
}

static void send_notices(Worker *worker) {
  Text *printed = &worker->debugger.presentation.printed;
  if (printed->length) send(worker, (Reply){.kind = REPLY_PRINTED, .text = text_take(printed)});
  if (worker->debugger.inferior->state == RUN_STOPPED) report_module_damage(worker->debugger.inferior);
  report_stale_sources(worker->debugger.inferior, &worker->identity, worker->session->config.core);
  VEC_EACH (notice, worker->debugger.presentation.notices)
    send(worker, (Reply){.kind = REPLY_NOTICE, .text = *notice});
  VEC_FREE(worker->debugger.presentation.notices);
  VEC_EACH (line, worker->debugger.presentation.log) send(worker, (Reply){.kind = REPLY_LOG, .text = *line});
  VEC_FREE(worker->debugger.presentation.log);
}

// Takes over the line and the result.
static void send_result(Worker *worker, char *line, Result *result) {
  const bool is_stop = result->traits & COMMAND_AWAITS_STOP;
  const bool is_fault =
      is_stop ? stop_is_failure(worker->debugger.inferior->stop) : worker->script.has_faulted;
  if (is_stop || !worker->awaiting) run_clock_reset(&worker->session->run_clock);
  if (!(result->traits & COMMAND_COMPLETES)) saved_setup_update(&worker->saved, &worker->debugger);
  send_notices(worker);
  send(worker, (Reply){REPLY_COMMAND, result->ok, is_stop, is_fault, result->traits & COMMAND_QUITS,
                       result->traits & COMMAND_CHANGES_PANES, line, text_take(&result->text),
                       worker->session->config.wants_json ? result_json(result, line) : NULL,
                       result->ok ? NULL : xstrdup(result->error.message), result->traits & COMMAND_ANSWERS,
                       result->ok ? 0 : result->error.column, result->traits & COMMAND_COMPLETES});
  result_deinit(result);
}

static void send_output(const Worker *worker, Text *text) {
  if (text->length && !worker->session->config.wants_json)
    send(worker, (Reply){.kind = REPLY_OUTPUT, .text = text_take(text)});
}

static void fail_script(RunningScript *script, const char *why) {
  script_abandon(&script->lines);
  if (script->command && script->result.ok) script->result.ok = FAIL(&script->result.error, "%s", why);
}

static void end_script(Worker *worker) {
  RunningScript *script = &worker->script;
  script_abandon(&script->lines);
  send_result(worker, script->command, &script->result);
  *script = (RunningScript){0};
  worker->is_dirty = true;
}

static void show_script_text(Worker *worker) {
  send_output(worker, &worker->script.result.text);
  text_truncate(&worker->script.result.text, 0);
  worker->script.shown_ms = now_ms();
}

// Takes over the line and the result.
static void add_to_script(Worker *worker, char *line, Result *result) {
  enum { SHOW_EVERY_MS = 250 };
  RunningScript *script = &worker->script;
  script->has_faulted |=
      result->traits & COMMAND_AWAITS_STOP && stop_is_failure(worker->debugger.inferior->stop);
  command_add_to_script(&script->result, result, line);
  if (!script->result.ok || script->result.traits & COMMAND_QUITS) script_abandon(&script->lines);
  if (now_ms() >= script->shown_ms + SHOW_EVERY_MS) show_script_text(worker);
  result_deinit(result);
  free(line);
}

// Whether a time limit applies to it.
static bool may_run_long(const Worker *worker, const char *line) {
  return command_traits(line) & COMMAND_RUNS || command_starts_script(&worker->debugger, line);
}

static void run_line(Worker *worker, const char *line, CommandMode mode, Result *result) {
  const bool is_listed = worker->debugger.recording && mode.is_script;
  const bool runs = may_run_long(worker, line) && !is_listed;
  if (runs) run_clock_set_motion(&worker->session->run_clock, MOTION_SUPERVISED);
  command_run(&worker->debugger, line, mode, result);
  const bool goes_on = result->traits & COMMAND_AWAITS_STOP || script_is_active(&worker->script.lines);
  if (runs && !goes_on) run_clock_set_motion(&worker->session->run_clock, MOTION_STILL);
}

static Motion motion_of(const Worker *worker) {
  const Debugger *debugger = &worker->debugger;
  if (debugger->inferior->state != RUN_RUNNING)
    return worker->script.command ? MOTION_SUPERVISED : MOTION_STILL;
  return debugger->inferior->step || run_needs_gpu(debugger->inferior) ? MOTION_SUPERVISED : MOTION_FREE;
}

// Runs the commands of the breakpoint that has been hit, up to the first that moves the program. Their text
// follows that of the stop. Returns whether one did move it.
static bool run_breakpoint_commands(Worker *worker, Text *text) {
  Debugger *debugger = &worker->debugger;
  const Stop *stop = debugger->inferior->stop;
  AUTO_ARENA Arena *kept = arena_retain(stop->arena);
  bool has_moved = false;
  for (size_t at = 0; at < stop->commands.count && !has_moved && !progress_cancelled(debugger->progress);
       at++) {
    const char *line = stop->commands.items[at];
    if (strcmp(line, "silent") == 0) {
      text_truncate(text, 0);
      continue;
    }
    if (may_run_long(worker, line) && run_clock_is_overdue(&worker->session->run_clock)) break;
    Result result;
    run_line(worker, line, (CommandMode){.wants_json = worker->awaited.mode.wants_json}, &result);
    has_moved = result.traits & COMMAND_AWAITS_STOP;
    worker->awaited.traits |= result.traits & COMMAND_QUITS;
    if ((!has_moved || result_inner_count(&result)) && result.mode.wants_json)
      result_add_inner(&worker->awaited, &result, line);
    text_add(text, text_string(&result.text));
    if (!result.ok) inferior_notice(debugger->inferior, "%s: %s", line, result.error.message);
    result_deinit(&result);
  }
  return has_moved;
}

static void settle(Worker *worker) {
  run_clock_set_motion(&worker->session->run_clock, motion_of(worker));
  send_notices(worker);
  if (!worker->awaiting || worker->debugger.inferior->state == RUN_RUNNING) return;
  command_describe_stop(&worker->debugger, &worker->awaited);
  if (run_breakpoint_commands(worker, &worker->awaited.text)) {
    send_output(worker, &worker->awaited.text);
    result_forget_stop(&worker->awaited);
    // A step may be over already.
    eventfd_write(worker->session->to_worker, 1);
    return;
  }
  if (worker->script.command)
    add_to_script(worker, worker->awaiting, &worker->awaited);
  else
    send_result(worker, worker->awaiting, &worker->awaited);
  worker->awaiting = NULL;
  worker->is_dirty = true;
}

// This comes as late as it can, so that the breakpoints of -b, -ex and -x have the numbers that they would
// have had, and are not set twice.
static void restore_setup(Worker *worker) {
  const size_t before = worker->debugger.breakpoints.list.count;
  char *words = saved_setup_restore(&worker->saved, &worker->debugger);
  worker->restored_breakpoints += worker->debugger.breakpoints.list.count - before;
  if (words) send(worker, (Reply){.kind = REPLY_NOTICE, .ok = true, .text = words});
  saved_setup_update(&worker->saved, &worker->debugger);
}

static Result run_with_setup(Worker *worker, const char *line, Origin origin, Script *script) {
  Result result;
  if (command_traits(line) & COMMAND_AWAITS_STOP && !worker->debugger.recording) restore_setup(worker);
  run_line(worker, line,
           (CommandMode){.wants_json = worker->session->config.wants_json,
                         .is_script = origin == FROM_SCRIPT,
                         .saved = &worker->saved,
                         .script = script},
           &result);
  atomic_store(&worker->session->is_attached, worker->debugger.inferior->attached_pid != 0);
  return result;
}

// `interrupt`, `kill` and `run` take over from the command that set the program running.
static bool takes_over(const char *line) {
  const CommandTraits traits = command_traits(line);
  return traits & COMMAND_AWAITS_STOP && traits & COMMAND_ANY_TIME;
}

static void await_stop(Worker *worker, char *line, const Result *result) {
  if (worker->awaiting) result_deinit(&worker->awaited);
  free(worker->awaiting);
  worker->awaiting = line;
  worker->awaited = *result;
}

static void run_command(Worker *worker, char *line, Origin origin) {
  RunningScript *script = &worker->script;
  if (script->command && takes_over(line)) {
    fail_script(script, "The script was interrupted.");
    end_script(worker);
  }
  worker->debugger.searches.may_defer = worker->session->config.wants_snapshots;
  Result result = run_with_setup(worker, line, origin, script->command ? NULL : &script->lines);
  worker->debugger.searches.may_defer = false;
  if (result.traits & COMMAND_AWAITS_STOP)
    await_stop(worker, line, &result);
  else if (!script->command && script_is_active(&script->lines))
    *script =
        (RunningScript){.lines = script->lines, .command = line, .result = result, .shown_ms = now_ms()};
  else
    send_result(worker, line, &result);
}

static void continue_script(Worker *worker) {
  char *line = script_next_line(&worker->script.lines);
  if (!line) {
    end_script(worker);
    return;
  }
  static const char activity[] = "running a script";
  Progress *progress = &worker->session->progress;
  if (atomic_load(&progress->activity) != activity) progress_set(progress, activity);
  // What it has printed comes before what the program will.
  if (command_traits(line) & COMMAND_AWAITS_STOP) show_script_text(worker);
  Result result = run_with_setup(worker, line, FROM_SCRIPT, &worker->script.lines);
  if (result.traits & COMMAND_AWAITS_STOP)
    await_stop(worker, line, &result);
  else
    add_to_script(worker, line, &result);
}

static bool has_enabled_breakpoint(const Debugger *debugger) {
  VEC_EACH (breakpoint, debugger->breakpoints.list)
    if (breakpoint->enabled) return true;
  return false;
}

// An attached program stays as it was found, unless the command line gives it something to run to.
static void start_program(Worker *worker) {
  Debugger *debugger = &worker->debugger;
  const bool was_given_breakpoints = debugger->breakpoints.list.count > worker->restored_breakpoints;
  debugger->recording = 0;
  restore_setup(worker);
  if (debugger->inferior->state == RUN_NOT_STARTED)
    run_command(worker,
                xstrdup(was_given_breakpoints || has_enabled_breakpoint(debugger) ||
                                debugger->invocation.launch.on_fault
                            ? "run"
                            : "start"),
                FROM_SCRIPT);
  else if (debugger->inferior->attached_pid && debugger->presentation.stop_serial == 1 &&
           debugger->inferior->stop->reason != STOP_FAULT && was_given_breakpoints)
    run_command(worker, xstrdup("continue"), FROM_SCRIPT);
}

static void serve(Worker *worker, Request request) {
  Debugger *debugger = &worker->debugger;
  const ThreadId focus = debugger->inferior->focus;
  const uint64_t stop = debugger->presentation.stop_serial;
  const bool follows_user = debugger->presentation.has_screen && request.origin != FROM_SCRIPT;
  const bool was_in_own_frame = follows_user && inferior_is_in_own_frame(debugger->inferior);
  worker->is_dirty = true;
  if (request.kind == REQUEST_COMMAND) run_command(worker, request.line, request.origin);
  if (request.kind == REQUEST_START) start_program(worker);
  worker->served = MAX(worker->served, request.serial);
  if (request.kind == REQUEST_FOCUS && debugger->inferior->state == RUN_STOPPED)
    inferior_set_focus(debugger->inferior, request.focus);
  const bool has_moved =
      debugger->presentation.stop_serial == stop && !thread_id_equal(debugger->inferior->focus, focus);
  if (follows_user && has_moved) story_follow_focus(debugger->inferior, was_in_own_frame);
}

// While the program runs, a script waits, and so do keys that were typed ahead of a step; but `interrupt` and
// the like may pass them.
static bool may_serve(const Worker *worker, const Request *request) {
  if (worker->is_scanning && request->origin == FROM_SCRIPT) return false;
  const bool is_command = request->kind == REQUEST_COMMAND;
  if (worker->script.command)
    return request->origin == FROM_USER && is_command &&
           (takes_over(request->line) || command_traits(request->line) & COMMAND_COMPLETES);
  if (worker->debugger.inferior->state != RUN_RUNNING && !worker->awaiting) return true;
  if (is_command && command_starts_script(&worker->debugger, request->line)) return false;
  if (request->origin == FROM_SCRIPT) return false;
  return !worker->debugger.inferior->step || (is_command && command_traits(request->line) & COMMAND_ANY_TIME);
}

static bool take_request(Worker *worker, Request *request) {
  Session *session = worker->session;
  pthread_mutex_lock(&session->lock);
  if (session->view_is_new) {
    strings_free(&worker->view.expanded);
    worker->view = session->view;
    session->view = (ViewRequest){0};
    session->view_is_new = false;
    worker->is_dirty = true;
  }
  size_t at = 0;
  while (at < session->requests.count && !may_serve(worker, &session->requests.items[at])) at++;
  const bool found = at < session->requests.count;
  if (found) {
    *request = session->requests.items[at];
    VEC_REMOVE(session->requests, at);
  }
  pthread_mutex_unlock(&session->lock);
  return found;
}

static void publish(Worker *worker, bool may_disassemble) {
  Session *session = worker->session;
  worker->is_dirty = false;
  if (!session->config.wants_snapshots) return;
  // A new stop puts the source cursor back on the focus.
  if (worker->stop_shown != worker->debugger.presentation.stop_serial) worker->view.browsed_line = 0;
  worker->stop_shown = worker->debugger.presentation.stop_serial;
  progress_set(&session->progress, "reading the GPU");
  const Snapshot *snapshot = snapshot_build(&worker->snapshot_builder, &worker->debugger, &worker->view,
                                            worker->served, may_disassemble);
  worker->owes_sass = !may_disassemble && snapshot_awaits_sass(snapshot);
  pthread_mutex_lock(&session->lock);
  const Snapshot *unseen = session->snapshot;
  session->snapshot = snapshot;
  pthread_mutex_unlock(&session->lock);
  if (unseen) arena_release(unseen->arena);
  eventfd_write(session->from_worker, 1);
}

static void obey_interrupt(Worker *worker) {
  Error error;
  if (!run_clock_take_interrupt(&worker->session->run_clock)) return;
  fail_script(&worker->script, run_clock_is_overdue(&worker->session->run_clock)
                                   ? "The script was ended by --timeout."
                                   : "The script was interrupted.");
  worker->is_dirty |= story_cancel(worker->debugger.inferior);
  worker->is_dirty |=
      worker->is_scanning && background_cancel(&worker->debugger.searches, worker->debugger.inferior);
  if (worker->debugger.inferior->state != RUN_RUNNING || atomic_load(&worker->session->closing)) return;
  if (!run_interrupt(worker->debugger.inferior, &error))
    inferior_notice(worker->debugger.inferior, "%s", error.message);
}

static void wait_for_work(const Worker *worker) {
  Session *session = worker->session;
  struct pollfd sources[] = {{session->to_worker, POLLIN, 0},
                             {run_wake_descriptor(worker->debugger.inferior), POLLIN, 0}};
  progress_set(&session->progress, NULL);
  poll(sources, COUNT_OF(sources), -1);
  eventfd_t count;
  eventfd_read(session->to_worker, &count);
  progress_set(&session->progress, "waiting for the driver");
  // The screen starts its clock, in case this turn is the one that never ends.
  eventfd_write(session->from_worker, 1);
}

static void scan_a_little(Worker *worker) {
  enum { SHOW_EVERY_MS = 100 };
  progress_set(&worker->session->progress, "reading every thread");
  if (!background_work(&worker->debugger.searches, worker->debugger.inferior) &&
      now_ms() < worker->scan_shown_ms + SHOW_EVERY_MS)
    return;
  worker->scan_shown_ms = now_ms();
  worker->is_dirty = true;
}

static void take_turn(Worker *worker) {
  const uint64_t stop_before = worker->debugger.presentation.stop_serial;
  // A cancel ends a breakpoint's commands too, so they see it before it is cleared.
  settle(worker);
  obey_interrupt(worker);
  const bool target_has_more = run_poll(worker->debugger.inferior);
  settle(worker);
  if (worker->debugger.presentation.has_screen) story_begin(worker->debugger.inferior);
  const uint64_t skips = breakpoints_passed(&worker->debugger.breakpoints);
  worker->is_dirty |=
      worker->debugger.presentation.stop_serial != stop_before || skips != worker->skips_shown;
  worker->skips_shown = skips;
  // Every stop is shown, even when more steps have been typed ahead.
  if (worker->is_dirty && worker->stop_shown != worker->debugger.presentation.stop_serial)
    publish(worker, false);
  worker->is_scanning = worker->session->config.wants_snapshots &&
                        background_has_work(&worker->debugger.searches, worker->debugger.inferior);
  Request request;
  if (take_request(worker, &request)) {
    serve(worker, request);
    settle(worker);
  } else if (worker->is_dirty || worker->owes_sass) {
    publish(worker, !worker->is_dirty);
  } else if (worker->script.command && !worker->awaiting) {
    continue_script(worker);
    settle(worker);
  } else if (worker->debugger.inferior->owes_conclusion && worker->debugger.inferior->state == RUN_STOPPED) {
    story_explain(worker->debugger.inferior);
    worker->is_dirty = true;
  } else if (worker->is_scanning) {
    scan_a_little(worker);
  } else if (!target_has_more) {
    wait_for_work(worker);
  }
}

static void look_for_sources(Sources *sources, const SessionConfig *config, const Identity *identity) {
  AUTO_FREE char *dump = config->core ? realpath(config->core, NULL) : NULL;
  AUTO_FREE char *named = config->launch.arguments ? path_find_program(*config->launch.arguments) : NULL;
  const char *const neighbours[] = {identity->script && *identity->script == '/' ? identity->script : NULL,
                                    named, identity->program, dump, "."};
  for (size_t i = 0; i < COUNT_OF(neighbours); i++)
    if (neighbours[i]) sources_look_beside(sources, neighbours[i]);
}

static bool open_target(Worker *worker, Error *error) {
  Debugger *debugger = &worker->debugger;
  const SessionConfig *config = &worker->session->config;
  debugger->presentation.has_screen = config->wants_snapshots;
  debugger->presentation.omits_diagnosis = config->omits_diagnosis;
  debugger->sources.encoding = config->source_encoding;
  VEC_EACH (rule, config->source_maps)
    if (!sources_add_mapping(&debugger->sources, *rule, error)) return false;
  VEC_EACH (text, config->breakpoints)
    if (!breakpoints_add(&debugger->breakpoints, &debugger->inferior->program, *text, NULL, false, error))
      return FAIL(error, "-b %s: %s", *text, error->message);
  if (config->cores.count > 1 && !debugger_open_ranks(debugger, &config->cores, error)) return false;
  if (config->core && !debugger->ranks && !debugger_open_core(debugger, config->core, error)) return false;
  if (config->attach && !lifetime_attach(debugger->inferior, config->attach, error)) return false;
  if (config->launch.arguments) {
    if (!launch_check(config->launch.arguments[0], error)) return false;
    debugger->invocation.launch = config->launch;
    worker->identity = identity_of_command(config->launch.arguments);
  }
  if (config->is_trial)
    debugger->inferior->patching = (Patching){.proof = PROOF_HOLDS, .has_conditions = true};
  VEC_EACH (text, config->catches)
    if (!checks_add_catch(debugger->inferior, *text, error))
      return FAIL(error, "--catch %s: %s", *text, error->message);
  if (config->catches.count) run_plant(debugger->inferior);
  if (config->attach) worker->identity = identity_of_process(config->attach);
  worker->saved =
      (SavedSetup){.identity = &worker->identity, .is_on = config->keeps_setup && worker->identity.program};
  look_for_sources(&debugger->sources, config, &worker->identity);
  return true;
}

void worker_run(Session *session) {
  Worker worker = {.session = session, .is_dirty = true};
  debugger_init(&worker.debugger, &session->progress, &session->pids);
  Error error;
  const bool opened = open_target(&worker, &error);
  const bool is_fault = debugger_has_fault(&worker.debugger);
  send(&worker, (Reply){.kind = REPLY_OPENED,
                        .ok = opened,
                        .is_fault = is_fault,
                        .error = opened ? NULL : xstrdup(error.message)});
  while (opened && !atomic_load(&session->closing)) take_turn(&worker);

  pthread_mutex_lock(&session->lock);
  atomic_store(&session->progress.cancelled, false);
  const bool has_lost_user = session->ending == ENDING_HANG_UP;
  pthread_mutex_unlock(&session->lock);
  session->parting_words = lifetime_end(worker.debugger.inferior, has_lost_user);
  progress_set(&session->progress, "ending the program");
  if (worker.awaiting) result_deinit(&worker.awaited);
  free(worker.awaiting);
  if (worker.script.command) result_deinit(&worker.script.result);
  free(worker.script.command);
  script_abandon(&worker.script.lines);
  strings_free(&worker.view.expanded);
  saved_setup_deinit(&worker.saved);
  identity_deinit(&worker.identity);
  snapshot_builder_deinit(&worker.snapshot_builder);
  debugger_deinit(&worker.debugger);
  atomic_store(&session->finished, true);
  eventfd_write(session->from_worker, 1);
}
