// `info line` for host code.
#include "backend/commands/evaluation.h"
#include "backend/commands/host_places.h"
#include "backend/commands/locations.h"
#include "backend/commands/output.h"
#include "backend/symbols/demangle.h"

// An address of a file's own, and the line that is asked about there.
typedef struct {
  HostActivation home;
  uint64_t address;
  SourceLine place;
} HostSpot;

// At any level of its inlined calls.
static bool is_on_line(const HostSpot *spot, uint64_t address, Arena *arena) {
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(spot->home.file, address, arena, &frames);
  VEC_EACH (frame, frames)
    if (frame->place.line == spot->place.line && same_text(frame->place.file, spot->place.file)) return true;
  return false;
}

// The run of statements around the spot that are all on its line.
static AddressRange find_extent(const HostSpot *spot, HostSymbol function, Arena *arena) {
  AddressRange extent = {.start = spot->address, .end = function.start + function.size};
  AUTO_FREE Addresses earlier = {0};
  Dwarf_Die unit;
  HostRow row;
  if (!host_unit_at(spot->home.file, spot->address, &unit)) return extent;
  for (size_t at = host_first_row(&unit, function.start);
       host_next_statement(&unit, &at, &row) && row.address < extent.end;) {
    if (row.address <= spot->address)
      VEC_PUSH(earlier, row.address);
    else if (!is_on_line(spot, row.address, arena))
      extent.end = row.address;
  }
  for (size_t at = earlier.count; at-- && is_on_line(spot, earlier.items[at], arena);)
    extent.start = earlier.items[at];
  return extent;
}

// It has no file if no library's code lies there.
static HostSpot spot_at(HostStack *stack, uint64_t pc) {
  const HostActivation home = host_stack_library_at(stack, pc);
  return (HostSpot){.home = home, .address = pc - home.bias};
}

static SourceLine innermost_line(const HostSpot *spot, Arena *arena) {
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(spot->home.file, spot->address, arena, &frames);
  return frames.items->place;
}

static HostSpot spot_of_frame(const Call *call, HostStack *stack) {
  HostActivation frame;
  if (!host_stack_call(stack, stack->depth, &frame)) return (HostSpot){0};
  return (HostSpot){.home = frame, .address = frame.code - frame.bias, .place = host_line(call->debugger)};
}

static HostSpot spot_of_location(const Call *call, HostStack *stack, Arena *arena) {
  CodeLocation location;
  Error ignored;
  AUTO_FREE Addresses pcs = {0};
  if (!code_location_parse(arena, call->arguments, current_file(call->debugger), &location, &ignored))
    return (HostSpot){0};
  const SourceLine place = host_find_place(call->debugger, arena, &location, &pcs);
  HostSpot spot = pcs.count ? spot_at(stack, *pcs.items) : (HostSpot){0};
  if (!spot.home.file) return spot;
  spot.place = place;
  if (location.kind == AT_LINE && place.line != location.number)
    text_printf(call->text, "Line %lu has no code of its own. ", location.number);
  if (location.kind != AT_FUNCTION) return spot;

  // A function's name leads past its prologue, but here its start is meant.
  spot.address = host_function_at(spot.home.file, spot.address).start;
  spot.place = innermost_line(&spot, arena);
  return spot;
}

static HostSpot find_spot(const Call *call, HostStack *stack, Arena *arena) {
  uint64_t pc;
  if (!*call->arguments) return spot_of_frame(call, stack);
  if (*call->arguments != '*' || !parse_number(skip_spaces(call->arguments + 1), &pc))
    return spot_of_location(call, stack, arena);
  HostSpot spot = spot_at(stack, pc);
  if (spot.home.file) spot.place = innermost_line(&spot, arena);
  return spot;
}

HostLineResult describe_host_line(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  open_context(call, &focused);
  Arena *arena = focused.context.arena;
  const HostSpot spot = focused.stack.host ? find_spot(call, focused.stack.host, arena) : (HostSpot){0};
  if (!spot.home.file) return HOST_LINE_ELSEWHERE;
  const HostSymbol function = host_function_at(spot.home.file, spot.address);
  if (!spot.place.file || !function.name) return HOST_LINE_UNKNOWN;

  const AddressRange extent = find_extent(&spot, function, arena);
  AUTO_FREE char *name = demangle_name(function.name);
  describe_line_extent(call, (LineExtent){.function = name,
                                          .place = spot.place,
                                          .pc = extent.start + spot.home.bias,
                                          .offset = extent.start - function.start,
                                          .size = extent.end - extent.start});
  return HOST_LINE_DESCRIBED;
}
