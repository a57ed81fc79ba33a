#include "backend/commands/locations.h"

#include "backend/base/file.h"
#include "backend/commands/host_places.h"
#include "backend/commands/output.h"
#include "backend/control/program_file.h"

const char *current_file(Debugger *debugger) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (debugger->presentation.listed_file) return debugger->presentation.listed_file;
  if (debugger->inferior->host_thread) return host_line(debugger).file;
  return focused_open(&focused, debugger->inferior, &ignored)
             ? place_line(&context_frame(&focused.context)->place).file
             : NULL;
}

void describe_source_line(const Call *call, SourceLine place) {
  const SourceText *source = place.file ? sources_load(&call->debugger->sources, place.file) : NULL;
  if (source && place.line - 1 < source->count)
    text_add_source_line(call->text, "", place.line, source->lines[place.line - 1]);
}

// Returns whether the module has code for the location. `place` may be found even if it has none.
static bool find_in_module(const CodeLocation *location, Module *module, Code *code, SourceLine *place) {
  const SourceRef *file = location->kind == AT_LINE ? find_file(module, location->name) : NULL;
  if (file) *place = (SourceLine){file->path, (uint32_t)location->number};
  AUTO_FREE Codes codes = {0};
  code_location_find(location, module, &codes);
  if (!codes.count) return false;
  *code = codes.items[0];
  if (place->file) return true;
  const SourcePosition innermost = innermost_place(*code);
  *place = place_line(&innermost);
  return true;
}

static SourceLine find_in_program_file(const Inferior *inferior, const CodeLocation *location, Arena *arena) {
  AUTO_PROGRAM_FILE ProgramFile file;
  program_file_open(&file, inferior, MOST_PROGRAM_FILE_BYTES);
  SourceLine place = {0};
  Code code;
  for (Module *module;
       !place.file && !progress_cancelled(inferior->progress) && (module = program_file_next(&file));)
    find_in_module(location, module, &code, &place);
  return (SourceLine){arena_strdup(arena, place.file), place.line};
}

bool find_location(const Call *call, Arena *arena, const char *text, bool may_be_unloaded, Code *code,
                   SourceLine *place) {
  Debugger *debugger = call->debugger;
  *code = (Code){0};
  *place = host_line(debugger);
  if (!*text && place->file) return true;
  if (!*text) {
    AUTO_FOCUSED Focused focused = {0};
    if (!focused_open(&focused, debugger->inferior, call->error)) return false;
    *code = context_frame(&focused.context)->code;
    *place = place_line(&context_frame(&focused.context)->place);
    return code->function ||
           FAIL(call->error, "No module holds the code at 0x%lx.", context_frame(&focused.context)->pc);
  }
  CodeLocation location;
  if (!code_location_parse(arena, text, current_file(debugger), &location, call->error)) return false;
  inferior_load_all_code(debugger->inferior);
  *place = (SourceLine){0};
  VEC_EACH (module, debugger->inferior->program.modules)
    if (find_in_module(&location, *module, code, place)) break;
  if (!code->function && !place->file && may_be_unloaded)
    *place = find_in_program_file(debugger->inferior, &location, arena);
  AUTO_FREE Addresses on_host = {0};
  if (!code->function && !place->file && may_be_unloaded)
    *place = focus_is_on_host(debugger) ? host_find_place(debugger, arena, &location, &on_host)
                                        : host_find_in_program_file(debugger->inferior, arena, &location);
  if (!place->file && location.kind == AT_LINE && file_is_regular(location.name))
    *place = (SourceLine){location.name, (uint32_t)location.number};
  return code->function || place->file ||
         FAIL(call->error, "No GPU code that has been loaded matches \"%s\"%s.", text,
              may_be_unloaded ? ", and no host code with lines does" : "");
}

bool find_code(const Call *call, Arena *arena, const char *text, Code *code, SourceLine *place) {
  return find_location(call, arena, text, false, code, place) &&
         (code->function ||
          FAIL(call->error, "Line %u of %s has no GPU code.", place->line, path_base(place->file)));
}

void describe_line_extent(const Call *call, LineExtent extent) {
  AUTO_ARENA Arena *arena = arena_create();
  const uint64_t pc = extent.pc;
  json_put_place(call->fields, extent.function, extent.place);
  json_put(call->fields, "start", pc ? json_of_address(pc) : json_null());
  json_put(call->fields, "end", pc ? json_of_address(pc + extent.size) : json_null());
  json_put(call->fields, "offset", json_of_count(extent.offset));
  text_printf(call->text, "%s is at %s+%lu to +%lu", place_text(arena, extent.place),
              function_text(arena, extent.function), extent.offset, extent.offset + extent.size);
  if (pc) text_printf(call->text, ", from 0x%lx to 0x%lx", pc, pc + extent.size);
  text_add(call->text, pc ? ".\n" : ", which is not loaded.\n");
}
