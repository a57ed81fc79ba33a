#include "backend/checks/stubs.h"

#include "backend/checks/line_writer.h"
#include "backend/checks/sieve_test.h"
#include "backend/target/target.h"

enum { SLEEP_NS = 1000000 };

// A branch to a hold, which is written after all the tests, so that those lie close together.
typedef struct {
  size_t site, branch;
  const Wish *wish;
} PendingHold;

typedef VEC(PendingHold) PendingHolds;

size_t find_bounds_row(const PointerSources *rows, size_t count, const PointerSources *sources) {
  size_t row = 0;
  while (row < count && memcmp(&rows[row], sources, sizeof *sources) != 0) row++;
  return row;
}

static uint64_t row_address(const StubOrder *order, const Site *site) {
  return order->table + find_bounds_row(order->rows, order->row_count, &site->sources) * sizeof(BoundsRow);
}

static Predicate own(const Assembly *assembly) { return (Predicate){.number = own_predicate(assembly)}; }

// The predicate stays set only where the signed comparison holds too.
static Encoding and_compare(const Assembly *assembly, uint32_t a, uint32_t orders, Input b) {
  Compare compare = comparing(assembly, a, orders, b);
  compare.is_signed = true;
  compare.also = own(assembly);
  return encode_compare(compare);
}

static Encoding set_own_predicate(const Assembly *assembly) {
  return encode_is_zero(assembly, ZERO_REGISTER);
}

static Transfer global(uint32_t data, uint32_t base, size_t offset) {
  return (Transfer){.space = SPACE_GLOBAL, .data = data, .base = base, .offset = (int32_t)offset};
}

// Arithmetic of 64 bits

typedef struct {
  Input low, high;
} WideInput;

static WideInput wide_number(uint64_t number) {
  return (WideInput){input_number((uint32_t)number), input_number((uint32_t)(number >> 32))};
}

static void add_to_pair(Assembly *assembly, uint32_t pair, WideInput addend) {
  emit(assembly, encode_add(pair, pair, addend.low, own_predicate(assembly)));
  emit(assembly, encode_add_with_carry(pair + 1, pair + 1, addend.high, own_predicate(assembly)));
}

// All of the site's address but its fixed offset.
static void add_address_registers(Assembly *assembly, uint32_t pair) {
  const Operand *address = &assembly->site->address;
  const uint32_t base = address->base.number, uniform = address->uniform.number;
  if (address->has_base)
    add_to_pair(
        assembly, pair,
        (WideInput){input_register(base), input_register(address->is_narrow ? ZERO_REGISTER : base + 1)});
  if (address->has_uniform)
    add_to_pair(assembly, pair, (WideInput){input_uniform(uniform), input_uniform(uniform + 1)});
}

static void compare_pair(Assembly *assembly, uint32_t pair, uint32_t orders, WideInput b, bool is_signed) {
  emit(assembly, encode_compare(comparing(assembly, pair, orders, b.low)));
  Compare upper = comparing(assembly, pair + 1, orders, b.high);
  upper.is_upper_half = true;
  upper.is_signed = is_signed;
  emit(assembly, encode_compare(upper));
}

// The tests. Each sets the predicate in the lanes that are fine.

static void excuse_idle_lanes(Assembly *assembly) {
  const Predicate conditions[] = {assembly->site->guard, assembly->site->mask};
  for (size_t at = 0; at < COUNT_OF(conditions); at++)
    if (!predicate_always_holds(conditions[at]))
      emit(assembly, with_guard(set_own_predicate(assembly), predicate_not(conditions[at])));
}

// Returns the branch, which the warp takes unless all its lanes are fine.
static size_t branch_unless_fine(Assembly *assembly) {
  excuse_idle_lanes(assembly);
  await_decision(assembly);
  emit_decision(assembly, encode_vote_all(own_predicate(assembly)));
  return emit_branch(assembly, 0, predicate_not(own(assembly)));
}

// Under -G every local is stored through a generic address. A NaN on the stack is not kept yet, and holding
// each warp that puts one there would take minutes.
static void excuse_the_stack(Assembly *assembly) {
  const Operand *address = &assembly->site->address;
  const uint32_t window = local_window_offset(assembly->map->sm_version), apart = own_pair(assembly, 0);
  if (!window || address->space != SPACE_GENERIC || !address->has_base || address->has_uniform ||
      address->is_narrow)
    return;
  take_pairs(assembly, 1, SPOIL_FREE_ONES);
  for (uint32_t half = 0; half < 2; half++) {
    emit_load(assembly, from_constant(apart + half, window + half * (uint32_t)sizeof half), PREDICATE_ALWAYS);
    emit(assembly, encode_multiply(apart + half, apart + half, input_number(UINT32_MAX)));
    emit(assembly,
         encode_add(apart + half, apart + half, input_register(address->base.number + half), TRUE_PREDICATE));
  }
  // The upper halves of addresses differ by less than a window's size, so the two cannot cancel.
  emit(assembly, encode_and(apart, apart, input_number(~(uint32_t)(WINDOW_SIZE - 1))));
  emit(assembly, encode_add(apart, apart, input_register(apart + 1), TRUE_PREDICATE));
  emit(assembly, with_guard(encode_is_zero(assembly, apart), predicate_not(own(assembly))));
  give_pairs_back(assembly);
}

