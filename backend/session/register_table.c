// The registers of every lane of the focused warp.
#include "backend/session/tables.h"

typedef VEC(RegisterRow) RegisterRows;

static Availability add_bank(const EvalContext *context, RegisterBank bank, History *history,
                             RegisterRows *rows) {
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
      if (history_note(history, hash_with(key_of_thread(thread), bank << 8 | number), values.values[number]))
        row->changed |= lane_bit(lane);
    }
  }
  return missing;
}

RegisterTable register_table(const EvalContext *context, History *history) {
  AUTO_FREE RegisterRows rows = {0};
  Availability missing = KNOWN;
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    const Availability availability = add_bank(context, bank, history, &rows);
    if (missing == KNOWN) missing = availability;
  }
  return (RegisterTable){ARENA_COPY_VEC(context->arena, rows), rows.count, missing};
}
