#include "backend/target/host/python/peek.h"

enum { CACHED_PAGES = 251 };

struct PeekPage {
  uint64_t address;  // 0 while it is empty
  uint8_t bytes[PEEK_PAGE];
};

void peek_deinit(Peek *peek) {
  free(peek->pages);
  peek->pages = NULL;
}

static const uint8_t *page_at(Peek *peek, uint64_t address) {
  if (!address) return NULL;
  if (!peek->pages) peek->pages = xcalloc(CACHED_PAGES, sizeof *peek->pages);
  PeekPage *page = &peek->pages[address / PEEK_PAGE % CACHED_PAGES];
  if (page->address != address)
    page->address = peek->read_page(peek->source, address, page->bytes) ? address : 0;
  return page->address ? page->bytes : NULL;
}

void peek_bytes(Peek *peek, uint64_t address, void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const size_t offset = (address + done) % PEEK_PAGE;
    const uint8_t *page = page_at(peek, address + done - offset);
    if (!page) {
      memset(bytes, 0, size);
      peek->failed = true;
      return;
    }
    const size_t part = MIN(size - done, PEEK_PAGE - offset);
    memcpy((uint8_t *)bytes + done, page + offset, part);
    done += part;
  }
}

uint64_t peek_word(Peek *peek, uint64_t address) {
  uint64_t word;
  peek_bytes(peek, address, &word, sizeof word);
  return word;
}

int32_t peek_int(Peek *peek, uint64_t address) {
  int32_t number;
  peek_bytes(peek, address, &number, sizeof number);
  return number;
}

uint8_t peek_byte(Peek *peek, uint64_t address) {
  uint8_t byte;
  peek_bytes(peek, address, &byte, sizeof byte);
  return byte;
}
