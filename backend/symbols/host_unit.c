#include "backend/symbols/host_unit.h"

#include "backend/base/file.h"
#include "backend/symbols/dwarf_entry.h"

enum { DEEPEST_SCOPE = 512 };

char *host_source_path(Dwarf_Die *unit, const char *name) {
  const char *directory = entry_text(unit, DW_AT_comp_dir);
  return path_join(directory ? directory : "", name);
}

typedef struct {
  Dwarf_Lines *lines;
  size_t count;
} Rows;

static Rows rows_of(Dwarf_Die *unit) {
  Rows rows;
  return dwarf_getsrclines(unit, &rows.lines, &rows.count) == 0 ? rows : (Rows){0};
}

// False for the row that ends a sequence, which stands for no code.
static bool read_row(Rows rows, size_t at, HostRow *row) {
  Dwarf_Line *entry = dwarf_onesrcline(rows.lines, at);
  bool is_end = true;
  int line = 0;
  dwarf_lineno(entry, &line);
  *row = (HostRow){.line = (uint32_t)line, .source = dwarf_linesrc(entry, NULL, NULL)};
  dwarf_lineaddr(entry, &row->address);
  dwarf_linebeginstatement(entry, &row->is_statement);
  dwarf_lineprologueend(entry, &row->ends_prologue);
  dwarf_lineendsequence(entry, &is_end);
  return !is_end && row->source;
}

size_t host_first_row(Dwarf_Die *unit, uint64_t address) {
  const Rows rows = rows_of(unit);
  size_t low = 0;
  for (size_t high = rows.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    Dwarf_Addr there = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows.lines, middle), &there);
    if (there < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool host_next_statement(Dwarf_Die *unit, size_t *at, HostRow *row) {
  const Rows rows = rows_of(unit);
  while (*at < rows.count)
    if (read_row(rows, (*at)++, row) && row->is_statement) return true;
  return false;
}

// Clang marks the row. gcc marks none, and ends the prologue with the function's second row.
uint64_t host_prologue_end(Dwarf_Die *unit, uint64_t start, uint64_t end) {
  const Rows rows = rows_of(unit);
  uint64_t second = start;
  size_t statements = 0;
  for (size_t at = host_first_row(unit, start); at < rows.count; at++) {
    HostRow row;
    if (!read_row(rows, at, &row)) continue;
    if (row.address >= end) break;
    if (row.ends_prologue) return row.address;
    if (row.is_statement && ++statements == 2) second = row.address;
  }
  return second;
}

Dwarf_Die host_unit_root(Dwarf_Die *unit) {
  Dwarf_Die split = {0};
  uint8_t kind = 0;
  dwarf_cu_info(unit->cu, NULL, &kind, NULL, &split, NULL, NULL, NULL);
  return kind == DW_UT_skeleton && split.addr ? split : *unit;
}

static bool find_function(Dwarf_Die *parent, uint64_t address, bool is_thorough, int depth,
                          Dwarf_Die *found) {
  if (depth == DEEPEST_SCOPE || dwarf_child(parent, found) != 0) return false;
  Dwarf_Die child = *found;
  do {
    const int tag = dwarf_tag(&child);
    *found = child;
    if (tag == DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) return true;
    if ((is_thorough || tag == DW_TAG_namespace) &&
        find_function(&child, address, is_thorough, depth + 1, found))
      return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

// gcc puts a lambda, and a method of a local class, inside the function that defines it. Few are, so the
// whole unit is searched only for those.
bool host_unit_function(Dwarf_Die *unit, uint64_t address, Dwarf_Die *function) {
  Dwarf_Die root = host_unit_root(unit);
  return find_function(&root, address, false, 0, function) ||
         find_function(&root, address, true, 0, function);
}

const char *host_entry_symbol(Dwarf_Die *function) {
  const char *symbol = entry_text(function, DW_AT_linkage_name);
  return symbol ? symbol : entry_text(function, DW_AT_name);
}

static bool find_inner_scope(Dwarf_Die *scope, uint64_t address, Dwarf_Die *inner) {
  for (int status = dwarf_child(scope, inner); status == 0; status = dwarf_siblingof(inner, inner)) {
    const int tag = dwarf_tag(inner);
    const bool is_scope = tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine;
    if (is_scope && dwarf_haspc(inner, address) > 0) return true;
  }
  return false;
}

HostScopes host_scopes_at(Dwarf_Die *function, uint64_t address) {
  HostScopes scopes = {0};
  Dwarf_Die inner = *function;
  do VEC_PUSH(scopes, inner);
  while (scopes.count < DEEPEST_SCOPE && find_inner_scope(&scopes.items[scopes.count - 1], address, &inner));
  return scopes;
}

// Optimised code has several rows at one address: the statements that begin there, and then the line that
// the instruction came from. The last statement is what the user is about to run, unless it is all that is
// left of some other function.
static bool fits_level(const HostRow *statement, const HostRow *last, HostLevel *level) {
  const uint64_t heading = level->scope.addr ? entry_number(&level->scope, DW_AT_decl_line, 0) : 0;
  return same_text(statement->source, last->source) && statement->line >= heading;
}

static void place_innermost(Dwarf_Die *unit, uint64_t address, HostPosition *position) {
  HostLevel *level = &position->levels.items[position->levels.count - 1];
  const Rows rows = rows_of(unit);
  size_t at = host_first_row(unit, address + 1);
  HostRow last, row;
  if (!at || !read_row(rows, at - 1, &last)) return;
  level->source = last.source;
  level->line = last.line;
  // The statement that an inlined call begins with is its caller's.
  const bool is_inlined = position->levels.count > 1;
  while (at-- && read_row(rows, at, &row) && row.address == last.address) {
    if (!row.is_statement || !row.line) continue;
    const bool is_callers = is_inlined && row.line == level[-1].line;
    const bool fits = !is_callers && fits_level(&row, &last, level);
    position->begins_statement |= (fits || is_inlined) && row.address == address;
    if (!fits) continue;
    level->line = row.line;
    return;
  }
}

HostPosition host_position_at(Dwarf_Die *unit, Dwarf_Die *function, uint64_t address) {
  HostPosition position = {0};
  VEC_PUSH(position.levels, (HostLevel){.scope = function ? *function : (Dwarf_Die){0}});
  AUTO_FREE HostScopes scopes = function ? host_scopes_at(function, address) : (HostScopes){0};
  Dwarf_Files *sources = NULL;
  dwarf_getsrcfiles(unit, &sources, NULL);
  VEC_EACH (scope, scopes) {
    if (dwarf_tag(scope) != DW_TAG_inlined_subroutine) continue;
    HostLevel *caller = &position.levels.items[position.levels.count - 1];
    caller->source = dwarf_filesrc(sources, entry_number(scope, DW_AT_call_file, 0), NULL, NULL);
    caller->line = (uint32_t)entry_number(scope, DW_AT_call_line, 0);
    VEC_PUSH(position.levels, (HostLevel){.scope = *scope});
  }
  place_innermost(unit, address, &position);
  return position;
}
