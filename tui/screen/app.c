// What the screen does with the worker's news.
#include "tui/screen/app.h"

#include "views/banner.h"
#include "views/pane.h"

void app_init(App *app, Session *session, const Keymap *keymap, const char *target_name, int program_input) {
  *app = (App){.session = session, .target_name = target_name, .program_input = program_input};
  view_init(&app->view, keymap);
  workspace_init(&app->workspace, &keymap->settings);
  app->history = history_file_open(&app->prompt);
  VEC_EACH (problem, keymap->problems)
    app_handle_reply(app, &(Reply){.kind = REPLY_NOTICE, .text = *problem});
  if (keymap->problems.count < 2) return;
  AUTO_FREE char *first = xformat("%s The log has more; %s shows it.", *keymap->problems.items,
                                  view_key(&app->view, ACTION_SHOW_LOG).text);
  app_say(app, true, first);
}

void app_deinit(App *app) {
  view_deinit(&app->view);
  history_file_close(app->history);
  prompt_deinit(&app->prompt);
  text_free(&app->blocks.lines);
  strings_free(&app->typed);
  strings_free(&app->scripted);
  strings_free(&app->sent_view.expanded);
  action_list_deinit(&app->actions);
  picker_close(&app->picker);
  free(app->message);
  free(app->copied);
}

void app_say(App *app, bool is_error, const char *text) {
  free(app->message);
  app->message = text && *text ? xstrndup(text, strcspn(text, "\n")) : NULL;
  app->message_is_error = is_error;
  app->message_is_result = false;
}

static void say_result(App *app, const char *text) {
  app_say(app, false, text);
  app->message_is_result = true;
}

void app_log(App *app, LineKind kind, const char *text) {
  static const char *const leaders[] = {[LINE_PLAIN] = "", [LINE_COMMAND] = ": ", [LINE_ERROR] = "! "};
  AUTO_FREE char *line = xformat("%s%s\n", leaders[kind], text);
  scrollback_print(&app->view.log, kind, line);
}

static void show_log_from(App *app, size_t line) {
  Cursor *cursor = &app->view.cursors[PANE_LOG];
  cursor->at = cursor->top = line;
  cursor->left = 0;
  cursor->has_left_end = true;
  workspace_present(&app->workspace, &app->view, PANE_LOG);
}

static bool take_command(Strings *commands, const char *command) {
  const size_t at = strings_find(commands, command);
  if (at == commands->count) return false;
  free(commands->items[at]);
  VEC_REMOVE(*commands, at);
  return true;
}

static void show_result(App *app, const Reply *reply) {
  result_text_set(&app->view.result, reply->command, reply->text, reply->error);
  app->view.cursors[PANE_RESULT] = (Cursor){0};
  // Whoever has gone to the log wants results one below the other.
  if (app->view.active != PANE_LOG) workspace_activate(&app->workspace, &app->view, PANE_RESULT);
}

void app_close_result(App *app) {
  if (app->view.active == PANE_RESULT) workspace_act(&app->workspace, &app->view, ACTION_CANCEL);
}

static void log_command(App *app, const Reply *reply) {
  enum { FURTHEST_CARET = 46 };
  app_log(app, LINE_COMMAND, reply->command);
  if (reply->column) {
    const char *caret = reply->column <= FURTHEST_CARET ? "^" : "";
    app_log(app, LINE_ERROR, label_format("%*s", (int)MIN(reply->column, FURTHEST_CARET), caret).text);
  }
  scrollback_print(&app->view.log, LINE_PLAIN, reply->text);
  if (!reply->ok) app_log(app, LINE_ERROR, reply->error);
}

