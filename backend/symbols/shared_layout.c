#include "backend/symbols/shared_layout.h"

#include "backend/symbols/demangle.h"
#include "backend/symbols/ptx.h"

enum { LARGEST_SHARED = 1 << 20, LARGEST_ALIGNMENT = 1024 };

static uint64_t round_up(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

// "_ZZ4stepPiE4full" is `full`, in `step`.
static Label short_name(const char *symbol) {
  const size_t length = strlen(symbol);
  for (const char *at = symbol + length; starts_with(symbol, "_Z") && at-- > symbol + 2;) {
    char *name;
    const uint64_t size = strtoul(at, &name, 10);
    if (at[-1] == 'E' && name > at && size == strlen(name)) return label_format("%s", name);
  }
  AUTO_FREE char *name = demangle_name(symbol);
  const char *scope = strrchr(name, ':');
  return label_format("%s", scope ? scope + 1 : name);
}

// Reads ".shared .align 8 .b8 NAME[16];", and puts it after `symbol`.
static bool read_declaration(char *line, SharedSymbol *symbol) {
  const char *words[5];
  for (size_t at = 0; at < COUNT_OF(words); at++)
    if (!(words[at] = next_word(&line))) return false;
  uint64_t alignment, bits;
  if (!same_text(words[1], ".align") || !parse_number(words[2], &alignment) || !alignment ||
      alignment > LARGEST_SHARED || strlen(words[3]) < 3 || !parse_number(words[3] + 2, &bits) || bits > 128)
    return false;

  AUTO_FREE char *name = xstrndup(words[4], strcspn(words[4], "[;"));
  const char *bracket = strchr(words[4], '[');
  const uint64_t count = bracket ? strtoul(bracket + 1, NULL, 10) : 1;
  const uint64_t offset = round_up((uint64_t)symbol->offset + symbol->size, alignment);
  if (count > LARGEST_SHARED || offset > LARGEST_SHARED) return false;
  *symbol = (SharedSymbol){
      .name = short_name(name), .offset = (uint32_t)offset, .size = (uint32_t)(count * bits / 8)};
  return true;
}

// What a launch adds begins at its own alignment, and the cubin counts the gap.
static bool ends_at(uint64_t end, uint32_t total) {
  for (uint64_t alignment = 1; alignment <= LARGEST_ALIGNMENT; alignment *= 2)
    if (round_up(end, alignment) == total) return true;
  return false;
}

SharedSymbols shared_symbols(const Function *kernel, uint32_t reserved) {
  Strings lines = ptx_kernel_lines(kernel);
  SharedSymbols symbols = {0};
  SharedSymbol last = {.offset = reserved};
  bool is_read = true;
  VEC_EACH (line, lines) {
    if (!is_read || !starts_with(*line, ".shared ")) continue;
    is_read = read_declaration(*line, &last);
    VEC_PUSH(symbols, last);
  }
  strings_free(&lines);
  if (!is_read || !ends_at((uint64_t)last.offset + last.size, kernel_static_shared_size(kernel)))
    VEC_FREE(symbols);
  return symbols;
}

bool shared_symbol_at(const Function *kernel, uint32_t reserved, uint64_t offset, SharedSymbol *symbol) {
  AUTO_FREE SharedSymbols symbols = shared_symbols(kernel, reserved);
  VEC_EACH (candidate, symbols) {
    *symbol = *candidate;
    if (offset - candidate->offset < candidate->size) return true;
  }
  return false;
}
