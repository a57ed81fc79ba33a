// What the screen draws: plain data that never changes, all kept alive by one arena. And what the screen asks
// for, so that only what is visible gets read.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/threads/colour_map.h"
#include "backend/analysis/threads/lane_pattern.h"
#include "backend/analysis/threads/survey.h"
#include "backend/control/search/matches.h"
#include "backend/control/stop.h"
#include "backend/symbols/source.h"
#include "backend/target/target.h"

typedef struct {
  uint64_t first;
  uint32_t count;  // 0 when the pane is hidden
} RowWindow;

typedef struct {
  RowWindow rows;
  uint64_t first_column;
  uint32_t width;       // in characters
  const char *element;  // a string literal that names a type, or NULL for the memory's own
  bool hex;
} MemoryWindow;

typedef struct {
  RowWindow variables;
  bool variables_in_hex;
  Strings expanded;  // the paths of the unfolded rows
  MemoryWindow shared, memory;
  bool wants_host_rows;
  uint32_t browsed_line;  // the source cursor, when SASS should follow it rather than the focus
} ViewRequest;

// The copy has its own `expanded`, which the caller frees.
ViewRequest view_request_copy(const ViewRequest *request);
bool view_request_equal(const ViewRequest *a, const ViewRequest *b);

typedef struct {
  Register name;
  LaneMask known, changed;
  uint32_t values[WARP_SIZE];
} RegisterRow;

typedef struct {
  const RegisterRow *rows;
  size_t count;
  Availability missing;  // why some are not there, or KNOWN
} RegisterTable;

enum { WIDEST_CELL = 13 };

typedef struct {
  const char *text;
  const char *brief;  // of a variable: the same, but a real or an address is shortened to fit WIDEST_CELL
  Availability availability;
  bool changed, is_odd;  // odd: NaN or infinite
  uint8_t heat;          // from 1 for the smallest in view to HEAT_LEVELS; 0 for none
} ValueCell;

enum { HEAT_LEVELS = 5 };

typedef struct {
  const char *name, *type;
  const char *path;  // an expression for it
  uint32_t depth, display_id;
  bool is_aggregate, can_unfold, is_unfolded;
  LanePattern summary;     // or only a text: its type, or why it has no value
  const ValueCell *lanes;  // WARP_SIZE of them; NULL for a row that is only its summary
} VariableRow;

typedef struct {
  uint64_t total, first;
  const VariableRow *rows;
  size_t count;
  bool is_read, has_debug_info;
} VariableTable;

typedef enum { ROW_TITLE, ROW_RULER, ROW_VALUES } MemoryRowKind;

typedef struct {
  MemoryRowKind kind;
  const char *name, *details;  // of the region that the row belongs to
  const char *label;
  const ValueCell *cells;
  size_t count;
  uint32_t cell_width, label_width;
} MemoryRow;

typedef struct {
  const char *problem;   // why there are no rows
  Availability missing;  // the same, if it is that something could not be read
  uint64_t total, first, most_columns;
  const MemoryRow *rows;
  size_t count;
} MemoryTable;

typedef struct {
  const char *function;
  SourceLine place;
  uint64_t pc;
  bool inlined;
  const char *library;  // of a host frame
} FrameRow;

typedef struct {
  pid_t id;
  Label name;
} HostThreadRow;

// All about the focused thread.
typedef struct {
  Arena *arena;
  ThreadId focus;
  const char *problem;  // why there are no values, or NULL
  pid_t host_thread;    // if not 0, the frames and places are this thread's
  const FrameRow *frames;
  size_t frame_count, frame;
  Availability callers;
  // Where the selected frame stands, and where it is shown: at its barrier or its fault.
  uint64_t pc, shown_pc;
  SourceLine place, shown_place;
  const FrameRow *launch_frames;
  const HostThreadRow *host_threads;
  size_t launch_frame_count, host_thread_count;
  const char *operands;  // the values that the instruction at `pc` is about to use, or NULL
  RegisterTable registers;
  VariableTable variables;
  MemoryTable shared, memory;
} Detail;

typedef struct {
  uint32_t id;
  bool enabled;
  SourceLine place;  // its file may be only the end of a path
  uint64_t pc;       // 0 while it is pending
  bool is_on_host;
} BreakpointMark;

typedef struct {
  Arena *arena;
  RunState state;
  bool is_core, is_attached, steps_block;
  bool is_native;  // under --on-fault, with the debug engine off
  uint64_t skipped_hits, failed_calls;
  // While the program runs, these are the last stop's. Any may be NULL.
  const Stop *stop;
  const Survey *survey;
  const Detail *detail;
  const Answer *answer;
  uint64_t answer_serial;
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