// What a key or a stop did shows in the panes. What was typed is answered on the last row if it fits, and
// otherwise in the Result pane. The log, from `first_line`, has the rest: a script's results, and the column
// of a syntax error.
static void present_result(App *app, const Reply *reply, size_t first_line) {
  const bool is_scripted = take_command(&app->scripted, reply->command);
  const bool is_typed = !is_scripted && take_command(&app->typed, reply->command);
  const char *line_end = strchr(reply->text, '\n');
  const bool has_lines = line_end && line_end[1];
  const bool needs_pane =
      (has_lines || text_width(reply->text) >= app->width) && !reply->is_stop && !reply->changes_panes;
  if (is_typed && needs_pane)
    show_result(app, reply);
  else if (reply->ok || reply->column)
    app_close_result(app);

  const bool is_in_result = is_typed && needs_pane && app->view.active == PANE_RESULT;
  if (is_in_result) return;
  if (!reply->ok)
    app_say(app, true, reply->error);
  else if (!reply->is_stop && !has_lines && !reply->is_answer)
    say_result(app, reply->text);
  const bool has_caret = reply->column && !reply->changes_panes;
  // The message can wrap once, so a script's short reply need not push the variables aside.
  const bool fits_message = is_scripted && !has_lines && text_width(reply->text) < app->width * 3 / 2;
  if ((is_typed || is_scripted) && ((needs_pane && !fits_message) || has_caret))
    show_log_from(app, first_line);
}

static void handle_result(App *app, const Reply *reply) {
  const size_t first_line = scrollback_count(&app->view.log);
  if (reply->is_stop && app->message_is_result) app_say(app, false, NULL);
  log_command(app, reply);
  if (app->tour) tour_follow_reply(app->tour, reply, &app->view);
  const bool is_parting = app->leaves_once_detached && same_text(reply->command, "detach");
  if (is_parting) app->leaves_once_detached = false;
  if (reply->quits || (is_parting && reply->ok)) app->terminal_request = TERMINAL_QUIT;
  present_result(app, reply, first_line);
}

void app_handle_reply(App *app, const Reply *reply) {
  // A `complete` that the user has typed is answered like any other command.
  const bool is_for_tab = reply->is_completion &&
                          strings_find(&app->typed, reply->command) == app->typed.count &&
                          strings_find(&app->scripted, reply->command) == app->scripted.count;
  if (is_for_tab) {
    app->awaits_completions = false;
    prompt_complete(&app->prompt, reply->command, reply->text);
    return;
  }
  app->view.cursors[PANE_LOG].has_left_end = false;
  if (reply->kind == REPLY_OUTPUT) {
    scrollback_print(&app->view.log, LINE_PLAIN, reply->text);
    workspace_reveal(&app->workspace, PANE_LOG);
  } else if (reply->kind == REPLY_PRINTED) {
    app_handle_output(app, reply->text, strlen(reply->text));
  } else if (reply->kind == REPLY_LOG) {
    app_log(app, LINE_PLAIN, reply->text);
  } else if (reply->kind == REPLY_NOTICE) {
    app_log(app, reply->ok ? LINE_PLAIN : LINE_ERROR, reply->text);
    app_say(app, !reply->ok, reply->text);
  } else {
    handle_result(app, reply);
  }
}

typedef enum { BY_USER, BY_SCRIPT, BY_STOP } Opener;

// Only the user's own command gives a pane the keys, and a stop never hides the pane that has them.
static void bring_up(App *app, PaneId pane, Opener opener) {
  switch (opener) {
    case BY_USER: workspace_activate(&app->workspace, &app->view, pane); break;
    case BY_SCRIPT: workspace_present(&app->workspace, &app->view, pane); break;
    case BY_STOP: workspace_reveal(&app->workspace, pane); break;
  }
}

static void bring_up_news(App *app, const Snapshot *old, const Snapshot *snapshot) {
  const bool has_moved = snapshot->stop_serial != old->stop_serial || snapshot->state != old->state;
  const bool is_asked_for = old->served < app->opening_request;
  const Opener unasked = old->served < app->outdone_request ? BY_STOP : BY_SCRIPT;
  const Opener asker = is_asked_for ? BY_USER : unasked, opener = has_moved && old->arena ? BY_STOP : asker;
  // A result that has only just been asked for is about where the program is now.
  if (old->arena && has_moved && !is_asked_for) app_close_result(app);
  // A question may stop the program or go to another rank on the way to its answer, and so may a search.
  if (snapshot->answer_serial != old->answer_serial && snapshot->answer)
    bring_up(app, snapshot->answer->topic == TOPIC_HISTORY ? PANE_WHY : PANE_EXPLAIN,
             is_asked_for && app->awaits_answer ? BY_USER : opener);
  if (snapshot->which_serial != old->which_serial) bring_up(app, PANE_WHICH, asker);
  if (snapshot->memory_serial != old->memory_serial) bring_up(app, PANE_MEMORY, opener);
  if (snapshot->last_display_id != old->last_display_id) bring_up(app, PANE_VARIABLES, opener);
  if (opener == BY_USER && snapshot->listed_line && snapshot->focus_serial != old->focus_serial)
    bring_up(app, PANE_SOURCE, opener);
}

