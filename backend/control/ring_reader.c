#include "backend/control/ring_reader.h"

#include "backend/analysis/records/call_site.h"
#include "backend/target/host/python/code.h"

enum { LOST_STACK = INT32_MAX };

typedef struct {
  const RingAccess *ring;
  HostView *view;
  const Sources *sources;
  Records *records;
  Arena *scratch;
  // Each entry of the log is read once. The index leads from its place into the array for its kind.
  Index stack_index, name_index, code_index, tensor_index;
  VEC(const char *) names;
  VEC(PythonCode) codes;
  VEC(Bytes) tensors;
} RingReader;

static Bytes read_entry(const RingReader *reader, LogPlace place, LogKind wanted) {
  LogKind kind = wanted;
  const Bytes bytes = ring_log_entry(reader->ring, place, reader->scratch, &kind);
  return kind == wanted ? bytes : (Bytes){0};
}

static const char *name_at(RingReader *reader, LogPlace place) {
  size_t at = reader->names.count;
  if (!index_find(&reader->name_index, place, &at) || !reader->names.items) {
    const char *name = bytes_string(read_entry(reader, place, LOG_NAME), 0);
    index_put(&reader->name_index, place, at);
    VEC_PUSH(reader->names, arena_strdup(reader->records->arena, name));
  }
  return reader->names.items[at];
}

// It has no name if it is lost.
static PythonCode decode_code(Bytes entry, Arena *arena) {
  LoggedCode logged;
  if (!bytes_copy(entry, 0, &logged, sizeof logged) || logged.minor < OLDEST_PYTHON ||
      logged.minor > NEWEST_PYTHON)
    return (PythonCode){0};
  Reader parts = {.bytes = entry, .at = sizeof logged};
  const Bytes name = read_bytes(&parts, logged.name.size), file = read_bytes(&parts, logged.file.size),
              table = read_bytes(&parts, logged.table_size);
  if (parts.failed) return (PythonCode){0};
  return (PythonCode){.name = python_text(name, logged.name.width, arena),
                      .file = python_text(file, logged.file.width, arena),
                      .first_line = logged.first_line,
                      .lines = python_lines_decode(logged.minor, table, logged.first_line)};
}

static const PythonCode *code_at(RingReader *reader, LogPlace place) {
  size_t at = reader->codes.count;
  if (!index_find(&reader->code_index, place, &at)) {
    index_put(&reader->code_index, place, at);
    VEC_PUSH(reader->codes, decode_code(read_entry(reader, place, LOG_CODE), reader->records->arena));
  }
  return &reader->codes.items[at];
}

// A frame that is left out might be the user's, and its caller's line would then be given in its place.
static bool add_python_frames(RingReader *reader, Bytes entry, HostFrames *frames) {
  LoggedFrame logged;
  for (size_t at = 0; at < RING_FRAMES && bytes_copy(entry, at * sizeof logged, &logged, sizeof logged);
       at++) {
    const PythonCode *code = code_at(reader, logged.code);
    if (!code->name || !code->file) return false;
    uint32_t line = (uint32_t)MAX(code->first_line, 0);
    if (logged.offset >= 0 && !python_lines_find(&code->lines, (uint64_t)logged.offset, &line)) return false;
    VEC_PUSH(
        *frames,
        (HostFrame){.function = code->name, .place = {line ? code->file : NULL, line}, .is_python = true});
  }
  return true;
}

static HostFrames native_frames(RingReader *reader, Bytes entry) {
  HostTrace trace = {.process = reader->ring->process};
  uint64_t address;
  for (size_t at = 0; at < RING_FRAMES && bytes_copy(entry, at * sizeof address, &address, sizeof address);
       at++)
    VEC_PUSH(trace.pcs, address - 1);
  HostFrames frames = host_view_callers_of_cuda(reader->view, trace);
  arena_hold(reader->records->arena, reader->view->arena);
  return frames;
}

static const RecordedStack *read_stack(RingReader *reader, LogPlace place) {
  LogKind kind = LOG_NAME;
  const Bytes entry = ring_log_entry(reader->ring, place, reader->scratch, &kind);
  AUTO_FREE HostFrames frames = kind == LOG_NATIVE_STACK ? native_frames(reader, entry) : (HostFrames){0};
  if (kind == LOG_PYTHON_STACK && !add_python_frames(reader, entry, &frames)) return NULL;
  return frames.count ? records_add_stack(reader->records, &frames) : NULL;
}

static const RecordedStack *stack_at(RingReader *reader, LogPlace place) {
  const Records *records = reader->records;
  size_t number;
  if (!index_find(&reader->stack_index, place, &number)) {
    const RecordedStack *stack = read_stack(reader, place);
    number = stack ? stack->number : LOST_STACK;
    index_put(&reader->stack_index, place, number);
  }
  return number < records->stacks.count ? records->stacks.items[number] : NULL;
}

