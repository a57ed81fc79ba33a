// Takes the calling thread's Python frames. They stand still while it is in the driver, with or without the
// GIL, and they keep their code alive.
#include <stdatomic.h>

#include "backend/agent/agent.h"
#include "backend/target/host/python/layout.h"

typedef enum { PYTHON_UNSOUGHT, PYTHON_UNUSABLE, PYTHON_USABLE } Finding;

typedef struct {
  PythonLayout layout;
  uint64_t code_type;
  uint64_t (*thread_state)(void);
  int (*is_finalising)(void);
} Interpreter;

static Interpreter python;

static const uint8_t *bytes_at(uint64_t address) {
  return (const uint8_t *)address;  // NOLINT(*-int-to-ptr)
}

// layout.c reads through these two. Here the memory is the process's own.
void peek_bytes(Peek *peek, uint64_t address, void *bytes, size_t size) {
  (void)peek;
  memcpy(bytes, bytes_at(address), size);
}

uint64_t peek_word(Peek *peek, uint64_t address) {
  uint64_t word;
  peek_bytes(peek, address, &word, sizeof word);
  return word;
}

static uint64_t word_at(uint64_t address) { return peek_word(NULL, address); }
static uint64_t field(uint64_t record, PythonField which) {
  return word_at(record + python.layout.at[which]);
}

static int32_t int_field(uint64_t record, PythonField which) {
  int32_t number;
  peek_bytes(NULL, record + python.layout.at[which], &number, sizeof number);
  return number;
}

// 0 for one whose layout is not known.
static unsigned minor_version(void) {
  const uint32_t *version = find_global_symbol("Py_Version");
  if (version) return python_is_final(*version) && *version >> 24 == 3 ? *version >> 16 & 0xff : 0;
  if (find_global_symbol(FIRST_IN_PYTHON_3_10)) return 10;
  return find_global_symbol(FIRST_IN_PYTHON_3_9) ? 9 : 0;
}

static bool find_python(Interpreter *found) {
  const uint64_t runtime = (uintptr_t)find_global_symbol("_PyRuntime");
  if (!runtime || python_layout_read(&(Peek){0}, runtime, minor_version(), &found->layout) != LAYOUT_KNOWN)
    return false;
  found->code_type = (uintptr_t)find_global_symbol("PyCode_Type");
  found->thread_state = find_global_symbol("PyGILState_GetThisThreadState");
  found->is_finalising =
      find_global_symbol(found->layout.minor >= 13 ? "Py_IsFinalizing" : "_Py_IsFinalizing");
  return found->code_type && found->thread_state && found->is_finalising;
}

// Threads that come here together all find the same.
bool python_is_readable(void) {
  static _Atomic Finding finding;
  if (finding == PYTHON_UNSOUGHT) {
    Interpreter found;
    const bool is_usable = find_python(&found);
    if (is_usable) python = found;
    finding = is_usable ? PYTHON_USABLE : PYTHON_UNUSABLE;
  }
  return finding == PYTHON_USABLE;
}

typedef struct {
  uint64_t characters;
  LoggedString shape;
} String;

static String string_at(uint64_t object) {
  const unsigned state = *bytes_at(object + STRING_STATE);
  const uint32_t width = state >> STRING_WIDTH_SHIFT & STRING_WIDTH_MASK;
  uint64_t characters =
      object + python.layout.at[state & STRING_IS_ASCII ? STRING_ASCII_HEADER : STRING_WIDE_HEADER];
  if (!(state & STRING_IS_COMPACT)) characters = word_at(characters);
  return (String){characters, {.size = (uint32_t)word_at(object + STRING_LENGTH) * width, .width = width}};
}

// Its size, and its first and last words.
static uint64_t mix_ends(uint64_t key, uint64_t start, uint64_t size) {
  if (size >= sizeof key) return mix(mix(key + size, word_at(start)), word_at(start + size - sizeof key));
  for (uint64_t at = 0; at < size; at++) key = mix(key, *bytes_at(start + at));
  return key;
}

// All of a line table would take too long for every frame of every launch, so only a short one, as generated
// code has, counts whole.
static uint64_t key_of_contents(uint64_t code) {
  enum { SHORT_TABLE = 64 };
  const uint64_t table = field(code, CODE_LINES), size = word_at(table + BYTES_SIZE);
  const String file = string_at(field(code, CODE_FILE));
  uint64_t key = mix(code ^ field(code, CODE_NAME) << 16, table + (uint64_t)int_field(code, CODE_FIRST_LINE));
  key = mix_ends(key, file.characters, file.shape.size);
  for (uint64_t at = sizeof key; size <= SHORT_TABLE && at + sizeof key < size; at += sizeof key)
    key = mix(key, word_at(table + BYTES_DATA + at));
  return mix_ends(key, table + BYTES_DATA, size);
}

