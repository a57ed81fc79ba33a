// What keys and clicks do.
#include "tui/screen/app.h"
#include "views/breakpoints.h"
#include "views/code.h"
#include "views/focus.h"
#include "views/pane.h"

// A worker that is stuck would never come to the command.
static bool kill_past_worker(App *app) {
  if (app->stuck.silent_ms < STUCK_AFTER_CANCEL_MS) return false;
  session_kill_program(app->session);
  app->stuck.has_killed = true;
  return true;
}

static void hold_keys_for(App *app, uint64_t request) {
  app->command_request = request;
  app->command_sent_ms = now_ms();
  app->awaits_completions = false;
}

static void expect_pane(App *app, uint64_t request, const char *command) {
  app->opening_request = request;
  app->awaits_answer = session_command_answers(command);
}

// A slow command must not take the keys from a pane that was chosen since.
static void keep_chosen_pane(App *app) {
  app->outdone_request = MAX(app->outdone_request, app->opening_request);
  app->opening_request = 0;
}

void app_run_command(App *app, const char *line, Origin origin) {
  // Leaving must not depend on the worker.
  if (origin == FROM_USER && session_command_quits(line)) app->terminal_request = TERMINAL_QUIT;
  if (origin == FROM_USER && session_command_kills(line) && kill_past_worker(app)) return;
  Strings *awaited = origin == FROM_USER ? &app->typed : &app->scripted;
  VEC_PUSH(*awaited, xstrdup(line));
  const uint64_t request = session_command(app->session, line, origin);
  if (origin != FROM_USER) return;
  app_close_result(app);
  hold_keys_for(app, request);
  expect_pane(app, request, line);
}

int app_keys_wait_ms(const App *app) {
  enum { BRIEF_MS = 150, PATIENT_MS = 1000 };
  const bool awaits_list = app->awaits_completions || app->picker.early_pick;
  if (!awaits_list && app->view.snapshot->served >= app->command_request) return 0;
  // A command on a dump waits for no driver, so it is slow only where the machine is.
  const bool is_patient = awaits_list || app->view.snapshot->is_core;
  return (int)MAX(0, app->command_sent_ms + (is_patient ? PATIENT_MS : BRIEF_MS) - now_ms());
}

// `command` is NULL for the key of an action.
static void carry_out(App *app, Deed deed, const char *command) {
  if (command)
    app_run_command(app, command, FROM_USER);
  else if (deed == DEED_QUIT)
    app->terminal_request = TERMINAL_QUIT;
  else if (deed == DEED_KILL)
    app_run_command(app, "kill", FROM_USER);
  else
    app_run_command(app, app->view.snapshot->has_breakpoints || app->is_on_fault ? "run" : "start",
                    FROM_USER);
}

static void ask_or_carry_out(App *app, Deed deed, const char *command) {
  // The dialog about a stuck driver has asked already.
  const bool is_offered = app->stuck.activity && deed != DEED_RESTART;
  if (!is_offered && deed_needs_asking(deed, app->view.snapshot))
    app->confirmation = (Confirmation){.deed = deed, .command = command};
  else
    carry_out(app, deed, command);
}

void app_run_bound_command(App *app, const char *line) { ask_or_carry_out(app, deed_of_command(line), line); }

static void answer_question(App *app, Key key) {
  const Confirmation asked = app->confirmation;
  const Verdict verdict = confirmation_key(&app->confirmation, app->view.snapshot, key);
  if (verdict) app->confirmation = (Confirmation){0};
  if (verdict == VERDICT_YES) carry_out(app, asked.deed, asked.command);
  if (verdict != VERDICT_DETACH) return;
  app->leaves_once_detached = asked.deed == DEED_QUIT;
  app_run_command(app, "detach", FROM_USER);
}

static void interrupt(App *app) {
  app->leaves_once_detached = false;
  session_interrupt(app->session);
}

static bool answer_dialog(App *app, Action action) {
  enum { PATIENCE_MS = 30000 };
  if (action == ACTION_CANCEL || action == ACTION_INTERRUPT) app->patient_until_ms = 0;
  if (action != ACTION_SELECT || !app->stuck.activity) return false;
  app->patient_until_ms = now_ms() + PATIENCE_MS;
  return true;
}

static void copy(App *app) {
  AUTO_FREE Text text = {0}, printable = {0};
  pane_copy(&app->view, app->view.active, &text);
  // It will be pasted somewhere, perhaps at a shell.
  text_add_printable(&printable, text_string(&text));
  free(app->copied);
  app->copied = printable.length ? text_take(&printable) : NULL;
  if (!app->copied)
    view_say(&app->view, "There is nothing to copy in the %s pane.", pane_name(app->view.active));
}