static bool has_own_frame(const Sources *sources, const RecordedStack *stack) {
  for (size_t at = 0; at < stack->count; at++)
    if (recorded_frame_is_own(sources, &stack->frames[at])) return true;
  return false;
}

static RecordedEvent read_event(RingReader *reader, RingEvent event) {
  const RecordedStack *stack = stack_at(reader, event.stack);
  if (stack && event.backward_stack && !has_own_frame(reader->sources, stack))
    return (RecordedEvent){event.serial, stack_at(reader, event.backward_stack), CALLER_OF_BACKWARD};
  return (RecordedEvent){event.serial, stack, MIN(event.caller, CALLER_ELSEWHERE)};
}

// Returns how many have been overwritten.
static uint64_t read_launches(RingReader *reader, size_t offset, uint64_t total, size_t room) {
  const size_t count = MIN(total, room);
  RingLaunch *all = ARENA_NEW(reader->records->arena, RingLaunch, count);
  if (!ring_read(reader->ring, offset, all, count * sizeof *all)) return total;
  for (const RingLaunch *each = all; each < all + count; each++) {
    if (!each->event.serial || each->kind > LAUNCH_CAPTURED || each->parameter_size > RING_PARAMETER_BYTES)
      continue;
    const RecordedLaunch launch = {.event = read_event(reader, each->event),
                                   .kind = each->kind,
                                   .symbol = name_at(reader, each->name),
                                   .grid_dim = {each->grid[0], each->grid[1], each->grid[2]},
                                   .block_dim = {each->block[0], each->block[1], each->block[2]},
                                   .shared_size = each->shared_size,
                                   .stream = each->stream,
                                   .parameters = {each->parameters, each->parameter_size}};
    VEC_PUSH(reader->records->launches, launch);
  }
  return total - count;
}

static const Tensor *tensor_of(RingReader *reader, const RingBuffer *buffer) {
  size_t at = reader->tensors.count;
  if (!index_find(&reader->tensor_index, buffer->tensor, &at) || !reader->tensors.items) {
    index_put(&reader->tensor_index, buffer->tensor, at);
    VEC_PUSH(reader->tensors, read_entry(reader, buffer->tensor, LOG_TENSOR));
  }
  LoggedTensor logged;
  const bool is_kept = bytes_copy(reader->tensors.items[at], 0, &logged, sizeof logged);
  return is_kept ? records_keep_tensor(reader->records, buffer->address, &logged) : NULL;
}

static uint64_t read_buffers(RingReader *reader, size_t offset, uint64_t total, size_t room, bool are_freed) {
  const size_t count = MIN(total, room);
  AUTO_FREE RingBuffer *all = xcalloc(count + 1, sizeof *all);
  if (!ring_read(reader->ring, offset, all, count * sizeof *all)) return total;
  for (const RingBuffer *each = all; each < all + count; each++) {
    if (!each->made.serial || (are_freed && !each->freed.serial) || each->kind >= BUFFER_KIND_COUNT) continue;
    const RecordedBuffer buffer = {.made = read_event(reader, each->made),
                                   .freed = are_freed ? read_event(reader, each->freed) : (RecordedEvent){0},
                                   .address = each->address,
                                   .size = each->size,
                                   .kind = each->kind,
                                   .tensor = tensor_of(reader, each)};
    VEC_PUSH(reader->records->buffers, buffer);
  }
  return total - count;
}

Records *ring_reader_read(const RingAccess *ring, HostView *view, const Sources *sources) {
  AUTO_ARENA Arena *scratch = arena_create();
  RingReader reader = {
      .ring = ring, .view = view, .sources = sources, .records = records_create(), .scratch = scratch};
  const RingHeader *header = &ring->header;
  RecordLosses *lost = &reader.records->lost;
  lost->launches = read_launches(&reader, offsetof(Ring, launches), header->launch_count, RING_LAUNCHES);
  lost->captures = read_launches(&reader, offsetof(Ring, captures), header->capture_count, RING_CAPTURES);
  lost->others = header->left_out +
                 read_buffers(&reader, offsetof(Ring, buffers), header->buffer_slots, RING_BUFFERS, false);
  for (FreeRing which = 0; which < FREE_RING_COUNT; which++)
    lost->frees += read_buffers(&reader, offsetof(Ring, frees) + which * sizeof(RingBuffer) * RING_FREES,
                                header->free_counts[which], RING_FREES, true);
  records_sort(reader.records);

  VEC_EACH (code, reader.codes) VEC_FREE(code->lines);
  VEC_FREE(reader.codes);
  VEC_FREE(reader.names);
  VEC_FREE(reader.tensors);
  index_free(&reader.tensor_index);
  index_free(&reader.code_index);
  index_free(&reader.name_index);
  index_free(&reader.stack_index);
  return reader.records;
}
