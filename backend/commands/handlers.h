// The functions behind the command table, and what they share.
#pragma once

#include <jansson.h>

#include "backend/commands/result.h"
#include "backend/control/debugger.h"
#include "backend/values/format.h"

typedef void CommandRunner(Debugger *debugger, const char *line, CommandMode mode, Result *result);

typedef struct {
  Debugger *debugger;
  CommandRunner *run;     // for a command that takes another
  const char *name;       // of the command, in full
  const char *body;       // the lines of a block, or NULL
  Script *script;         // for commands that run others
  const char *arguments;  // trimmed, but for `complete`
  const char *modifier;   // what followed a slash, or ""
  int variant;            // from the table, for handlers that serve several commands
  bool wants_json;        // if not, `fields` will not be read
  bool is_script;         // not typed, nor sent by a key
  Text *text;
  json_t *fields;
  Error *error;
  SavedSetup *saved;  // may be NULL
} Call;

typedef bool Handler(const Call *call);

typedef enum { BREAK_LASTING, BREAK_TEMPORARY } BreakVariant;
typedef enum { LIST_BREAKPOINTS, LIST_WATCHPOINTS } BreakpointsVariant;
typedef enum { CHANGE_DELETE, CHANGE_ENABLE, CHANGE_DISABLE } ChangeVariant;
typedef enum { RUN_TO_BREAKPOINT, RUN_TO_FIRST_KERNEL } RunVariant;
typedef enum { SETTING_SET, SETTING_UNSET, SETTING_SHOW } SettingVariant;
typedef enum { THREADS_LISTED, THREADS_WITH_STACKS } ThreadsVariant;
typedef enum { ACROSS_WARP, ACROSS_BLOCK } LanesVariant;
typedef enum { LIST_LOCALS, LIST_ARGUMENTS } VariablesVariant;
typedef enum { CODE_OF_LIBRARY, CODE_OF_USER } OwnerVariant;
typedef enum { PRINT_NAMED, PRINT_BARE } PrintVariant;
typedef enum { TYPE_BY_NAME, TYPE_IN_FULL } TypeVariant;
typedef enum { DUMP_MEMORY, DUMP_VALUE } DumpVariant;
typedef enum { ROUND_BREAK, ROUND_CONTINUE } RoundVariant;
typedef enum { LAUNCH_TRACE, LAUNCH_CHILDREN } FamilyVariant;
typedef enum {
  INVENTORY_FILES,
  INVENTORY_FUNCTIONS,
  INVENTORY_VARIABLES,
  INVENTORY_MANAGED,
  INVENTORY_MODULES
} InventoryVariant;

Handler handle_run, handle_continue, handle_interrupt, handle_kill, handle_attach, handle_detach,
    handle_info_program, handle_save_dump;
Handler handle_catch, handle_watch_location, handle_info_checks, handle_patching, handle_gpu_conditions;
Handler handle_step, handle_until, handle_watch, handle_run_to, handle_set_step;
Handler handle_explain, handle_stack_groups, handle_access;
Handler handle_arguments, handle_environment, handle_set_launch_stacks, handle_set_confirm;
Handler handle_set_python_stacks;
Handler handle_set_owner, handle_unset_owner, handle_show_owner;
Handler handle_break, handle_change_breakpoints, handle_ignore, handle_condition, handle_break_on_launch,
    handle_info_breakpoints, handle_commands, handle_forget;
Handler handle_host_threads, handle_thread, handle_info_launch, handle_info_errors;
Handler handle_info_barriers, handle_info_launches, handle_info_allocations;
Handler handle_why, handle_stats, handle_dump_npy, handle_tile;
Handler handle_cuda, handle_info_cuda_program, handle_help, handle_complete, handle_quit;
Handler handle_backtrace, handle_frame, handle_move_frame, handle_info_frame, handle_list, handle_disassemble;
Handler handle_print, handle_lanes, handle_set_variable, handle_info_variables, handle_display,
    handle_undisplay, handle_info_display;
Handler handle_examine, handle_memory, handle_info_registers;
Handler handle_groups, handle_info_devices, handle_info_kernels, handle_info_blocks, handle_info_warps,
    handle_info_lanes, handle_info_cuda_threads;
