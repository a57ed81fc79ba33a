#include "backend/symbols/demangle.h"

#include <setjmp.h>

#include "backend/base/text.h"

// A mangled name can refer to its own earlier parts, so a short one can spell out gigabytes.
enum { LONGEST_SYMBOL = 1 << 15, LONGEST_NAME = 1 << 18 };

// The C++ runtime's demangler, which has no C header. Unlike __cxa_demangle, this form hands the name over in
// pieces and takes nothing from the heap, so it can be left half way.
typedef void PieceTaker(const char *piece, size_t length, void *context);
int __gcclibcxx_demangle_callback(const char *symbol, PieceTaker *take, void *context);

typedef struct {
  Text name;
  jmp_buf give_up;
} Spelling;

static void take_piece(const char *piece, size_t length, void *context) {
  Spelling *spelling = context;
  if (spelling->name.length + length > LONGEST_NAME) longjmp(spelling->give_up, 1);
  text_append(&spelling->name, piece, length);
}

static bool spell(const char *symbol, Spelling *spelling) {
  if (setjmp(spelling->give_up)) return false;
  return __gcclibcxx_demangle_callback(symbol, take_piece, spelling) == 0;
}

static int nesting_change(char c) {
  return c == '<' || c == '(' || c == '{' ? 1 : c == '>' || c == ')' || c == '}' ? -1 : 0;
}

static char *demangle(const char *symbol) {
  // Optimised code names a callee that lives in its kernel's section `$kernel$callee`.
  const char *callee = *symbol == '$' ? strrchr(symbol, '$') + 1 : symbol;
  Spelling spelling = {0};
  if (starts_with(callee, "_Z") && strnlen(callee, LONGEST_SYMBOL) < LONGEST_SYMBOL &&
      spell(callee, &spelling))
    return text_take(&spelling.name);
  text_free(&spelling.name);
  return xstrndup(*callee ? callee : symbol, LONGEST_SYMBOL);
}

// The parenthesis that opens the parameter list, or NULL.
static char *parameter_list(char *text) {
  char *at = strrchr(text, ')');
  // gcc names an inlined lambda just so, and those parentheses are part of the name.
  if (!at || strpbrk(at, ":}>") || same_text(text, "operator()")) return NULL;
  for (int depth = 0; at > text; at--) {
    depth += (*at == ')') - (*at == '(');
    if (!depth) return at;
  }
  return NULL;
}

char *demangle_name(const char *symbol) {
  AUTO_FREE char *text = demangle(symbol);
  char *parameters = parameter_list(text);
  if (parameters) *parameters = '\0';
  // Numba hides a hundred characters of its own in these tags.
  for (char *tag; (tag = strstr(text, "[abi:")) && strchr(tag, ']');)
    memmove(tag, strchr(tag, ']') + 1, strlen(strchr(tag, ']')));
  // The first words of "vtable for X" or "typeinfo for X" are no return type.
  if (starts_with(symbol, "_ZTV") || starts_with(symbol, "_ZTI")) return xstrdup(text);
  const char *name = text;
  int depth = 0;
  for (const char *at = text; *at && (depth || !starts_with(at, "operator")); at++) {
    depth += nesting_change(*at);
    if (*at == ' ' && !depth && !starts_with(at, " const::")) name = at + 1;
  }
  // nvcc puts functions with internal linkage in a namespace named after a hash of their file.
  const char *scope_end = starts_with(name, "_INTERNAL_") ? strstr(name, "::") : NULL;
  return xstrdup(scope_end ? scope_end + 2 : name);
}

Strings demangle_parameters(const char *symbol) {
  AUTO_FREE char *text = demangle(symbol);
  Strings types = {0};
  const char *start = parameter_list(text);
  int depth = 0;
  for (const char *at = start; at && *at; at++) {
    depth += nesting_change(*at);
    if (depth && (depth != 1 || *at != ',')) continue;
    start = skip_spaces(start + 1);
    if (at > start) VEC_PUSH(types, xstrndup(start, (size_t)(at - start)));
    if (!depth) break;
    start = at;
  }
  return types;
}

char *name_fold_below(const char *name, int kept, const char *replacement) {
  Text text = {0};
  int depth = 0;
  const char *plain = strstr(name, "operator<");
  for (const char *at = name; *at; at++) {
    const bool nests = !plain || at < plain;
    if (nests && *at == '<' && ++depth == kept + 1) text_add(&text, replacement);
    if (depth <= kept) text_append(&text, at, 1);
    if (nests && *at == '>' && depth) depth--;
  }
  return text_take(&text);
}

static bool ends_with_scoped(const char *name, const char *wanted) {
  const size_t length = strlen(name), wanted_length = strlen(wanted);
  if (wanted_length > length || strcmp(name + length - wanted_length, wanted) != 0) return false;
  return wanted_length == length || name[length - wanted_length - 1] == ':';
}

static char *without_spaces(const char *text) {
  Text packed = {0};
  for (; *text; text++)
    if (*text != ' ') text_append(&packed, text, 1);
  return text_take(&packed);
}

bool name_matches(const char *name, const char *wanted) {
  if (!strpbrk(name, " <") && !strchr(wanted, ' ')) return ends_with_scoped(name, wanted);
  AUTO_FREE char *packed = without_spaces(name), *packed_wanted = without_spaces(wanted);
  AUTO_FREE char *bare = name_fold_below(packed, 0, "");
  return ends_with_scoped(packed, packed_wanted) || ends_with_scoped(bare, packed_wanted);
}

char *name_last_identifier(const char *name) {
  AUTO_FREE char *bare = xstrndup(name, strcspn(name, "<( "));
  const char *last = strrchr(bare, ':') ? strrchr(bare, ':') + 1 : bare;
  return xstrdup(starts_with(last, "operator") || strpbrk(last, "{?[") ? "" : last + (*last == '~'));
}