// Someone who has chosen the line wants its variables. At any other stop, the stack says where that is.
static void show_host_stop(Workspace *workspace, const Snapshot *snapshot) {
  const StopReason reason = snapshot->stop->reason;
  if ((reason == STOP_STEP || reason == STOP_BREAKPOINT) && snapshot->detail->place.file)
    workspace_show_values(workspace);
  else
    workspace_reveal(workspace, PANE_STACK);
}

// A pane of a thread's values has nothing left to show, and must not hide the program's last words.
static void show_end(App *app) {
  const PaneId active = app->view.active;
  if (active != PANE_REGISTERS && active != PANE_VARIABLES && active != PANE_STACK && active != PANE_SHARED &&
      active != PANE_MEMORY)
    return;
  workspace_activate(&app->workspace, &app->view, PANE_SOURCE);
  workspace_reveal(&app->workspace, PANE_OUTPUT);
}

void app_handle_snapshot(App *app, const Snapshot *snapshot) {
  Workspace *workspace = &app->workspace;
  View *view = &app->view;
  const bool is_new_stop = snapshot->stop_serial != view->snapshot->stop_serial;
  if (is_new_stop && snapshot->state == RUN_STOPPED && snapshot->has_focus) workspace_show_values(workspace);
  bring_up_news(app, view->snapshot, snapshot);
  if (snapshot->state == RUN_EXITED && view->snapshot->state != RUN_EXITED) show_end(app);
  if (is_new_stop && snapshot->detail && snapshot->detail->host_thread) show_host_stop(workspace, snapshot);

  const char *remark = is_new_stop && snapshot->stop ? snapshot->stop->remark : NULL;
  if (remark && !banner_has_remark(snapshot)) app_say(app, snapshot->stop->failed, remark);
  panes_take_snapshot(view, snapshot, snapshot->served >= app->focus_request);
  app_empty_outbox(app);
  app_offer_catalogue(app);
}

void app_handle_output(App *app, const char *bytes, size_t size) {
  scrollback_feed(&app->view.output, bytes, size);
  workspace_reveal(&app->workspace, PANE_OUTPUT);
}

void app_handle_activity(App *app, Activity activity) {
  const bool is_stuck = activity.in_driver_ms >= (activity.is_cancelled ? STUCK_AFTER_CANCEL_MS : STUCK_MS);
  if (!is_stuck) app->patient_until_ms = 0;
  const bool asks_user = is_stuck && now_ms() >= app->patient_until_ms && !app->confirmation.deed;
  app->stuck = (StuckDriver){.activity = asks_user ? activity.name : NULL,
                             .silent_ms = activity.in_driver_ms,
                             .has_killed = is_stuck && app->stuck.has_killed,
                             .leaves_running = app->view.snapshot->is_attached};
}

void app_draw_overlay(App *app, Canvas screen) {
  if (app->prompt.kind == PROMPT_PLACE)
    picker_draw(&app->picker, app->view.snapshot,
                canvas_part(screen, (Rect){0, 0, screen.width, screen.height - 1}));
  confirmation_draw(&app->confirmation, &app->view, app->target_name, screen);
}

// The caller frees it.
static char *words_for_copy(const char *copied, bool was_sent) {
  enum { LONGEST_SHOWN = 48 };
  if (!was_sent) return xstrdup("This terminal has no clipboard that a program can set.");
  if (text_width(copied) <= LONGEST_SHOWN && !strchr(copied, '\n'))
    return xformat("Sent to the clipboard: %s", copied);
  return xformat("Sent %s to the clipboard.", size_label(strlen(copied)).text);
}

void app_handle_copied(App *app, bool was_sent) {
  AUTO_FREE char *text = words_for_copy(app->copied, was_sent);
  app_say(app, !was_sent, text);
  free(app->copied);
  app->copied = NULL;
}
