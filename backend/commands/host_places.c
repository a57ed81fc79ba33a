#include "backend/commands/host_places.h"

#include "backend/control/breakpoints/host_breakpoints.h"
#include "backend/control/program_file.h"

SourceLine host_line(Debugger *debugger) {
  const HostFrames *frames = focus_is_on_host(debugger) ? inferior_host_stack(debugger->inferior) : NULL;
  return frames && frames->count ? frames->items[debugger->inferior->host_frame].place : (SourceLine){0};
}

static SourceLine line_at(HostFile *file, uint64_t address, const CodeLocation *location, Arena *arena) {
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(file, address, arena, &frames);
  return host_location_frame(location, &frames)->place;
}

SourceLine host_find_place(Debugger *debugger, Arena *arena, const CodeLocation *location, Addresses *pcs) {
  Inferior *inferior = debugger->inferior;
  AUTO_HOST_STACK HostStack *stack =
      host_stack_create(inferior->target, &inferior->host.files, inferior->host_thread);
  const size_t known = pcs->count;
  SourceLine first = {0};
  for (size_t at = 0; at < stack->libraries.count; at++) {
    const HostActivation library = host_stack_library(stack, at);
    AUTO_FREE Addresses found = {0};
    host_location_find(location, library.file, &found);
    if (found.count && pcs->count == known) first = line_at(library.file, *found.items, location, arena);
    VEC_EACH (address, found) VEC_PUSH(*pcs, *address + library.bias);
  }
  return first;
}

SourceLine host_find_in_program_file(Inferior *inferior, Arena *arena, const CodeLocation *location) {
  AUTO_FREE char *path = program_file_path(inferior);
  if (!path) return (SourceLine){0};
  HostFile *file = host_file_open(&inferior->host.files, path, path);
  AUTO_FREE Addresses found = {0};
  host_location_find(location, file, &found);
  return found.count ? line_at(file, *found.items, location, arena) : (SourceLine){0};
}
