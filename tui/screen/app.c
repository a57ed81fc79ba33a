// What the screen does with the worker's news, and how it is drawn.
#include "tui/screen/app.h"

#include <strings.h>

#include "views/pane.h"
#include "views/status.h"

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
  strings_free(&app->typed);
  strings_free(&app->sent_view.expanded);
  action_list_deinit(&app->actions);
  free(app->message);
  free(app->copied);
}

void app_say(App *app, bool is_error, const char *text) {
  free(app->message);
  app->message = text && *text ? xstrndup(text, strcspn(text, "\n")) : NULL;
  app->message_is_error = is_error;
}

static void log_line(App *app, LineKind kind, const char *text) {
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

static bool was_typed(App *app, const char *command) {
  const size_t at = strings_find(&app->typed, command);
  if (at == app->typed.count) return false;
  free(app->typed.items[at]);
  VEC_REMOVE(app->typed, at);
  return true;
}

static bool asks_for_help(const char *command) {
  command = skip_spaces(command);
  return strncasecmp(command, "help", strcspn(command, " \t")) == 0;
}

void app_handle_reply(App *app, const Reply *reply) {
  if (reply->is_completion && strings_find(&app->typed, reply->command) == app->typed.count) {
    app->awaits_completions = false;
    prompt_complete(&app->prompt, reply->command, reply->text);
    return;
  }
  const size_t first_line = scrollback_count(&app->view.log);
  app->view.cursors[PANE_LOG].has_left_end = false;
  if (reply->kind == REPLY_OUTPUT) scrollback_print(&app->view.log, LINE_PLAIN, reply->text);
  if (reply->kind == REPLY_LOG) log_line(app, LINE_PLAIN, reply->text);
  if (reply->kind == REPLY_OUTPUT) workspace_reveal(&app->workspace, PANE_LOG);
  if (reply->kind == REPLY_OUTPUT || reply->kind == REPLY_LOG) return;
  if (reply->kind == REPLY_NOTICE) {
    log_line(app, reply->ok ? LINE_PLAIN : LINE_ERROR, reply->text);
    app_say(app, !reply->ok, reply->text);
    return;
  }
  log_line(app, LINE_COMMAND, reply->command);
  if (reply->column)
    log_line(app, LINE_ERROR,
             label_format("%*s", (int)MIN(reply->column, 46), reply->column <= 46 ? "^" : "").text);
  scrollback_print(&app->view.log, LINE_PLAIN, reply->text);
  if (!reply->ok) log_line(app, LINE_ERROR, reply->error);
  if (app->tour) tour_follow_reply(app->tour, reply, &app->view);
  if (reply->quits) app->terminal_request = TERMINAL_QUIT;

  // What a key or a stop did shows in the panes; what was typed is answered.
  const bool is_asked = was_typed(app, reply->command) && !reply->is_stop;
  const char *line_end = strchr(reply->text, '\n');
  const bool is_long = line_end && line_end[1];
  if (!reply->ok)
    app_say(app, true, reply->error);
  else if (!reply->is_stop && !is_long && !reply->is_answer)
    app_say(app, false, reply->text);
  if (reply->ok && !is_long) workspace_give_screen_back(&app->workspace, &app->view);
  // A page of help is too wide for the log's box.
  if (is_asked && is_long && asks_for_help(reply->command)) {
    workspace_borrow_screen(&app->workspace, &app->view, PANE_LOG);
    app_say(app, false, label_format("%s goes back.", view_key(&app->view, ACTION_CANCEL).text).text);
  }
  if (is_asked && !reply->changes_panes && (is_long || reply->column || text_width(reply->text) > app->width))
    show_log_from(app, first_line);
}

void app_handle_snapshot(App *app, const Snapshot *snapshot) {
  const Snapshot *old = app->view.snapshot;
  const bool has_new_answer = snapshot->answer_serial != old->answer_serial && snapshot->answer;
  if (old->arena && (snapshot->state != old->state || snapshot->stop_serial != old->stop_serial))
    workspace_give_screen_back(&app->workspace, &app->view);
  if (has_new_answer) workspace_present(&app->workspace, &app->view, PANE_EXPLAIN);
  if (snapshot->stop_serial != old->stop_serial && snapshot->stop && snapshot->stop->remark &&
      !(has_new_answer && same_text(snapshot->stop->remark, snapshot->answer->rows->text)))
    app_say(app, snapshot->stop->failed, snapshot->stop->remark);
  if (snapshot->memory_serial != old->memory_serial)
    workspace_present(&app->workspace, &app->view, PANE_MEMORY);
  if (snapshot->which_serial != old->which_serial)
    workspace_activate(&app->workspace, &app->view, PANE_WHICH);
  if (snapshot->last_display_id != old->last_display_id)
    workspace_present(&app->workspace, &app->view, PANE_VARIABLES);
  if (snapshot->stop_serial != old->stop_serial && snapshot->detail && snapshot->detail->host_thread)
    workspace_reveal(&app->workspace, PANE_STACK);
  panes_take_snapshot(&app->view, snapshot, snapshot->served >= app->focus_request);
}

void app_handle_output(App *app, const char *bytes, size_t size) {
  scrollback_feed(&app->view.output, bytes, size);
  workspace_reveal(&app->workspace, PANE_OUTPUT);
}

void app_handle_activity(App *app, Activity activity) {
  const bool is_stuck = activity.in_driver_ms >= (activity.is_cancelled ? STUCK_AFTER_CANCEL_MS : STUCK_MS);
  if (!is_stuck) app->patient_until_ms = 0;
  app->stuck = (StuckDriver){is_stuck && now_ms() >= app->patient_until_ms ? activity.name : NULL,
                             activity.in_driver_ms, is_stuck && app->stuck.has_killed,
                             app->view.snapshot->is_attached};
}

void app_handle_copied(App *app, bool was_sent) {
  enum { LONGEST_SHOWN = 48 };
  const bool is_short = text_width(app->copied) <= LONGEST_SHOWN && !strchr(app->copied, '\n');
  AUTO_FREE char *text = !was_sent ? xstrdup("This terminal has no clipboard that a program can set.")
                         : is_short
                             ? xformat("Sent to the clipboard: %s", app->copied)
                             : xformat("Sent %s to the clipboard.", size_label(strlen(app->copied)).text);
  app_say(app, !was_sent, text);
  free(app->copied);
  app->copied = NULL;
}

// Each request brings a snapshot and so a frame, so one that is repeated would never let the screen sleep.
static void send_request(App *app) {
  const ViewRequest *request = &app->view.request;
  if (view_request_equal(request, &app->sent_view)) return;
  session_request_view(app->session, request);
  strings_free(&app->sent_view.expanded);
  app->sent_view = view_request_copy(request);
}

// A message that is longer than its line grows upwards, over the panes, so that none of it is lost.
static void draw_message(const App *app, Canvas screen) {
  enum { MOST_ROWS = 4 };
  const int rows = MIN(canvas_paragraph((Canvas){.width = screen.width - 2}, app->message, PLAIN(ROLE_TEXT)),
                       MIN(MOST_ROWS, screen.height - 1));
  const Canvas area = canvas_part(screen, (Rect){0, screen.height - rows, screen.width, rows});
  for (int y = 0; y < rows; y++) canvas_printf(area, 0, y, PLAIN(ROLE_TEXT), "%*s", screen.width, "");
  canvas_paragraph(canvas_part(area, (Rect){1, 0, screen.width - 2, rows}), app->message,
                   app->message_is_error ? BOLD(ROLE_ERROR) : PLAIN(ROLE_TEXT));
}

int app_draw(App *app, Canvas screen, const char *activity) {
  const Canvas last_line = canvas_part(screen, (Rect){0, screen.height - 1, screen.width, 1});
  Error error;
  if (history_file_take_trouble(app->history, &error)) {
    AUTO_FREE char *trouble = xformat("History is not being saved: %s", error.message);
    log_line(app, LINE_ERROR, trouble);
  }
  app->width = screen.width;
  if (app->tour) tour_follow_view(app->tour, &app->view);
  const int tour_rows = app->tour ? tour_height(app->tour, &app->view, screen) : 0;
  workspace_draw(&app->workspace, &app->view,
                 canvas_part(screen, (Rect){0, 0, screen.width, screen.height - tour_rows}));
  if (app->tour)
    tour_draw(app->tour, &app->view,
              canvas_part(screen, (Rect){0, screen.height - 1 - tour_rows, screen.width, tour_rows}));
  status_draw(&app->view, canvas_part(screen, (Rect){0, 0, screen.width, 1}), app->target_name, activity);
  if (app->stuck.activity) dialog_draw(&app->view, screen, &app->stuck);
  send_request(app);
  if (app->prompt.kind == PROMPT_ACTION)
    action_list_draw(&app->actions, app->view.keymap,
                     canvas_part(screen, (Rect){0, 0, screen.width, screen.height - 1}));
  if (app->prompt.kind) return prompt_draw(&app->prompt, screen);
  if (app->first_key.code)
    second_keys_draw(&app->view, last_line, app->first_key);
  else if (app->message)
    draw_message(app, screen);
  else
    hints_draw(&app->view, last_line);
  return -1;
}
