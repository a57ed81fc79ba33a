#include "backend/symbols/source.h"

#include <sys/stat.h>

#include "backend/base/encoding.h"
#include "backend/base/file.h"

enum { MOST_LINES = 1 << 23 };

bool sources_add_mapping(Sources *sources, const char *rule, Error *error) {
  const char *equals = strchr(rule, '=');
  if (!equals || equals == rule || !equals[1])
    return FAIL(error, "A source map is OLD=NEW, not \"%s\".", rule);
  AUTO_FREE char *from = xstrndup(rule, (size_t)(equals - rule));
  sources_map(sources, from, equals + 1);
  return true;
}

void sources_map(Sources *sources, const char *from, const char *to) {
  VEC_PUSH(sources->mappings, (SourceMapping){.from = path_join("", from), .to = xstrdup(to)});
}

bool sources_remove_mappings(Sources *sources, const char *from) {
  AUTO_FREE char *folder = from ? path_join("", from) : NULL;
  const size_t before = sources->mappings.count;
  for (size_t at = before; at--;) {
    const SourceMapping *mapping = &sources->mappings.items[at];
    if (folder && strcmp(mapping->from, folder) != 0) continue;
    free(mapping->from);
    free(mapping->to);
    VEC_REMOVE(sources->mappings, at);
  }
  return sources->mappings.count < before;
}

void sources_look_first_in(Sources *sources, const char *directory) {
  Strings *directories = &sources->directories;
  const size_t at = strings_find(directories, directory);
  if (at == directories->count) VEC_PUSH(*directories, xstrdup(directory));
  char *first = directories->items[at];
  memmove(directories->items + 1, directories->items, at * sizeof first);
  directories->items[0] = first;
}

void sources_look_beside(Sources *sources, const char *path) {
  AUTO_FREE char *directory = path_directory(path);
  if (strings_find(&sources->directories, directory) == sources->directories.count)
    VEC_PUSH(sources->directories, xstrdup(directory));
}

static char *existing(char *path) {
  if (path && file_is_regular(path)) return path;
  free(path);
  return NULL;
}

// NULL unless the process has another file there than gputui has.
static char *in_container(const Sources *sources, const char *path) {
  AUTO_FREE char *inside = xformat("/proc/%d/root%s", sources->process, path);
  return sources->process && *path == '/' && !file_is_same(inside, path) ? existing(xstrdup(inside)) : NULL;
}

char *source_mapping_apply(const SourceMapping *mapping, const char *path) {
  if (!starts_with(path, mapping->from)) return NULL;
  const char *rest = path + strlen(mapping->from);
  if (strlen(mapping->from) == 1) return xformat("%s/%s", mapping->to, rest);
  const bool is_whole_name = *rest == '/' || !*rest;
  return is_whole_name ? xformat("%s%s", mapping->to, rest) : NULL;
}

// The longest tail first, so that of two files with one name the likelier wins.
static char *locate_by_tail(const Strings *directories, const char *path) {
  for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
    VEC_EACH (directory, *directories) {
      char *found = existing(xformat("%s/%s", *directory, tail + (*tail == '/')));
      if (found) return found;
    }
  }
  return NULL;
}

static char *locate(const Sources *sources, const char *path) {
  if (!*path) return NULL;
  VEC_EACH (mapping, sources->mappings) {
    char *found = existing(source_mapping_apply(mapping, path));
    if (found) return found;
  }
  char *contained = in_container(sources, path);
  if (contained) return contained;
  return file_is_regular(path) ? xstrdup(path) : locate_by_tail(&sources->directories, path);
}

static void split_lines(SourceText *source, const char *contents) {
  AUTO_FREE VEC(const char *) lines = {0};
  char *cursor = arena_strdup(source->arena, contents);
  while (*cursor && lines.count < MOST_LINES) VEC_PUSH(lines, next_line(&cursor));
  if (*cursor) {
    source->problem = arena_format(source->arena, "%s has more than %s lines.", source->found,
                                   with_commas(MOST_LINES).text);
    return;
  }
  source->lines = ARENA_COPY_VEC(source->arena, lines);
  source->count = lines.count;
}

static void read_lines(const Sources *sources, SourceText *source) {
  AUTO_FREE char *found = locate(sources, source->path);
  if (!found) {
    AUTO_FREE char *directory = path_directory(source->path);
    source->problem =
        arena_format(source->arena, "Cannot find %s; say where it is now with --source-map %s=DIRECTORY.",
                     source->path, directory);
    return;
  }

  AUTO_FREE Text contents = {0};
  Decoding decoding = {0};
  Error error;
  if (!file_is_empty(found) && !file_read_as_utf8(found, sources->encoding, &contents, &decoding, &error)) {
    source->problem = arena_strdup(source->arena, error.message);
    return;
  }
  if (decoding.first_bad_line)
    source->note =
        arena_format(source->arena,
                     "Line %u of %s is not valid %s; name the file's encoding with --source-encoding, "
                     "such as GBK or CP1252.",
                     decoding.first_bad_line, found, decoding.encoding);

  struct stat status = {0};
  stat(found, &status);
  source->found = arena_strdup(source->arena, found);
  source->modified = (uint64_t)MAX(status.st_mtime, 0);
  split_lines(source, text_string(&contents));
}

const SourceText *sources_load(Sources *sources, const char *path) {
  VEC_EACH (source, sources->loaded)
    if (strcmp((*source)->path, path) == 0) return *source;
  Arena *arena = arena_create();
  SourceText *source = ARENA_NEW(arena, SourceText, 1);
  *source = (SourceText){.arena = arena, .path = arena_strdup(arena, path)};
  read_lines(sources, source);
  VEC_PUSH(sources->loaded, source);
  return source;
}

void sources_forget(Sources *sources) {
  VEC_EACH (source, sources->loaded) arena_release((*source)->arena);
  VEC_FREE(sources->loaded);
  sources->checked = 0;
}

void sources_deinit(Sources *sources) {
  sources_forget(sources);
  sources_remove_mappings(sources, NULL);
  VEC_FREE(sources->mappings);
  VEC_EACH (rule, sources->owner_rules) free(rule->path);
  VEC_FREE(sources->owner_rules);
  strings_free(&sources->directories);
  strings_free(&sources->doubted);
}

const char *source_line_text(Sources *sources, SourceLine place) {
  const SourceText *source = place.file ? sources_load(sources, place.file) : NULL;
  return source && place.line - 1 < source->count ? source->lines[place.line - 1] : NULL;
}
