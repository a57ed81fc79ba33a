#include "backend/checks/line_writer.h"

#include "backend/checks/sieve_test.h"

// The site's two pairs. `value` and `page` are stored together, and `value` is first a ticket.
typedef struct {
  Assembly *assembly;
  const LineOrder *order;
  uint32_t address, value, page;
  Predicate own;
} LineWriter;

#define NO_TICKET UINT32_MAX

static void emit_if_own(const LineWriter *writer, Encoding bits) {
  emit(writer->assembly, with_guard(bits, writer->own));
}

static void choose_by_ticket(const LineWriter *writer, uint32_t least) {
  Compare compare =
      comparing(writer->assembly, writer->value, ORDER_GREATER | ORDER_EQUAL, input_number(least));
  compare.is_signed = true;
  emit_decision(writer->assembly, encode_compare(compare));
}

static Transfer at_address(const LineWriter *writer, size_t offset) {
  return (Transfer){
      .space = SPACE_GLOBAL, .data = writer->value, .base = writer->address, .offset = (int32_t)offset};
}

// A full page's count is put back, so that no number of dropped lines can make it wrap around. It leaves the
// predicate set in the lanes that have found the page full.
static void take_ticket(const LineWriter *writer) {
  Assembly *assembly = writer->assembly;
  const Transfer count = at_address(writer, 0);
  emit_address(assembly, writer->address, writer->order->room + offsetof(RoomHead, tickets));
  emit(assembly, encode_advance(writer->address, writer->page, sizeof(uint32_t)));
  emit_if_own(writer, encode_move(writer->value, input_number(1)));
  emit_transfer(assembly, with_guard(encode_fetch_and_add(count, assembly->map->sm_version), writer->own),
                true);
  choose_by_ticket(writer, LINES_OF_PAGE);
  emit_if_own(writer, encode_move(writer->value, input_number(LINES_OF_PAGE)));
  emit_store(assembly, count, writer->own);
}

static void count_dropped(const LineWriter *writer) {
  Assembly *assembly = writer->assembly;
  emit_address(
      assembly, writer->address,
      writer->order->room + offsetof(RoomHead, counts.dropped) + writer->order->gate * sizeof(uint64_t));
  emit_if_own(writer, encode_move(writer->value, input_number(1)));
  emit_if_own(writer, encode_move(writer->page, input_number(0)));
  const Encoding adds = encode_accumulate(writer->address, writer->value, assembly->map->sm_version);
  emit_transfer(assembly, with_guard(adds, writer->own), false);
  emit_if_own(writer, encode_move(writer->value, input_number(NO_TICKET)));
}

// It leaves the predicate set in the lanes that have a line, and its address in theirs.
static void claim_line(const LineWriter *writer) {
  Assembly *assembly = writer->assembly;
  Transfer page = at_address(writer, offsetof(Gates, page));
  page.data = writer->page;
  page.is_shared = true;
  emit(assembly, encode_move(writer->value, input_number(NO_TICKET)));
  emit(assembly, with_guard(encode_move(writer->value, input_number(0)), predicate_not(writer->own)));
  choose_by_ticket(writer, 0);
  emit_address(assembly, writer->address, writer->order->gates);
  emit_load(assembly, page, PREDICATE_ALWAYS);

  take_ticket(writer);
  emit_if_own(writer, encode_add(writer->page, writer->page, input_number(1), TRUE_PREDICATE));
  take_ticket(writer);
  count_dropped(writer);
  choose_by_ticket(writer, 0);

  emit(assembly, encode_and(writer->address, writer->page, input_number(1)));
  emit(assembly, encode_multiply(writer->address, writer->address, input_number(LINES_OF_PAGE)));
  emit(assembly, encode_add(writer->value, writer->value, input_register(writer->address), TRUE_PREDICATE));
  emit_address(assembly, writer->address, writer->order->pages);
  emit(assembly, encode_advance(writer->address, writer->value, sizeof(StampedLine)));
}

static void store_word(const LineWriter *writer, size_t position, SieveStep step) {
  Transfer stamped = at_address(writer, position * sizeof(StampedWord));
  stamped.is_pair = stamped.is_shared = true;
  await_transfers(writer->assembly);
  sieve_push(writer->assembly, step, writer->value);
  await_transfers(writer->assembly);
  emit_store(writer->assembly, stamped, writer->own);
}

void write_line(Assembly *assembly, const LineOrder *order) {
  const Capture *capture = order->capture;
  const LineWriter writer = {.assembly = assembly,
                             .order = order,
                             .address = own_pair(assembly, 0),
                             .value = own_pair(assembly, 1),
                             .page = own_pair(assembly, 1) + 1,
                             .own.number = own_predicate(assembly)};
  take_pairs(assembly, SCRATCH_PAIRS, KEEP_ALL);
  sieve_run(assembly, order->sieve);
  claim_line(&writer);
  const uint32_t length = (uint32_t)capture->count + 1;
  store_word(&writer, 0, (SieveStep){SIEVE_NUMBER, order->gate | length << LINE_LENGTH_SHIFT});
  for (size_t at = 0; at < capture->count; at++) store_word(&writer, at + 1, capture->steps[at]);
  give_pairs_back(assembly);
}
