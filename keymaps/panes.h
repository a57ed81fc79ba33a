// The one table of panes. A pane's id, its scope in keymaps, the action that shows it, its tab and its box
// all follow from its row, so a new pane is its file in views/, a row here, and a key in default.keymap. The
// table is here and not in views/ because keymaps name the panes, and views use keymaps.
#pragma once

// Panes with one place always share a box. A small screen joins neighbouring places; see tui/screen/layout.c.
typedef enum {
  PLACE_BLOCKS,
  PLACE_THREADS,
  PLACE_WARPS,
  PLACE_SOURCE,
  PLACE_SASS,
  PLACE_REGISTERS,
  PLACE_VARIABLES,
  PLACE_MEMORY,
  PLACE_LOGS,
  PLACE_OVER_ALL,  // it has no box, and covers the others while it is active
} PanePlace;

// In the order of the tabs, and of Tab.
// X(id, name, key scope, operations, place, the action that shows it, that action's description)
// clang-format off
#define PANES(X) \
  X(BLOCKS,    "Blocks",    "blocks",    blocks_pane,    PLACE_BLOCKS,    "show-blocks",    "go to the grid of blocks") \
  X(THREADS,   "Threads",   "threads",   threads_pane,   PLACE_THREADS,   "show-threads",   "go to the threads of the focused block") \
  X(WARPS,     "Warps",     "warps",     warps_pane,     PLACE_WARPS,     "show-warps",     "go to the warp heatmap") \
  X(KERNELS,   "Kernels",   "kernels",   kernels_pane,   PLACE_WARPS,     "show-kernels",   "go to the list of kernels") \
  X(SOURCE,    "Source",    "source",    source_pane,    PLACE_SOURCE,    "show-source",    "go to the source") \
  X(SASS,      "SASS",      "sass",      sass_pane,      PLACE_SASS,      "show-sass",      "go to the SASS") \
  X(REGISTERS, "Registers", "registers", registers_pane, PLACE_REGISTERS, "show-registers", "go to the registers") \
  X(VARIABLES, "Variables", "variables", variables_pane, PLACE_VARIABLES, "show-variables", "go to the variables and watches") \
  X(STACK,     "Stack",     "stack",     stack_pane,     PLACE_MEMORY,    "show-stack",     "go to the stack") \
  X(BREAKPOINTS, "Breakpoints", "breakpoints", breakpoints_pane, PLACE_MEMORY, "show-breakpoints", "go to the list of breakpoints") \
  X(SHARED,    "Shared",    "shared",    shared_pane,    PLACE_MEMORY,    "show-shared",    "go to shared memory") \
  X(MEMORY,    "Memory",    "memory",    memory_pane,    PLACE_MEMORY,    "show-memory",    "go to the memory pane") \
  X(OUTPUT,    "Output",    "output",    output_pane,    PLACE_LOGS,      "show-output",    "go to the program's output") \
  X(WHICH,     "Which",     "which",     which_pane,     PLACE_LOGS,      "show-which",     "go to the threads that were found") \
  X(LAUNCHES,  "Launches",  "launches",  launches_pane,  PLACE_LOGS,      "show-launches",  "go to the latest launches") \
  X(LOG,       "Log",       "log",       log_pane,       PLACE_LOGS,      "show-log",       "go to the log of commands and their results") \
  X(EXPLAIN,   "Explain",   "explain",   explain_pane,   PLACE_LOGS,      "show-explain",   "go to the last explanation") \
  X(RESULT,    "Result",    "result",    result_pane,    PLACE_OVER_ALL,  "show-result",    "show or hide the last long result of a command") \
  X(WHY,       "Why",       "why",       why_pane,       PLACE_OVER_ALL,  "show-why",       "show or hide the last value that was followed back") \
  X(HELP,      "Help",      "help",      help_pane,      PLACE_OVER_ALL,  "help",           "show or hide this help")

typedef enum {
#define NAME_PANE(id, ...) PANE_##id,
  PANES(NAME_PANE)
#undef NAME_PANE
  PANE_COUNT,
  NO_PANE = PANE_COUNT,
  SCOPE_GLOBAL = PANE_COUNT,  // a binding's scope is a pane, or this
} PaneId;
// clang-format on

const char *pane_name(PaneId pane);
PanePlace pane_place(PaneId pane);
// As keymap files spell it.
const char *scope_name(PaneId scope);
