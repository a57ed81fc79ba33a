#include "backend/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int file_open_regular(const char *path, Error *error) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  struct stat status;
  if (descriptor < 0 || fstat(descriptor, &status) != 0)
    error_set(error, "Cannot open %s: %s.", path, strerror(errno));
  else if (S_ISREG(status.st_mode))
    return descriptor;
  else
    error_set(error, "%s is %s.", path, S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
  close_pointee(&descriptor);
  return -1;
}

bool text_is_utf16(const Text *bytes) {
  return starts_with(text_string(bytes), "\xff\xfe") || starts_with(text_string(bytes), "\xfe\xff");
}

static bool read_whole(const char *path, unsigned limit_mb, bool takes_zeros, Text *bytes, Error *error) {
  AUTO_CLOSE const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0) return FAIL(error, "Cannot open %s: %s.", path, strerror(errno));
  if (S_ISDIR(status.st_mode)) return FAIL(error, "%s is a directory.", path);
  char chunk[16384];
  // A pipe has no size to go by.
  while (MAX((size_t)status.st_size, bytes->length) <= (size_t)limit_mb << 20) {
    const ssize_t size = read(file, chunk, sizeof chunk);
    if (size < 0) return FAIL(error, "Cannot read %s: %s.", path, strerror(errno));
    text_append(bytes, chunk, (size_t)size);
    if (size == 0) return true;
    if (!takes_zeros && !text_is_utf16(bytes) && memchr(chunk, 0, (size_t)size))
      return FAIL(error, "%s is not UTF-8 text: it is binary, or is UTF-16 with no byte order mark.", path);
  }
  return FAIL(error, "%s is larger than %u MB.", path, limit_mb);
}

bool file_read_bytes(const char *path, unsigned limit_mb, Text *bytes, Error *error) {
  return read_whole(path, limit_mb, true, bytes, error);
}

bool file_read_raw_text(const char *path, unsigned limit_mb, Text *bytes, Error *error) {
  return read_whole(path, limit_mb, false, bytes, error);
}

bool file_read_short_text(const char *path, unsigned limit_mb, Text *contents, Error *error) {
  AUTO_FREE Text bytes = {0};
  if (!file_read_raw_text(path, limit_mb, &bytes, error)) return false;
  if (text_is_utf16(&bytes)) return FAIL(error, "%s is not UTF-8 text: it was saved as UTF-16.", path);
  const size_t mark = starts_with(bytes.data, "\xef\xbb\xbf") ? 3 : 0;
  text_append(contents, bytes.data + mark, bytes.length - mark);
  return true;
}

bool file_read_text(const char *path, Text *contents, Error *error) {
  return file_read_short_text(path, TEXT_LIMIT_MB, contents, error);
}

bool file_map(int descriptor, const char *path, Bytes *contents, Error *error) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || status.st_size == 0) return FAIL(error, "%s is empty.", path);
  const uint8_t *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED) return FAIL(error, "Cannot map %s: %s.", path, strerror(errno));
  *contents = (Bytes){data, (size_t)status.st_size};
  return true;
}

void file_unmap(Bytes contents) {
  if (contents.data) munmap((void *)contents.data, contents.size);
}

char *next_line(char **cursor) {
  char *line = *cursor;
  if (!*line) return NULL;
  char *end = strchrnul(line, '\n');
  *cursor = *end ? end + 1 : end;
  if (end > line && end[-1] == '\r') end--;
  *end = '\0';
  return line;
}

bool file_is_regular(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_same(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

bool file_is_empty(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_size == 0;
}

bool write_all(int descriptor, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

const char *path_temporary_folder(void) {
  const char *given = getenv("TMPDIR");
  return given && *given ? given : "/tmp";
}

int file_create_temporary(Error *error) {
  const char *directory = path_temporary_folder();
  AUTO_FREE char *name = xformat("%s/gputui-XXXXXX", directory);
  const int descriptor = mkostemp(name, O_CLOEXEC);
  if (descriptor < 0)
    error_set(error, "Cannot make a temporary file in %s (%s); set TMPDIR.", directory, strerror(errno));
  else
    unlink(name);
  return descriptor;
}

void spawn_close_from(posix_spawn_file_actions_t *actions, int first) {
  DIR *directory = opendir("/proc/self/fd");
  uint64_t number;
  for (const struct dirent *entry; directory && (entry = readdir(directory));)
    if (parse_number(entry->d_name, &number) && (int)number >= first && (int)number != dirfd(directory))
      posix_spawn_file_actions_addclose(actions, (int)number);
  if (directory) closedir(directory);
}

const char *path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *path_directory(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? xstrndup(path, MAX((size_t)(slash - path), 1)) : xstrdup(".");
}

char *path_join(const char *directory, const char *path) {
  AUTO_FREE char *whole = *path == '/' || !*directory ? xstrdup(path) : xformat("%s/%s", directory, path);
  Text joined = {0};
  text_add(&joined, *whole == '/' ? "/" : "");
  const size_t root = joined.length;
  char *rest = whole;
  for (const char *part; (part = strsep(&rest, "/"));) {
    if (!*part || strcmp(part, ".") == 0) continue;
    const char *last = path_base(joined.data);
    if (strcmp(part, "..") == 0 && *last && strcmp(last, "..") != 0) {
      const size_t start = (size_t)(last - joined.data);
      text_truncate(&joined, start > root ? start - 1 : root);
    } else {
      text_printf(&joined, "%s%s", joined.length > root ? "/" : "", part);
    }
  }
  return text_take(&joined);
}

char *path_absolute(const char *path) {
  AUTO_FREE char *here = getcwd(NULL, 0);
  return path_join(here ? here : "", path);
}

bool path_ends_with(const char *path, const char *tail) {
  const size_t length = strlen(path), tail_length = strlen(tail);
  if (tail_length > length || strcmp(path + length - tail_length, tail) != 0) return false;
  return tail_length == length || path[length - tail_length - 1] == '/';
}

static bool is_executable(const char *path) { return file_is_regular(path) && access(path, X_OK) == 0; }

char *path_xdg(const char *variable, const char *fallback) {
  const char *chosen = getenv(variable), *home = getenv("HOME");
  if (chosen && *chosen == '/') return xstrdup(chosen);
  return home && *home == '/' ? xformat("%s/%s", home, fallback) : NULL;
}

char *path_find_program(const char *name) {
  if (strchr(name, '/')) return is_executable(name) ? xstrdup(name) : NULL;
  const char *search = getenv("PATH");
  AUTO_FREE char *directories = xstrdup(search ? search : "/usr/bin:/bin");
  char *rest = directories;
  for (const char *directory; (directory = strsep(&rest, ":"));) {
    char *path = xformat("%s/%s", *directory ? directory : ".", name);
    if (is_executable(path)) return path;
    free(path);
  }
  return NULL;
}

const char *const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "RANK",
                                      "SLURM_PROCID",         NULL};

static const char *rank(void) {
  for (const char *const *name = rank_variables; *name; name++) {
    const char *value = getenv(*name);
    if (value) return value;
  }
  return "0";
}

char *path_for_this_rank(const char *pattern) {
  Text path = {0};
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  for (const char *at = pattern; *at; at++) {
    const char *meaning = *at != '%'     ? NULL
                          : at[1] == 'r' ? rank()
                          : at[1] == 'h' ? host
                          : at[1] == '%' ? "%"
                                         : NULL;
    if (meaning)
      text_add(&path, meaning);
    else
      text_append(&path, at, 1);
    at += meaning != NULL;
  }
  return text_take(&path);
}
