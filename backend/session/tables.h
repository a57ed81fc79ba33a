// Reads the contents of the register, variable and memory panes, and the stack pane's host rows. Results live
// in the context's arena.
#pragma once

#include "backend/control/debugger.h"
#include "backend/session/history.h"
#include "backend/session/snapshot.h"

// These two fill in the detail. The first is for a host thread in focus.
void add_host_focus(Inferior *inferior, Detail *detail);
void add_launch_frames(Inferior *inferior, Detail *detail);
void add_launch_rows(Inferior *inferior, Detail *detail);
void add_host_rows(Inferior *inferior, Detail *detail);
void add_breakpoint_marks(const Debugger *debugger, Snapshot *snapshot);
RegisterTable register_table(const EvalContext *context, History *history);
// For the code at which the warp stands, once that has its listing.
void register_table_add_holdings(RegisterTable *table, Code code, Arena *arena);
VariableTable variable_table(const Debugger *debugger, const EvalContext *context, const ViewRequest *request,
                             History *history);
// For `line_count` lines, of which the stop's is the last.
LineValues line_values(const EvalContext *context, const SourceText *source, SourceLine stop,
                       uint32_t line_count);
MemoryTable shared_table(const EvalContext *context, const MemoryWindow *window, History *history);
MemoryTable memory_table(const EvalContext *context, const char *request, const MemoryWindow *window,
                         History *history);
