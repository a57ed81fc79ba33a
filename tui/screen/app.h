// The state of the screen, and how it answers keys and the worker. event_loop.c feeds it; it does no I/O with
// the terminal itself.
#pragma once

#include "backend/commands/blocks.h"
#include "backend/session/session.h"
#include "tui/screen/action_list.h"
#include "tui/screen/confirmation.h"
#include "tui/screen/history_file.h"
#include "tui/screen/picker.h"
#include "tui/screen/prompt.h"
#include "tui/screen/workspace.h"
#include "tui/terminal/input.h"
#include "tui/tour/tour.h"
#include "views/dialog.h"

// How long a driver call may be silent. The slowest that work take 0.6 s; someone who has tried to cancel is
// told sooner.
enum { STUCK_MS = 5000, STUCK_AFTER_CANCEL_MS = 1000 };

// What only the owner of the terminal can do.
typedef enum {
  TERMINAL_NOTHING,
  TERMINAL_REDRAW,
  TERMINAL_SUSPEND,
  TERMINAL_OTHER_LESSON,
  TERMINAL_QUIT
} TerminalRequest;

typedef struct {
  Session *session;
  View view;
  Workspace workspace;
  Prompt prompt;
  BlockReader blocks;  // of the lines that are typed there
  HistoryFile *history;
  ActionList actions;
  Picker picker;
  Tour *tour;     // or NULL
  Key first_key;  // of two, while the second has yet to come
  const char *target_name;
  int program_input;  // the master side of the program's terminal
  bool is_on_fault;
  int width;
  TerminalRequest terminal_request;
  char *copied;  // for the owner of the terminal to take to the clipboard

  char *message;  // shown instead of the hints until the next key
  bool message_is_error;
  bool message_is_result;  // of a command, which the next stop outdates
  Strings typed,
      scripted;  // commands from the prompt and from the command line whose replies have yet to come
  uint64_t opening_request;  // until this has been served, a pane with something new gets the keys
  uint64_t outdone_request;  // the one that it was, when the user chose a pane instead
  bool awaits_answer;        // that request is a question, such as `explain`
  uint64_t focus_request, command_request;  // the last of each that was sent
  ViewRequest sent_view;                    // what the worker was last asked to read
  int64_t command_sent_ms;
  bool awaits_completions;

  Confirmation confirmation;
  bool leaves_once_detached;
  StuckDriver stuck;         // its `activity` is NULL unless the dialog is up
  int64_t patient_until_ms;  // the user has chosen to wait
} App;

void app_init(App *app, Session *session, const Keymap *keymap, const char *target_name, int program_input);
void app_deinit(App *app);
static inline bool app_is_over(const App *app) {
  return app->terminal_request == TERMINAL_OTHER_LESSON || app->terminal_request == TERMINAL_QUIT;
}
void app_say(App *app, bool is_error, const char *text);
// Runs a command whose answer the user wants to see.
void app_run_command(App *app, const char *line, Origin origin);
// Keys that were typed ahead of a command's effect should act on that effect, so they wait for it, briefly.
// This gives how much longer, or 0.
int app_keys_wait_ms(const App *app);
void app_act(App *app, Action action);
void app_handle_input(App *app, InputEvent event);
void app_handle_reply(App *app, const Reply *reply);
void app_handle_snapshot(App *app, const Snapshot *snapshot);
void app_handle_output(App *app, const char *bytes, size_t size);
// Decides whether the driver is stuck.
void app_handle_activity(App *app, Activity activity);
// Says what has become of `copied`, and frees it.
void app_handle_copied(App *app, bool was_sent);
// Also asks the worker for what the panes now show. Returns the text cursor's column, or -1.
int app_draw(App *app, Canvas screen, const char *activity);
// What goes over all that, on a canvas that is about to be shown.
void app_draw_overlay(App *app, Canvas screen);

// For the App's own files. Those that return a bool say whether they have taken what they were given.
void app_log(App *app, LineKind kind, const char *text);
// Does what the panes have asked for.
void app_empty_outbox(App *app);
void app_close_result(App *app);
// Runs a command that a key is bound to.
void app_run_bound_command(App *app, const char *line);
bool app_open_prompt(App *app, Action action);
bool app_prompt_key(App *app, Key key);
bool app_prompt_mouse(App *app, InputEvent event);
// Gives the picker the snapshot's catalogue, if it is open and has yet to see it.
void app_offer_catalogue(App *app);
void app_paste(App *app, const char *text);
