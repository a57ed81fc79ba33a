// What keys, clicks and the prompt do.
#include <termios.h>

#include "backend/base/file.h"
#include "tui/app.h"
#include "views/code.h"
#include "views/focus.h"
#include "views/pane.h"

static void send_to_program(App *app, const char *text) {
  if (app->view.snapshot->is_core)
    app_say(app, true, "A dump takes no input.");
  else if (app->view.snapshot->is_attached)
    app_say(app, true, "An attached program keeps its own input and output.");
  else if (!write_all(app->program_input, text, strlen(text)))
    app_say(app, true, "The program is not reading its input.");
}

// A worker that is stuck would never come to the command.
static bool kill_past_worker(App *app) {
  if (app->stuck.silent_ms < STUCK_AFTER_CANCEL_MS) return false;
  session_kill_program(app->session);
  app->stuck.has_killed = true;
  return true;
}

void app_run_command(App *app, const char *line, Origin origin) {
  // Leaving must not depend on the worker.
  if (origin == FROM_USER && session_command_quits(line)) app->wish = WISH_QUIT;
  if (origin == FROM_USER && session_command_kills(line) && kill_past_worker(app)) return;
  VEC_PUSH(app->typed, xstrdup(line));
  app->command_request = session_command(app->session, line, origin);
  app->command_sent_ms = origin == FROM_USER ? now_ms() : 0;
}

int app_keys_wait_ms(const App *app) {
  enum { LONGEST_WAIT_MS = 150 };
  return app->view.snapshot->served >= app->command_request
             ? 0
             : (int)MAX(0, app->command_sent_ms + LONGEST_WAIT_MS - now_ms());
}

static void enter_line(App *app) {
  const PromptKind kind = app->prompt.kind;
  AUTO_FREE char *line = prompt_take(&app->prompt);
  View *view = &app->view;
  if (kind == PROMPT_INPUT) {
    AUTO_FREE char *whole = xformat("%s\n", line);
    send_to_program(app, whole);
    if (!app->message) prompt_open(&app->prompt, PROMPT_INPUT, "");
  } else if (kind == PROMPT_SEARCH) {
    if (*line) {
      free(view->search);
      view->search = xstrdup(line);
    }
    pane_act(view, view->active, ACTION_SEARCH_NEXT);
  } else if (*skip_spaces(line)) {
    app_run_command(app, line, FROM_USER);
  }
}

static void edit_line(App *app, Key key) {
  const PromptOutcome outcome = prompt_key(&app->prompt, key);
  if (outcome == PROMPT_ENTERED) enter_line(app);
  if (outcome == PROMPT_END_OF_FILE && app->prompt.kind == PROMPT_INPUT)
    send_to_program(app, (const char[]){CEOF, '\0'});
  if (outcome == PROMPT_CANCELLED || outcome == PROMPT_END_OF_FILE) app->prompt.kind = PROMPT_CLOSED;
}

static bool open_prompt(App *app, Action action) {
  static const struct {
    PromptKind kind;
    const char *text;
  } prompts[ACTION_COUNT] = {[ACTION_PROMPT] = {PROMPT_COMMAND, ""},
                             [ACTION_ASK_FOCUS] = {PROMPT_COMMAND, "cuda block "},
                             [ACTION_ASK_PRINT] = {PROMPT_COMMAND, "print "},
                             [ACTION_ASK_WATCH] = {PROMPT_COMMAND, "display "},
                             [ACTION_ASK_MEMORY] = {PROMPT_COMMAND, "memory "},
                             [ACTION_ASK_WHICH] = {PROMPT_COMMAND, "which "},
                             [ACTION_ASK_COLOUR] = {PROMPT_COMMAND, "colour "},
                             [ACTION_ASK_INPUT] = {PROMPT_INPUT, ""},
                             [ACTION_SEARCH] = {PROMPT_SEARCH, ""}};
  if (!prompts[action].kind) return false;
  if (action == ACTION_SEARCH && !pane_of(app->view.active)->row_text)
    workspace_activate(&app->workspace, &app->view, PANE_SOURCE);
  prompt_open(&app->prompt, prompts[action].kind, prompts[action].text);
  return true;
}