// Generated code comes and goes, and a new object often lies where an old one did. From 3.12 on a serial
// tells them apart, which spares reading the file's name and the line table, far away in memory.
static uint64_t code_key(uint64_t code) {
  const uint32_t serial = python.layout.at[CODE_SERIAL] ? (uint32_t)int_field(code, CODE_SERIAL) : 0;
  return serial ? mix(mix(LOG_CODE, code), serial) : key_of_contents(code);
}

// False for a frame that Python's own tracebacks leave out.
static bool read_call(uint64_t frame, PythonCall *call) {
  const PythonLayout *layout = &python.layout;
  const uint8_t owner = layout->minor >= 11 ? *bytes_at(frame + layout->at[FRAME_OWNER]) : 0;
  if (owner >= OWNED_BY_ACTIVATION) return false;
  call->code = field(frame, FRAME_CODE) & ~(uint64_t)CODE_TAG_BITS;
  if (!call->code || word_at(call->code + OBJECT_TYPE) != python.code_type) return false;
  if (layout->minor < 11) {
    call->offset = (int64_t)int_field(frame, FRAME_POSITION) * (layout->minor == 9 ? 1 : INSTRUCTION_BYTES);
    return true;
  }
  call->offset = (int64_t)(field(frame, FRAME_POSITION) - call->code - layout->at[CODE_BYTECODE]);
  return owner == OWNED_BY_GENERATOR ||
         call->offset / INSTRUCTION_BYTES >= int_field(call->code, CODE_PROLOGUE);
}

static uint64_t innermost_frame(void) {
  // An interpreter that is ending frees the frames of its other threads.
  const uint64_t thread = python.is_finalising() ? 0 : python.thread_state();
  if (!thread) return 0;
  if (python.layout.at[THREAD_FRAME]) return field(thread, THREAD_FRAME);
  return field(field(thread, THREAD_ACTIVATION), ACTIVATION_FRAME);
}

void python_walk(PythonCalls *stack) {
  stack->count = 0;
  stack->key = LOG_PYTHON_STACK;
  for (uint64_t frame = innermost_frame(); frame && stack->count < RING_FRAMES;
       frame = field(frame, FRAME_CALLER)) {
    PythonCall *call = &stack->calls[stack->count];
    if (!read_call(frame, call)) continue;
    call->key = code_key(call->code);
    stack->key = mix(stack->key + (uint64_t)call->offset, call->key);
    stack->count++;
  }
}

static uint8_t *put(uint8_t *room, const void *bytes, size_t size) {
  memcpy(room, bytes, size);
  return room + size;
}

static LogPlace log_code(Recorder *recorder, const PythonCall *call) {
  LogPlace place = log_find(recorder, call->key);
  if (place) return place;
  const String name = string_at(field(call->code, CODE_NAME)), file = string_at(field(call->code, CODE_FILE));
  const uint64_t table = field(call->code, CODE_LINES);
  const LoggedCode code = {.minor = python.layout.minor,
                           .first_line = int_field(call->code, CODE_FIRST_LINE),
                           .name = name.shape,
                           .file = file.shape,
                           .table_size = (uint32_t)word_at(table + BYTES_SIZE)};
  const uint64_t size = sizeof code + code.name.size + code.file.size + code.table_size;
  const LogHeader header = {.kind = LOG_CODE, .size = (uint32_t)MIN(size, UINT32_MAX)};
  uint8_t *room = log_add(recorder, call->key, header, &place);
  if (!room) return 0;
  room = put(room, &code, sizeof code);
  room = put(room, bytes_at(name.characters), code.name.size);
  room = put(room, bytes_at(file.characters), code.file.size);
  put(room, bytes_at(table + BYTES_DATA), code.table_size);
  return place;
}

LogPlace python_log(Recorder *recorder, const PythonCalls *stack) {
  const LogPlace known = log_find(recorder, stack->key);
  if (known) return known;
  LoggedFrame frames[RING_FRAMES];
  for (size_t at = 0; at < stack->count; at++)
    frames[at] =
        (LoggedFrame){.code = log_code(recorder, &stack->calls[at]), .offset = stack->calls[at].offset};
  const LogHeader header = {.kind = LOG_PYTHON_STACK, .size = (uint32_t)(stack->count * sizeof *frames)};
  return log_copy(recorder, stack->key, header, frames);
}
