// A counted region of memory, freed all at once with its last reference.
// One thread fills an arena; once it is handed over, any thread may read, retain and release it.
#pragma once

#include "backend/base/memory.h"

typedef struct Arena Arena;

Arena *arena_create(void);
Arena *arena_retain(Arena *arena);
void arena_release(Arena *arena);  // NULL is fine
// Keeps `other` alive as long as `arena`.
void arena_hold(Arena *arena, Arena *other);
// The bytes that it has taken from the heap.
size_t arena_size(const Arena *arena);

// The memory is zeroed.
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_strdup(Arena *arena, const char *text);  // NULL stays NULL
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_COPY_VEC(arena, vec) \
  arena_copy(arena, (vec).items, (vec).count, sizeof(__typeof__(*(vec).items)))

void arena_release_pointee(Arena *const *arena);
#define AUTO_ARENA __attribute__((cleanup(arena_release_pointee)))