static bool answer_dialog(App *app, Action action) {
  enum { PATIENCE_MS = 30000 };
  if (action == ACTION_CANCEL || action == ACTION_INTERRUPT) app->patient_until_ms = 0;
  if (action == ACTION_KILL) return kill_past_worker(app);
  if (action != ACTION_SELECT || !app->stuck.activity) return false;
  app->patient_until_ms = now_ms() + PATIENCE_MS;
  return true;
}

static void ask_run_to(App *app) {
  const View *view = &app->view;
  const SourceText *source = view->snapshot->source;
  const Grid *grid = view_grid(view);
  AUTO_FREE Text line = {0};
  text_add(&line, "run-to ");
  if (source && source->count)
    text_printf(&line, "%s:%lu ", path_base(source->path), view->cursors[PANE_SOURCE].at + 1);
  if (source && source->count && grid)
    text_printf(&line, "block %s thread %s", dim3_label(view->focus.block, grid->grid_dim).text,
                dim3_label(view->focus.thread, grid->block_dim).text);
  prompt_open(&app->prompt, PROMPT_COMMAND, line.data);
}

static void act(App *app, Action action) {
  View *view = &app->view;
  if (answer_dialog(app, action)) return;
  if (action == ACTION_CANCEL) {
    free(view->search);
    view->search = NULL;
  }
  if (open_prompt(app, action) || workspace_act(&app->workspace, view, action) || focus_act(view, action) ||
      code_act(view, action))
    return;
  switch (action) {
    case ACTION_CANCEL:
    case ACTION_INTERRUPT: session_interrupt(app->session); break;
    case ACTION_RUN:
      view_command(view, view->snapshot->has_breakpoints || app->is_on_fault ? "run" : "start");
      break;
    case ACTION_ASK_RUN_TO: ask_run_to(app); break;
    case ACTION_TOGGLE_STEP:
      view_command(view, "set step %s", view->snapshot->steps_block ? "warp" : "block");
      break;
    case ACTION_REDRAW: app->wish = WISH_REDRAW; break;
    case ACTION_SUSPEND: app->wish = WISH_SUSPEND; break;
    case ACTION_QUIT: app->wish = WISH_QUIT; break;
    default:
      if (action_info(action)->command)
        view_command(view, "%s", action_info(action)->command);
      else
        pane_act(view, view->active, action);
  }
}

static void press(App *app, Key key) {
  const Binding *binding = app->prompt.kind ? NULL : keymap_lookup(app->view.keymap, app->view.active, key);
  if (binding && binding->command) {
    app_run_command(app, binding->command, FROM_USER);
  } else if (binding) {
    act(app, binding->action);
  } else if (key.alt) {
    // Escape and a key, typed quickly, look like Alt.
    press(app, (Key){.code = NAMED_ESCAPE});
    key.alt = false;
    press(app, key);
  } else if (app->prompt.kind) {
    edit_line(app, key);
  } else {
    view_say(&app->view, "%s does nothing; %s lists the keys.", key_name(key).text,
             view_key(&app->view, ACTION_HELP).text);
  }
}

static void empty_outbox(App *app) {
  Outbox *outbox = &app->view.outbox;
  if (outbox->moved_focus) app->focus_request = session_move_focus(app->session, app->view.focus);
  if (outbox->command) session_command(app->session, outbox->command, FROM_USER);
  if (outbox->message) app_say(app, false, outbox->message);
  free(outbox->command);
  free(outbox->message);
  *outbox = (Outbox){0};
}

void app_handle_input(App *app, InputEvent event) {
  app_say(app, false, NULL);
  switch (event.kind) {
    case INPUT_KEY: press(app, event.key); break;
    case INPUT_CLICK: workspace_click(&app->workspace, &app->view, event.x, event.y); break;
    case INPUT_WHEEL: workspace_scroll(&app->workspace, &app->view, event.x, event.y, event.rows); break;
    case INPUT_PASTED:
      if (app->prompt.kind)
        prompt_paste(&app->prompt, event.key);
      else
        view_say(&app->view, "The paste was ignored; %s opens the prompt for it.",
                 view_key(&app->view, ACTION_PROMPT).text);
      break;
  }
  empty_outbox(app);
}
