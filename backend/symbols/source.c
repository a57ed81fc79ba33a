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
  VEC_PUSH(sources->mappings, (SourceMapping){path_join("", from), xstrdup(equals + 1)});
  return true;
}

void sources_look_beside(Sources *sources, const char *path) {
  AUTO_FREE char *directory = path_directory(path);
  if (strings_find(&sources->directories, directory) == sources->directories.count)
    VEC_PUSH(sources->directories, xstrdup(directory));
}

static char *existing(char *path) {
  if (file_is_regular(path)) return path;
  free(path);
  return NULL;
}

// NULL unless the process has another file there than gputui has.
static char *in_container(const Sources *sources, const char *path) {
  AUTO_FREE char *inside = xformat("/proc/%d/root%s", sources->process, path);
  return sources->process && *path == '/' && !file_is_same(inside, path) ? existing(xstrdup(inside)) : NULL;
}

static char *locate(const Sources *sources, const char *path) {
  char *found = NULL;
  VEC_EACH (mapping, sources->mappings) {
    const size_t length = strlen(mapping->from);
    if (!found && starts_with(path, mapping->from) && (length == 1 || path[length] == '/' || !path[length]))
      found = existing(xformat("%s%s%s", mapping->to, length == 1 ? "/" : "", path + length));
  }
  if (!found) found = in_container(sources, path);
  if (!found) found = existing(xstrdup(path));
  // The longest tail first, so that of two files with one name the likelier wins.
  for (const char *tail = path; !found && tail; tail = strchr(tail + 1, '/'))
    VEC_EACH (directory, sources->directories)
      if (!found) found = existing(xformat("%s/%s", *directory, tail + (*tail == '/')));
  return found;
}

static void read_lines(const Sources *sources, SourceText *source) {
  AUTO_FREE char *found = *source->path ? locate(sources, source->path) : NULL;
  AUTO_FREE Text contents = {0};
  Error error;
  if (!found) {
    AUTO_FREE char *directory = path_directory(source->path);
    source->problem =
        arena_format(source->arena, "Cannot find %s; say where it is now with --source-map %s=DIRECTORY.",
                     source->path, directory);
  } else if (!file_is_empty(found) && !file_read_as_saved(found, &contents, &error)) {
    source->problem = arena_strdup(source->arena, error.message);
  } else {
    struct stat status = {0};
    stat(found, &status);
    source->found = arena_strdup(source->arena, found);
    source->modified = (uint64_t)MAX(status.st_mtime, 0);
    text_make_utf8(&contents);
    AUTO_FREE VEC(const char *) lines = {0};
    char *cursor = arena_strdup(source->arena, text_string(&contents));
    for (const char *line; lines.count < MOST_LINES && (line = next_line(&cursor));) VEC_PUSH(lines, line);
    if (*cursor) {
      source->problem =
          arena_format(source->arena, "%s has more than %s lines.", found, with_commas(MOST_LINES).text);
      return;
    }
    source->lines = ARENA_COPY_VEC(source->arena, lines);
    source->count = lines.count;
  }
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
  VEC_EACH (mapping, sources->mappings) {
    free(mapping->from);
    free(mapping->to);
  }
  VEC_FREE(sources->mappings);
  strings_free(&sources->directories);
  strings_free(&sources->doubted);
}

const char *source_line_text(Sources *sources, SourceLine place) {
  const SourceText *source = place.file ? sources_load(sources, place.file) : NULL;
  return source && place.line - 1 < source->count ? source->lines[place.line - 1] : NULL;
}
