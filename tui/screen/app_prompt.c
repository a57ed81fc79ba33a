// What opens the prompt, and what becomes of the lines that are typed there.
#include <termios.h>

#include "backend/base/file.h"
#include "tui/screen/app.h"
#include "views/breakpoints.h"
#include "views/focus.h"

static void send_to_program(App *app, const char *text) {
  if (app->view.snapshot->is_core)
    app_say(app, true, "A dump takes no input.");
  else if (app->view.snapshot->is_attached)
    app_say(app, true, "An attached program keeps its own input and output.");
  else if (!write_all(app->program_input, text, strlen(text)))
    app_say(app, true, "The program is not reading its input.");
}

static void search_list(App *app) {
  AUTO_FREE char *query = editor_text(&app->prompt.editor);
  if (app->prompt.kind == PROMPT_ACTION) action_list_search(&app->actions, app->view.keymap, query);
  if (app->prompt.kind == PROMPT_PLACE) picker_search(&app->picker, query);
}

static Chooser *open_list(App *app) {
  if (!prompt_has_list(&app->prompt)) return NULL;
  return app->prompt.kind == PROMPT_ACTION ? &app->actions.chooser : &app->picker.chooser;
}

static void close_prompt(App *app) {
  AUTO_FREE char *unfinished = block_reader_finish(&app->blocks);
  if (unfinished) app_say(app, false, "The block was dropped, and nothing in it was run.");
  prompt_close(&app->prompt);
  picker_close(&app->picker);
  app->view.request.wants_places = false;
}

static void pick_place(App *app, Pick pick) {
  if (!app->picker.catalogue) {
    app->picker.early_pick = pick;
    app->command_sent_ms = now_ms();
    return;
  }
  AUTO_FREE char *command = picker_command(&app->picker, app->view.snapshot, pick, &app->prompt.note);
  if (!command) return;
  close_prompt(app);
  app_run_command(app, command, FROM_USER);
}

void app_offer_catalogue(App *app) {
  const Catalogue *catalogue = app->view.snapshot->catalogue;
  if (app->prompt.kind != PROMPT_PLACE || !catalogue || catalogue == app->picker.catalogue) return;
  AUTO_FREE char *query = editor_text(&app->prompt.editor);
  picker_set_catalogue(&app->picker, catalogue, query);
  const Pick pick = app->picker.early_pick;
  app->picker.early_pick = PICK_NOTHING;
  if (pick) pick_place(app, pick);
}

static void run_chosen_action(App *app) {
  const ListedAction *chosen = action_list_choice(&app->actions);
  if (!chosen) return;
  prompt_close(&app->prompt);
  if (chosen->command)
    app_run_bound_command(app, chosen->command->command);
  else
    app_act(app, chosen->action);
}

static void enter_command(App *app, const char *line) {
  // The prompt takes a breakpoint's commands on one line only.
  app->blocks.is_in_list = false;
  AUTO_FREE char *command = *skip_spaces(line) ? block_reader_take(&app->blocks, line) : NULL;
  if (command) app_run_command(app, command, FROM_USER);
  if (!app->blocks.depth) return;
  prompt_open(&app->prompt, PROMPT_COMMAND, "");
  app->prompt.note = "in a block, up to \"end\"";
}

static void enter_line(App *app) {
  const PromptKind kind = app->prompt.kind;
  AUTO_FREE char *line = editor_text(&app->prompt.editor);
  View *view = &app->view;
  prompt_close(&app->prompt);
  history_file_add(app->history, &app->prompt, kind, line);
  if (kind == PROMPT_INPUT) {
    AUTO_FREE char *whole = xformat("%s\n", line);
    send_to_program(app, whole);
    if (!app->message) prompt_open(&app->prompt, PROMPT_INPUT, "");
  } else if (kind == PROMPT_SEARCH) {
    if (*line) {
      free(view->search);
      view->search = xstrdup(line);
    }
    app_act(app, ACTION_SEARCH_NEXT);
  } else {
    enter_command(app, line);
  }
}

static void ask_for_completions(App *app) {
  AUTO_FREE char *command = prompt_completion_command(&app->prompt);
  app->command_request = session_command(app->session, command, FROM_USER);
  app->command_sent_ms = now_ms();
  app->awaits_completions = true;
}

