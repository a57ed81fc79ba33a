#include "tui/screen/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tui/process/crash.h"
#include "tui/process/signals.h"
#include "tui/screen/app.h"
#include "tui/screen/question.h"
#include "tui/terminal/terminal.h"
#include "tui/tour/material.h"

// Work that takes longer than the first is shown, with a clock that ticks at the second. A flood of output
// is drawn no more often than the third.
enum { SLOW_MS = 250, TICK_MS = 100, FRAME_MS = 30 };

typedef enum { FROM_KEYBOARD, FROM_WORKER, FROM_SIGNALS, FROM_PROGRAM, FROM_DRIVER, SOURCE_COUNT } Source;

typedef struct {
  App app;
  Input *input;
  struct pollfd sources[SOURCE_COUNT];
  int program_terminal, driver_output;  // the far ends
  bool needs_frame, shows_activity;
  int64_t frame_due;  // for changes that can wait; 0 if there are none
  Ending ending;
  Outcome *outcome;
} Screen;

static bool open_channels(Screen *screen, Error *error) {
  int master = -1, ends[2] = {-1, -1};
  const bool opened = openpty(&master, &screen->program_terminal, NULL, NULL,
                              &(struct winsize){.ws_row = 24, .ws_col = 80}) == 0 &&
                      pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
  screen->driver_output = ends[1];
  screen->sources[FROM_KEYBOARD].fd = STDIN_FILENO;
  screen->sources[FROM_PROGRAM].fd = master;
  screen->sources[FROM_DRIVER].fd = ends[0];
  screen->sources[FROM_SIGNALS].fd = signals_open(true);
  for (Source source = 0; source < SOURCE_COUNT; source++) screen->sources[source].events = POLLIN;
  if (!opened || screen->sources[FROM_SIGNALS].fd < 0)
    return FAIL(error, "Cannot make a terminal for the program: %s.", strerror(errno));
  fcntl(master, F_SETFL, O_NONBLOCK);
  fcntl(master, F_SETFD, FD_CLOEXEC);
  fcntl(screen->program_terminal, F_SETFD, FD_CLOEXEC);
  return true;
}

static void take_news(Screen *screen) {
  App *app = &screen->app;
  session_clear_wake(app->session);
  const Snapshot *snapshot = session_take_snapshot(app->session);
  if (snapshot) app_handle_snapshot(app, snapshot);
  screen->needs_frame |= snapshot != NULL;
  for (Reply reply; session_take_reply(app->session, &reply); reply_deinit(&reply)) {
    screen->needs_frame = true;
    if (reply.kind != REPLY_OPENED) app_handle_reply(app, &reply);
    // Any sooner, and gputui might have left before the answer came.
    if (reply.kind == REPLY_OPENED && reply.ok) terminal_ask_background();
    if (reply.kind != REPLY_OPENED || reply.ok) continue;
    error_set(&screen->outcome->error, "%s", reply.error);
    screen->outcome->status = EXIT_BAD_USAGE;
    app->terminal_request = TERMINAL_QUIT;
  }
}

static void take_text(Screen *screen, Source source) {
  char bytes[16384];
  const ssize_t size =
      screen->sources[source].revents ? read(screen->sources[source].fd, bytes, sizeof bytes) : 0;
  if (size <= 0) return;
  if (source == FROM_PROGRAM)
    app_handle_output(&screen->app, bytes, (size_t)size);
  else
    scrollback_feed(&screen->app.view.log, bytes, (size_t)size);
  if (!screen->frame_due) screen->frame_due = now_ms() + FRAME_MS;
}

static void lose_user(Screen *screen) {
  screen->app.terminal_request = TERMINAL_QUIT;
  screen->ending = ENDING_HANG_UP;
}

