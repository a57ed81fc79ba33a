#include "backend/commands/host_places.h"

#include "backend/control/breakpoints/host_breakpoints.h"
#include "backend/control/program_file.h"

SourceLine host_line(Debugger *debugger) {
  const HostFrames *frames = focus_is_on_host(debugger) ? inferior_host_stack(debugger->inferior) : NULL;
  return frames && frames->count ? frames->items[debugger->inferior->host_frame].place : (SourceLine){0};
}

SourceLine host_find_place(Debugger *debugger, Arena *arena, const CodeLocation *location, Addresses *pcs) {
  Inferior *inferior = debugger->inferior;
  AUTO_HOST_STACK HostStack *stack =
      host_stack_create(inferior->target, &inferior->host.files, inferior->host_thread);
  AUTO_FREE HostFrames frames = {0};
  for (size_t at = 0; at < stack->libraries.count; at++) {
    const HostActivation library = host_stack_library(stack, at);
    AUTO_FREE Addresses found = {0};
    host_location_find(location, library.file, &found);
    VEC_EACH (address, found) VEC_PUSH(*pcs, *address + library.bias);
    if (found.count && !frames.count) host_file_describe(library.file, *found.items, arena, &frames);
  }
  if (!frames.count) return (SourceLine){0};
  return host_location_frame(location, &frames)->place;
}

SourceLine host_find_in_program_file(Inferior *inferior, Arena *arena, const CodeLocation *location) {
  AUTO_FREE char *path = program_file_path(inferior);
  if (!path) return (SourceLine){0};
  HostFile *file = host_file_open(&inferior->host.files, path, path);
  AUTO_FREE Addresses found = {0};
  AUTO_FREE HostFrames frames = {0};
  host_location_find(location, file, &found);
  if (found.count) host_file_describe(file, *found.items, arena, &frames);
  return frames.count ? host_location_frame(location, &frames)->place : (SourceLine){0};
}
