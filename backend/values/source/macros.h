// Replaces the names in a kernel's words that stand for something else: macros with no arguments that the
// same file defines, and the kernel's template parameters.
#pragma once

#include "backend/values/source/words.h"

typedef struct {
  Word name;
  Words meaning;
  bool is_doubtful;  // it has several meanings, or the command line can give it another
} Macro;

typedef struct {
  VEC(Macro) all;
  VEC(uint32_t) depths;  // for each line, how many #ifs it is inside of
  uint32_t depth;        // that of the kernel
} Macros;

// Those that hold at a line. The words point into the source.
Macros macros_read(const SourceText *source, uint32_t line);
void macros_deinit(Macros *macros);
// `heading` is what stands between `template <` and `>`, and `name` is as in "matmul<float, 16>". It must
// outlive the words.
void macros_add_template(Macros *macros, const Words *words, WordRange heading, const char *name);
// Whether a line may have been left out of the kernel's build.
bool macros_line_is_conditional(const Macros *macros, uint32_t line);
Words macros_expand(const Macros *macros, const Words *words, WordRange range);
