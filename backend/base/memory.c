#include "backend/base/memory.h"

#include <stdio.h>
#include <unistd.h>

// The abort goes through the crash handler, which restores the terminal.
static void *must(void *block) {
  if (block) return block;
  fputs("gputui: out of memory.\n", stderr);
  abort();
}

void *xcalloc(size_t count, size_t size) { return must(calloc(MAX(count, 1), MAX(size, 1))); }
void *xreallocarray(void *block, size_t count, size_t size) {
  return must(reallocarray(block, MAX(count, 1), size));
}
char *xstrdup(const char *text) { return must(strdup(text)); }
char *xstrndup(const char *text, size_t length) { return must(strndup(text, length)); }

char *xvformat(const char *format, va_list arguments) {
  char *text = NULL;
  return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xformat(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  return text;
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  if (count > 1) qsort(items, count, size, compare);
}

void free_pointee(const void *pointer_to_pointer) {
  void *block;
  memcpy(&block, pointer_to_pointer, sizeof block);
  free(block);
}

void close_pointee(const int *descriptor) {
  if (*descriptor >= 0) close(*descriptor);
}

void *vec_make_room(void *items, size_t count, size_t *capacity, size_t size) {
  if (count < *capacity) return items;
  *capacity = MAX(8, 2 * count);
  return xreallocarray(items, *capacity, size);
}

void *vec_reserve(void *items, size_t wanted, size_t *capacity, size_t size) {
  if (wanted <= *capacity) return items;
  *capacity = wanted;
  return xreallocarray(items, wanted, size);
}

bool addresses_contain(const Addresses *addresses, uint64_t address) {
  VEC_EACH (item, *addresses)
    if (*item == address) return true;
  return false;
}

void addresses_add(Addresses *addresses, uint64_t address) {
  if (!addresses_contain(addresses, address)) VEC_PUSH(*addresses, address);
}

void strings_free(Strings *strings) {
  VEC_EACH (item, *strings) free(*item);
  VEC_FREE(*strings);
}

size_t strings_find(const Strings *strings, const char *text) {
  size_t at = 0;
  while (at < strings->count && strcmp(strings->items[at], text) != 0) at++;
  return at;
}

static int compare_addresses(const void *a, const void *b) {
  return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void addresses_sort(Addresses *addresses) { VEC_SORT(*addresses, compare_addresses); }
