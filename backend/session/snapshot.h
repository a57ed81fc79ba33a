// What the screen draws: plain data that never changes, all kept alive by one arena.
#pragma once

#include "backend/analysis/explain/conclusion.h"
#include "backend/analysis/records/call_site.h"
#include "backend/analysis/threads/colour_map.h"
#include "backend/analysis/threads/survey.h"
#include "backend/control/search/matches.h"
#include "backend/control/stop.h"
#include "backend/session/breakpoint_marks.h"
#include "backend/session/catalogue.h"
#include "backend/session/value_tables.h"
#include "backend/session/view_request.h"

typedef struct {
  const char *function;
  SourceLine place;
  uint64_t pc;
  bool inlined;
  bool is_own;          // in the user's code, by the rule of symbols/owner.h
  const char *library;  // of a host frame
} FrameRow;

typedef struct {
  pid_t id;
  Label name;
} HostThreadRow;

typedef struct {
  LaunchKind kind;
  const char *function;  // or NULL
  Dim3 grid_dim, block_dim;
  const char *origin;  // its place, or its caller's name
  SiteKind site;
  SourceLine place;
  bool fits_focus;  // it may be that of the kernel in focus
} LaunchRow;

typedef struct {
  const char *problem;  // why there are none, or NULL
  const LaunchRow *rows;
  size_t count;
  uint64_t earlier;  // how many came before these
} LaunchTable;

// All about the focused thread.
typedef struct {
  Arena *arena;
  ThreadId focus;
  const char *problem;  // why there are no values of a GPU thread, or NULL
  pid_t host_thread;    // if not 0, the frames, places and variables are this thread's
  bool lacks_python;    // some of its Python frames could not be read
  const FrameRow *frames;
  size_t frame_count, frame;
  size_t cause_frame;  // the innermost that has to do with the stop; the thread has merely gone on into any
                       // others
  Availability callers;
  bool has_variables;  // the selected frame has debug information
  bool has_shared_memory;
  // Where the selected frame stands, and where it is shown: at its barrier or its fault.
  uint64_t pc, shown_pc;
  SourceLine place, shown_place;
  const FrameRow *launch_frames;
  size_t launch_level;          // if not 0, the places are those of this one of them, counted from 1
  const LaunchTable *launches;  // only while the screen wants it
  const HostThreadRow *host_threads;
  size_t launch_frame_count, host_thread_count;
  const char *operands;  // the values that the instruction at `pc` is about to use, or NULL
  RegisterTable registers;
  VariableTable variables;
  LineValues line_values;
  MemoryTable shared, memory;
} Detail;

typedef struct {
  Arena *arena;
  RunState state;
  bool is_core, is_attached, steps_block;
  bool asks_first;  // before a key ends or restarts a live program
  bool is_native;   // under --on-fault, with the debug engine off
  uint64_t skipped_hits, failed_calls;
  // While the program runs, these are the last stop's. Any may be NULL.
  const Stop *stop;
  const Survey *survey;
  const Detail *detail;
  const Conclusion *conclusion;
  const Answer *answer;    // to the last question about the stop, or else the conclusion's
  uint64_t answer_serial;  // counts the questions
  bool awaits_conclusion;
  const SourceText *source;
  const Listing *listing;
  const char *listing_problem;  // with no listing and no problem, it is on its way

  bool has_focus;
  ThreadId focus;
  uint64_t served;  // the last request that this reflects
  uint64_t stop_serial, focus_serial, memory_serial;
  uint32_t listed_line, last_display_id;
  bool has_breakpoints;
  const BreakpointMark *marks;
  size_t mark_count;
  const BreakpointRow *breakpoints;
  size_t breakpoint_count;
  const Catalogue *catalogue;  // only while the screen wants it

  const ColourMap *colour_map;  // of the survey's threads; NULL to show their states
  const Matches *matches;       // of the last `which`, or NULL
  uint64_t which_serial;
  bool matches_are_stale;
  // With several dumps: the focused one, and how many opened and did not.
  uint32_t rank;
  const char *rank_dump;
  bool rank_differs;
  size_t rank_count, lost_rank_count;
} Snapshot;