static void enter(App *app) {
  if (app->prompt.kind == PROMPT_ACTION)
    run_chosen_action(app);
  else if (app->prompt.kind == PROMPT_PLACE)
    pick_place(app, PICK_TO_SHOW);
  else
    enter_line(app);
}

static bool list_key(App *app, Key key) {
  app->picker.early_pick = PICK_NOTHING;
  app->prompt.note = NULL;
  if (app->prompt.kind != PROMPT_PLACE || key.code != NAMED_TAB || key.shift)
    return chooser_key(open_list(app), key);
  pick_place(app, PICK_TO_BREAK);
  return true;
}

bool app_prompt_key(App *app, Key key) {
  const PromptKind kind = app->prompt.kind;
  if (open_list(app) && list_key(app, editor_plain_key(key))) return true;
  const PromptOutcome outcome = prompt_key(&app->prompt, key);
  if (outcome == PROMPT_EDITING) search_list(app);
  if (outcome == PROMPT_ENTERED) enter(app);
  if (outcome == PROMPT_WANTS_COMPLETIONS) ask_for_completions(app);
  if (outcome == PROMPT_END_OF_FILE && kind == PROMPT_INPUT) send_to_program(app, (const char[]){CEOF, '\0'});
  if (outcome == PROMPT_CANCELLED || outcome == PROMPT_END_OF_FILE) close_prompt(app);
  return outcome != PROMPT_IGNORED;
}

bool app_prompt_mouse(App *app, InputEvent event) {
  Chooser *list = open_list(app);
  if (list) {
    if (event.kind == INPUT_WHEEL)
      chooser_move(list, event.rows);
    else if (chooser_click(list, event.x, event.y))
      enter(app);
    else
      close_prompt(app);
    return true;
  }
  if (event.kind != INPUT_CLICK || !app->prompt.candidates.lines.count) return false;
  prompt_click(&app->prompt, event.x, event.y);
  return true;
}

void app_paste(App *app, const char *text) {
  AUTO_FREE char *block = text && app->prompt.kind == PROMPT_COMMAND ? block_on_one_line(text) : NULL;
  if (!app->prompt.kind)
    view_say(&app->view, "The paste was ignored; %s opens the prompt for it.",
             view_key(&app->view, ACTION_PROMPT).text);
  else if (!text)
    app->prompt.note = "the paste is over 64 KB";
  else
    prompt_paste(&app->prompt, block ? block : text);
  search_list(app);
}

static char *run_to_line(const View *view) {
  const SourceText *source = view->snapshot->source;
  Text line = {0};
  text_add(&line, "run-to ");
  if (source && source->count) {
    text_printf(&line, "%s:%lu ", path_base(source->path), view->cursors[PANE_SOURCE].at + 1);
    focus_copy(view, &line);
  }
  return text_take(&line);
}

static void edit_breakpoint(App *app) {
  const BreakpointRow *row = breakpoint_at_cursor(&app->view);
  if (!row) return;
  AUTO_FREE char *line = xformat("condition %u %s", row->id, row->condition ? row->condition : "");
  prompt_open(&app->prompt, PROMPT_COMMAND, line);
  app->prompt.note = "with no condition it always stops";
}

bool app_open_prompt(App *app, Action action) {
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
                             [ACTION_ASK_RUN_TO] = {PROMPT_COMMAND, ""},
                             [ACTION_ASK_INPUT] = {PROMPT_INPUT, ""},
                             [ACTION_LIST_ACTIONS] = {PROMPT_ACTION, ""},
                             [ACTION_PICK] = {PROMPT_PLACE, ""},
                             [ACTION_SEARCH] = {PROMPT_SEARCH, ""}};
  if (action == ACTION_EDIT_BREAKPOINT) edit_breakpoint(app);
  if (!prompts[action].kind) return action == ACTION_EDIT_BREAKPOINT;
  AUTO_FREE char *text =
      action == ACTION_ASK_RUN_TO ? run_to_line(&app->view) : xstrdup(prompts[action].text);
  prompt_open(&app->prompt, prompts[action].kind, text);
  search_list(app);
  app->view.request.wants_places = action == ACTION_PICK;
  app_offer_catalogue(app);
  return true;
}
