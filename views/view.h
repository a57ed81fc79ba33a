// What the panes share: the snapshot, the focus, their own positions, and what they want done. A pane reads
// this and draws cells; it never waits and never touches the target.
#pragma once

#include "backend/session/snapshot.h"
#include "keymaps/keymap.h"
#include "views/canvas.h"
#include "views/result_text.h"

// The sides on which a pane goes on out of sight, for its frame to mark.
typedef struct {
  bool above, below, left, right;
} Cuts;

// A pane's place among its rows, and its size when it was last drawn.
typedef struct {
  uint64_t at, top, count;
  uint64_t shown;  // how many of them there was room for; 0 if they differ in height, and then `cuts` tells
  int left, width, height, zoom;
  Cuts cuts;
  bool wants_centre;
  bool wants_match;   // the search has just led here, and the match may be off to one side
  bool has_left_end;  // of a log: the user has scrolled back
} Cursor;

typedef enum { AS_USED, AS_INTEGER, AS_FLOAT, AS_HEX, REGISTER_FORMAT_COUNT } RegisterFormat;

// What a pane asks of the application. The application empties it.
typedef struct {
  char *command, *message;
  bool moved_focus, opens_source;
  bool holds_keys;  // the next key should find the command's effect on the screen
} Outbox;

typedef struct {
  const Snapshot *snapshot;  // never NULL
  const Keymap *keymap;
  // Ahead of the snapshot's while the worker catches up.
  bool has_focus;
  ThreadId focus;
  PaneId active;
  Cursor cursors[PANE_COUNT];
  ViewRequest request;  // panes fill in their part as they draw
  Outbox outbox;
  char *search;
  bool has_just_searched;         // with the last key
  size_t keys_in_banner;          // how many of its keys it had room for; the hints name the rest
  int rows_below_code;            // that a sheet can have without covering it
  uint64_t launches_stop_serial;  // of the stop for which the cursor among the launches has been placed
  size_t rows_below_frames;       // how far the stack pane's cursor is among the host's rows
  bool awaits_match;              // the worker has yet to move the focus to the Which pane's cursor

  RegisterFormat register_format, register_formats[BANK_COUNT][MAX_REGISTERS];
  Scrollback output, log;
  ResultText result;
} View;

void view_init(View *view, const Keymap *keymap);
void view_deinit(View *view);
// Takes over the reference, and gives back that of the old snapshot. `is_current` says that the new one has
// seen the last move of the focus.
const Snapshot *view_swap_snapshot(View *view, const Snapshot *snapshot, bool is_current);

// Called before a frame is drawn, so that the worker reads nothing for a pane that is out of sight.
void view_forget_wants(View *view);

void view_command(View *view, const char *format, ...) PRINTF_LIKE(2, 3);
void view_say(View *view, const char *format, ...) PRINTF_LIKE(2, 3);
void view_move_focus(View *view, ThreadId focus);
// The focused thread in the snapshot's survey; its warp is NULL if it is not resident.
Thread view_thread(const View *view);
const Grid *view_grid(const View *view);
// What to press for an action, from the active pane.
Label view_key(const View *view, Action action);
// How a command is given: ":attach", with the prompt's key as it is bound now.
Label view_typed(const View *view, const char *command);
// What ACTION_GO does now.
Action view_go_meaning(const View *view);
// ACTION_GO, if it does the same now and the keymap prefers it; otherwise `action`.
Action view_go(const View *view, Action action);

// Whether there is a fault or a hang, and no colouring, so that the odd ones are its culprits.
bool view_seeks_culprits(const View *view);
// Those that are blamed for a fault are only suspects where the explanation is not certain.
const char *culprit_word(const Conclusion *conclusion);
// As state_name, but a culprit is called that.
const char *state_word(const Snapshot *snapshot, ThreadState state);
Role state_role(ThreadState state);
uint32_t state_glyph(ThreadState state);
