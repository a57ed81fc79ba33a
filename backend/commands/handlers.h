// The functions behind the command table, and what they share.
#pragma once

#include <jansson.h>

#include "backend/commands/command.h"

typedef struct {
  Debugger *debugger;
  const char *arguments;  // trimmed
  const char *modifier;   // what followed a slash, or ""
  int variant;            // from the table, for handlers that serve several commands
  bool wants_json;        // if not, `fields` will not be read
  Text *text;
  json_t *fields;
  Error *error;
} Call;

typedef bool Handler(const Call *call);

typedef enum { BREAK_LASTING, BREAK_TEMPORARY } BreakVariant;
typedef enum { CHANGE_DELETE, CHANGE_ENABLE, CHANGE_DISABLE } ChangeVariant;
typedef enum { RUN_TO_BREAKPOINT, RUN_TO_FIRST_KERNEL } RunVariant;
typedef enum { LIST_LOCALS, LIST_ARGUMENTS } VariablesVariant;

Handler handle_run, handle_continue, handle_step, handle_interrupt, handle_kill, handle_info_program,
    handle_save_dump;
Handler handle_break, handle_change_breakpoints, handle_info_breakpoints;
Handler handle_cuda;
Handler handle_info_cuda_program;
Handler handle_backtrace, handle_frame, handle_move_frame, handle_list, handle_disassemble;
Handler handle_print, handle_lanes, handle_set_variable, handle_info_variables, handle_display,
    handle_undisplay, handle_info_display;
Handler handle_examine, handle_memory, handle_info_registers;
Handler handle_groups, handle_info_devices, handle_info_kernels, handle_info_blocks, handle_info_warps,
    handle_info_lanes, handle_info_threads;

// Adds the value of every `display` expression.
void describe_displays(const Call *call);
// Fails if the stop was a failure.
bool describe_stop(const Call *call);
// Adds the line's text, if its file can be read.
void describe_source_line(const Call *call, SourceLine place);
// Reads the call's arguments as distinct numbers.
bool parse_numbers(const Call *call, Addresses *numbers);
// Prints `count` instructions from `code`, or its whole function if `count` is 0.
bool describe_instructions(const Call *call, Code code, size_t count);
// Opens `focused`, and evaluates the call's arguments there.
bool evaluate_arguments(const Call *call, Focused *focused, Value *value);
// The file that a bare line number refers to, or NULL. It lasts until the debugger next changes.
const char *current_file(Debugger *debugger);