static void take_signals(Screen *screen) {
  for (int signal; (signal = signals_next(screen->sources[FROM_SIGNALS].fd));) {
    screen->needs_frame = true;
    // The terminal may have shrunk and grown back, losing what was on it.
    if (signal == SIGWINCH) terminal_forget_contents();
    if (signal == SIGINT) session_interrupt(screen->app.session);
    if (signal == SIGTSTP) screen->app.terminal_request = TERMINAL_SUSPEND;
    if (signal == SIGTERM || signal == SIGHUP) lose_user(screen);
  }
}

static void take_keys(Screen *screen) {
  struct pollfd *keyboard = &screen->sources[FROM_KEYBOARD];
  if (keyboard->revents && !input_read(screen->input)) lose_user(screen);
  for (InputEvent event; !app_is_over(&screen->app);) {
    keyboard->events = app_keys_wait_ms(&screen->app) ? 0 : POLLIN;
    if (!keyboard->events || !input_next(screen->input, &event)) break;
    const PaneId active = screen->app.view.active;
    const bool was_full = screen->app.workspace.is_full_screen;
    if (event.kind == INPUT_BACKGROUND)
      terminal_take_background(event.is_light);
    else
      app_handle_input(&screen->app, event);
    if (screen->app.copied) app_handle_copied(&screen->app, terminal_copy(screen->app.copied));
    screen->needs_frame = true;
    // Keys that were typed ahead act on a pane as it would have been drawn.
    if (active == screen->app.view.active && was_full == screen->app.workspace.is_full_screen) continue;
    AUTO_FREE const Canvas canvas = terminal_canvas();
    app_draw(&screen->app, canvas, NULL);
  }
}

// The caller frees it.
static char *activity_text(Activity activity) {
  return xformat("%s… %s%.1f s", activity.name,
                 activity.bytes ? label_format("%s MB, ", with_commas(activity.bytes >> 20).text).text : "",
                 (double)activity.elapsed_ms / 1000);
}

// Returns how long the loop may sleep.
static int draw_if_needed(Screen *screen) {
  const Activity activity = session_activity(screen->app.session);
  const bool is_slow = activity.name && activity.elapsed_ms >= SLOW_MS;
  app_handle_activity(&screen->app, activity);
  if (screen->needs_frame || is_slow || screen->shows_activity ||
      (screen->frame_due && now_ms() >= screen->frame_due)) {
    AUTO_FREE const Canvas canvas = terminal_canvas();
    AUTO_FREE char *text = is_slow ? activity_text(activity) : NULL;
    terminal_show(canvas, app_draw(&screen->app, canvas, text));
    screen->frame_due = 0;
  }
  screen->needs_frame = false;
  screen->shows_activity = is_slow;
  const int for_keys = screen->sources[FROM_KEYBOARD].events ? input_timeout_ms(screen->input)
                                                             : app_keys_wait_ms(&screen->app);
  const int for_frame = screen->frame_due ? FRAME_MS : activity.name ? TICK_MS : -1;
  return for_keys < 0 || for_frame < 0 ? MAX(for_keys, for_frame) : MIN(for_keys, for_frame);
}

static void run_loop(Screen *screen) {
  App *app = &screen->app;
  while (!app_is_over(app)) {
    if (app->terminal_request == TERMINAL_SUSPEND) terminal_suspend();
    if (app->terminal_request) terminal_forget_contents();
    app->terminal_request = TERMINAL_NOTHING;
    poll(screen->sources, SOURCE_COUNT, draw_if_needed(screen));
    // Once the user has gone, the program's output is left for the guardian's log.
    if (!signals_end_is_pending()) take_text(screen, FROM_PROGRAM);
    take_text(screen, FROM_DRIVER);
    take_news(screen);
    take_keys(screen);
    take_signals(screen);
  }
}

