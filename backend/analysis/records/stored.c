#include "backend/analysis/records/stored.h"

#include <errno.h>
#include <jansson.h>

#include "backend/base/file.h"

#define MAGIC "gputui-notes"

typedef struct {
  uint64_t size;
  uint32_t version;
  char magic[sizeof MAGIC - 1];
} Footer;

// Paths and symbols need not be UTF-8, which JSON must be.
static json_t *pack_text(const char *text) {
  AUTO_FREE Text printable = {0};
  if (text) text_add_printable(&printable, text);
  return text ? json_string(text_string(&printable)) : json_null();
}

static json_t *pack_bytes(Bytes bytes) {
  json_t *list = json_array();
  for (size_t at = 0; at < bytes.size; at++) json_array_append_new(list, json_integer(bytes.data[at]));
  return list;
}

static json_t *pack_event(RecordedEvent event) {
  return json_pack("[IIi]", (json_int_t)event.serial, event.stack ? (json_int_t)event.stack->number : -1,
                   event.caller);
}

static json_t *pack_stack(const RecordedStack *stack) {
  json_t *frames = json_array();
  for (const HostFrame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
    json_array_append_new(
        frames, json_pack("{sososIsosIsbsb}", "function", pack_text(frame->function), "file",
                          pack_text(frame->place.file), "line", (json_int_t)frame->place.line, "library",
                          pack_text(frame->library), "pc", (json_int_t)frame->pc, "python", frame->is_python,
                          "inlined", frame->inlined));
  return frames;
}

static json_t *pack_dim3(Dim3 size) {
  return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

static json_t *pack_launch(const RecordedLaunch *launch, const Strings *symbols) {
  const bool keeps_parameters = launch->symbol && strings_find(symbols, launch->symbol) < symbols->count;
  return json_pack("{sosisosososIsIso}", "event", pack_event(launch->event), "kind", launch->kind, "symbol",
                   pack_text(launch->symbol), "grid", pack_dim3(launch->grid_dim), "block",
                   pack_dim3(launch->block_dim), "shared", (json_int_t)launch->shared_size, "stream",
                   (json_int_t)launch->stream, "parameters",
                   pack_bytes(keeps_parameters ? launch->parameters : (Bytes){0}));
}

// Its type, and then each dimension's size and stride.
static json_t *pack_tensor(const Tensor *tensor) {
  json_t *list = tensor ? json_pack("[i]", tensor->logged_type) : NULL;
  for (size_t at = 0; tensor && at < tensor->rank; at++) {
    json_array_append_new(list, json_integer((json_int_t)tensor->shape[at]));
    json_array_append_new(list, json_integer((json_int_t)tensor->strides[at]));
  }
  return list;
}

static json_t *pack_buffer(const RecordedBuffer *buffer) {
  return json_pack("{sososIsIsiso*}", "made", pack_event(buffer->made), "freed", pack_event(buffer->freed),
                   "address", (json_int_t)buffer->address, "size", (json_int_t)buffer->size, "kind",
                   buffer->kind, "tensor", pack_tensor(buffer->tensor));
}

static json_t *pack_records(const Records *records, const Strings *symbols) {
  json_t *stacks = json_array(), *launches = json_array(), *buffers = json_array();
  VEC_EACH (stack, records->stacks) json_array_append_new(stacks, pack_stack(*stack));
  VEC_EACH (launch, records->launches) json_array_append_new(launches, pack_launch(launch, symbols));
  VEC_EACH (buffer, records->buffers) json_array_append_new(buffers, pack_buffer(buffer));
  const RecordLosses lost = records->lost;
  return json_pack("{sososos[IIII]sosososbsI}", "stacks", stacks, "launches", launches, "buffers", buffers,
                   "lost", (json_int_t)lost.launches, (json_int_t)lost.captures, (json_int_t)lost.frees,
                   (json_int_t)lost.others, "tensors", pack_text(records->tensor_list), "tensor_problem",
                   pack_text(records->tensor_problem), "rank",
                   records->has_rank ? json_integer(records->rank) : json_null(), "first_to_fault",
                   records->is_first_to_fault, "time_ms", (json_int_t)records->time_ms);
}

// The checks are needed as soon as a dump is opened. They come first, so that the rest need not be parsed.
bool records_store(const Records *records, const Strings *symbols, json_t *checks, int file, Error *error) {
  json_auto_t *packed = json_pack("{so*}", "checks", checks);
  json_object_update_new(packed, pack_records(records, symbols));
  AUTO_FREE char *text = json_dumps(packed, JSON_COMPACT);
  const Footer footer = {.size = text ? strlen(text) : 0, .version = STORED_RECORDS_VERSION, .magic = MAGIC};
  return (write_all(file, text, footer.size) && write_all(file, &footer, sizeof footer)) ||
         FAIL(error, "Cannot write the dump: %s.", strerror(errno));
}

// What is missing, or of another type, reads as 0 or NULL.
static uint64_t number_in(const json_t *object, const char *key) {
  return (uint64_t)json_integer_value(json_object_get(object, key));
}
static uint64_t number_at(const json_t *list, size_t at) {
  return (uint64_t)json_integer_value(json_array_get(list, at));
}

static const char *text_in(Records *records, const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  AUTO_FREE Text printable = {0};
  if (text) text_add_printable(&printable, text);
  return text ? arena_strdup(records->arena, text_string(&printable)) : NULL;
}

static Dim3 dim3_in(const json_t *object, const char *key) {
  const json_t *list = json_object_get(object, key);
  return (Dim3){(uint32_t)number_at(list, 0), (uint32_t)number_at(list, 1), (uint32_t)number_at(list, 2)};
}

static RecordedEvent event_in(const Records *records, const json_t *object, const char *key) {
  const json_t *list = json_object_get(object, key);
  const uint64_t stack = number_at(list, 1);
  return (RecordedEvent){.serial = number_at(list, 0),
                         .stack = list && stack < records->stacks.count ? records->stacks.items[stack] : NULL,
                         .caller = (CallerKind)MIN(number_at(list, 2), CALLER_ELSEWHERE)};
}

static void load_stack(Records *records, const json_t *list) {
  AUTO_FREE HostFrames frames = {0};
  size_t at;
  const json_t *frame;
  json_array_foreach (list, at, frame) {
    VEC_PUSH(frames,
             (HostFrame){.pc = number_in(frame, "pc"),
                         .function = text_in(records, frame, "function"),
                         .library = text_in(records, frame, "library"),
                         .place = {text_in(records, frame, "file"), (uint32_t)number_in(frame, "line")},
                         .inlined = json_is_true(json_object_get(frame, "inlined")),
                         .is_python = json_is_true(json_object_get(frame, "python"))});
  }
  records_add_stack(records, &frames);
}

static void load_launch(Records *records, const json_t *launch) {
  const json_t *list = json_object_get(launch, "parameters");
  uint8_t *parameters = ARENA_NEW(records->arena, uint8_t, json_array_size(list));
  for (size_t at = 0; at < json_array_size(list); at++) parameters[at] = (uint8_t)number_at(list, at);
  VEC_PUSH(records->launches,
           (RecordedLaunch){.event = event_in(records, launch, "event"),
                            .kind = (LaunchKind)MIN(number_in(launch, "kind"), LAUNCH_CAPTURED),
                            .symbol = text_in(records, launch, "symbol"),
                            .grid_dim = dim3_in(launch, "grid"),
                            .block_dim = dim3_in(launch, "block"),
                            .shared_size = (uint32_t)number_in(launch, "shared"),
                            .stream = number_in(launch, "stream"),
                            .parameters = {parameters, json_array_size(list)}});
}

static const Tensor *tensor_in(Records *records, const json_t *buffer) {
  const json_t *list = json_object_get(buffer, "tensor");
  LoggedTensor logged = {.type = (uint32_t)number_at(list, 0), .rank = (uint32_t)(json_array_size(list) / 2)};
  for (size_t at = 0; at < MIN(logged.rank, LOGGED_RANK); at++) {
    logged.shape[at] = number_at(list, 1 + 2 * at);
    logged.strides[at] = number_at(list, 2 + 2 * at);
  }
  return list ? records_keep_tensor(records, number_in(buffer, "address"), &logged) : NULL;
}

static void load_buffer(Records *records, const json_t *buffer) {
  VEC_PUSH(records->buffers,
           (RecordedBuffer){.made = event_in(records, buffer, "made"),
                            .freed = event_in(records, buffer, "freed"),
                            .address = number_in(buffer, "address"),
                            .size = number_in(buffer, "size"),
                            .kind = (BufferKind)MIN(number_in(buffer, "kind"), BUFFER_OF_PYTORCH),
                            .tensor = tensor_in(records, buffer)});
}

static void load_each(Records *records, const json_t *all, const char *key,
                      void (*load)(Records *, const json_t *)) {
  const json_t *list = json_object_get(all, key);
  for (size_t at = 0; at < json_array_size(list); at++) load(records, json_array_get(list, at));
}

static Records *unpack_records(const json_t *all) {
  Records *records = records_create();
  load_each(records, all, "stacks", load_stack);
  load_each(records, all, "launches", load_launch);
  load_each(records, all, "buffers", load_buffer);
  records_sort(records);
  const json_t *lost = json_object_get(all, "lost");
  records->lost =
      (RecordLosses){number_at(lost, 0), number_at(lost, 1), number_at(lost, 2), number_at(lost, 3)};
  const char *tensors = json_string_value(json_object_get(all, "tensors"));
  if (tensors) records_set_tensors(records, tensors);
  records->tensor_problem = text_in(records, all, "tensor_problem");
  records->has_rank = json_is_integer(json_object_get(all, "rank"));
  records->rank = (uint32_t)number_in(all, "rank");
  records->is_first_to_fault = json_is_true(json_object_get(all, "first_to_fault"));
  records->time_ms = number_in(all, "time_ms");
  return records;
}

// Returns false if the dump has no footer. `text` is empty if that makes no sense.
static bool find_notes(Bytes dump, Footer *footer, Bytes *text) {
  if (dump.size < sizeof *footer || !bytes_copy(dump, dump.size - sizeof *footer, footer, sizeof *footer) ||
      memcmp(footer->magic, MAGIC, sizeof footer->magic) != 0)
    return false;
  *text = bytes_slice(dump, dump.size - sizeof *footer - footer->size, footer->size);
  return true;
}

json_t *records_load_checks(Bytes dump) {
  static const char start[] = "{\"checks\":";
  const size_t length = strlen(start);
  Footer footer;
  Bytes text;
  if (!find_notes(dump, &footer, &text) || footer.version != STORED_RECORDS_VERSION || text.size < length ||
      memcmp(text.data, start, length) != 0)
    return NULL;
  return json_loadb((const char *)text.data + length, text.size - length, JSON_DISABLE_EOF_CHECK, NULL);
}

Records *records_load(Bytes dump, Error *error) {
  Footer footer;
  Bytes text;
  *error->message = '\0';
  if (!find_notes(dump, &footer, &text)) return NULL;
  if (footer.version != STORED_RECORDS_VERSION)
    return FAIL_NULL(error, "the dump has them in format %u, and this gputui reads only %d", footer.version,
                     STORED_RECORDS_VERSION);
  json_auto_t *all = text.data ? json_loadb((const char *)text.data, text.size, 0, NULL) : NULL;
  return json_is_object(all) ? unpack_records(all) : FAIL_NULL(error, "that part of the dump is damaged");
}
