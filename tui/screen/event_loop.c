#include "tui/screen/event_loop.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <unistd.h>

#include "tui/process/signals.h"
#include "tui/terminal/terminal.h"

// Work that takes longer than the first is shown, with a clock that ticks at the second. A flood of output
// is drawn no more often than the third.
enum { SLOW_MS = 250, TICK_MS = 100, FRAME_MS = 30 };

bool event_loop_open(EventLoop *loop, Error *error) {
  int master = -1, ends[2] = {-1, -1};
  const bool opened = openpty(&master, &loop->program_terminal, NULL, NULL,
                              &(struct winsize){.ws_row = 24, .ws_col = 80}) == 0 &&
                      pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
  loop->driver_output = ends[1];
  loop->sources[FROM_KEYBOARD].fd = STDIN_FILENO;
  loop->sources[FROM_PROGRAM].fd = master;
  loop->sources[FROM_DRIVER].fd = ends[0];
  loop->sources[FROM_SIGNALS].fd = signals_open(true);
  for (Source source = 0; source < SOURCE_COUNT; source++) loop->sources[source].events = POLLIN;
  if (!opened || loop->sources[FROM_SIGNALS].fd < 0)
    return FAIL(error, "Cannot make a terminal for the program: %s.", strerror(errno));
  fcntl(master, F_SETFL, O_NONBLOCK);
  fcntl(master, F_SETFD, FD_CLOEXEC);
  fcntl(loop->program_terminal, F_SETFD, FD_CLOEXEC);
  return true;
}

static void take_opening(EventLoop *loop, const Reply *reply) {
  if (reply->ok) {
    // Any sooner, and gputui might have left before the answer came.
    terminal_ask_background();
    return;
  }
  error_set(&loop->outcome->error, "%s", reply->error);
  loop->outcome->status = EXIT_BAD_USAGE;
  loop->app.terminal_request = TERMINAL_QUIT;
}

static void take_news(EventLoop *loop) {
  App *app = &loop->app;
  session_clear_wake(app->session);
  const Snapshot *snapshot = session_take_snapshot(app->session);
  if (snapshot) {
    app_handle_snapshot(app, snapshot);
    loop->needs_frame = loop->panes_are_new = true;
  }
  for (Reply reply; session_take_reply(app->session, &reply); reply_deinit(&reply)) {
    loop->needs_frame = loop->panes_are_new = true;
    if (reply.kind == REPLY_OPENED)
      take_opening(loop, &reply);
    else
      app_handle_reply(app, &reply);
  }
}

static void take_text(EventLoop *loop, Source source) {
  char bytes[16384];
  const ssize_t size =
      loop->sources[source].revents ? read(loop->sources[source].fd, bytes, sizeof bytes) : 0;
  if (size <= 0) return;
  if (source == FROM_PROGRAM)
    app_handle_output(&loop->app, bytes, (size_t)size);
  else
    scrollback_feed(&loop->app.view.log, bytes, (size_t)size);
  if (!loop->frame_due) loop->frame_due = now_ms() + FRAME_MS;
}

static void lose_user(EventLoop *loop) {
  loop->app.terminal_request = TERMINAL_QUIT;
  loop->ending = ENDING_HANG_UP;
}

static void take_signals(EventLoop *loop) {
  for (int signal; (signal = signals_next(loop->sources[FROM_SIGNALS].fd));) {
    loop->needs_frame = true;
    // The terminal may have shrunk and grown back, losing what was on it.
    if (signal == SIGWINCH) terminal_forget_contents();
    if (signal == SIGINT) session_interrupt(loop->app.session);
    if (signal == SIGTSTP) loop->app.terminal_request = TERMINAL_SUSPEND;
    if (signal == SIGTERM || signal == SIGHUP) lose_user(loop);
  }
}

