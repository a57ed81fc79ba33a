// Commands that show SASS.
#include "backend/commands/evaluation.h"
#include "backend/commands/locations.h"
#include "backend/commands/output.h"
#include "backend/commands/shorthands.h"

// Rows of a section's listing.
typedef struct {
  Function *function;
  size_t first, end;
  bool has_source, has_bits;
} Excerpt;

static size_t row_of(Code code) { return (code.address - code.function->section->link) / INSTRUCTION_SIZE; }

static Label bits_label(const CodeSection *section, uint64_t offset) {
  uint64_t halves[2];
  if (offset + sizeof halves > section->code.size) return (Label){""};
  memcpy(halves, section->code.data + offset, sizeof halves);
  return label_format("%016lx%016lx", halves[1], halves[0]);
}

static void add_source(const Call *call, Arena *arena, SourceLine place, SourceLine before) {
  if (!place.file || (place.line == before.line && same_text(place.file, before.file))) return;
  const char *line = source_line_text(&call->debugger->sources, place);
  text_printf(call->text, "%s%s%s\n", place_text(arena, place), line ? "  " : "",
              line ? skip_spaces(line) : "");
}

static bool describe_excerpt(const Call *call, Excerpt excerpt) {
  Inferior *inferior = call->debugger->inferior;
  CodeSection *section = excerpt.function->section;
  const Listing *listing = listing_of(section, inferior->saved_sass, inferior->progress, call->error);
  if (!listing) return false;
  AUTO_ARENA Arena *arena = arena_create();
  Thread thread = {0};
  Error ignored;
  inferior_focused_thread(inferior, &thread, &ignored);
  json_put(call->fields, "function", json_of_text(function_name(excerpt.function)));
  json_t *list = json_put_list(call->fields, "instructions");
  SourceLine before = {0};
  for (size_t at = excerpt.first; at < MIN(excerpt.end, listing->count); at++) {
    const ListingRow *instruction = &listing->instructions[at];
    const uint64_t offset = at * INSTRUCTION_SIZE, pc = listing->pc ? listing->pc + offset : 0;
    const SourceLine place = instruction->line_count ? *instruction->lines : (SourceLine){0};
    const bool is_current = thread.warp && pc == thread.warp->pc[thread.lane],
               has_faulted = thread.warp && thread.warp->fault.has_pc && pc == thread.warp->fault.pc;
    json_t *row = json_pack("{sososososososb}", "address", pc ? json_of_address(pc) : json_null(), "offset",
                            json_of_count(offset), "text", json_of_text(instruction->text), "file",
                            json_of_text(place.file), "line", json_of_line(place.line), "faulted",
                            json_boolean(has_faulted), "current", is_current);
    if (excerpt.has_bits) json_put(row, "bits", json_string(bits_label(section, offset).text));
    json_array_append_new(list, row);

    if (instruction->function) text_printf(call->text, "%s:\n", function_text(arena, instruction->function));
    if (excerpt.has_source) add_source(call, arena, place, before);
    before = place;
    const char *marker = is_current ? "=>" : "";
    text_printf(call->text, "%2s %s +%04lx  %-5s ", has_faulted ? "!!" : marker,
                pc ? label_format("0x%lx", pc).text : "", offset,
                place.line ? label_format("%u", place.line).text : "");
    if (excerpt.has_bits) text_printf(call->text, "%s  ", bits_label(section, offset).text);
    text_printf(call->text, "%s\n", instruction->text);
  }
  return true;
}

static bool locate(const Call *call, uint64_t pc, Code *code) {
  *code = program_locate(&call->debugger->inferior->program, pc);
  return code->function || FAIL(call->error, "There is no GPU code at 0x%lx.", pc);
}

bool describe_instructions(const Call *call, uint64_t pc, int64_t count) {
  // What comes before the end of a function is in it, though the end is not.
  const size_t goes_back = count < 0;
  Code code;
  if (!locate(call, pc - goes_back * INSTRUCTION_SIZE, &code)) return false;
  const size_t row = row_of(code) + goes_back, length = (size_t)llabs(count);
  return describe_excerpt(call, (Excerpt){.function = code.function,
                                          .first = goes_back ? row - MIN(row, length) : row,
                                          .end = goes_back ? row : row + length});
}

// "START,END" or "START,+LENGTH"
static bool find_range(const Call *call, Span from, const char *to, Excerpt *excerpt) {
  AUTO_FOCUSED Focused focused = {0};
  const bool is_length = *skip_spaces(to) == '+';
  Address start, end;
  Code code;
  if (!evaluate_address(call, &focused, from, &start, NULL) ||
      !evaluate_address(call, &focused, span_of(to), &end, NULL) || !locate(call, start.offset, &code))
    return false;
  if (is_length) end.offset += start.offset;
  if (end.offset <= start.offset) return FAIL(call->error, "The end must come after the start.");
  excerpt->function = code.function;
  excerpt->first = row_of(code);
  excerpt->end = excerpt->first + (end.offset - start.offset - 1) / INSTRUCTION_SIZE + 1;
  return true;
}

static bool find_function_at(const Call *call, Code *code) {
  const char *text = call->arguments;
  if (*text == '$' || *text == '(') {
    AUTO_FOCUSED Focused focused = {0};
    Address address;
    if (evaluate_address(call, &focused, span_of(text), &address, NULL))
      return locate(call, address.offset, code);
    // A name may start with "(anonymous namespace)".
    if (*text == '$') return false;
  }
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE char *name = spell_out_place(call, text, strlen(text));
  SourceLine place;
  return name && find_code(call, arena, name, code, &place);
}

bool handle_disassemble(const Call *call) {
  if (call->modifier[strspn(call->modifier, "msrb")])
    return FAIL(call->error, "/%s is not a flag; /s adds the source, and /r the bits.", call->modifier);
  if (!inferior_need_stop(call->debugger->inferior, call->error)) return false;
  Excerpt excerpt = {.has_source = strpbrk(call->modifier, "ms"), .has_bits = strpbrk(call->modifier, "rb")};
  const char *to = call->arguments;
  const Span from = take_until_comma(&to);
  const bool is_range = to && !memchr(from.start, '<', from.length);
  if (is_range) return find_range(call, from, to, &excerpt) && describe_excerpt(call, excerpt);

  Code code;
  if (!find_function_at(call, &code)) return false;
  excerpt.function = code.function;
  excerpt.first = row_of((Code){.function = code.function, .address = code.function->start});
  excerpt.end = excerpt.first + code.function->size / INSTRUCTION_SIZE;
  return describe_excerpt(call, excerpt);
}
