#include "backend/symbols/listing.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/instruction.h"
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

// nvdisasm sees bare bytes, so it prints a call's target as a number.
static const char *name_callee(Arena *arena, Code code, const char *text) {
  const char *operand =
      instruction_flow(code).kind == FLOW_CALL && strstr(text, ".REL") ? strstr(text, " 0x") : NULL;
  const Code callee =
      operand ? code_in(code_module(code), code.function->section->link + strtoull(operand, NULL, 16))
              : (Code){0};
  return callee.function ? arena_format(arena, "%s  <%s>", text, function_name(callee.function))
                         : arena_strdup(arena, text);
}

static void name_fixup(Arena *arena, const Fixup *fixup, ListingRow *instruction) {
  static const char *const halves[] = {
      [FIXUP_OTHER] = "", [FIXUP_LOW_HALF] = "low half of ", [FIXUP_HIGH_HALF] = "high half of "};
  const char *text = instruction->text, *operand = text ? strrchr(text, ' ') : NULL;
  if (!operand || !starts_with(operand, " 0x") || (fixup->kind == FIXUP_OTHER && !strstr(text, "CALL")))
    return;
  AUTO_FREE char *name = demangle_name(fixup->symbol);
  instruction->text = arena_format(arena, "%.*s <%s%s%s>", (int)(operand - text), text, halves[fixup->kind],
                                   name, fixup->addend ? label_format("+0x%lx", fixup->addend).text : "");
}

static void add_lines(Arena *arena, Code code, ListingRow *instruction, const ListingRow *before) {
  AUTO_FREE Places places = {0};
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
  size_t count = section->code.size / INSTRUCTION_SIZE;
  ListingRow *instructions = ARENA_NEW(arena, ListingRow, count);
  for (char *line; (line = next_line(&output));) {
    uint64_t offset;
    const char *text = parse_line(line, &offset);
    if (text && offset / INSTRUCTION_SIZE < count)
      instructions[offset / INSTRUCTION_SIZE].text =
          name_callee(arena, code_in(section->module, section->link + offset), text);
  }
  AUTO_FREE Fixups fixups = section_fixups(section);
  VEC_EACH (fixup, fixups)
    if (fixup->offset / INSTRUCTION_SIZE < count)
      name_fixup(arena, fixup, &instructions[fixup->offset / INSTRUCTION_SIZE]);
  while (count && same_text(instructions[count - 1].text, "NOP")) count--;
  for (size_t at = 0; at < count; at++) {
    const Code code = code_in(section->module, section->link + at * INSTRUCTION_SIZE);
    if (!instructions[at].text) instructions[at].text = "(not decoded)";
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
