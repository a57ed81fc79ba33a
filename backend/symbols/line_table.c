#include "backend/symbols/line_table.h"

#include <dwarf.h>
#include <limits.h>

#include "backend/base/file.h"
#include "backend/base/index.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/dwarf_units.h"

enum { NVIDIA_INLINED_CALL = 0x90, NVIDIA_FUNCTION_NAME = 0x91, DEEPEST_INLINING = 512 };

typedef struct {
  uint64_t address, file, line, call;
  const char *inlined_name;
  uint32_t depth;
} Registers;

typedef struct {
  Module *module;
  Bytes names;
  // The device linker joins the units' names without saying where each unit's begin: just past the last one
  // that the unit before it used.
  uint64_t names_base, names_end;
  VEC(const char *) demangled;
  Index demangled_by_offset;
  VEC(LineUnit) units;
  VEC(LineSequence) sequences;
  VEC(Registers) rows;
  LineUnit unit;
  Registers now;
  uint8_t instruction_size, line_range, first_special;
  int line_base;
  Bytes operand_counts;
} Parser;

static bool damaged(const Parser *parser, const char *what) {
  module_note_damage(parser->module, "the line table at byte %lu of .debug_line %s", parser->unit.offset,
                     what);
  return false;
}

static bool is_too_long(const char *path) { return strnlen(path, PATH_MAX) == PATH_MAX; }

static bool read_files(Parser *parser, Reader *header) {
  AUTO_FREE VEC(const char *) directories = {0};
  AUTO_FREE VEC(SourceRef) files = {0};
  const char *home = dwarf_unit_directory(parser->module, parser->unit.offset);
  VEC_PUSH(directories, "");
  for (const char *directory; *(directory = read_string(header));) VEC_PUSH(directories, directory);
  for (const char *name; *(name = read_string(header));) {
    const uint64_t directory = read_uleb(header), modified = read_uleb(header), size = read_uleb(header);
    const char *folder = directory < directories.count ? directories.items[directory] : "";
    if (is_too_long(home) || is_too_long(folder) || is_too_long(name))
      return damaged(parser, "has a path that is longer than any file's");
    if (!module_has_room(parser->module, ".debug_line")) return false;
    AUTO_FREE char *inner = path_join(folder, name);
    AUTO_FREE char *path = path_join(*inner == '/' ? "" : home, inner);
    VEC_PUSH(files, (SourceRef){arena_strdup(parser->module->arena, path), modified, size});
  }
  parser->unit.files = ARENA_COPY_VEC(parser->module->arena, files);
  parser->unit.file_count = files.count;
  return !header->failed || damaged(parser, "has a header that is cut off");
}

static bool read_header(Parser *parser, Reader *unit, size_t offset_size) {
  const uint16_t version = read_u16(unit);
  Reader header = reader_of(read_bytes(unit, read_unsigned(unit, offset_size)));
  parser->instruction_size = read_u8(&header);
  read_bytes(&header, version >= 4 ? 2 : 1);
  const uint8_t line_base = read_u8(&header);
  parser->line_base = line_base < 0x80 ? line_base : line_base - 0x100;
  parser->line_range = read_u8(&header);
  parser->first_special = read_u8(&header);
  if (version < 2 || version > 4)
    return damaged(parser, label_format("is of version %u, not 2 to 4", version).text);
  if (!parser->line_range || !parser->first_special) return damaged(parser, "has an impossible header");
  parser->operand_counts = read_bytes(&header, parser->first_special - 1U);
  if (!read_files(parser, &header)) return false;
  const uint32_t stated_base = read_u32(&header);
  parser->names_base = stated_base ? stated_base : parser->names_end;
  return true;
}

static void end_sequence(Parser *parser) {
  LineRow *rows = ARENA_NEW(parser->module->arena, LineRow, parser->rows.count);
  VEC_EACH (row, parser->rows) {
    const size_t at = (size_t)(row - parser->rows.items);
    const Registers *call = row->call && row->call <= at ? &parser->rows.items[row->call - 1] : NULL;
    const bool inlined =
        call && (call->depth < DEEPEST_INLINING || damaged(parser, "nests its inlined calls too deep"));
    row->depth = inlined ? call->depth + 1 : 0;
    if (row->file - 1 >= parser->unit.file_count) damaged(parser, "refers to a file that it does not list");
    rows[at] = (LineRow){
        row->address, row->file - 1 < parser->unit.file_count ? &parser->unit.files[row->file - 1] : NULL,
        (uint32_t)row->line, inlined ? &rows[row->call - 1] : NULL, inlined ? row->inlined_name : NULL};
  }
  // The linker leaves the sequences of functions that it removed, at address 0.
  if (parser->rows.count && module_function_at(parser->module, rows->address))
    VEC_PUSH(parser->sequences, (LineSequence){rows->address, parser->now.address, rows, parser->rows.count});
  parser->rows.count = 0;
  parser->now = (Registers){.file = 1, .line = 1};
}

