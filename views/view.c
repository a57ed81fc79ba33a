#include "views/view.h"

void view_init(View *view, const Keymap *keymap) {
  static const Snapshot nothing;
  *view = (View){.snapshot = &nothing, .keymap = keymap, .active = PANE_SOURCE};
}

void view_deinit(View *view) {
  arena_release(view->snapshot->arena);
  strings_free(&view->request.expanded);
  free(view->outbox.command);
  free(view->outbox.message);
  free(view->search);
  scrollback_deinit(&view->output);
  scrollback_deinit(&view->log);
  result_text_deinit(&view->result);
}

const Snapshot *view_swap_snapshot(View *view, const Snapshot *snapshot, bool is_current) {
  const Snapshot *old = view->snapshot;
  view->snapshot = snapshot;
  if (is_current || snapshot->stop_serial != old->stop_serial) {
    view->has_focus = snapshot->has_focus;
    view->focus = snapshot->focus;
  }
  return old;
}

void view_forget_wants(View *view) {
  ViewRequest *request = &view->request;
  request->variables.count = 0;
  request->value_lines = 0;
  request->shared.rows.count = 0;
  request->memory.rows.count = 0;
  request->wants_host_rows = false;
}

static void replace(char **slot, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
static void replace(char **slot, const char *format, va_list arguments) {
  free(*slot);
  *slot = xvformat(format, arguments);
}

void view_command(View *view, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  replace(&view->outbox.command, format, arguments);
  va_end(arguments);
}

void view_say(View *view, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  replace(&view->outbox.message, format, arguments);
  va_end(arguments);
}

void view_move_focus(View *view, ThreadId focus) {
  if (view->snapshot->state != RUN_STOPPED) {
    view_say(view, "The program is running; %s interrupts it.", view_key(view, ACTION_INTERRUPT).text);
    return;
  }
  view->has_focus = view->outbox.moved_focus = true;
  view->focus = focus;
  view->request.browsed_line = 0;
  view->rows_below_frames = 0;
}

Thread view_thread(const View *view) {
  return view->has_focus && view->snapshot->survey ? gpu_state_find(view->snapshot->survey->gpu, view->focus)
                                                   : (Thread){0};
}

const Grid *view_grid(const View *view) {
  return view->has_focus && view->snapshot->survey ? gpu_state_grid(view->snapshot->survey->gpu, view->focus)
                                                   : NULL;
}

Label view_key(const View *view, Action action) {
  return keymap_phrase_for(view->keymap, view->active, action);
}

Label view_typed(const View *view, const char *command) {
  const Binding *colon = keymap_lookup(view->keymap, view->active, (Key){.code = ':'});
  return colon && colon->action == ACTION_PROMPT
             ? label_format(":%s", command)
             : label_format("%s %s", view_key(view, ACTION_PROMPT).text, command);
}

Action view_go_meaning(const View *view) {
  const RunState state = view->snapshot->state;
  return view->snapshot->arena && (state == RUN_NOT_STARTED || state == RUN_EXITED) ? ACTION_RUN
                                                                                    : ACTION_CONTINUE;
}

Action view_go(const View *view, Action action) {
  const Binding *go = keymap_binding_for(view->keymap, view->active, ACTION_GO),
                *own = keymap_binding_for(view->keymap, view->active, action);
  const bool is_preferred = go && (!own || go->layer > own->layer || (go->layer == own->layer && go < own));
  return is_preferred && action == view_go_meaning(view) ? ACTION_GO : action;
}

bool view_seeks_culprits(const View *view) {
  const Conclusion *conclusion = view->snapshot->conclusion;
  return conclusion && conclusion->answer->kind != TROUBLE_NONE && !view->snapshot->colour_map;
}

const char *culprit_word(const Conclusion *conclusion) {
  return conclusion->answer->kind == TROUBLE_FAULT && !conclusion->is_certain ? "suspect" : "culprit";
}

const char *state_word(const Snapshot *snapshot, ThreadState state) {
  return state == STATE_FAULT && snapshot->conclusion ? culprit_word(snapshot->conclusion)
                                                      : state_name(state);
}

Role state_role(ThreadState state) { return (Role)(ROLE_ABSENT + state); }

uint32_t state_glyph(ThreadState state) {
  static const uint32_t glyphs[STATE_COUNT] = {U'·', U'○', U'■', U'●', U'◐', U'◆', U'✖'};
  return glyphs[state];
}
