// What the heatmap and the grids are coloured by, kept up to date from stop to stop, for the focused rank.
#pragma once

#include "backend/analysis/threads/colour_map.h"
#include "backend/analysis/threads/scan.h"
#include "backend/control/debugger.h"
#include "backend/control/search/matches.h"

typedef enum {
  COLOUR_STATE,
  COLOUR_LINE,
  COLOUR_KERNEL,
  COLOUR_LANES,
  COLOUR_WHICH,  // the answers of the last search, for as long as they are true
  COLOUR_EXPRESSION,
  COLOUR_MODE_COUNT
} ColourMode;

// What a colour map was made from. It is made again when any of these has changed.
typedef struct {
  ColourMode mode;
  uint64_t stop_serial, threads_read;
} MapBasis;

struct Colouring {
  ColourMode mode, mode_before_which;
  Arena *arena;  // of the last expression, which outlasts its mode
  const char *text;
  const Expression *expression;
  Scan scan;
  SearchState state;
  uint64_t scan_epoch, scan_stop;
  const ColourMap *colour_map;
  MapBasis basis;
  bool has_jumped;
  ThreadId jumped_to;
};

// Creates the debugger's colouring on first use.
Colouring *colouring_of(Debugger *debugger);
void colouring_destroy(Colouring *colouring);  // NULL is fine
bool colouring_can_use(Debugger *debugger, ColourMode mode);
void colouring_set_mode(Debugger *debugger, ColourMode mode);
bool colouring_set_expression(Debugger *debugger, const char *text, Error *error);
// Forgets an expression that was a mistake, and colours by `mode`, or by state if that was an expression too.
void colouring_withdraw_expression(Debugger *debugger, ColourMode mode);
// Starts the expression over if the program has moved, and says whether threads are left to read.
bool colouring_has_work(Debugger *debugger);
void colouring_advance(Debugger *debugger, int64_t deadline_ms);
// Of the last stop, or NULL. By state, it tells lines apart too. It lasts until the next call, unless its
// arena is held.
const ColourMap *colouring_map(Debugger *debugger);
// Moves the focus to the oddest thread, or from the one that this last chose to the next. Gives its class, or
// NULL if none stands out.
const ColourClass *colouring_focus_next_odd(Debugger *debugger);
