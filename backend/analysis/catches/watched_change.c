#include "backend/analysis/catches/watched_change.h"

#include "backend/analysis/dataflow/warp_view.h"
#include "backend/isa/atomic.h"
#include "backend/values/number.h"

static Label unit_label(const Type *unit, Bits bits) {
  const Number number = number_from_bits(unit, bits);
  if (unit->kind == TYPE_POINTER) return label_format("0x%lx", (uint64_t)bits);
  return number.is_real ? real_label(number.real, unit->format == FLOAT_64)
                        : integer_label(number.integer, unit->is_signed);
}

static Store store_ahead(CodeAnalysis *analysis, Thread thread, bool *is_atomic) {
  const Code code = program_locate(analysis->inspector.program, thread.warp->pc[thread.lane]);
  const Instruction *instruction = instruction_at(analysis, code);
  WarpView view = warp_view(analysis, thread, code);
  Effects effects = {.store.kind = STORE_NONE};
  if (instruction) interpret(instruction, &view.state, thread.lane, &effects);
  Store store = effects.store;
  *is_atomic =
      store.kind == STORE_UNKNOWN_BYTES && instruction_access(instruction, 0)->access == ACCESS_ATOMIC;
  if (*is_atomic && store.size <= sizeof store.bytes &&
      view.state.read_memory(&view.state, thread.lane, store.address, store.size, store.bytes) &&
      interpret_atomic(instruction, &view.state, thread.lane, store.bytes))
    store.kind = STORE_KNOWN;
  return store;
}

static WatchedChange change_of_unit(Target *target, Thread thread, const Watched *watched, const Store *store,
                                    uint64_t index) {
  const uint64_t size = watched->unit.size, start = watched->start + index * size;
  WatchedChange change = {.index = index};
  Bits bits = 0;
  const bool is_read = target_read(target, thread, (Address){SPACE_GLOBAL, start}, &bits, size) == KNOWN;
  if (is_read) change.before = unit_label(&watched->unit, bits);
  for (uint64_t at = 0; at < size; at++)
    if (start + at - store->address.offset < store->size)
      ((uint8_t *)&bits)[at] = store->bytes[start + at - store->address.offset];
  if (is_read && store->kind == STORE_KNOWN) change.after = unit_label(&watched->unit, bits);
  return change;
}

WatchedChange find_watched_change(CodeAnalysis *analysis, Thread thread, const Watched *watched) {
  bool is_atomic;
  const Store store = store_ahead(analysis, thread, &is_atomic);
  if (store.kind == STORE_NONE || store.kind == STORE_ANYWHERE) return (WatchedChange){.index = 0};
  const uint64_t first = MAX(store.address.offset, watched->start) - watched->start;
  const uint64_t end = MIN(store.address.offset + store.size - watched->start, watched->size);
  Target *target = analysis->inspector.target;
  WatchedChange change = change_of_unit(target, thread, watched, &store, first / watched->unit.size);
  for (uint64_t index = change.index + 1;
       index * watched->unit.size < end && same_text(change.before.text, change.after.text); index++) {
    const WatchedChange next = change_of_unit(target, thread, watched, &store, index);
    if (!same_text(next.before.text, next.after.text)) change = next;
  }
  change.is_atomic = is_atomic;
  return change;
}

static void add_what(const WatchedChange *change, const Watched *watched, Text *text) {
  if (watched->size > watched->unit.size)
    text_printf(text, "%s %s of ", watched->is_array ? "element" : "word", with_commas(change->index).text);
  text_printf(text, "`%s`", watched->expression);
}

void watched_change_add_words(const WatchedChange *change, Thread thread, const Watched *watched,
                              Text *text) {
  const ThreadId id = thread_id(thread);
  const char *before = change->before.text, *after = change->after.text;
  text_printf(text, "Block %s, thread %s is about to ", dim3_label(id.block, thread.grid->grid_dim).text,
              dim3_label(id.thread, thread.grid->block_dim).text);
  const bool changes = *after && !same_text(before, after);
  text_add(text, changes ? "change " : "write to ");
  add_what(change, watched, text);
  if (changes)
    text_printf(text, " from %s to %s", before, after);
  else if (*before)
    text_printf(text, *after ? ", which stays %s" : ", which is %s now", before);
  text_add(text, change->is_atomic ? ", with an atomic." : ".");
}
