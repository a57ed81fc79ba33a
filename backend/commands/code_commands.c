// Commands that show source and SASS.
#include "backend/base/file.h"
#include "backend/commands/handlers.h"
#include "backend/commands/output.h"
#include "backend/control/program_file.h"

enum { LINES_AROUND = 5 };

static SourceLine host_line(Debugger *debugger) {
  const HostFrames *frames = debugger->inferior->state == RUN_STOPPED && debugger->inferior->host_thread
                                 ? inferior_host_stack(debugger->inferior)
                                 : NULL;
  return frames && frames->count ? frames->items[debugger->inferior->host_frame].place : (SourceLine){0};
}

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

// Gives no code, and no error, for a line that has none in a file that is known, and if `may_be_unloaded`,
// for a place that only the program's file has.
static bool find_location(const Call *call, Arena *arena, bool may_be_unloaded, Code *code,
                          SourceLine *place) {
  Debugger *debugger = call->debugger;
  *code = (Code){0};
  *place = host_line(debugger);
  if (!*call->arguments && place->file) return true;
  if (!*call->arguments) {
    AUTO_FOCUSED Focused focused = {0};
    if (!focused_open(&focused, debugger->inferior, call->error)) return false;
    *code = context_frame(&focused.context)->code;
    *place = place_line(&context_frame(&focused.context)->place);
    return code->function ||
           FAIL(call->error, "No module holds the code at 0x%lx.", context_frame(&focused.context)->pc);
  }
  CodeLocation location;
  if (!code_location_parse(arena, call->arguments, current_file(debugger), &location, call->error))
    return false;
  inferior_load_all_code(debugger->inferior);
  *place = (SourceLine){0};
  VEC_EACH (module, debugger->inferior->program.modules)
    if (find_in_module(&location, *module, code, place)) break;
  if (!code->function && !place->file && may_be_unloaded)
    *place = find_in_program_file(debugger->inferior, &location, arena);
  if (!place->file && location.kind == AT_LINE && file_is_regular(location.name))
    *place = (SourceLine){location.name, (uint32_t)location.number};
  return code->function || place->file ||
         FAIL(call->error, "No GPU code that has been loaded matches \"%s\".", call->arguments);
}

bool handle_list(const Call *call) {
  AUTO_ARENA Arena *arena = arena_create();
  Code code;
  SourceLine place;
  if (!find_location(call, arena, true, &code, &place)) return false;
  if (!place.file)
    return FAIL(call->error, "This code has no line information; build it with -lineinfo or -G.");
  const SourceText *source = sources_load(&call->debugger->sources, place.file);
  if (source->problem) return FAIL(call->error, "%s", source->problem);
  if (place.line > source->count)
    return FAIL(call->error, "%s has only %zu lines.", path_base(place.file), source->count);
  json_put(call->fields, "file", json_of_text(place.file));
  json_put(call->fields, "line", json_of_line(place.line));
  json_put(call->fields, "note", json_of_text(source->note));
  json_t *list = json_put_list(call->fields, "lines");
  for (uint32_t line = place.line - MIN(place.line - 1, LINES_AROUND);
       line < place.line + LINES_AROUND && line <= source->count; line++) {
    json_array_append_new(
        list, json_pack("{soso}", "line", json_of_line(line), "text", json_of_text(source->lines[line - 1])));
    text_add_source_line(call->text, line == place.line ? "=>" : "", line, source->lines[line - 1]);
  }
  presentation_list(&call->debugger->presentation, *call->arguments ? place.file : NULL, place.line);
  return true;
}

bool describe_instructions(const Call *call, Code code, size_t count) {
  Inferior *inferior = call->debugger->inferior;
  CodeSection *section = code.function->section;
  const Listing *listing = listing_of(section, inferior->saved_sass, inferior->progress, call->error);
  if (!listing) return false;
  AUTO_ARENA Arena *arena = arena_create();
  Thread thread = {0};
  Error ignored;
  inferior_focused_thread(inferior, &thread, &ignored);
  const size_t first = ((count ? code.address : code.function->start) - section->link) / INSTRUCTION_SIZE;
  const size_t end = MIN(listing->count, first + (count ? count : code.function->size / INSTRUCTION_SIZE));
  json_put(call->fields, "function", json_of_text(function_name(code.function)));
  json_t *list = json_put_list(call->fields, "instructions");
  for (size_t at = first; at < end; at++) {
    const ListingRow *instruction = &listing->instructions[at];
    const uint64_t offset = at * INSTRUCTION_SIZE, pc = listing->pc ? listing->pc + offset : 0;
    const SourceLine place = instruction->line_count ? *instruction->lines : (SourceLine){0};
    const bool is_current = thread.warp && pc == thread.warp->pc[thread.lane],
               has_faulted = thread.warp && thread.warp->fault.has_pc && pc == thread.warp->fault.pc;
    json_array_append_new(
        list, json_pack("{sososososososb}", "address", pc ? json_of_address(pc) : json_null(), "offset",
                        json_of_count(offset), "text", json_of_text(instruction->text), "file",
                        json_of_text(place.file), "line", json_of_line(place.line), "faulted",
                        json_boolean(has_faulted), "current", is_current));
    if (instruction->function) text_printf(call->text, "%s:\n", function_text(arena, instruction->function));
    text_printf(call->text, "%2s %s +%04lx  %-5s %s\n",
                has_faulted  ? "!!"
                : is_current ? "=>"
                             : "",
                pc ? label_format("0x%lx", pc).text : "", offset,
                place.line ? label_format("%u", place.line).text : "", instruction->text);
  }
  return true;
}

bool handle_disassemble(const Call *call) {
  AUTO_ARENA Arena *arena = arena_create();
  Code code;
  SourceLine place;
  if (!inferior_need_stop(call->debugger->inferior, call->error) ||
      !find_location(call, arena, false, &code, &place))
    return false;
  return code.function
             ? describe_instructions(call, code, 0)
             : FAIL(call->error, "Line %u of %s has no GPU code.", place.line, path_base(place.file));
}