static void test_floats(Assembly *assembly) {
  const StoredFloats *stored = &assembly->site->floats;
  for (size_t at = 0; at < stored->count; at++) {
    const StoredFloat *one = &stored->floats[at];
    const uint32_t pattern = stored_float_pattern(one);
    Compare differs = comparing(assembly, one->number, ORDER_LESS | ORDER_GREATER, input_number(pattern));
    if (at) differs.also = own(assembly);
    emit(assembly, one->is_in_doubt ? encode_compare(differs)
                                    : encode_lacks_bits(differs.to, one->number, pattern, differs.also));
  }
  excuse_the_stack(assembly);
}

// The offset in the buffer must lie between 0 and the buffer's size less that of the access. A copy that
// reads less than it writes has the difference added to its address, so it gets that much slack.
static void test_bounds(Assembly *assembly, const StubOrder *order) {
  const Site *site = assembly->site;
  const uint32_t offset = own_pair(assembly, 0), last = own_pair(assembly, 1);
  take_pairs(assembly, 2, SPOIL_FREE_ONES);
  emit_address(assembly, offset, row_address(order, site));
  Transfer size = global(last, offset, offsetof(BoundsRow, size));
  Transfer start = global(offset, offset, offsetof(BoundsRow, minus_start));
  size.is_pair = start.is_pair = true;
  emit_load(assembly, size, PREDICATE_ALWAYS);
  emit_load(assembly, start, PREDICATE_ALWAYS);

  add_address_registers(assembly, offset);
  if (site->address.number) add_to_pair(assembly, offset, wide_number(site->address.number));
  add_to_pair(assembly, last, wide_number(site->may_fall_short ? site->size - 2 : -(uint64_t)site->size));
  compare_pair(assembly, offset, ORDER_LESS | ORDER_EQUAL,
               (WideInput){input_register(last), input_register(last + 1)}, true);
  emit(assembly,
       and_compare(assembly, offset + 1, ORDER_GREATER | ORDER_EQUAL, input_register(ZERO_REGISTER)));
  give_pairs_back(assembly);
}

// Goes through the margins, until one has the access's last byte in some lane or has no size. There is no
// register for that size, so it takes the place of the distance's upper half, once that has been tested.
static void test_margins(Assembly *assembly, const StubOrder *order) {
  const Site *site = assembly->site;
  const uint32_t row = own_pair(assembly, 0), distance = own_pair(assembly, 1), size = distance + 1;
  take_pairs(assembly, 2, SPOIL_FREE_ONES);
  emit_address(assembly, row, order->room + offsetof(RoomHead, margins));

  const uint64_t next_row = new_code_end(assembly->code);
  Transfer start = global(distance, row, offsetof(BoundsRow, minus_start));
  start.is_pair = true;
  emit_load(assembly, start, PREDICATE_ALWAYS);
  add_address_registers(assembly, distance);
  add_to_pair(assembly, distance, wide_number(site->address.number + site->size - 1));
  emit_decision(assembly, encode_is_zero(assembly, distance + 1));
  emit(assembly, with_guard(encode_move(distance, input_number(UINT32_MAX)), predicate_not(own(assembly))));
  emit_load(assembly, global(size, row, offsetof(BoundsRow, size)), PREDICATE_ALWAYS);
  emit(assembly,
       encode_compare(comparing(assembly, distance, ORDER_GREATER | ORDER_EQUAL, input_register(size))));
  const size_t way_out = branch_unless_fine(assembly);

  emit(assembly, encode_add(row, row, input_number(sizeof(BoundsRow)), TRUE_PREDICATE));
  emit_decision(assembly, encode_is_zero(assembly, size));
  emit_branch(assembly, next_row, predicate_not(own(assembly)));
  aim_branch(assembly, way_out, new_code_end(assembly->code));
  give_pairs_back(assembly);
}

