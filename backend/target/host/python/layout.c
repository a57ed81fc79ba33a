#include "backend/target/host/python/layout.h"

#define P(place) (PUBLISHED | (place))

// clang-format off
static const uint32_t offsets[PYTHON_FIELD_COUNT][NEWEST_PYTHON - OLDEST_PYTHON + 1] = {
    //                        3.9  3.10 3.11 3.12 3.13    3.14
    [RUNTIME_INTERPRETERS] = {32,  32,  40,  40,  P(40),  P(40)},
    [INTERPRETER_NEXT] =     {0,   0,   0,   0,   P(64),  P(64)},
    [INTERPRETER_THREADS] =  {8,   8,   16,  72,  P(72),  P(72)},
    [THREAD_NEXT] =          {8,   8,   8,   8,   P(168), P(192)},
    [THREAD_INTERPRETER] =   {16,  16,  16,  16,  P(176), P(200)},
    [THREAD_PTHREAD] =       {176, 176, 152, 136, P(192), P(216)},
    [THREAD_FRAME] =         {24,  24,  0,   0,   P(184), P(208)},
    [THREAD_ACTIVATION] =    {0,   48,  56,  56,  0,      0},
    [ACTIVATION_CALLER] =    {0,   8,   16,  8,   0,      0},
    [ACTIVATION_FRAME] =     {0,   0,   8,   0,   0,      0},
    [FRAME_CALLER] =         {24,  24,  48,  8,   P(232), P(256)},
    [FRAME_CODE] =           {32,  32,  32,  0,   P(240), P(264)},
    [FRAME_POSITION] =       {104, 96,  56,  56,  P(248), P(272)},
    [FRAME_OWNER] =          {0,   0,   69,  70,  P(264), P(288)},
    [CODE_FILE] =            {104, 104, 112, 112, P(280), P(320)},
    [CODE_NAME] =            {112, 112, 120, 120, P(288), P(328)},
    [CODE_FIRST_LINE] =      {40,  40,  72,  68,  P(312), P(352)},
    [CODE_LINES] =           {120, 120, 136, 136, P(304), P(344)},
    [CODE_BYTECODE] =        {0,   0,   184, 192, P(344), P(384)},
    [CODE_SERIAL] =          {0,   0,   0,   92,  92,     92},
    [CODE_PROLOGUE] =        {0,   0,   168, 176, 184,    192},
    [STRING_ASCII_HEADER] =  {48,  48,  48,  40,  P(560), P(640)},
    [STRING_WIDE_HEADER] =   {72,  72,  72,  56,  56,     56},
};
// clang-format on

uint32_t python_known_offset(unsigned minor, PythonField field) {
  return offsets[field][minor - OLDEST_PYTHON];
}

// Three fields are not published. Each lies just before one that is, which shows whether it has moved.
static bool has_usual_neighbours(const PythonLayout *layout) {
  enum { TWO_WORDS = 16 };
  return layout->at[CODE_SERIAL] + sizeof(uint32_t) + TWO_WORDS == layout->at[CODE_FILE] &&
         layout->at[CODE_PROLOGUE] + TWO_WORDS == layout->at[CODE_BYTECODE] &&
         layout->at[STRING_ASCII_HEADER] + TWO_WORDS == layout->at[STRING_WIDE_HEADER];
}

LayoutVerdict python_layout_read(Peek *peek, uint64_t runtime, unsigned minor, PythonLayout *layout) {
  enum { LARGEST_OFFSET = 1 << 20 };
  static const char cookie[] = "xdebugpy";
  if (minor < OLDEST_PYTHON || minor > NEWEST_PYTHON) return LAYOUT_UNKNOWN;
  layout->minor = minor;
  for (PythonField field = 0; field < PYTHON_FIELD_COUNT; field++)
    layout->at[field] = python_known_offset(minor, field);
  if (!(layout->at[RUNTIME_INTERPRETERS] & PUBLISHED)) return LAYOUT_KNOWN;

  char start[sizeof cookie] = "";
  peek_bytes(peek, runtime, start, strlen(cookie));
  if (strcmp(start, cookie) != 0) return LAYOUT_UNKNOWN;
  if (peek_word(peek, runtime + PUBLISHED_FREE_THREADED)) return LAYOUT_FREE_THREADED;
  for (PythonField field = 0; field < PYTHON_FIELD_COUNT; field++) {
    if (!(layout->at[field] & PUBLISHED)) continue;
    const uint64_t offset = peek_word(peek, runtime + layout->at[field] - PUBLISHED);
    if (offset > LARGEST_OFFSET) return LAYOUT_UNKNOWN;
    layout->at[field] = (uint32_t)offset;
  }
  return !peek->failed && has_usual_neighbours(layout) ? LAYOUT_KNOWN : LAYOUT_UNKNOWN;
}