Handler handle_which, handle_colour, handle_odd, handle_rank, handle_rank_apply, handle_info_ranks;
Handler handle_show_values, handle_show_convenience, handle_init_if_undefined, handle_echo, handle_printf,
    handle_type, handle_dump;
Handler handle_if, handle_while, handle_leave_round, handle_define, handle_document, handle_source,
    handle_eval;
Handler handle_print_setting, handle_list_size, handle_output_radix, handle_logging, handle_substitute_path,
    handle_directory, handle_set_launch_blocking, handle_show_confirm, handle_show_version;
Handler handle_info_line, handle_info_symbol, handle_info_address, handle_info_scope, handle_info_source,
    handle_inventory;
Handler handle_all_stacks, handle_info_sms, handle_info_clusters, handle_info_launch_family;
Handler handle_clear, handle_dprintf, handle_save_breakpoints, handle_signal_setting, handle_apropos,
    handle_target;

// With several dumps, these add the focused rank: as `rank`, and as "rank 2 ". Otherwise they do nothing.
void json_put_rank(json_t *object, const Debugger *debugger);
void text_add_rank(Text *text, const Debugger *debugger);
// With several dumps, says which ranks the result does not cover.
void describe_unread_ranks(const Call *call);
// Takes the call's arguments as the next line of a breakpoint's commands, or as their "end".
Handler record_command;
// After a `commands` that has failed: the lines that follow are its list, and must not run.
void discard_command_list(const Call *call);
// Takes them as the program's.
Handler set_arguments;
// Plants one that has just been added, and describes it. Returns `true`, for the caller to pass on.
bool start_breakpoint(const Call *call, Breakpoint *breakpoint);
// Fails if there is no such breakpoint.
Breakpoint *need_breakpoint(const Call *call, uint64_t id);
void put_breakpoint(const Call *call, json_t *object, const Breakpoint *breakpoint);
// Checks a line of a breakpoint's script, and adds a copy.
bool add_script_command(const Debugger *debugger, Strings *commands, const char *line, Error *error);
// Which frames of a host stack to show.
typedef struct {
  pid_t thread;  // whose variables they have, or 0
  size_t first, end;
  bool has_locals;
} HostListing;

// A frame of the thread in focus.
// One of those that launched the kernel, which the user knows by `number`.
void describe_launch_frame(const Call *call, json_t *object, const HostFrames *frames, size_t at,
                           size_t number);
void describe_host_frame(const Call *call, const HostFrames *frames, size_t number);
void describe_host_frames(const Call *call, json_t *object, const HostFrames *frames, HostListing listing);
// Adds the value of every `display` expression.
void describe_displays(const Call *call);
// Fails if the stop was a failure.
bool describe_stop(const Call *call);
// Adds the line's text, if its file can be read.
void describe_source_line(const Call *call, SourceLine place);
// Says whether the file is library code, and why.
void describe_owner(const Call *call, const char *file);
// Reads the call's arguments as distinct numbers.
bool parse_numbers(const Call *call, Addresses *numbers);
// Prints `count` instructions from `pc`, or if that is negative, those before it.
bool describe_instructions(const Call *call, uint64_t pc, int64_t count);
// Puts `address` and `space`.
void put_address(const Call *call, const EvalContext *context, Address address);
// Adds rows of memory, and puts `values` and `reason`.
void add_units(const Call *call, const EvalContext *context, Address address, const Type *unit,
               uint64_t count, FormatLetter letter, uint64_t per_row);
// Puts it into `settings`. A script that changes one gets no text.
void describe_setting(const Call *call, const char *name, const char *value);
// Enters its body, with the call's arguments filled in.
bool run_user_command(const Call *call, const UserCommand *command);
// Cuts the next path, which may be in quotes, off `*cursor`. NULL at the end.
char *next_path(char **cursor);
// The file that a bare line number refers to, or NULL. It lasts until the debugger next changes.
const char *current_file(Debugger *debugger);

// Text is for people and is cut short. JSON never is: a value beyond its limit is refused.
enum { JSON_SCALARS = 1 << 22 };

// The format after the slash, and the expression after that.
bool parse_letter(const Call *call, FormatLetter *letter);
const Expression *parse_arguments(const Call *call, Arena *arena);