static void take_event(EventLoop *loop, InputEvent event) {
  App *app = &loop->app;
  // A pane learns its size and its rows by being drawn. Keys that were typed ahead would find a new one, or
  // one that the worker has just filled, empty. So it is drawn first, on a canvas that is not shown.
  if (loop->panes_are_new) {
    AUTO_FREE const Canvas canvas = terminal_canvas();
    app_draw(app, canvas, NULL);
  }
  const PaneId active = app->view.active;
  const bool was_full = app->workspace.is_full_screen;
  if (event.kind == INPUT_BACKGROUND)
    terminal_take_background(event.is_light);
  else
    app_handle_input(app, event);
  if (app->copied) app_handle_copied(app, terminal_copy(app->copied));
  loop->needs_frame = true;
  loop->panes_are_new = active != app->view.active || was_full != app->workspace.is_full_screen;
}

static void take_keys(EventLoop *loop) {
  struct pollfd *keyboard = &loop->sources[FROM_KEYBOARD];
  if (keyboard->revents && !input_read(loop->input)) lose_user(loop);
  while (!app_is_over(&loop->app)) {
    // While keys wait for a command's effect, the keyboard is not polled, or the loop would spin.
    keyboard->events = app_keys_wait_ms(&loop->app) ? 0 : POLLIN;
    InputEvent event;
    if (!keyboard->events || !input_next(loop->input, &event)) return;
    take_event(loop, event);
  }
}

// The caller frees it.
static char *activity_text(Activity activity) {
  return xformat("%s… %s%.1f s", activity.name,
                 activity.bytes ? label_format("%s MB, ", with_commas(activity.bytes >> 20).text).text : "",
                 (double)activity.elapsed_ms / 1000);
}

static void draw_if_needed(EventLoop *loop, Activity activity) {
  const bool is_slow = activity.name && activity.elapsed_ms >= SLOW_MS;
  const bool is_due = loop->frame_due && now_ms() >= loop->frame_due;
  if (loop->needs_frame || is_slow || loop->shows_activity || is_due) {
    AUTO_FREE const Canvas canvas = terminal_canvas();
    AUTO_FREE char *text = is_slow ? activity_text(activity) : NULL;
    const int cursor = app_draw(&loop->app, canvas, text);
    app_draw_overlay(&loop->app, canvas);
    terminal_show(canvas, cursor);
    loop->frame_due = 0;
    loop->panes_are_new = false;
  }
  loop->needs_frame = false;
  loop->shows_activity = is_slow;
}

// -1 for ever.
static int longest_sleep_ms(const EventLoop *loop, Activity activity) {
  const bool takes_keys = loop->sources[FROM_KEYBOARD].events;
  const int for_keys = takes_keys ? input_timeout_ms(loop->input) : app_keys_wait_ms(&loop->app);
  if (!loop->frame_due && !activity.name) return for_keys;
  const int for_frame = loop->frame_due ? FRAME_MS : TICK_MS;
  return for_keys < 0 ? for_frame : MIN(for_keys, for_frame);
}

void event_loop_run(EventLoop *loop) {
  App *app = &loop->app;
  loop->sources[FROM_WORKER].fd = session_wake_descriptor(app->session);
  loop->needs_frame = true;
  while (!app_is_over(app)) {
    if (app->terminal_request == TERMINAL_SUSPEND) terminal_suspend();
    if (app->terminal_request) terminal_forget_contents();
    app->terminal_request = TERMINAL_NOTHING;

    const Activity activity = session_activity(app->session);
    app_handle_activity(app, activity);
    draw_if_needed(loop, activity);
    poll(loop->sources, SOURCE_COUNT, longest_sleep_ms(loop, activity));

    // Once the user has gone, the program's output is left for the guardian's log.
    if (!signals_end_is_pending()) take_text(loop, FROM_PROGRAM);
    take_text(loop, FROM_DRIVER);
    take_news(loop);
    take_keys(loop);
    take_signals(loop);
  }
}
