// What the heatmap and the grids are coloured by, kept up to date from stop to stop, for the focused rank.
#pragma once

#include "backend/analysis/threads/colour_map.h"
#include "backend/analysis/threads/scan.h"
#include "backend/control/search/which.h"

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

// All zeros colours by state.
typedef struct {
  ColourMode mode, mode_before_which;
  Which *which;  // the last search, or NULL; borrowed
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
} Colouring;

void colouring_deinit(Colouring *colouring);

// The rest take the inferior that has the focus.

// First goes back to the mode before a search, if the search's answers no longer hold.
ColourMode colouring_mode(Colouring *colouring, const Inferior *inferior);
bool colouring_can_use(const Colouring *colouring, const Inferior *inferior, ColourMode mode);
void colouring_set_mode(Colouring *colouring, const Inferior *inferior, ColourMode mode);
bool colouring_set_expression(Colouring *colouring, const Inferior *inferior, const char *text, Error *error);
// Forgets an expression that was a mistake, and colours by `mode`, or by state if that was an expression too.
void colouring_withdraw_expression(Colouring *colouring, const Inferior *inferior, ColourMode mode);
// Starts the expression over if the program has moved, and says whether threads are left to read.
bool colouring_has_work(Colouring *colouring, const Inferior *inferior);
void colouring_advance(Colouring *colouring, Inferior *inferior, int64_t deadline_ms);
// Of the last stop, or NULL. By state, it tells lines apart too. It lasts until the next call, unless its
// arena is held.
const ColourMap *colouring_map(Colouring *colouring, const Inferior *inferior);

// The thread that stands out most, or none.
Thread colouring_first_odd(Colouring *colouring, const Inferior *inferior);
// The one after the focus, if that is where the last jump led; otherwise the first.
Thread colouring_next_odd(Colouring *colouring, const Inferior *inferior);
// Focuses a thread that one of those has just given, and returns its class; NULL for no thread.
const ColourClass *colouring_jump_to(Colouring *colouring, Inferior *inferior, Thread thread);