// The byte above the window names a block of the cluster, and all of those have the same size.
static void test_shared_size(Assembly *assembly) {
  const Site *site = assembly->site;
  const Operand *address = &site->address;
  const uint32_t end = own_pair(assembly, 0), dynamic = end + 1;
  take_pairs(assembly, 1, SPOIL_FREE_ONES);
  emit(assembly, encode_multiply(end, address->has_base ? address->base.number : ZERO_REGISTER,
                                 input_number(address->scale)));
  if (address->has_uniform)
    emit(assembly, encode_add(end, end, input_uniform(address->uniform.number), TRUE_PREDICATE));
  if (address->number)
    emit(assembly, encode_add(end, end, input_number((uint32_t)address->number), TRUE_PREDICATE));
  emit(assembly, encode_and(end, end, input_number(WINDOW_SIZE - 1)));
  emit(assembly,
       encode_add(end, end, input_number(site->size - assembly->map->static_shared_end), TRUE_PREDICATE));
  emit_load(assembly, from_constant(dynamic, dynamic_shared_offset(assembly->map->sm_version)),
            PREDICATE_ALWAYS);
  Compare fits = comparing(assembly, end, ORDER_LESS | ORDER_EQUAL, input_register(dynamic));
  fits.is_signed = true;
  emit(assembly, encode_compare(fits));
  give_pairs_back(assembly);
}

// An access touches what is watched if it starts there, or so little before that it reaches in.
static void test_watch(Assembly *assembly, const Wish *wish) {
  const Site *site = assembly->site;
  const uint32_t distance = own_pair(assembly, 0), reach = site->size - 1;
  take_pairs(assembly, 1, SPOIL_FREE_ONES);
  emit_address(assembly, distance, site->address.number - (wish->start - reach));
  add_address_registers(assembly, distance);
  compare_pair(assembly, distance, ORDER_GREATER | ORDER_EQUAL, wide_number(wish->size + reach), false);
  give_pairs_back(assembly);
}

// Returns the branch to the hold.
static size_t write_test(Assembly *assembly, const StubOrder *order, const Wish *wish) {
  const Site *site = assembly->site;
  if (wish->sieve)
    test_sieve(assembly, wish->sieve,
               order->room + offsetof(RoomHead, counts.warps) + wish->gate * sizeof(uint64_t));
  else if (wish->kind == CHECK_NAN)
    test_floats(assembly);
  else if (wish->kind == CHECK_WATCH)
    test_watch(assembly, wish);
  else if (site->address.space == SPACE_SHARED)
    test_shared_size(assembly);
  else if (site->has_margin_test)
    test_margins(assembly, order);
  else
    test_bounds(assembly, order);
  return branch_unless_fine(assembly);
}

// The hold

static Transfer at_gate(const Assembly *assembly, size_t offset) {
  Transfer transfer = global(own_pair(assembly, 1), own_pair(assembly, 0), offset);
  transfer.is_shared = true;
  return transfer;
}

// Two launches of a kernel on different streams share its table. One that finds the other's bounds there is
// let go, and that is noted.
static void test_whose_bounds(Assembly *assembly, const StubOrder *order, const Wish *wish) {
  const PointerSources *sources = &assembly->site->sources;
  const uint32_t address = own_pair(assembly, 0), sum = own_pair(assembly, 1), word = sum + 1;
  take_pairs(assembly, 2, KEEP_ALL);
  emit_address(assembly, address, row_address(order, assembly->site));
  emit_load(assembly, global(sum, address, offsetof(BoundsRow, minus_key)), PREDICATE_ALWAYS);
  for (size_t at = 0; at < sources->count; at++) {
    emit_load(assembly, from_constant(word, assembly->map->parameters_start + sources->offsets[at]),
              PREDICATE_ALWAYS);
    emit(assembly, encode_add(sum, sum, input_register(word), TRUE_PREDICATE));
  }
  emit_decision(assembly, encode_is_zero(assembly, sum));
  emit_address(assembly, address, order->gates);
  emit_store(assembly, at_gate(assembly, offsetof(Gates, has_missed) + wish->gate * sizeof(uint32_t)),
             predicate_not(own(assembly)));
  give_pairs_back(assembly);
}

static void find_block_key(Assembly *assembly, uint32_t key, uint32_t spare) {
  static const uint32_t factors[] = {1, KEY_OF_ROW, KEY_OF_LAYER};
  for (uint32_t axis = 0; axis < COUNT_OF(factors); axis++) {
    emit_transfer(assembly, encode_special(spare, SPECIAL_BLOCK_X + axis), true);
    emit(assembly, encode_multiply(spare, spare, input_number(factors[axis])));
    emit(assembly, encode_add(key, axis ? key : ZERO_REGISTER, input_register(spare), TRUE_PREDICATE));
  }
}

// The predicate stays set only if the word of the gates differs from the register.
static void stay_unless_equal(Assembly *assembly, size_t offset, uint32_t other) {
  emit_load(assembly, at_gate(assembly, offset), own(assembly));
  emit_decision(assembly, and_compare(assembly, own_pair(assembly, 1), ORDER_LESS | ORDER_GREATER,
                                      input_register(other)));
}

