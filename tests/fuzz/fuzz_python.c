// The memory of a Python process. The input's first byte picks a version, and the rest spoils a small, sound
// interpreter of that version: two bytes say where, and a third what is put there. It is a line table too.
#include "backend/target/host/python/lines.h"
#include "backend/target/host/python/stacks.h"
#include "tests/fuzz/fuzz.h"

enum {
  RECORD = 256,
  RUNTIME = PEEK_PAGE,
  INTERPRETER = RUNTIME + RECORD,
  THREAD = INTERPRETER + RECORD,
  ACTIVATION = THREAD + 2 * RECORD,
  LAST_ACTIVATION = ACTIVATION + RECORD,
  FRAME = LAST_ACTIVATION + RECORD,
  CALLER = FRAME + RECORD,
  CODE = CALLER + RECORD,
  STRING = CODE + RECORD,
  TABLE = STRING + RECORD,
  TYPE = TABLE + RECORD,
};

static uint8_t memory[PEEK_PAGE];

static bool read_page(const void *source, uint64_t address, uint8_t *page) {
  if (address == RUNTIME) memcpy(page, source, PEEK_PAGE);
  return address == RUNTIME;
}

static void put(uint64_t address, uint64_t word) { memcpy(memory + (address - RUNTIME), &word, sizeof word); }

// A version that publishes its offsets is given those of the last one that does not.
static PythonLayout layout_of(unsigned minor) {
  PythonLayout layout = {.minor = minor};
  for (PythonField field = 0; field < PYTHON_FIELD_COUNT; field++)
    layout.at[field] = python_known_offset(MIN(minor, 12), field);
  if (minor > 12) layout.at[THREAD_FRAME] = 72;
  return layout;
}

// One type serves for code, strings and bytes.
static void build_code(const PythonLayout *layout) {
  enum { NAME = TYPE + 200, COMPACT_ASCII = 0x64, ONE_LINE = 0x0080, ONE_OLD_LINE = 0x0002 };
  const uint32_t *at = layout->at;
  put(TYPE + TYPE_NAME, NAME);
  put(TYPE + TYPE_FLAGS, TYPE_IS_BYTES | TYPE_IS_STRING);
  memcpy(memory + (NAME - RUNTIME), "code", sizeof "code");
  for (uint64_t object = CODE; object <= TABLE; object += RECORD) put(object + OBJECT_TYPE, TYPE);
  put(STRING + STRING_LENGTH, 1);
  put(STRING + STRING_STATE, COMPACT_ASCII);
  put(STRING + at[STRING_ASCII_HEADER], 'f');
  put(TABLE + BYTES_SIZE, 2);
  put(TABLE + BYTES_DATA, layout->minor >= 11 ? ONE_LINE : ONE_OLD_LINE);
  put(CODE + at[CODE_FIRST_LINE], 1);
  put(CODE + at[CODE_FILE], STRING);
  put(CODE + at[CODE_NAME], STRING);
  put(CODE + at[CODE_LINES], TABLE);
}

static void build_thread(const PythonLayout *layout) {
  const uint32_t *at = layout->at;
  put(RUNTIME + at[RUNTIME_INTERPRETERS], INTERPRETER);
  put(INTERPRETER + at[INTERPRETER_THREADS], THREAD);
  put(THREAD + at[THREAD_INTERPRETER], INTERPRETER);
  put(THREAD + at[THREAD_FRAME], FRAME);
  put(THREAD + at[THREAD_ACTIVATION], ACTIVATION);
  put(ACTIVATION + at[ACTIVATION_FRAME], FRAME);
  put(ACTIVATION + at[ACTIVATION_CALLER], LAST_ACTIVATION);
  put(FRAME + at[FRAME_CALLER], CALLER);
  for (uint64_t frame = FRAME; frame <= CALLER; frame += RECORD) {
    put(frame + at[FRAME_CODE], CODE);
    if (layout->minor >= 11) put(frame + at[FRAME_POSITION], CODE + at[CODE_BYTECODE]);
  }
}

// Returns how many frames there are.
static size_t read_stacks(const PythonLayout *layout) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_PEEK Peek peek = {.read_page = read_page, .source = memory};
  PythonStacks all = python_stacks_read(&peek, layout, RUNTIME, arena);
  size_t count = 0;
  VEC_EACH (stack, all.stacks) {
    count += stack->frames.count;
    VEC_EACH (frame, stack->frames) REQUIRE(!strpbrk(frame->function, "\n\033") && frame->file);
  }
  python_stacks_deinit(&all);
  return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Reader input = reader_of((Bytes){data, size});
  const PythonLayout layout =
      layout_of(OLDEST_PYTHON + read_u8(&input) % (NEWEST_PYTHON - OLDEST_PYTHON + 1));
  memset(memory, 0, sizeof memory);
  build_code(&layout);
  build_thread(&layout);
  REQUIRE(read_stacks(&layout) == 2);
  while (reader_more(&input)) {
    const size_t place = read_u16(&input) % sizeof memory;
    memory[place] = read_u8(&input);
  }
  REQUIRE(read_stacks(&layout) <= sizeof memory / sizeof(uint64_t));

  AUTO_FREE const PythonLines lines = python_lines_decode(layout.minor, input.bytes, 1);
  for (size_t at = 1; at < lines.count; at++) REQUIRE(lines.items[at - 1].end < lines.items[at].end);
  return 0;
}