static void run_session(Screen *screen, const Options *options, const Keymap *keymap, Tour *tour) {
  SessionConfig config = options->session;
  config.wants_snapshots = true;
  Launch *launch = &config.launch;
  for (size_t i = 0; i < COUNT_OF(launch->descriptors); i++)
    launch->descriptors[i] = screen->program_terminal;
  launch->own_terminal = true;
  launch->terminal = screen->program_terminal;
  launch->outlets[launch->outlet_count++] = screen->sources[FROM_PROGRAM].fd;
  AUTO_FREE char *name = config.attach
                             ? xformat("process %d", config.attach)
                             : xstrdup(path_base(launch->arguments ? launch->arguments[0] : config.core));
  Session *session = session_create(&config);
  crash_set_session(session);
  screen->outcome->status = session ? EXIT_FINE : EXIT_BAD_USAGE;
  if (!session) {
    error_set(&screen->outcome->error, "Cannot start: %s.", strerror(errno));
    return;
  }
  screen->sources[FROM_WORKER].fd = session_wake_descriptor(session);
  screen->needs_frame = true;
  app_init(&screen->app, session, keymap, name, screen->sources[FROM_PROGRAM].fd);
  screen->app.is_on_fault = launch->on_fault;
  screen->app.tour = tour;
  VEC_EACH (command, options->commands) app_run_command(&screen->app, *command, FROM_SCRIPT);
  session_start_program(session);
  run_loop(screen);
  app_deinit(&screen->app);
  outcome_close(screen->outcome, session, screen->ending,
                screen->ending == ENDING_QUIT ? FORCED_EXIT_MS : HANG_UP_PATIENCE_MS);
}

static void run_what_is_meant(Screen *screen, const Options *options, const Keymap *keymap, Tour *tour) {
  const Strings *dumps = &options->dumps_in_arguments;
  const DumpAnswer answer =
      dumps->count ? question_ask_about_dumps(options, screen->input, screen->sources[FROM_SIGNALS].fd)
                   : ANSWER_RUN_PROGRAM;
  Options meant = *options;
  if (answer == ANSWER_OPEN_DUMPS) {
    meant.session.launch = (Launch){.arguments = NULL};
    meant.session.core = dumps->items[0];
    meant.session.cores = *dumps;
  }
  if (answer == ANSWER_LEAVE)
    screen->outcome->status = EXIT_FINE;
  else
    run_session(screen, &meant, keymap, tour);
}

// Each lesson is a session of its own, on the same terminal.
static void run_tour(Screen *screen, const Options *options, const Keymap *keymap, Tour *tour) {
  Outcome *outcome = screen->outcome;
  char *folder = material_unpack(&outcome->error);
  for (bool goes_on = folder; goes_on && tour_begin_lesson(tour);) {
    AUTO_FREE char *dump = path_join(folder, lessons[tour->lesson].dump);
    Options lesson = *options;
    lesson.session.core = dump;
    run_session(screen, &lesson, keymap, tour);
    goes_on = screen->app.terminal_request == TERMINAL_OTHER_LESSON && outcome->status == EXIT_FINE &&
              !outcome->worker_is_stuck;
  }
  material_remove(folder);
}

static void run_on_terminal(Screen *screen, const Options *options, const Keymap *keymap, Tour *tour) {
  Error *error = &screen->outcome->error;
  Settings settings = keymap->settings;
  if (options->ascii) settings.glyphs = GLYPHS_ASCII;
  if (!terminal_open(&settings, screen->driver_output, error)) return;
  screen->input = input_create(STDIN_FILENO);
  if (screen->input)
    (tour ? run_tour : run_what_is_meant)(screen, options, keymap, tour);
  else
    error_set(error, "Cannot start: %s.", strerror(errno));
  input_destroy(screen->input);
  terminal_close();
}

void screen_run(const Options *options, Outcome *outcome) {
  outcome->status = EXIT_BAD_USAGE;
  Keymap keymap;
  Tour tour;
  Screen screen = {.outcome = outcome};
  if (keymap_init(&keymap, options->keymap, &outcome->error) &&
      tour_init(&tour, options->lesson, &outcome->error)) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
      error_set(&outcome->error, "There is no terminal here%s.",
                options->is_tour ? ", and the tour needs one" : "; use --batch");
    else if (open_channels(&screen, &outcome->error))
      run_on_terminal(&screen, options, &keymap, options->is_tour ? &tour : NULL);
  }
  keymap_deinit(&keymap);
}
