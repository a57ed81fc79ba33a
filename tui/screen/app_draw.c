// How one frame of the screen is put together.
#include "tui/screen/app.h"
#include "views/hints.h"
#include "views/status.h"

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

static void log_history_trouble(App *app) {
  Error error;
  if (!history_file_take_trouble(app->history, &error)) return;
  AUTO_FREE char *trouble = xformat("History is not being saved: %s", error.message);
  app_log(app, LINE_ERROR, trouble);
}

// The tour's panel takes its rows from below the panes.
static void draw_panes(App *app, Canvas screen) {
  if (!app->tour) {
    workspace_draw(&app->workspace, &app->view, screen);
    return;
  }
  tour_follow_view(app->tour, &app->view);
  const int rows = tour_height(app->tour, &app->view, screen);
  workspace_draw(&app->workspace, &app->view,
                 canvas_part(screen, (Rect){0, 0, screen.width, screen.height - rows}));
  tour_draw(app->tour, &app->view,
            canvas_part(screen, (Rect){0, screen.height - 1 - rows, screen.width, rows}));
}

// And whatever rises from it over the panes. Returns the text cursor's column, or -1.
static int draw_last_row(App *app, Canvas screen) {
  const Canvas last_row = canvas_part(screen, (Rect){0, screen.height - 1, screen.width, 1});
  if (app->prompt.kind == PROMPT_ACTION)
    action_list_draw(&app->actions, app->view.keymap,
                     canvas_part(screen, (Rect){0, 0, screen.width, screen.height - 1}));
  if (app->prompt.kind) return prompt_draw(&app->prompt, screen);
  if (app->first_key.code)
    second_keys_draw(&app->view, last_row, app->first_key);
  else if (app->message)
    draw_message(app, screen);
  else
    hints_draw(&app->view, last_row);
  return -1;
}

int app_draw(App *app, Canvas screen, const char *activity) {
  log_history_trouble(app);
  app->width = screen.width;
  draw_panes(app, screen);
  send_request(app);
  status_draw(&app->view, canvas_part(screen, (Rect){0, 0, screen.width, 1}), app->target_name, activity);
  if (app->stuck.activity) dialog_draw(&app->view, screen, &app->stuck);
  return draw_last_row(app, screen);
}