// The warp sleeps with all its registers as they were, and borrows some anew for each look at the gate, since
// the user may have changed them. gputui lets one warp go by clearing the predicate in any of its lanes.
static void write_hold(Assembly *assembly, const StubOrder *order, const Wish *wish, uint64_t way_back) {
  const uint32_t sm_version = assembly->map->sm_version, seen = own_pair(assembly, 1), mine = seen + 1;
  const size_t gate = wish->gate * sizeof(uint32_t);
  if (wish->kind == CHECK_OVERRUN && assembly->site->sources.count)
    test_whose_bounds(assembly, order, wish);
  else
    emit_decision(assembly, set_own_predicate(assembly));

  const uint64_t look = new_code_end(assembly->code);
  take_pairs(assembly, 2, KEEP_ALL);
  emit_address(assembly, own_pair(assembly, 0), order->gates);
  find_block_key(assembly, mine, seen);
  stay_unless_equal(assembly, offsetof(Gates, moving_block), mine);
  emit_load(assembly, from_constant(mine, launch_number_offset(sm_version)), PREDICATE_ALWAYS);
  stay_unless_equal(assembly, offsetof(Gates, passed_launch) + gate, mine);
  stay_unless_equal(assembly, offsetof(Gates, is_open) + gate, ZERO_REGISTER);
  emit_decision(assembly, encode_vote_all(own_predicate(assembly)));
  emit_store(assembly, at_gate(assembly, offsetof(Gates, bell)), own(assembly));
  give_pairs_back(assembly);
  emit_branch(assembly, way_back, predicate_not(own(assembly)));

  assembly->phase = DETOUR_HOLDING;
  emit(assembly, encode_sleep(SLEEP_NS, sm_version));
  emit_branch(assembly, look, PREDICATE_ALWAYS);
}

static void write_printing(Assembly *assembly, const StubOrder *order, const Wish *wish, uint64_t way_back) {
  write_line(assembly, &(LineOrder){.sieve = wish->sieve,
                                    .capture = wish->capture,
                                    .gate = wish->gate,
                                    .gates = order->gates,
                                    .pages = order->pages,
                                    .room = order->room});
  emit_branch(assembly, way_back, PREDICATE_ALWAYS);
}

// The whole

static bool applies(const StubOrder *order, const Site *site, const Wish *wish) {
  if (wish->sieve) return true;
  if (wish->kind == CHECK_OVERRUN && site->has_margin_test) return order->tests_margins;
  const bool needs_row = wish->kind == CHECK_OVERRUN && site->address.space != SPACE_SHARED;
  return site->has_check[wish->kind] &&
         (!needs_row || find_bounds_row(order->rows, order->row_count, &site->sources) < order->row_count);
}

static Assembly assembly_for(const StubOrder *order, NewCode *code, size_t position) {
  const Site *site = &order->map->sites.items[position];
  return (Assembly){.code = code, .map = order->map, .site = site, .site_pc = order->pc + site->offset};
}

static SitePatch write_stub(const StubOrder *order, NewCode *code, size_t position, PendingHolds *holds) {
  Assembly assembly = assembly_for(order, code, position);
  const Wish *const end = order->wishes + order->wish_count;
  const Wish *first = order->wishes;
  while (first < end && !applies(order, assembly.site, first)) first++;
  if (first == end) return (SitePatch){0};

  const uint64_t start = new_code_end(code);
  take_predicate(&assembly);
  for (const Wish *wish = first; wish < end; wish++)
    if (applies(order, assembly.site, wish))
      VEC_PUSH(*holds,
               (PendingHold){.site = position, .branch = write_test(&assembly, order, wish), .wish = wish});
  give_predicate_back(&assembly);
  assembly.phase = DETOUR_AT_INSTRUCTION;
  emit_original(&assembly);
  assembly.phase = DETOUR_RETURNING;
  emit_branch(&assembly, assembly.site_pc + INSTRUCTION_SIZE, PREDICATE_ALWAYS);
  return (SitePatch){.branch = branch_from_site(order->map, assembly.site, assembly.site_pc, start),
                     .spoilt = assembly.spoilt};
}

void stubs_write(const StubOrder *order, NewCode *code, SitePatch *patches) {
  AUTO_FREE PendingHolds holds = {0};
  for (size_t at = 0; at < order->map->sites.count; at++) patches[at] = write_stub(order, code, at, &holds);
  VEC_EACH (hold, holds) {
    Assembly assembly = assembly_for(order, code, hold->site);
    aim_branch(&assembly, hold->branch, new_code_end(code));
    const uint64_t way_back = code->start + (hold->branch + 1) * INSTRUCTION_SIZE;
    if (hold->wish->capture)
      write_printing(&assembly, order, hold->wish, way_back);
    else
      write_hold(&assembly, order, hold->wish, way_back);
  }
}
