// The registers of every lane of the focused warp.
#include "backend/session/tables.h"
#include "backend/symbols/register_types.h"

typedef VEC(RegisterRow) RegisterRows;

static Availability add_bank(const EvalContext *context, RegisterBank bank, RegisterRows *rows) {
  Target *target = context->stack->inspector.target;
  Thread thread = context->stack->thread;
  const size_t first = rows->count;
  Availability missing = KNOWN;
  EACH_LANE (lane, thread.warp->valid) {
    RegisterValues values;
    thread.lane = lane;
    const Availability availability = target->reads->registers(target, thread, bank, &values);
    if (availability != KNOWN) missing = availability;
    for (uint32_t number = 0; availability == KNOWN && number < values.count; number++) {
      if (first + number == rows->count) VEC_PUSH(*rows, (RegisterRow){.name = {bank, number}});
      RegisterRow *row = &rows->items[first + number];
      row->values[lane] = values.values[number];
      row->known |= lane_bit(lane);
    }
  }
  return missing;
}

// A pair's lower word is shown with the row below it, so that must be its upper one.
void register_table_add_holdings(RegisterTable *table, Code code, Arena *arena) {
  const RegisterRows rows = {.items = arena_copy(arena, table->rows, table->count, sizeof *table->rows),
                             .count = table->count};
  table->rows = rows.items;
  VEC_EACH (row, rows) {
    row->holding = register_holding(code, row->name);
    const bool is_last = row + 1 == rows.items + rows.count || row[1].name.bank != row->name.bank;
    const bool is_lower = row->holding == HOLDS_DOUBLE || row->holding == HOLDS_POINTER;
    if (is_lower && (is_last || register_holding(code, row[1].name) != row->holding + 1))
      row->holding = HOLDS_UNKNOWN;
  }
}

RegisterTable register_table(const EvalContext *context, History *history) {
  AUTO_FREE RegisterRows rows = {0};
  Availability missing = KNOWN;
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    const Availability availability = add_bank(context, bank, &rows);
    if (missing == KNOWN) missing = availability;
  }
  const uint64_t warp = key_of_warp(context->stack->thread);
  VEC_EACH (row, rows) {
    const uint64_t key = hash_with(warp, row->name.bank << 8 | row->name.number);
    row->changed = history_note_lanes(history, key, row->known, row->values);
  }
  return (RegisterTable){ARENA_COPY_VEC(context->arena, rows), rows.count, missing};
}
