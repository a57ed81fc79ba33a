#include "backend/symbols/call_frames.h"

#include <dwarf.h>

#include "backend/base/index.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/register_map.h"

typedef struct {
  uint64_t start, size, code_unit;
  int64_t data_unit;
  Bytes common, own;
} FrameEntry;

struct FrameTable {
  const FrameEntry *entries;  // by start
  size_t count;
};

static int compare_entries(const void *a, const void *b) {
  return COMPARE(((const FrameEntry *)a)->start, ((const FrameEntry *)b)->start);
}

static Bytes rest_of(Reader *reader) { return read_bytes(reader, reader->bytes.size - reader->at); }

// The device linker can leave an entry's pointer to its common part wrong, but that part always comes
// just before it.
static const FrameTable *table_of(Module *module) {
  if (module->frames) return module->frames;
  AUTO_FREE VEC(FrameEntry) entries = {0};
  FrameEntry entry = {0};
  for (Reader section = reader_of(module_debug_section(module, ".debug_frame")); reader_more(&section);) {
    size_t offset_size;
    Reader record = reader_of(read_dwarf_unit(&section, &offset_size));
    if (section.failed)
      module_note_damage(module, "an entry of .debug_frame reaches past the end of the section");
    if (read_unsigned(&record, offset_size) == (offset_size == 8 ? UINT64_MAX : UINT32_MAX)) {
      const uint8_t version = read_u8(&record);
      read_string(&record);
      entry.code_unit = read_uleb(&record);
      entry.data_unit = read_sleb(&record);
      (void)(version == 1 ? read_u8(&record) : read_uleb(&record));
      entry.common = rest_of(&record);
    } else {
      entry.start = read_u64(&record);
      entry.size = read_u64(&record);
      entry.own = rest_of(&record);
      if (!record.failed && entry.start) VEC_PUSH(entries, entry);
    }
  }
  VEC_SORT(entries, compare_entries);
  module->frames = ARENA_NEW(module->arena, FrameTable, 1);
  *module->frames = (FrameTable){ARENA_COPY_VEC(module->arena, entries), entries.count};
  return module->frames;
}

// MAX_REGISTERS for anything but a general register.
static uint32_t read_register(Reader *program) {
  const uint64_t operand = read_uleb(program);
  Home home;
  const bool general =
      home_decode((uint32_t)operand, &home) && home.kind == HOME_REGISTER && home.where.bank == BANK_GENERAL;
  return general ? MIN(home.where.number, MAX_REGISTERS) : MAX_REGISTERS;
}

static void run_register_rule(const FrameEntry *entry, uint8_t opcode, Reader *program,
                              const FrameRules *initial, FrameRules *rules) {
  const uint32_t number = read_register(program);
  RegisterRule rule = {opcode == DW_CFA_same_value ? RULE_SAME : RULE_LOST, 0};
  if (opcode == DW_CFA_offset_extended)
    rule = (RegisterRule){RULE_SAVED, (int32_t)(read_uleb(program) * (uint64_t)entry->data_unit)};
  if (opcode == DW_CFA_offset_extended_sf)
    rule = (RegisterRule){RULE_SAVED, (int32_t)((uint64_t)read_sleb(program) * (uint64_t)entry->data_unit)};
  if (opcode == DW_CFA_register) rule = (RegisterRule){RULE_MOVED, (int32_t)read_register(program)};
  if (number < MAX_REGISTERS)
    rules->rules[number] = opcode == DW_CFA_restore_extended ? initial->rules[number] : rule;
}

// Optimised code has rules that are sound, but of kinds that are not followed here.
typedef enum { FOLLOWED, NOT_FOLLOWED, MALFORMED } Outcome;

static Outcome run(const FrameEntry *entry, Bytes instructions, uint64_t address, const FrameRules *initial,
                   FrameRules *rules) {
  Reader program = reader_of(instructions);
  for (uint64_t at = entry->start; at <= address && reader_more(&program);) {
    const uint8_t opcode = read_u8(&program);
    switch ((opcode & 0xc0) == DW_CFA_advance_loc ? DW_CFA_advance_loc : opcode) {
      case DW_CFA_nop: break;
      case DW_CFA_advance_loc: at += (opcode & 0x3fU) * entry->code_unit; break;
      case DW_CFA_advance_loc1: at += read_u8(&program) * entry->code_unit; break;
      case DW_CFA_advance_loc2: at += read_u16(&program) * entry->code_unit; break;
      case DW_CFA_advance_loc4: at += read_u32(&program) * entry->code_unit; break;
      case DW_CFA_def_cfa_register: rules->base = read_register(&program); break;
      case DW_CFA_def_cfa_offset: rules->offset = (int64_t)read_uleb(&program); break;
      case DW_CFA_def_cfa:
        rules->base = read_register(&program);
        rules->offset = (int64_t)read_uleb(&program);
        break;
      case DW_CFA_offset_extended:
      case DW_CFA_offset_extended_sf:
      case DW_CFA_restore_extended:
      case DW_CFA_same_value:
      case DW_CFA_undefined:
      case DW_CFA_register: run_register_rule(entry, opcode, &program, initial, rules); break;
      default: return opcode > DW_CFA_val_expression && opcode < DW_CFA_low_user ? MALFORMED : NOT_FOLLOWED;
    }
  }
  return program.failed ? MALFORMED : FOLLOWED;
}

bool frame_rules_at(Code code, FrameRules *rules) {
  if (!code.function) return false;
  const FrameTable *table = table_of(code_module(code));
  const size_t after = COUNT_UP_TO(table->entries, table->count, start, code.address);
  const FrameEntry *entry = after ? &table->entries[after - 1] : NULL;
  if (!entry || code.address - entry->start >= entry->size) return false;
  FrameRules initial = {.base = MAX_REGISTERS};
  Outcome outcome = run(entry, entry->common, UINT64_MAX, &initial, &initial);
  *rules = initial;
  if (outcome == FOLLOWED) outcome = run(entry, entry->own, code.address, &initial, rules);
  if (outcome == MALFORMED)
    module_note_damage(code_module(code), "the rules in .debug_frame for %.200s are malformed",
                       function_name(code.function));
  if (outcome != FOLLOWED) return false;
  static const RuleKind kinds[] = {[KEPT_BY_FRAME] = RULE_FRAME_ADDRESS,
                                   [KEPT_IN_REGISTER] = RULE_MOVED,
                                   [KEPT_ON_STACK] = RULE_SAVED,
                                   [KEPT_NOWHERE] = RULE_LOST};
  const KeptStackPointer kept = idiom_callers_stack_pointer(code_graph(code), code.address);
  rules->rules[STACK_POINTER] = (RegisterRule){
      kinds[kept.kind],
      (int32_t)(kept.kind == KEPT_ON_STACK ? kept.where - (uint64_t)rules->offset : kept.where)};
  return rules->base < MAX_REGISTERS;
}