static void set_inlined_name(Parser *parser, uint64_t offset) {
  offset += parser->names_base;
  const char *symbol = parser->now.call ? bytes_string(parser->names, offset) : NULL;
  parser->now.inlined_name = "??";
  if (!symbol || !module_has_room(parser->module, ".debug_line")) return;
  parser->names_end = MAX(parser->names_end, offset + strlen(symbol) + 1);
  size_t at = parser->demangled.count;
  if (!at || !index_find(&parser->demangled_by_offset, offset, &at)) {
    AUTO_FREE char *name = demangle_name(symbol);
    index_put(&parser->demangled_by_offset, offset, at);
    VEC_PUSH(parser->demangled, arena_strdup(parser->module->arena, name));
  }
  parser->now.inlined_name = parser->demangled.items[at];
}

static void run_extended(Parser *parser, Reader *program) {
  Reader operands = reader_of(read_bytes(program, read_uleb(program)));
  const uint8_t opcode = read_u8(&operands);
  if (opcode == DW_LNE_end_sequence) end_sequence(parser);
  if (opcode == DW_LNE_set_address) parser->now.address = read_u64(&operands);
  if (opcode == NVIDIA_INLINED_CALL) parser->now.call = read_uleb(&operands);
  if (opcode == NVIDIA_INLINED_CALL || opcode == NVIDIA_FUNCTION_NAME)
    set_inlined_name(parser, read_uleb(&operands));
}

static void run_opcode(Parser *parser, Reader *program) {
  const uint8_t opcode = read_u8(program);
  Registers *now = &parser->now;
  if (opcode >= parser->first_special) {
    const int step = opcode - parser->first_special;
    now->address += (uint64_t)(step / parser->line_range) * parser->instruction_size;
    now->line += (uint64_t)(parser->line_base + step % parser->line_range);
    VEC_PUSH(parser->rows, *now);
    return;
  }
  switch (opcode) {
    case 0: run_extended(parser, program); break;
    case DW_LNS_copy: VEC_PUSH(parser->rows, *now); break;
    case DW_LNS_advance_pc: now->address += read_uleb(program) * parser->instruction_size; break;
    case DW_LNS_advance_line: now->line += (uint64_t)read_sleb(program); break;
    case DW_LNS_set_file: now->file = read_uleb(program); break;
    case DW_LNS_fixed_advance_pc: now->address += read_u16(program); break;
    case DW_LNS_const_add_pc:
      now->address +=
          (uint64_t)((255 - parser->first_special) / parser->line_range) * parser->instruction_size;
      break;
    default:
      for (uint8_t i = 0; i < parser->operand_counts.data[opcode - 1]; i++) read_uleb(program);
  }
}

static int compare_sequences(const void *a, const void *b) {
  return COMPARE(((const LineSequence *)a)->start, ((const LineSequence *)b)->start);
}

const LineTable *line_table_of(Module *module) {
  if (module->lines) return module->lines;
  Parser parser = {.module = module, .names = module_debug_section(module, ".debug_str")};
  for (Reader section = reader_of(module_debug_section(module, ".debug_line")); reader_more(&section);) {
    size_t offset_size;
    parser.unit = (LineUnit){.offset = section.at};
    Reader unit = reader_of(read_dwarf_unit(&section, &offset_size));
    if (section.failed) damaged(&parser, "reaches past the end of the section");
    // A unit with no length is padding.
    if (!unit.bytes.size || !read_header(&parser, &unit, offset_size)) continue;
    parser.rows.count = 0;
    end_sequence(&parser);
    while (reader_more(&unit)) run_opcode(&parser, &unit);
    if (unit.failed || parser.rows.count) damaged(&parser, "ends in the middle of a function");
    VEC_PUSH(parser.units, parser.unit);
  }
  VEC_SORT(parser.sequences, compare_sequences);
  module->lines = ARENA_NEW(module->arena, LineTable, 1);
  *module->lines = (LineTable){ARENA_COPY_VEC(module->arena, parser.units),
                               ARENA_COPY_VEC(module->arena, parser.sequences), parser.units.count,
                               parser.sequences.count};
  VEC_FREE(parser.units);
  VEC_FREE(parser.sequences);
  VEC_FREE(parser.rows);
  VEC_FREE(parser.demangled);
  index_free(&parser.demangled_by_offset);
  return module->lines;
}

const LineSequence *line_sequence_at(const LineTable *table, uint64_t address) {
  const size_t after = COUNT_UP_TO(table->sequences, table->sequence_count, start, address);
  return after && address < table->sequences[after - 1].end ? &table->sequences[after - 1] : NULL;
}

const LineRow *line_row_at(const LineTable *table, uint64_t address) {
  const LineSequence *sequence = line_sequence_at(table, address);
  const size_t after = sequence ? COUNT_UP_TO(sequence->rows, sequence->count, address, address) : 0;
  return after ? &sequence->rows[after - 1] : NULL;
}

const SourceRef *line_table_file(const LineTable *table, uint64_t unit_offset, uint64_t number) {
  const size_t after = COUNT_UP_TO(table->units, table->unit_count, offset, unit_offset);
  const LineUnit *unit = after ? &table->units[after - 1] : NULL;
  return unit && unit->offset == unit_offset && number - 1 < unit->file_count ? &unit->files[number - 1]
                                                                              : NULL;
}
