#include "backend/base/arena.h"

#include <stdatomic.h>

enum { CHUNK_SIZE = 8192, ALIGNMENT = 16 };

struct Arena {
  atomic_uint references;
  VEC(uint8_t *) chunks;
  VEC(Arena *) held;
  uint8_t *next;
  size_t left, size;
};

Arena *arena_create(void) {
  Arena *arena = xcalloc(1, sizeof *arena);
  atomic_init(&arena->references, 1);
  return arena;
}

Arena *arena_retain(Arena *arena) {
  atomic_fetch_add(&arena->references, 1);
  return arena;
}

void arena_release(Arena *arena) {
  if (!arena || atomic_fetch_sub(&arena->references, 1) > 1) return;
  VEC_EACH (held, arena->held) arena_release(*held);
  VEC_EACH (chunk, arena->chunks) free(*chunk);
  VEC_FREE(arena->held);
  VEC_FREE(arena->chunks);
  free(arena);
}

void arena_release_pointee(Arena *const *arena) { arena_release(*arena); }

void arena_hold(Arena *arena, Arena *other) { VEC_PUSH(arena->held, arena_retain(other)); }

size_t arena_size(const Arena *arena) { return arena->size; }

static uint8_t *add_chunk(Arena *arena, size_t count, size_t size) {
  uint8_t *chunk = xcalloc(count, size);
  VEC_PUSH(arena->chunks, chunk);
  arena->size += count * size;
  return chunk;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > CHUNK_SIZE / 4)
    return add_chunk(arena, count, size);
  bytes = (MAX(bytes, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (bytes > arena->left) {
    arena->next = add_chunk(arena, 1, CHUNK_SIZE);
    arena->left = CHUNK_SIZE;
  }
  uint8_t *block = arena->next;
  arena->next += bytes;
  arena->left -= bytes;
  return block;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
  void *copy = arena_alloc(arena, count, size);
  if (count) memcpy(copy, items, count * size);
  return copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1, 1);
  memcpy(copy, text, length);
  return copy;
}

char *arena_strdup(Arena *arena, const char *text) {
  return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  AUTO_FREE char *text = xvformat(format, arguments);
  va_end(arguments);
  return arena_strdup(arena, text);
}
