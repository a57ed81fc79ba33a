#include "backend/base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <strings.h>

#include "backend/base/file.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define REPLACEMENT "\xef\xbf\xbd"
#define NOTHING_BAD SIZE_MAX

// NULL if there is none. iconv would take an empty name for the locale's encoding.
static iconv_t open_converter(const char *encoding) {
  iconv_t converter = *encoding ? iconv_open("UTF-8", encoding) : NULL;
  return (intptr_t)converter == -1 ? NULL : converter;
}

bool encoding_is_known(const char *name) {
  iconv_t converter = open_converter(name);
  if (converter) iconv_close(converter);
  return converter;
}

// UTF-32's mark starts like that of UTF-16, and goes on with zeros.
static bool has_utf16_mark(const Text *bytes) {
  return text_is_utf16(bytes) && !(bytes->length >= 4 && !bytes->data[2] && !bytes->data[3]);
}

// How many bytes to skip after a bad one, so as to stay in step.
static size_t unit_size(const char *encoding) {
  if (strncasecmp(encoding, "UTF-16", strlen("UTF-16")) == 0) return 2;
  return strncasecmp(encoding, "UTF-32", strlen("UTF-32")) == 0 ? 4 : 1;
}

static void add_replacement(Text *text, size_t *first_bad) {
  *first_bad = MIN(*first_bad, text->length);
  text_add(text, REPLACEMENT);
}

// `first_bad` is lowered to the offset in `text` of the first replacement.
static bool convert(const Text *bytes, const char *encoding, Text *text, size_t *first_bad) {
  iconv_t converter = open_converter(encoding);
  if (!converter) return false;
  char *from = bytes->data;
  size_t left = bytes->length;
  for (bool is_done = false; !is_done;) {
    char piece[4096], *to = piece;
    size_t room = sizeof piece;
    // The last call has no input, and brings out a letter that was held back for an accent.
    is_done = !left;
    const bool has_stopped = iconv(converter, is_done ? NULL : &from, &left, &to, &room) == (size_t)-1;
    const bool is_bad = has_stopped && errno != E2BIG;
    text_append(text, piece, sizeof piece - room);
    if (!is_bad) continue;
    add_replacement(text, first_bad);
    const size_t skipped = MIN(unit_size(encoding), left);
    from += skipped;
    left -= skipped;
  }
  iconv_close(converter);
  return true;
}

// iconv would let through numbers beyond Unicode, which JSON cannot hold.
static void copy_utf8(const Text *bytes, Text *text, size_t *first_bad) {
  const char *valid = bytes->data, *end = bytes->data + bytes->length;
  for (const char *at = valid; at < end;) {
    const char *start = at;
    const bool is_bad = utf8_next(&at) >= 0x80 && at - start == 1;
    if (!is_bad) continue;
    text_append(text, valid, (size_t)(start - valid));
    add_replacement(text, first_bad);
    valid = at;
  }
  text_append(text, valid, (size_t)(end - valid));
}

// A lone CR ends a line only in a file that has no LF.
static char line_end_of(const Text *text) { return strchr(text->data, '\n') ? '\n' : '\r'; }

static uint32_t line_at(const Text *text, size_t offset) {
  const char line_end = line_end_of(text);
  uint32_t line = 1;
  for (size_t at = 0; at < offset; at++) line += text->data[at] == line_end;
  return line;
}

static void drop_mark_and_unify_line_ends(Text *text) {
  const char line_end = line_end_of(text);
  const char *at = text->data + (starts_with(text->data, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
  size_t kept = 0;
  for (; *at; at++) {
    if (*at == '\r' && at[1] == '\n') continue;
    text->data[kept++] = (char)(*at == line_end ? '\n' : *at);
  }
  text_truncate(text, kept);
}

static bool has_zeros(const Text *text) { return strlen(text->data) < text->length; }

static bool fail_to_convert(const char *path, const char *encoding, Error *error) {
  return FAIL(error, "Cannot read %s: this system's C library has no converter from %s.", path, encoding);
}

bool file_read_as_saved(const char *path, unsigned limit_mb, Text *contents, Error *error) {
  if (!file_read_raw_text(path, limit_mb, contents, error)) return false;
  if (text_is_utf16(contents)) {
    AUTO_FREE const Text bytes = *contents;
    size_t first_bad = NOTHING_BAD;
    *contents = (Text){0};
    if (!convert(&bytes, "UTF-16", contents, &first_bad)) return fail_to_convert(path, "UTF-16", error);
    if (has_zeros(contents)) return FAIL(error, "%s is not UTF-8 text: it is binary, or UTF-32.", path);
  }
  drop_mark_and_unify_line_ends(contents);
  return true;
}

bool file_read_as_utf8(const char *path, const char *encoding, Text *contents, Decoding *decoding,
                       Error *error) {
  AUTO_FREE Text bytes = {0};
  if (!file_read_bytes(path, TEXT_LIMIT_MB, &bytes, error)) return false;
  if (has_utf16_mark(&bytes)) encoding = "UTF-16";
  if (starts_with(bytes.data, UTF8_MARK)) encoding = NULL;
  *decoding = (Decoding){.encoding = encoding ? encoding : "UTF-8"};

  size_t first_bad = NOTHING_BAD;
  if (!encoding)
    copy_utf8(&bytes, contents, &first_bad);
  else if (!convert(&bytes, encoding, contents, &first_bad))
    return fail_to_convert(path, encoding, error);
  if (has_zeros(contents))
    return FAIL(error,
                "%s is not %s text: it is binary, or is UTF-16 with no byte order mark, or UTF-32. "
                "--source-encoding names its encoding, such as UTF-16LE.",
                path, decoding->encoding);

  if (first_bad != NOTHING_BAD) decoding->first_bad_line = line_at(contents, first_bad);
  drop_mark_and_unify_line_ends(contents);
  return true;
}