void app_act(App *app, Action action) {
  View *view = &app->view;
  if (action == ACTION_GO) action = view_go_meaning(view);
  view->has_just_searched = action == ACTION_SEARCH_NEXT || action == ACTION_SEARCH_PREVIOUS;
  if (answer_dialog(app, action)) return;
  if (action == ACTION_CANCEL) {
    free(view->search);
    view->search = NULL;
  }
  if (workspace_act(&app->workspace, view, action)) {
    keep_chosen_pane(app);
    return;
  }
  if (app_open_prompt(app, action) || focus_act(view, action) || code_act(view, action) ||
      breakpoints_act(view, action))
    return;
  switch (action) {
    case ACTION_CANCEL:
    case ACTION_INTERRUPT: interrupt(app); break;
    case ACTION_RUN: ask_or_carry_out(app, DEED_RESTART, NULL); break;
    case ACTION_KILL: ask_or_carry_out(app, DEED_KILL, NULL); break;
    case ACTION_QUIT: ask_or_carry_out(app, DEED_QUIT, NULL); break;
    case ACTION_COPY: copy(app); break;
    case ACTION_TOGGLE_STEP:
      view_command(view, "set step %s", view->snapshot->steps_block ? "warp" : "block");
      break;
    case ACTION_REDRAW: app->terminal_request = TERMINAL_REDRAW; break;
    case ACTION_SUSPEND: app->terminal_request = TERMINAL_SUSPEND; break;
    default:
      if (action_info(action)->command)
        view_command(view, "%s", action_info(action)->command);
      else
        pane_act(view, view->active, action);
  }
}

static void press(App *app, Key key);

// Escape and a key, typed quickly, look like Alt.
static void press_apart(App *app, Key key) {
  press(app, (Key){.code = NAMED_ESCAPE});
  key.alt = false;
  press(app, key);
}

static void press(App *app, Key key) {
  View *view = &app->view;
  if (app->confirmation.deed) {
    answer_question(app, key);
    return;
  }
  if (app->prompt.kind) {
    if (!app_prompt_key(app, key) && key.alt) press_apart(app, key);
    return;
  }
  const Key first = app->first_key, whole = first.code ? key_after(first, key) : key;
  const Binding *binding = keymap_lookup(view->keymap, view->active, whole);
  const Binding *alone = keymap_lookup(view->keymap, view->active, key);
  app->first_key = (Key){0};
  if (app->tour && !first.code && tour_take_key(app->tour, view, key))
    app->terminal_request = TERMINAL_OTHER_LESSON;
  else if (binding && binding->command)
    app_run_bound_command(app, binding->command);
  else if (binding)
    app_act(app, binding->action);
  else if (!first.code && keymap_is_prefix(view->keymap, view->active, key))
    app->first_key = key;
  else if (first.code && alone && alone->action == ACTION_INTERRUPT)
    app_act(app, ACTION_INTERRUPT);
  else if (!first.code && key.alt)
    press_apart(app, key);
  else if (!alone || alone->action != ACTION_CANCEL)
    view_say(view, "%s does nothing; %s lists the keys.", key_name(whole).text,
             view_key(view, ACTION_SHOW_HELP).text);
}

static void send_command(App *app, const Outbox *outbox) {
  const uint64_t request = session_command(app->session, outbox->command, FROM_USER);
  const bool opens_pane = session_command_answers(outbox->command);
  if (opens_pane) expect_pane(app, request, outbox->command);
  if (opens_pane || outbox->holds_keys) hold_keys_for(app, request);
}

void app_empty_outbox(App *app) {
  Outbox *outbox = &app->view.outbox;
  if (outbox->moved_focus) app->focus_request = session_move_focus(app->session, app->view.focus);
  if (outbox->command) send_command(app, outbox);
  if (outbox->opens_source) workspace_activate(&app->workspace, &app->view, PANE_SOURCE);
  if (outbox->message) app_say(app, false, outbox->message);
  free(outbox->command);
  free(outbox->message);
  *outbox = (Outbox){0};
}

void app_handle_input(App *app, InputEvent event) {
  Workspace *workspace = &app->workspace;
  if (app->confirmation.deed && event.kind != INPUT_KEY) return;
  if (event.kind != INPUT_DRAG && event.kind != INPUT_RELEASE) app_say(app, false, NULL);
  if (event.kind != INPUT_KEY) app->first_key = (Key){0};
  switch (event.kind) {
    case INPUT_KEY: press(app, event.key); break;
    case INPUT_PASTE: app_paste(app, event.text); break;
    case INPUT_CLICK:
      keep_chosen_pane(app);
      if (!app_prompt_mouse(app, event)) workspace_click(workspace, &app->view, event.x, event.y);
      break;
    case INPUT_WHEEL:
      if (!app_prompt_mouse(app, event))
        workspace_scroll(workspace, &app->view, event.x, event.y, event.rows, event.is_sideways);
      break;
    case INPUT_DRAG: workspace_drag(workspace, event.x, event.y); break;
    case INPUT_RELEASE: workspace->grip.side = GRIP_NONE; break;
    case INPUT_BACKGROUND: break;
  }
  app_empty_outbox(app);
}
