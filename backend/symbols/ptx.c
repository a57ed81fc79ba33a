#include "backend/symbols/ptx.h"

#include "backend/base/index.h"
#include "backend/base/text.h"
#include "backend/symbols/cubin_sections.h"

// Each line ends in a zero.
Strings ptx_kernel_lines(const Function *kernel) {
  const Module *module = kernel->section->module;
  const Bytes ptx =
      cubin_section_bytes(module->image->bytes, cubin_find_section(module->elf, ".nv_debug_ptx_txt"));
  AUTO_FREE char *heading = xformat(".entry %s(", kernel->symbol);
  const uint8_t *start = ptx.size ? memmem(ptx.data, ptx.size, heading, strlen(heading)) : NULL;
  Strings lines = {0};
  if (!start) return lines;
  for (size_t at = (size_t)(start - ptx.data) + 1, length; at < ptx.size; at += length + 1) {
    length = strnlen((const char *)ptx.data + at, ptx.size - at);
    AUTO_FREE char *line = xstrndup((const char *)ptx.data + at, length);
    if (strstr(line, ".entry ") || strstr(line, ".func ")) break;
    if (length) VEC_PUSH(lines, xstrdup(skip_spaces(line)));
  }
  return lines;
}

typedef struct {
  const char *suffix, *spelling;
} PtxType;

// Triton declares all its integers unsigned, though they are signed unless they are too large for that.
static const PtxType ptx_types[] = {
    {"s32", "int"},    {"u32", "int"},  {"s64", "long"},   {"u64", "long"},      {"f32", "float"},
    {"f64", "double"}, {"f16", "half"}, {"f16x2", "half"}, {"bf16", "bfloat16"}, {"bf16x2", "bfloat16"}};

// COUNT_OF(ptx_types) if it is none.
static size_t type_number(const char *suffix) {
  size_t at = 0;
  while (at < COUNT_OF(ptx_types) && !same_text(ptx_types[at].suffix, suffix)) at++;
  return at;
}

static const char *type_spelling(size_t number) {
  return number < COUNT_OF(ptx_types) ? ptx_types[number].spelling : NULL;
}

enum { MOST_PARTS = 16 };

// Its parts point into its own copy of the line.
typedef struct {
  char *text;
  const char *opcode[MOST_PARTS], *operands[MOST_PARTS];
  size_t opcode_count, operand_count;
} Statement;

static Statement statement_parse(const char *line) {
  Statement statement = {.text = xstrdup(line)};
  char *cursor = statement.text, *opcode = next_word(&cursor);
  if (opcode && *opcode == '@') opcode = next_word(&cursor);
  for (const char *part; statement.opcode_count < MOST_PARTS && (part = strsep(&opcode, "."));)
    statement.opcode[statement.opcode_count++] = part;
  for (const char *part; statement.operand_count < MOST_PARTS && (part = strsep(&cursor, " \t,;{}[]+"));)
    if (*part) statement.operands[statement.operand_count++] = part;
  return statement;
}

static bool statement_is(const Statement *statement, const char *choices) {
  if (!statement->opcode_count || statement->operand_count < 2) return false;
  AUTO_FREE char *padded = xformat(" %s ", statement->opcode[0]);
  return strstr(choices, padded);
}

static uint64_t register_key(const char *name) { return hash_with_text(0, name); }

// Only arithmetic tells a type: loads, moves and bit fields are used for all.
static void note_types(const Statement *statement, Index *types) {
  const bool converts = statement_is(statement, " cvt ") && statement->opcode_count > 2;
  if (!converts && !statement_is(statement, " add sub mul mad fma div rem min max neg abs ")) return;
  const char *source = statement->opcode[statement->opcode_count - 1];
  const char *result = converts ? statement->opcode[statement->opcode_count - 2] : source;
  // An integer is narrowed to take a packed value apart, and widened to put one together.
  const bool is_packing =
      converts && !strchr(source, 'f') && !strchr(result, 'f') && !same_text(result, "s64");
  if (is_packing) return;
  const bool is_wide = statement->opcode_count > 1 && same_text(statement->opcode[1], "wide");
  for (size_t at = is_wide; at < (is_wide ? MIN(statement->operand_count, 3) : statement->operand_count);
       at++)
    index_put(types, register_key(statement->operands[at]), type_number(at ? source : result));
}

// Which parameter each register's address was computed from.
static void note_owner(const Statement *statement, const PtxParameters *parameters, Index *owners) {
  size_t owner = 0, found = 0;
  if (statement_is(statement, " ld ") && same_text(statement->opcode[1], "param")) {
    const char *number = strrchr(statement->operands[1], '_');
    found = number && parse_number(number + 1, &owner) && owner < parameters->count &&
            parameters->items[owner].is_pointer;
  } else if (statement_is(statement, " add mad mov cvta ")) {
    for (size_t at = 1; at < statement->operand_count; at++)
      found += index_find(owners, register_key(statement->operands[at]), &owner);
  }
  if (found == 1) index_put(owners, register_key(statement->operands[0]), owner);
}

// A parameter whose elements are used as two types gets none.
static void note_access(const Statement *statement, const Index *types, const Index *owners,
                        PtxParameters *parameters, bool *conflicts) {
  if (!statement_is(statement, " ld st ") || !same_text(statement->opcode[1], "global")) return;
  size_t owner = 0, type;
  const char *element = NULL;
  bool has_owner = false;
  for (size_t at = 0; at < statement->operand_count; at++) {
    const char *operand = statement->operands[at];
    const bool is_address = index_find(owners, register_key(operand), &owner);
    has_owner |= is_address;
    if (!is_address && !element && *operand == '%' && index_find(types, register_key(operand), &type))
      element = type_spelling(type);
  }
  // A narrow load widens its element to the register.
  const char *width = statement->opcode[statement->opcode_count - 1];
  const bool is_narrow = strchr(width, '8') || (strstr(width, "16") && !same_text(element, "half") &&
                                                !same_text(element, "bfloat16"));
  if (!has_owner || !element || is_narrow) return;
  const char **known = &parameters->items[owner].points_to;
  conflicts[owner] |= *known && !same_text(*known, element);
  *known = conflicts[owner] ? NULL : element;
}

static void find_pointees(const Strings *lines, PtxParameters *parameters) {
  AUTO_FREE Index types = {0};
  AUTO_FREE Index owners = {0};
  AUTO_FREE bool *conflicts = xcalloc(parameters->count, sizeof *conflicts);
  VEC_EACH (line, *lines) {
    const Statement statement = statement_parse(*line);
    note_types(&statement, &types);
    free(statement.text);
  }
  VEC_EACH (line, *lines) {
    const Statement statement = statement_parse(*line);
    note_owner(&statement, parameters, &owners);
    note_access(&statement, &types, &owners, parameters, conflicts);
    free(statement.text);
  }
}

PtxParameters ptx_parameters(const Function *kernel) {
  Strings lines = ptx_kernel_lines(kernel);
  PtxParameters parameters = {0};
  bool has_pointers = false;
  for (size_t at = 1; at < lines.count && starts_with(lines.items[at], ".param ."); at++) {
    const char *suffix = lines.items[at] + strlen(".param .");
    const Label word = label_format("%.*s", (int)strcspn(suffix, " \t"), suffix);
    const bool is_pointer = strstr(suffix, " .ptr ");
    VEC_PUSH(parameters,
             (PtxParameter){.is_pointer = is_pointer, .type = type_spelling(type_number(word.text))});
    has_pointers |= is_pointer;
  }
  if (has_pointers) find_pointees(&lines, &parameters);
  strings_free(&lines);
  return parameters;
}
