// Many small reads of another process's memory, through a cache of pages. What cannot be read comes as zeros
// and sets `failed`, which stays until the caller clears it.
#pragma once

#include "backend/base/memory.h"

enum { PEEK_PAGE = 4096 };

typedef struct PeekPage PeekPage;

// Set the first two fields, and leave the rest zero.
typedef struct {
  bool (*read_page)(const void *source, uint64_t address, uint8_t *page);
  const void *source;
  bool failed;
  PeekPage *pages;
} Peek;

void peek_deinit(Peek *peek);
#define AUTO_PEEK __attribute__((cleanup(peek_deinit)))

void peek_bytes(Peek *peek, uint64_t address, void *bytes, size_t size);
uint64_t peek_word(Peek *peek, uint64_t address);
int32_t peek_int(Peek *peek, uint64_t address);
uint8_t peek_byte(Peek *peek, uint64_t address);
