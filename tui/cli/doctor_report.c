#include "tui/cli/doctor_report.h"

#include <jansson.h>
#include <wchar.h>

#include "backend/base/text.h"

enum { WIDTH = 79, LEVEL_WIDTH = 9, CHECK_WIDTH = 15, MARK_WIDTH = 2 };

static const char *const level_names[] = {"ok", "skipped", "warning", "problem"};

typedef struct {
  Text text;
  bool ascii;
  int column;
} Page;

static int width_on_page(const Page *page, uint32_t codepoint) {
  const int width = page->ascii ? 1 : wcwidth((wchar_t)codepoint);
  return width < 0 ? 1 : width;
}

static int span_width(const Page *page, const char *at, const char *end) {
  int width = 0;
  while (at < end) width += width_on_page(page, utf8_next(&at));
  return width;
}

static void new_line(Page *page, int indent) {
  text_printf(&page->text, "\n%*s", indent, "");
  page->column = indent;
}

// Breaks anywhere, if it must.
static void put_span(Page *page, const char *at, const char *end, int indent) {
  while (at < end) {
    const uint32_t codepoint = utf8_next(&at);
    const int width = width_on_page(page, codepoint);
    if (page->column + width > WIDTH) new_line(page, indent);
    text_add_codepoint(&page->text, page->ascii && codepoint > 0x7e ? '?' : codepoint);
    page->column += width;
  }
}

// Something to be typed stays on one line, and reaches into the margin if it has to.
static const char *put_literal(Page *page, const char *at, int indent) {
  const char *end = strchrnul(at, '\n');
  new_line(page, CLAMP(WIDTH - span_width(page, at, end), 0, indent));
  put_span(page, at, end, indent);
  new_line(page, indent);
  return *end ? end + 1 : end;
}

// A command in backquotes counts as one word.
static const char *word_end(const char *at) {
  const char *closing = *at == '`' ? strchr(at + 1, '`') : NULL;
  if (closing && !memchr(at, '\n', (size_t)(closing - at))) at = closing;
  return at + strcspn(at, " \n");
}

static void put_paragraph(Page *page, const char *at, int indent) {
  page->column = indent;
  while (*(at += strspn(at, " "))) {
    if (*at == '\n') {
      at = put_literal(page, at + 1, indent);
      continue;
    }
    const char *end = word_end(at), *space = " ";
    if (page->column > indent && page->column + 1 + span_width(page, at, end) > WIDTH) new_line(page, indent);
    if (page->column > indent) put_span(page, space, space + 1, indent);
    put_span(page, at, end, indent);
    at = end;
  }
  text_add(&page->text, "\n");
}

char *doctor_text(const Findings *findings, bool works, bool ascii) {
  static const char *const marks[] = {"✓ ", "· ", "! ", "✖ "};
  Page page = {.ascii = ascii};
  const int indent = (ascii ? 0 : MARK_WIDTH) + LEVEL_WIDTH + CHECK_WIDTH;
  VEC_EACH (finding, *findings) {
    text_printf(&page.text, "%s%-*s%-*s", ascii ? "" : marks[finding->level], LEVEL_WIDTH,
                level_names[finding->level], CHECK_WIDTH, finding->check);
    put_paragraph(&page, finding->seen, indent);
    if (!finding->remedy) continue;
    text_printf(&page.text, "%*s%s", indent, "", ascii ? "> " : "→ ");
    put_paragraph(&page, finding->remedy, indent + MARK_WIDTH);
  }
  text_add(&page.text, works ? "\nGPU debugging works here.\n"
                             : "\nLive GPU debugging does not work here. Core dumps can still be opened.\n");
  return text_take(&page.text);
}

static json_t *json_of_sentence(const char *sentence) {
  if (!sentence) return json_null();
  AUTO_FREE Text text = {0};
  text_add_printable(&text, sentence);
  for (size_t at = 0; at < text.length; at++)
    if (text.data[at] == '\n') text.data[at] = ' ';
  return json_string(text_string(&text));
}

char *doctor_json(const Facts *facts, const Findings *findings) {
  json_t *checks = json_array();
  VEC_EACH (finding, *findings)
    json_array_append_new(
        checks,
        json_pack("{ss ss so so}", "check", finding->check, "status", level_names[finding->level], "seen",
                  json_of_sentence(finding->seen), "remedy", json_of_sentence(finding->remedy)));
  const bool works = facts_prove_debugging(facts);
  json_auto_t *report =
      json_pack("{ss sb so so so}", "command", "doctor", "ok", works, "gpu",
                json_of_sentence(facts_allow_stop(facts) ? facts->driver.gpus[0].name : NULL), "stop_ms",
                works ? json_integer(facts->stop.stop_ms) : json_null(), "checks", checks);
  if (!works) json_object_set_new(report, "error", json_string("Live GPU debugging does not work here."));
  AUTO_FREE char *line = json_dumps(report, JSON_COMPACT | JSON_ENSURE_ASCII);
  return xformat("%s\n", line);
}
