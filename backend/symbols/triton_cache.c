#include "backend/symbols/triton_cache.h"

#include <dirent.h>

#include "backend/base/file.h"

enum { LARGEST_FILE_MB = 64 };

static char *cache_folder(void) {
  const char *named = getenv("TRITON_CACHE_DIR"), *home = getenv("TRITON_HOME");
  if (named && *named) return xstrdup(named);
  if (!home) home = getenv("HOME");
  return home ? xformat("%s/.triton/cache", home) : NULL;
}

static bool read_entry(const char *folder, const char *entry, const Function *kernel, const char *ending,
                       Text *contents) {
  AUTO_FREE char *path = xformat("%s/%s/%s.%s", folder, entry, kernel->symbol, ending);
  Error ignored;
  return file_is_regular(path) && file_read_bytes(path, LARGEST_FILE_MB, contents, &ignored);
}

static bool has_same_code(const char *folder, const char *entry, const Function *kernel) {
  AUTO_FREE Text cubin = {0};
  const Bytes code = kernel->section->code;
  return code.size && read_entry(folder, entry, kernel, "cubin", &cubin) &&
         memmem(text_string(&cubin), cubin.length, code.data, code.size);
}

static const char *scalar_type(const char *text) {
  static const char *const types[][2] = {{"i1", "bool"},
                                         {"i8", "int8_t"},
                                         {"i16", "short"},
                                         {"i32", "int"},
                                         {"i64", "long"},
                                         {"f16", "half"},
                                         {"f32", "float"},
                                         {"bf16", "bfloat16"},
                                         {"f64", "double"},
                                         {"f8E5M2", "__nv_fp8_e5m2"},
                                         {"f8E4M3FN", "__nv_fp8_e4m3"}};
  const Label word = label_format("%.*s", (int)strcspn(text, " ,>)"), text);
  for (size_t at = 0; at < COUNT_OF(types); at++)
    if (same_text(types[at][0], word.text)) return types[at][1];
  return NULL;
}

// As in `%table: !tt.ptr<i32> {tt.divisibility = 16 : i32} loc("table"(#loc))`. With no name, the quotes hold
// a path, and a colon follows.
static TritonArgument read_argument(const char *text, Arena *arena) {
  static const char pointer[] = "!tt.ptr<", place[] = " loc(\"";
  TritonArgument argument = {0};
  const char *type = strstr(text, ": "), *name = strstr(text, place);
  if (type) type += strlen(": ");
  if (type && starts_with(type, pointer)) {
    const char *element = scalar_type(type + strlen(pointer));
    argument.type = element ? arena_format(arena, "%s *", element) : NULL;
  } else if (type) {
    argument.type = scalar_type(type);
  }
  if (!name) return argument;
  name += strlen(place);
  const size_t length = strcspn(name, "\"");
  if (starts_with(name + length, "\"(")) argument.name = arena_strndup(arena, name, length);
  return argument;
}

static TritonArguments read_arguments(const char *ir, const Function *kernel, Arena *arena) {
  AUTO_FREE char *heading = xformat("tt.func public @%s(", kernel->symbol);
  const char *start = strstr(ir, heading), *last_name = NULL;
  TritonArguments arguments = {0};
  if (!start) return arguments;
  AUTO_FREE char *line = xstrndup(start, strcspn(start, "\n"));
  char *cursor = line;
  strsep(&cursor, "%");
  for (const char *text; (text = strsep(&cursor, "%"));) {
    TritonArgument argument = read_argument(text, arena);
    // A descriptor's sizes and strides have its name too.
    if (same_text(argument.name, last_name))
      argument.name = NULL;
    else
      last_name = argument.name;
    VEC_PUSH(arguments, argument);
  }
  return arguments;
}

static bool same_arguments(const TritonArguments *a, const TritonArguments *b) {
  for (size_t at = 0; at < MIN(a->count, b->count); at++)
    if (!same_text(a->items[at].name, b->items[at].name) || !same_text(a->items[at].type, b->items[at].type))
      return false;
  return a->count == b->count;
}

TritonArguments triton_cached_arguments(const Function *kernel, Arena *arena) {
  AUTO_FREE char *folder = cache_folder();
  DIR *entries = folder && !strchr(kernel->symbol, '/') ? opendir(folder) : NULL;
  TritonArguments found = {0};
  if (!entries) return found;
  // A kernel that only copies has the same code for half and for bfloat16.
  bool do_entries_differ = false;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    AUTO_FREE Text ir = {0};
    if (!has_same_code(folder, entry->d_name, kernel) ||
        !read_entry(folder, entry->d_name, kernel, "ttir", &ir))
      continue;
    AUTO_FREE const TritonArguments earlier = found;
    found = read_arguments(text_string(&ir), kernel, arena);
    do_entries_differ |= earlier.count && !same_arguments(&earlier, &found);
  }
  closedir(entries);
  if (do_entries_differ) VEC_FREE(found);
  return found;
}
