// Heap allocation that does not return on failure, and growable arrays.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
// The three-way result that qsort wants.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);
__attribute__((returns_nonnull)) char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);
__attribute__((returns_nonnull)) char *xvformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

// qsort that accepts an empty array at NULL.
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

void free_pointee(const void *pointer_to_pointer);
void close_pointee(const int *descriptor);
// Frees a heap pointer, or a VEC's items, at the end of its scope.
#define AUTO_FREE __attribute__((cleanup(free_pointee)))
#define AUTO_CLOSE __attribute__((cleanup(close_pointee)))

// A growable array. All zeros is an empty one. Pushing may move the items.
#define VEC(type)           \
  struct {                  \
    type *items;            \
    size_t count, capacity; \
  }
void *vec_make_room(void *items, size_t count, size_t *capacity, size_t size);
#define VEC_PUSH(vec, ...)                                                                                   \
  ((vec).items = vec_make_room((vec).items, (vec).count, &(vec).capacity, sizeof(__typeof__(*(vec).items))), \
   (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)
// Makes room for `wanted` items in all.
void *vec_reserve(void *items, size_t wanted, size_t *capacity, size_t size);
#define VEC_RESERVE(vec, wanted) \
  ((void)((vec).items = vec_reserve((vec).items, wanted, &(vec).capacity, sizeof(__typeof__(*(vec).items)))))
#define VEC_REMOVE(vec, at)                                            \
  (memmove((vec).items + (at), (vec).items + (at) + 1,                 \
           ((vec).count - (at)-1) * sizeof(__typeof__(*(vec).items))), \
   (void)(vec).count--)
#define VEC_FREE(vec) (free((vec).items), (vec).items = NULL, (void)((vec).count = (vec).capacity = 0))
#define VEC_SORT(vec, compare) sort_items((vec).items, (vec).count, sizeof(__typeof__(*(vec).items)), compare)
#define VEC_EACH(item, vec) \
  for (__typeof__(&*(vec).items) item = (vec).items; (item) && (item) < (vec).items + (vec).count; (item)++)

typedef VEC(uint64_t) Addresses;
bool addresses_contain(const Addresses *addresses, uint64_t address);
// Pushes unless it is there already.
void addresses_add(Addresses *addresses, uint64_t address);
void addresses_sort(Addresses *addresses);

// Heap strings, owned by the array.
typedef VEC(char *) Strings;
void strings_free(Strings *strings);
// The index of `text`, or the count if it is absent.
size_t strings_find(const Strings *strings, const char *text);
