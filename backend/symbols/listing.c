#include "backend/symbols/listing.h"

#include "backend/base/file.h"
#include "backend/isa/decode.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/nvdisasm.h"
#include "backend/symbols/places.h"

// Takes `  /*0010*/   @P0 MOV R1, R2 ;` apart, in place.
static char *parse_line(char *line, uint64_t *offset) {
  char *text = trim(line);
  if (!starts_with(text, "/*")) return NULL;
  *offset = strtoull(text + 2, &text, 16);
  if (!starts_with(text, "*/")) return NULL;
  *strchrnul(text, ';') = '\0';
  return trim(text + 2);
}

static Code code_of_row(const CodeSection *section, size_t row) {
  return code_in(section->module, section->link + row * INSTRUCTION_SIZE);
}

static void add_bare_texts(Arena *arena, char *output, ListingRow *rows, size_t count) {
  for (char *line; (line = next_line(&output));) {
    uint64_t offset;
    const char *text = parse_line(line, &offset);
    if (text && offset / INSTRUCTION_SIZE < count)
      rows[offset / INSTRUCTION_SIZE].bare_text = arena_strdup(arena, text);
  }
}

// Keeps those that are half of an address, or the target of a call.
static void add_fixups(Arena *arena, const CodeSection *section, ListingRow *rows, size_t count) {
  AUTO_FREE Fixups fixups = section_fixups(section);
  VEC_EACH (fixup, fixups) {
    const size_t at = fixup->offset / INSTRUCTION_SIZE;
    if (at >= count) continue;
    if (fixup->kind == FIXUP_OTHER && instruction_flow(code_of_row(section, at)).kind != FLOW_CALL) continue;
    fixup->symbol = arena_strdup(arena, fixup->symbol);
    rows[at].fixup = arena_copy(arena, fixup, 1, sizeof *fixup);
  }
}

// nvdisasm sees bare bytes, so it prints a call's target, and half of an address, as a number.
static const char *text_with_names(Arena *arena, Code code, const ListingRow *row) {
  static const char *const halves[] = {
      [FIXUP_OTHER] = "", [FIXUP_LOW_HALF] = "low half of ", [FIXUP_HIGH_HALF] = "high half of "};
  const char *text = row->bare_text;
  if (!text) return "(not decoded)";
  const char *operand = strrchr(text, ' ');
  if (!operand || !starts_with(operand, " 0x")) return text;

  const Fixup *fixup = row->fixup;
  if (fixup) {
    AUTO_FREE char *name = demangle_name(fixup->symbol);
    return arena_format(arena, "%.*s <%s%s%s>", (int)(operand - text), text, halves[fixup->kind], name,
                        fixup->addend ? label_format("+0x%lx", fixup->addend).text : "");
  }
  const Flow flow = instruction_flow(code);
  Function *callee =
      flow.kind == FLOW_CALL && flow.target ? code_in(code_module(code), flow.target).function : NULL;
  return callee ? arena_format(arena, "%s  <%s>", text, function_name(callee)) : text;
}

static size_t count_without_padding(const CodeSection *section) {
  size_t count = section->code.size / INSTRUCTION_SIZE;
  for (; count; count--) {
    Encoding bits;
    memcpy(&bits, section->code.data + (count - 1) * INSTRUCTION_SIZE, sizeof bits);
    if (!encoding_is_padding(bits)) break;
  }
  return count;
}

static void add_lines(Arena *arena, Code code, ListingRow *instruction, const ListingRow *before) {
  AUTO_FREE SourcePositions places = {0};
  places_at(code, &places);
  SourceLine *lines = ARENA_NEW(arena, SourceLine, places.count);
  instruction->lines = lines;
  VEC_EACH (place, places) {
    if (!place->file) continue;
    const char *known = before && instruction->line_count < before->line_count
                            ? before->lines[instruction->line_count].file
                            : NULL;
    lines[instruction->line_count++] = (SourceLine){
        same_text(known, place->file->path) ? known : arena_strdup(arena, place->file->path), place->line};
  }
}

static const Listing *build(const CodeSection *section, char *output) {
  Arena *arena = arena_create();
  const size_t count = count_without_padding(section);
  ListingRow *instructions = ARENA_NEW(arena, ListingRow, count);
  add_bare_texts(arena, output, instructions, count);
  add_fixups(arena, section, instructions, count);
  for (size_t at = 0; at < count; at++) {
    const Code code = code_of_row(section, at);
    instructions[at].text = text_with_names(arena, code, &instructions[at]);
    if (code.function && code.function->start == code.address)
      instructions[at].function = arena_strdup(arena, function_name(code.function));
    add_lines(arena, code, &instructions[at], at ? &instructions[at - 1] : NULL);
  }
  Listing *listing = ARENA_NEW(arena, Listing, 1);
  *listing = (Listing){arena, count && instructions->function ? instructions->function : "", section->load,
                       instructions, count};
  arena_hold(section->module->arena, arena);
  arena_release(arena);
  return listing;
}

void listing_take_output(CodeSection *section, char *output) { section->listing = build(section, output); }

const Listing *listing_of(CodeSection *section, const char *saved_directory, Progress *progress,
                          Error *error) {
  if (section->listing && section->listing->pc == section->load) return section->listing;
  AUTO_FREE char *saved =
      saved_directory ? xformat("%s/%s", saved_directory, nvdisasm_saved_name(section).text) : NULL;
  AUTO_FREE Text output = {0};
  text_add(&output, "");
  const bool ok = saved && file_is_regular(saved) ? file_read_text(saved, &output, error)
                                                  : nvdisasm_cached(section, progress, &output, error);
  return section->listing = ok ? build(section, output.data) : NULL;
}

bool instruction_has_line(const ListingRow *instruction, const char *file, uint32_t line) {
  for (size_t i = 0; i < instruction->line_count; i++)
    if (instruction->lines[i].line == line && same_text(instruction->lines[i].file, file)) return true;
  return false;
}

const ListingRow *listing_row(Code code) {
  const CodeSection *section = code.function->section;
  const size_t at = (code.address - section->link) / INSTRUCTION_SIZE;
  return section->listing && at < section->listing->count ? &section->listing->instructions[at] : NULL;
}

bool listing_decode(Code code, Instruction *instruction) {
  const ListingRow *row = listing_row(code);
  if (!row) return false;
  *instruction = instruction_decode(&(InstructionSource){.text = row->bare_text,
                                                         .bits = code_bits(code),
                                                         .sm_version = code_module(code)->sm_version,
                                                         .flow = instruction_flow(code),
                                                         .is_relocated = row->fixup});
  return true;
}
