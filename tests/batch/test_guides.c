// The manual's examples and links. An example is a line that starts with "$ " in a block that is fenced as
// `console`, and the lines under it are what it prints: wrapped anywhere, and with "..." for any text. A
// second word in the fence says what the block needs.
#include <ctype.h>
#include <glob.h>
#include <unistd.h>

#include "tests/support/job.h"

#define FENCE "```"
#define ELISION "..."

typedef struct {
  const char *page, *text;
  const char *fence;  // the words that opened its block; NULL outside one
  int number;
} Line;

typedef VEC(Line) Lines;

static void add_lines(Lines *lines, const char *page) {
  char *cursor = (char *)format("%s", file_text(page));
  const char *fence = NULL;
  int number = 0;
  for (const char *text; (text = next_line(&cursor));) {
    const bool is_fence = starts_with(text, FENCE);
    if (is_fence) fence = fence ? NULL : text + strlen(FENCE);
    VEC_PUSH(*lines, ((Line){page, text, is_fence ? NULL : fence, ++number}));
  }
  if (fence) FAIL_TEST("%s: a block is never closed", page);
}

static Lines manual_lines(void) {
  Lines lines = {0};
  glob_t pages;
  assert_int_equal(glob("{README,docs/*}.md", GLOB_BRACE, NULL, &pages), 0);
  for (size_t at = 0; at < pages.gl_pathc; at++) add_lines(&lines, format("%s", pages.gl_pathv[at]));
  globfree(&pages);
  return lines;
}

// With one space between them.
static char *words_of(const char *text) {
  AUTO_FREE Text words = {0};
  for (; *text; text++)
    if (!isspace((unsigned char)*text))
      text_append(&words, text, 1);
    else if (!isspace((unsigned char)text[1]))
      text_add(&words, " ");
  return trim((char *)format("%s", text_string(&words)));
}

static bool fits(const char *printed, const char *shown) {
  const char *rest = words_of(printed);
  char *piece = words_of(shown);
  bool follows_elision = false;
  for (char *elision; (elision = strstr(piece, ELISION)); piece = elision + strlen(ELISION)) {
    *elision = '\0';
    piece = trim(piece);
    const char *found = strstr(rest, piece);
    if (!found || (found != rest && !follows_elision)) return false;
    rest = found + strlen(piece);
    follows_elision = true;
  }
  piece = trim(piece);
  if (follows_elision && strlen(rest) > strlen(piece)) rest += strlen(rest) - strlen(piece);
  return same_text(rest, piece);
}

static bool is_example(const Line *line) { return line->fence && starts_with(line->text, "$ "); }

// A block's closing fence is a line too, so there is always one after what is shown.
static void check_example(const Line *example) {
  AUTO_FREE Text shown = {0};
  for (const Line *line = example + 1; line->fence && !is_example(line); line++)
    text_printf(&shown, "%s\n", line->text);
  const char *script = format("gputui() { command \"$0\" \"$@\"; }; exec 2>&1; %s", example->text + 2);
  const Ran ran = RUN("bash", "-c", script, gputui());
  if (ran.status != 0 || !fits(ran.out, text_string(&shown)))
    FAIL_TEST("%s:%d: the example ends with %d, and prints:\n%s", example->page, example->number, ran.status,
              ran.out);
}

// Returns how many there are.
static int check_examples(const char *fence) {
  AUTO_FREE Lines lines = manual_lines();
  int count = 0;
  for (const Line *line = lines.items; line < lines.items + lines.count; line++)
    if (is_example(line) && same_text(line->fence, fence)) {
      check_example(line);
      count++;
    }
  return count;
}

TEST(only_an_elision_stands_for_other_text) {
  assert_true(fits("a  b\nc\n", "a\nb c"));
  assert_true(fits("a b c b", "... b"));
  assert_true(fits("a b c", "a ... b\n..."));
  assert_false(fits("a b c", "a b"));
  assert_false(fits("a b c", "b ..."));
  assert_false(fits("a b c", "... b"));
  assert_false(fits("a b c", "... c ... a ..."));
}

// These run on dumps that have their SASS saved beside them.
TEST(the_examples_print_what_is_shown) { assert_in_range(check_examples("console"), 8, 100); }

TEST(so_do_those_that_need_nvdisasm) {
  NEED_NVDISASM();
  assert_in_range(check_examples("console nvdisasm"), 4, 100);
}

TEST(only_an_example_that_needs_a_gpu_is_left_out) {
  AUTO_FREE Lines lines = manual_lines();
  for (const Line *line = lines.items; line < lines.items + lines.count; line++)
    if (is_example(line) && !same_text(line->fence, "console") &&
        !same_text(line->fence, "console nvdisasm") &&
        !(same_text(line->fence, "console gpu") && !strstr(line->text, ".core")))
      FAIL_TEST("%s:%d: this example is never run; see docs/testing.md", line->page, line->number);
}

static bool has_anchor(const char *page, const char *anchor) {
  AUTO_FREE Lines lines = {0};
  add_lines(&lines, page);
  for (const Line *line = lines.items; line < lines.items + lines.count; line++) {
    if (line->fence || *line->text != '#') continue;
    AUTO_FREE Text name = {0};
    for (const char *at = skip_spaces(line->text + strspn(line->text, "#")); *at; at++)
      if (isalnum((unsigned char)*at) || strchr(" -_", *at))
        text_printf(&name, "%c", *at == ' ' ? '-' : tolower((unsigned char)*at));
    if (same_text(text_string(&name), anchor)) return true;
  }
  return false;
}

static void check_link(const Line *line, const char *link) {
  char *anchor = (char *)format("%s", link);
  const char *file = strsep(&anchor, "#");
  AUTO_FREE char *folder = path_directory(line->page);
  const char *path = *file ? format("%s/%s", folder, file) : line->page;
  if (access(path, F_OK) != 0 || (anchor && !has_anchor(path, anchor)))
    FAIL_TEST("%s:%d: %s leads nowhere", line->page, line->number, link);
}

TEST(every_link_leads_somewhere) {
  AUTO_FREE Lines lines = manual_lines();
  int count = 0;
  for (const Line *line = lines.items; line < lines.items + lines.count; line++) {
    bool is_code = false;
    for (const char *at = line->text; !line->fence && *at; at++) {
      if (*at == '`') is_code = !is_code;
      if (is_code || !starts_with(at, "](")) continue;
      const char *link = format("%.*s", (int)strcspn(at + 2, ")"), at + 2);
      if (strstr(link, "://")) continue;
      check_link(line, link);
      count++;
    }
  }
  assert_true(count >= 50);
}

TEST(every_page_that_the_code_names_is_there) {
  char *cursor = (char *)RUN("grep", "-rhoIE", "docs/[a-z-]+[.]md", "Makefile", ".ci", "backend", "keymaps",
                             "screenshots", "tests", "tui", "views")
                     .out;
  assert_contains(cursor, "docs/architecture.md");
  for (const char *page; (page = next_line(&cursor));)
    if (!file_is_regular(page)) FAIL_TEST("%s is named in the code, but there is no such page", page);
}

RUN_TESTS(T(only_an_elision_stands_for_other_text), T(the_examples_print_what_is_shown),
          T(so_do_those_that_need_nvdisasm), T(only_an_example_that_needs_a_gpu_is_left_out),
          T(every_link_leads_somewhere), T(every_page_that_the_code_names_is_there))
