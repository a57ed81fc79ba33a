#include "tui/screen/history_file.h"

#include <pthread.h>
#include <time.h>

#include "backend/base/file.h"
#include "backend/base/state_file.h"

// The file has this and the version on its first line, and then each entry after its prompt's character.
#define HEADING "gputui history "
enum { HISTORY_VERSION = 1, MOST_ENTRIES = 1000, LONGEST_ENTRY = 2000, PATIENCE_SECONDS = 1 };

struct HistoryFile {
  pthread_t writer;
  bool has_writer;
  pthread_mutex_t lock;  // for all below
  Strings unwritten;
  bool is_writing, has_trouble, has_told;
  Error trouble;
};

// An entry that is there already moves to the end.
static void add_entry(Strings *entries, const char *entry) {
  size_t old = strings_find(entries, entry);
  if (old == entries->count && old == MOST_ENTRIES) old = 0;
  if (old < entries->count) {
    free(entries->items[old]);
    VEC_REMOVE(*entries, old);
  }
  VEC_PUSH(*entries, xstrdup(entry));
}

static bool read_entries(const StateFile *file, Strings *entries, Error *error) {
  AUTO_FREE Text contents = {0};
  if (!state_file_read(file, &contents, error)) return false;
  if (!contents.length) return true;
  char *cursor = contents.data, *heading = next_line(&cursor);
  uint64_t version;
  if (!starts_with(heading, HEADING) || !parse_number(trim(heading + strlen(HEADING)), &version))
    return FAIL(error, "%s is not a history file, so it is left as it is.", file->path);
  if (version > HISTORY_VERSION)
    return FAIL(error, "%s is from a newer gputui, so it is left as it is.", file->path);
  for (const char *line; (line = next_line(&cursor));)
    if (*line == ':' || *line == '/') add_entry(entries, line);
  return true;
}

// The file is read again, since another debugger may have added to it.
static bool append_entries(const Strings *added, Error *error) {
  AUTO_STATE_FILE StateFile file;
  Strings entries = {0};
  if (!state_file_open(&file, "prompt", "history", true, error) || !read_entries(&file, &entries, error))
    return false;
  VEC_EACH (entry, *added) add_entry(&entries, *entry);
  AUTO_FREE Text contents = {0};
  text_printf(&contents, HEADING "%d\n", HISTORY_VERSION);
  VEC_EACH (entry, entries) text_printf(&contents, "%s\n", *entry);
  strings_free(&entries);
  return state_file_write(&file, contents.data, error);
}

static void *write_all_added(void *argument) {
  HistoryFile *file = argument;
  pthread_mutex_lock(&file->lock);
  while (file->unwritten.count) {
    Strings added = file->unwritten;
    file->unwritten = (Strings){0};
    pthread_mutex_unlock(&file->lock);
    Error error;
    const bool is_written = append_entries(&added, &error);
    strings_free(&added);
    pthread_mutex_lock(&file->lock);
    if (!is_written) file->trouble = error;
    file->has_trouble |= !is_written;
  }
  file->is_writing = false;
  pthread_mutex_unlock(&file->lock);
  return NULL;
}

HistoryFile *history_file_open(Prompt *prompt) {
  HistoryFile *file = xcalloc(1, sizeof *file);
  pthread_mutex_init(&file->lock, NULL);
  AUTO_STATE_FILE StateFile stored;
  Strings entries = {0};
  file->has_trouble = !state_file_open(&stored, "prompt", "history", false, &file->trouble) ||
                      !read_entries(&stored, &entries, &file->trouble);
  VEC_EACH (entry, entries)
    VEC_PUSH(prompt->history[**entry == ':' ? PROMPT_COMMAND : PROMPT_SEARCH], xstrdup(*entry + 1));
  strings_free(&entries);
  return file;
}

void history_file_add(HistoryFile *file, Prompt *prompt, PromptKind kind, const char *line) {
  if (!*skip_spaces(line)) return;
  add_entry(&prompt->history[kind], line);
  if (kind == PROMPT_INPUT || *line == ' ' || strlen(line) > LONGEST_ENTRY) return;
  pthread_mutex_lock(&file->lock);
  VEC_PUSH(file->unwritten, xformat("%c%s", kind == PROMPT_COMMAND ? ':' : '/', line));
  if (!file->is_writing) {
    if (file->has_writer) pthread_join(file->writer, NULL);
    file->is_writing = file->has_writer = pthread_create(&file->writer, NULL, write_all_added, file) == 0;
  }
  pthread_mutex_unlock(&file->lock);
}

bool history_file_take_trouble(HistoryFile *file, Error *error) {
  pthread_mutex_lock(&file->lock);
  const bool is_news = file->has_trouble && !file->has_told;
  if (is_news) *error = file->trouble;
  file->has_told |= is_news;
  pthread_mutex_unlock(&file->lock);
  return is_news;
}

void history_file_close(HistoryFile *file) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += PATIENCE_SECONDS;
  // A writer that is stuck keeps what it needs until the process ends.
  if (file->has_writer && pthread_timedjoin_np(file->writer, NULL, &deadline) != 0) return;
  pthread_mutex_destroy(&file->lock);
  strings_free(&file->unwritten);
  free(file);
}
