#include "backend/base/encoding.h"

#include <errno.h>
#include <iconv.h>

#include "backend/base/file.h"

enum { REPLACEMENT = 0xfffd };

static uint32_t unit_at(const Text *bytes, size_t at) {
  const uint8_t *data = (const uint8_t *)bytes->data;
  const size_t high = data[0] == 0xff;
  return at + 1 < bytes->length ? (uint32_t)data[at + high] << 8 | data[at + !high] : 0;
}

static bool decode_utf16(const Text *bytes, Text *text) {
  for (size_t at = 2; at + 1 < bytes->length; at += 2) {
    const uint32_t unit = unit_at(bytes, at), next = unit_at(bytes, at + 2);
    const bool is_pair = unit >> 10 == 0x36 && next >> 10 == 0x37;
    if (!unit) return false;
    text_add_codepoint(text, is_pair              ? 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff))
                             : unit >> 11 == 0x1b ? REPLACEMENT
                                                  : unit);
    at += is_pair ? 2 : 0;
  }
  return true;
}

// A lone CR ends a line only in a file that has no LF.
static void unify_line_ends(Text *text, size_t from) {
  const bool has_feeds = strchr(text->data, '\n');
  size_t kept = 0;
  for (const char *at = text->data + from; *at; at++)
    if (*at != '\r' || at[1] != '\n') text->data[kept++] = (char)(*at == '\r' && !has_feeds ? '\n' : *at);
  text_truncate(text, kept);
}

bool file_read_as_saved(const char *path, Text *contents, Error *error) {
  static const char mark[] = "\xef\xbb\xbf";
  if (!file_read_raw_text(path, TEXT_LIMIT_MB, contents, error)) return false;
  if (text_is_utf16(contents)) {
    AUTO_FREE const Text bytes = *contents;
    *contents = (Text){0};
    text_add(contents, "");
    if (!decode_utf16(&bytes, contents))
      return FAIL(error, "%s is not UTF-8 text: it is binary, or UTF-32.", path);
  }
  unify_line_ends(contents, starts_with(contents->data, mark) ? strlen(mark) : 0);
  return true;
}

// The most bytes that one character of the line takes, or 0 if it is not UTF-8.
static size_t widest_utf8(const char *line) {
  size_t widest = 1;
  for (const char *at = line; *at && *at != '\n';) {
    const char *start = at;
    if (utf8_next(&at) >= 0x80 && at - start == 1) return 0;
    widest = MAX(widest, (size_t)(at - start));
  }
  return widest;
}

static const char *line_after(const char *line) {
  const char *end = strchrnul(line, '\n');
  return *end ? end + 1 : end;
}

// In GBK, every high byte starts a pair, nearly all pairs are in GB 2312, and they come in runs. Accented
// letters stand alone between plain ones, and words in other alphabets are often of odd length.
static bool looks_like_gbk(const char *text) {
  size_t common = 0, rare = 0, longest_run = 0;
  for (const char *line = text; *line; line = line_after(line)) {
    if (widest_utf8(line)) continue;
    size_t run = 0;
    for (const uint8_t *at = (const uint8_t *)line; *at && *at != '\n'; at += *at < 0x80 ? 1 : 2) {
      if (*at >= 0x80 && (*at == 0x80 || *at == 0xff || at[1] < 0x40 || at[1] == 0x7f || at[1] == 0xff))
        return false;
      const bool is_common = *at >= 0xa1 && *at <= 0xf7 && at[1] >= 0xa1;
      common += is_common;
      rare += *at >= 0x80 && !is_common;
      run = is_common ? run + 1 : 0;
      longest_run = MAX(longest_run, run);
    }
  }
  return longest_run >= 2 && common >= 9 * rare;
}

static void add_from_gbk(Text *text, iconv_t converter, const char *line, size_t length) {
  for (char *from = (char *)line; length;) {
    char piece[256], *to = piece;
    size_t room = sizeof piece;
    const bool is_stuck = iconv(converter, &from, &length, &to, &room) == (size_t)-1 && errno != E2BIG;
    text_append(text, piece, sizeof piece - room);
    if (!is_stuck) continue;
    text_add_codepoint(text, REPLACEMENT);
    from++;
    length--;
  }
}

static void add_from_western(Text *text, const char *line, size_t length) {
  static const uint16_t from_0x80[] = u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  for (const char *at = line; at < line + length;) {
    const uint32_t codepoint = utf8_next(&at);
    text_add_codepoint(text, codepoint >= 0x80 && codepoint < 0xa0 ? from_0x80[codepoint - 0x80] : codepoint);
  }
}

void text_make_utf8(Text *text) {
  const char *line = text_string(text);
  while (*line && widest_utf8(line)) line = line_after(line);
  if (!*line) return;
  AUTO_FREE const Text old = *text;
  *text = (Text){0};
  // The converter is a module of the C library, which a small system may lack.
  iconv_t converter = looks_like_gbk(old.data) ? iconv_open("UTF-8", "GBK") : NULL;
  if ((intptr_t)converter == -1) converter = NULL;
  for (line = old.data; *line; line = line_after(line)) {
    const size_t length = (size_t)(line_after(line) - line), widest = widest_utf8(line);
    // A few Chinese characters pass for two-byte UTF-8.
    if (converter && (widest == 0 || widest == 2))
      add_from_gbk(text, converter, line, length);
    else if (widest)
      text_append(text, line, length);
    else
      add_from_western(text, line, length);
  }
  if (converter) iconv_close(converter);
}
