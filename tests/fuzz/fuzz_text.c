// Sources and the program's output, on their way to the terminal.
#include "tests/fuzz/fuzz.h"
#include "views/highlight.h"
#include "views/scrollback.h"

enum { WIDTH = 60, HEIGHT = 4 };

static void require_harmless(Canvas canvas) {
  for (int at = 0; at < WIDTH * HEIGHT; at++)
    REQUIRE(!canvas.cells[at].character || !is_control(canvas.cells[at].character));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  AUTO_FREE char *text = input_text(data, size);
  AUTO_FREE Text printable = {0};
  text_add_printable(&printable, text);
  for (const char *at = text_string(&printable); *at;) {
    const uint32_t character = utf8_next(&at);
    REQUIRE(character == '\n' || character == '\t' || !is_control(character));
  }
  const Canvas canvas = canvas_create(WIDTH, HEIGHT);
  canvas_message(canvas, text);
  require_harmless(canvas);
  Scrollback scrollback = {0};
  scrollback_feed(&scrollback, (const char *)data, size);
  for (size_t at = 0; at < scrollback_count(&scrollback); at++)
    canvas_left(canvas, 0, (int)(at % HEIGHT), WIDTH, scrollback_line(&scrollback, at), PLAIN(ROLE_TEXT));
  require_harmless(canvas);
  highlight_source(canvas, -3, 0, LANGUAGE_CUDA, text, highlight_skip(LANGUAGE_CUDA, text, false));
  highlight_source(canvas, 0, 1, LANGUAGE_PYTHON, text, highlight_skip(LANGUAGE_PYTHON, text, false));
  highlight_sass(canvas, 0, 2, text);
  require_harmless(canvas);
  scrollback_deinit(&scrollback);
  free(canvas.cells);
  return 0;
}
