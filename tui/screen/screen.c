#include "tui/screen/screen.h"

#include <errno.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/process/crash.h"
#include "tui/screen/event_loop.h"
#include "tui/screen/question.h"
#include "tui/terminal/terminal.h"
#include "tui/tour/material.h"

// The program reads and writes a terminal of its own, whose other end is the Output pane.
static void give_terminal(const EventLoop *loop, Launch *launch) {
  for (size_t i = 0; i < COUNT_OF(launch->descriptors); i++) launch->descriptors[i] = loop->program_terminal;
  launch->own_terminal = true;
  launch->terminal = loop->program_terminal;
  launch->outlets[launch->outlet_count++] = loop->sources[FROM_PROGRAM].fd;
}

// The caller frees it.
static char *target_name(const SessionConfig *config) {
  if (config->attach) return xformat("process %d", config->attach);
  return xstrdup(path_base(config->launch.arguments ? config->launch.arguments[0] : config->core));
}

static void run_session(EventLoop *loop, const ScreenOptions *options, const Keymap *keymap, Tour *tour) {
  SessionConfig config = options->session;
  config.wants_snapshots = true;
  give_terminal(loop, &config.launch);
  AUTO_FREE char *name = target_name(&config);
  Session *session = session_create(&config);
  crash_set_session(session);
  loop->outcome->status = session ? EXIT_FINE : EXIT_BAD_USAGE;
  if (!session) {
    error_set(&loop->outcome->error, "Cannot start: %s.", strerror(errno));
    return;
  }

  app_init(&loop->app, session, keymap, name, loop->sources[FROM_PROGRAM].fd);
  loop->app.is_on_fault = config.launch.on_fault;
  loop->app.tour = tour;
  VEC_EACH (command, options->commands) app_run_command(&loop->app, *command, FROM_SCRIPT);
  session_start_program(session);
  event_loop_run(loop);

  app_deinit(&loop->app);
  outcome_close(loop->outcome, session, loop->ending,
                loop->ending == ENDING_QUIT ? FORCED_EXIT_MS : HANG_UP_PATIENCE_MS);
}

static void run_what_is_meant(EventLoop *loop, const ScreenOptions *options, const Keymap *keymap) {
  const Strings *dumps = &options->dumps_in_arguments;
  const DumpAnswer answer = dumps->count
                                ? question_ask_about_dumps(dumps, options->session.launch.arguments[0],
                                                           loop->input, loop->sources[FROM_SIGNALS].fd)
                                : ANSWER_RUN_PROGRAM;
  ScreenOptions meant = *options;
  if (answer == ANSWER_OPEN_DUMPS) {
    meant.session.launch = (Launch){.arguments = NULL};
    meant.session.core = dumps->items[0];
    meant.session.cores = *dumps;
  }
  if (answer == ANSWER_LEAVE)
    loop->outcome->status = EXIT_FINE;
  else
    run_session(loop, &meant, keymap, NULL);
}

// Each lesson is a session of its own, on the same terminal.
static void run_tour(EventLoop *loop, const ScreenOptions *options, const Keymap *keymap, Tour *tour) {
  Outcome *outcome = loop->outcome;
  char *folder = material_unpack(&outcome->error);
  for (bool goes_on = folder; goes_on && tour_begin_lesson(tour);) {
    AUTO_FREE char *dump = path_join(folder, lessons[tour->lesson].dump);
    ScreenOptions lesson = *options;
    lesson.session.core = dump;
    run_session(loop, &lesson, keymap, tour);
    goes_on = loop->app.terminal_request == TERMINAL_OTHER_LESSON && outcome->status == EXIT_FINE &&
              !outcome->worker_is_stuck;
  }
  material_remove(folder);
}

static void run_on_terminal(EventLoop *loop, const ScreenOptions *options, const Keymap *keymap, Tour *tour) {
  Error *error = &loop->outcome->error;
  Settings settings = keymap->settings;
  if (options->ascii) settings.glyphs = GLYPHS_ASCII;
  if (!terminal_open(&settings, loop->driver_output, error)) return;
  loop->input = input_create(STDIN_FILENO);
  if (!loop->input)
    error_set(error, "Cannot start: %s.", strerror(errno));
  else if (tour)
    run_tour(loop, options, keymap, tour);
  else
    run_what_is_meant(loop, options, keymap);
  input_destroy(loop->input);
  terminal_close();
}

void screen_run(const ScreenOptions *options, Outcome *outcome) {
  outcome->status = EXIT_BAD_USAGE;
  Keymap keymap;
  Tour tour;
  EventLoop loop = {.outcome = outcome};
  if (keymap_init(&keymap, options->keymap, &outcome->error) &&
      tour_init(&tour, options->lesson, &outcome->error)) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
      error_set(&outcome->error, "There is no terminal here%s.",
                options->is_tour ? ", and the tour needs one" : "; use --batch");
    else if (event_loop_open(&loop, &outcome->error))
      run_on_terminal(&loop, options, &keymap, options->is_tour ? &tour : NULL);
  }
  keymap_deinit(&keymap);
}
