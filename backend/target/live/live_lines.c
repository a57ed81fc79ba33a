// Reads the lines that threads leave for a `dprintf`, while the GPU runs. check_board.h says how they are
// kept.
#include "backend/target/host/ring_access.h"
#include "backend/target/live/live_internal.h"

enum { LINES_AT_ONCE = 256 };

static void turn_to_page(LiveChecks *checks, uint32_t page) {
  checks->page = page;
  checks->line = 0;
  process_write(checks->process, checks->board + offsetof(CheckBoard, gates.page), &page, sizeof page);
}

void live_open_pages(Live *live) { turn_to_page(&live->checks, 1); }

// Its first word says how many it has.
static bool take_if_whole(LiveChecks *checks, const StampedLine *stamped) {
  CapturedLine line = {{0}};
  const uint32_t count = CLAMP(stamped->words->word >> LINE_LENGTH_SHIFT, 1, WORDS_OF_LINE);
  for (uint32_t at = 0; at < count; at++) {
    if (stamped->words[at].page != checks->page) return false;
    line.words[at] = stamped->words[at].word;
  }
  VEC_PUSH(checks->lines, line);
  checks->line++;
  return true;
}

// Returns whether all that it looked at were whole.
static bool read_some(LiveChecks *checks) {
  StampedLine lines[LINES_AT_ONCE];
  const size_t count = MIN(LINES_AT_ONCE, LINES_OF_PAGE - checks->line);
  const size_t first = checks->page % 2 * LINES_OF_PAGE + checks->line;
  if (!count ||
      !process_read(checks->process, checks->board + offsetof(CheckBoard, pages) + first * sizeof *lines,
                    lines, count * sizeof *lines))
    return false;
  for (size_t at = 0; at < count; at++)
    if (!take_if_whole(checks, &lines[at])) return false;
  return true;
}

// Threads can print faster than this reads, so it takes no more than can have been waiting.
bool live_collect_lines(Live *live) {
  LiveChecks *checks = &live->checks;
  if (!checks->board || !checks->setup.has_lines) return false;
  while (checks->lines.count < 2 * (size_t)LINES_OF_PAGE && read_some(checks))
    if (checks->line == LINES_OF_PAGE && checks->page + 2 < PAGE_COUNT)
      turn_to_page(checks, checks->page + 1);
  return checks->lines.count;
}

CapturedLines live_take_lines(Target *target) {
  LiveChecks *checks = &live_of(target)->checks;
  const CapturedLines lines = checks->lines;
  checks->lines = (CapturedLines){0};
  return lines;
}
