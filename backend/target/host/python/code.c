#include "backend/target/host/python/code.h"

#include "backend/base/text.h"

// All the code that is on the stacks of a real program has a few megabytes of names and tables at most.
enum { LONGEST_STRING = 1 << 16, MOST_BYTES = 32 << 20 };

void python_codes_deinit(PythonCodes *codes) {
  VEC_EACH (code, codes->known) VEC_FREE(code->lines);
  VEC_FREE(codes->known);
  index_free(&codes->index);
}

// The caller frees it. NULL if it cannot be read, or is more than is left to spend.
static uint8_t *read_block(PythonCodes *codes, uint64_t address, uint64_t size) {
  if (codes->peek->failed || size > MOST_BYTES - codes->bytes_read) return NULL;
  codes->bytes_read += size;
  uint8_t *block = xcalloc(size + 1, 1);
  peek_bytes(codes->peek, address, block, size);
  if (!codes->peek->failed) return block;
  free(block);
  return NULL;
}

static bool has_type_flag(Peek *peek, uint64_t object, uint64_t flag) {
  return peek_word(peek, peek_word(peek, object + OBJECT_TYPE) + TYPE_FLAGS) & flag;
}

// By its type's name, since a program that embeds Python may have a copy of the type at another address.
static bool is_code(Peek *peek, uint64_t object) {
  char name[sizeof "code"];
  peek_bytes(peek, peek_word(peek, peek_word(peek, object + OBJECT_TYPE) + TYPE_NAME), name, sizeof name);
  return memcmp(name, "code", sizeof name) == 0;
}

// Python keeps each byte of a path that is not UTF-8 as a lone surrogate.
static void add_character(Text *text, uint32_t character) {
  enum { SURROGATES = 0xd800, BYTES = 0xdc80, BYTES_END = 0xdd00, SURROGATES_END = 0xe000, END = 0x110000 };
  const bool is_valid = character < END && (character < SURROGATES || character >= SURROGATES_END);
  if (character >= BYTES && character < BYTES_END)
    text_append(text, &(char){(char)character}, 1);
  else
    text_add_codepoint(text, is_valid && character >= ' ' && !is_control(character) ? character : U'\ufffd');
}

const char *python_text(Bytes characters, size_t width, Arena *arena) {
  if (width != 1 && width != 2 && width != 4) return NULL;
  AUTO_FREE Text text = {0};
  Reader reader = reader_of(characters);
  while (reader_more(&reader)) add_character(&text, (uint32_t)read_unsigned(&reader, width));
  return arena_strdup(arena, text_string(&text));
}

static uint64_t characters_of(const PythonCodes *codes, uint64_t string, unsigned state) {
  const uint32_t *at = codes->layout->at;
  if (!(state & STRING_IS_COMPACT)) return peek_word(codes->peek, string + at[STRING_WIDE_HEADER]);
  return string + at[state & STRING_IS_ASCII ? STRING_ASCII_HEADER : STRING_WIDE_HEADER];
}

static const char *read_text(PythonCodes *codes, uint64_t string) {
  if (!has_type_flag(codes->peek, string, TYPE_IS_STRING)) return NULL;
  const uint64_t length = peek_word(codes->peek, string + STRING_LENGTH);
  const unsigned state = peek_byte(codes->peek, string + STRING_STATE);
  const size_t width = state >> STRING_WIDTH_SHIFT & STRING_WIDTH_MASK;
  if (length > LONGEST_STRING) return NULL;
  AUTO_FREE uint8_t *characters = read_block(codes, characters_of(codes, string, state), length * width);
  return characters ? python_text((Bytes){characters, length * width}, width, codes->arena) : NULL;
}

static bool read_code(PythonCodes *codes, uint64_t address, PythonCode *code) {
  Peek *peek = codes->peek;
  const uint32_t *at = codes->layout->at;
  if (!is_code(peek, address)) return false;
  *code = (PythonCode){.name = read_text(codes, peek_word(peek, address + at[CODE_NAME])),
                       .file = read_text(codes, peek_word(peek, address + at[CODE_FILE])),
                       .first_line = peek_int(peek, address + at[CODE_FIRST_LINE]),
                       .prologue = at[CODE_PROLOGUE] ? peek_int(peek, address + at[CODE_PROLOGUE]) : 0};
  const uint64_t table = peek_word(peek, address + at[CODE_LINES]);
  if (!code->name || !code->file || !has_type_flag(peek, table, TYPE_IS_BYTES)) return false;

  const uint64_t size = peek_word(peek, table + BYTES_SIZE);
  AUTO_FREE uint8_t *bytes = read_block(codes, table + BYTES_DATA, size);
  if (!bytes) return false;
  code->lines = python_lines_decode(codes->layout->minor, (Bytes){bytes, size}, code->first_line);
  return true;
}

const PythonCode *python_code_at(PythonCodes *codes, uint64_t address) {
  size_t at;
  if (index_find(&codes->index, address, &at)) return &codes->known.items[at];
  PythonCode code;
  if (!read_code(codes, address, &code)) return NULL;
  index_put(&codes->index, address, codes->known.count);
  VEC_PUSH(codes->known, code);
  return &codes->known.items[codes->known.count - 1];
}
