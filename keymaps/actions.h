// Everything that a key can do. This one table feeds the bindings, the hints and the help.
#pragma once

#include <stdbool.h>

#include "keymaps/panes.h"

// The order counts in these ways:
// - Those up to KILL move the program, and are not hinted at in a dump.
// - NEXT to TOGGLE_STEP, SWITCH_BREAKPOINT to DELETE_BREAKPOINT, NEXT_WARP to NEXT_GROUP, and UP to RIGHT,
//   are each used as a range.
// X(identifier, name in keymap files, hint, command that it runs or NULL, description) SHOW gets each
// row of PANES, for the action ACTION_SHOW_<id>.
// clang-format off
#define ACTIONS(X, SHOW) \
  X(CONTINUE, "continue", "continue", "continue", "run on to the next breakpoint or fault") \
  X(GO, "go", "go", NULL, "continue, or start the program if it has not started or has ended") \
  X(NEXT, "next", "next", "next", "step the focused thread one line, over calls") \
  X(STEP, "step", "step", "step", "step one line, into calls") \
  X(STEPI, "stepi", "stepi", "stepi", "step one instruction") \
  X(NEXTI, "nexti", "nexti", "nexti", "step one instruction, over calls") \
  X(FINISH, "finish", "finish", "finish", "run until the selected frame returns") \
  X(UNTIL, "until", "until", "until", "step to a later line, and so out of a loop from its end") \
  X(ASK_RUN_TO, "ask-run-to", "run to", NULL, "run to the source cursor's line in a block and thread that you name") \
  X(TOGGLE_STEP, "toggle-step", "warp/block", NULL, "have steps move the focused warp, or its whole block") \
  X(DETACH, "detach", "detach", "detach", "let the program run on by itself") \
  X(RUN, "run", "run", NULL, "start the program again") \
  X(KILL, "kill", "kill", "kill", "end the program") \
  X(CANCEL, "cancel", "interrupt", NULL, "close help, a result or a full-screen pane; else cancel work and interrupt the program") \
  X(INTERRUPT, "interrupt", "interrupt", NULL, "cancel work and interrupt the program") \
  X(TOGGLE_BREAKPOINT, "toggle-breakpoint", "break", NULL, "set or delete a breakpoint at the source or SASS cursor") \
  X(PICK, "pick", "find kernel/file", NULL, "find a kernel or a source file, to show it or to break there") \
  X(SWITCH_BREAKPOINT, "switch-breakpoint", "on/off", NULL, "disable or enable the breakpoint at the cursor") \
  X(EDIT_BREAKPOINT, "edit-breakpoint", "condition", NULL, "edit the condition of the breakpoint at the cursor") \
  X(DELETE_BREAKPOINT, "delete-breakpoint", "delete", NULL, "delete the breakpoint at the cursor") \
  X(NEXT_WARP, "next-warp", "warp", NULL, "focus the next warp") \
  X(PREVIOUS_WARP, "previous-warp", "warp", NULL, "focus the previous warp") \
  X(NEXT_LANE, "next-lane", "lane", NULL, "focus the next lane") \
  X(PREVIOUS_LANE, "previous-lane", "lane", NULL, "focus the previous lane") \
  X(NEXT_BLOCK, "next-block", "block", NULL, "focus the next resident block") \
  X(PREVIOUS_BLOCK, "previous-block", "block", NULL, "focus the previous resident block") \
  X(NEXT_GROUP, "next-group", "group", NULL, "focus the next group of threads, smallest first") \
  X(NEXT_ODD, "next-odd", "odd one", "odd", "focus the next culprit, or the next thread that stands out in the colouring") \
  X(NEXT_RANK, "next-rank", "rank", "rank next", "focus the next rank's dump, the oddest first") \
  X(PREVIOUS_RANK, "previous-rank", "rank", "rank previous", "focus the previous rank's dump") \
  X(ASK_WHICH, "ask-which", "which", NULL, "type a condition to find the threads where it is true") \
  X(CYCLE_COLOUR, "cycle-colour", "colour", "colour next", "colour the maps by state, line, kernel or active lanes") \
  X(ASK_COLOUR, "ask-colour", "colour by", NULL, "type an expression to colour the maps by") \
  X(FRAME_UP, "frame-up", "caller", "up", "select the caller") \
  X(FRAME_DOWN, "frame-down", "callee", "down", "select the callee") \
  X(GO_TO_PC, "go-to-pc", "to pc", NULL, "bring source and SASS back to the focused thread") \
  X(ASK_FOCUS, "ask-focus", "go to", NULL, "type a block and thread to focus") \
  X(ASK_PRINT, "ask-print", "print", NULL, "type an expression to print") \
  X(ASK_WATCH, "ask-watch", "watch", NULL, "type an expression to watch") \
  X(ASK_MEMORY, "ask-memory", "memory at", NULL, "type an address for the memory pane") \
  X(ASK_INPUT, "ask-input", "type input", NULL, "type lines to the program; Ctrl-d ends its input") \
  X(EXPLAIN, "explain", "explain", "explain", "say why the GPU has faulted or hangs") \
  X(ACCESS, "access", "next access", "access", "show the banks or sectors of the warp's next memory access") \
  X(WHY, "why", "why", "why", "show how the bad address or the NaN came to be") \
  X(REMOVE_WATCH, "remove-watch", "unwatch", NULL, "stop watching the expression at the cursor") \
  X(PROMPT, "prompt", "command", NULL, "type a command") \
  X(LIST_ACTIONS, "list-actions", "actions", NULL, "search all actions, and run one") \
  X(COPY, "copy", "copy", NULL, "copy the value at the cursor, or the explanation") \
  X(UP, "up", "up", NULL, "move up") \
  X(DOWN, "down", "down", NULL, "move down") \
  X(LEFT, "left", "left", NULL, "move left") \
  X(RIGHT, "right", "right", NULL, "move right") \
  X(PAGE_UP, "page-up", "page up", NULL, "move up a page") \
  X(PAGE_DOWN, "page-down", "page down", NULL, "move down a page") \
  X(TOP, "top", "top", NULL, "move to the start") \
  X(BOTTOM, "bottom", "bottom", NULL, "move to the end") \
  X(SELECT, "select", "open", NULL, "unfold a variable, select a frame, or change one register's format") \
  X(ZOOM_IN, "zoom-in", "zoom", NULL, "unfold a grid or the heatmap, or show values in full") \
  X(ZOOM_OUT, "zoom-out", "zoom", NULL, "fold it again") \
  X(CYCLE_FORMAT, "cycle-format", "format", NULL, "show registers as hex, integer or float, and other values in hex") \
  X(CYCLE_TYPE, "cycle-type", "type", NULL, "show memory as another type") \
  X(SEARCH, "search", "search", NULL, "search the pane") \
  X(SEARCH_NEXT, "search-next", "next match", NULL, "find the next match") \
  X(SEARCH_PREVIOUS, "search-previous", "previous match", NULL, "find the previous match") \
  X(NEXT_PANE, "next-pane", "pane", NULL, "go to the next pane") \
  X(PREVIOUS_PANE, "previous-pane", "pane", NULL, "go to the previous pane") \
  X(FULL_SCREEN, "full-screen", "full", NULL, "let the pane fill the screen, or put it back") \
  PANES(SHOW) \
  X(REDRAW, "redraw", "redraw", NULL, "draw the whole screen again") \
  X(SUSPEND, "suspend", "suspend", NULL, "put gputui in the background") \
  X(QUIT, "quit", "quit", NULL, "leave, ending a launched program and detaching from an attached one")

typedef enum {
  ACTION_NONE,
#define NAME_ACTION(identifier, ...) ACTION_##identifier,
#define NAME_SHOW_ACTION(id, ...) ACTION_SHOW_##id,
  ACTIONS(NAME_ACTION, NAME_SHOW_ACTION)
#undef NAME_ACTION
#undef NAME_SHOW_ACTION
  ACTION_COUNT
} Action;
// clang-format on

typedef struct {
  const char *name, *hint, *command, *description;
} ActionInfo;

const ActionInfo *action_info(Action action);
Action action_named(const char *name);  // ACTION_NONE if there is none

// The action that undoes this one and shares its hint, as previous-warp does for next-warp; or ACTION_NONE.
Action action_opposite(Action action);
// The action that goes to a pane.
Action action_showing(PaneId pane);
// The pane that an action goes to, or NO_PANE.
PaneId action_pane(Action action);
