// Files and paths. Returned strings are the caller's to free.
#pragma once

#include <spawn.h>

#include "backend/base/error.h"
#include "backend/base/reader.h"
#include "backend/base/text.h"

// Opens a regular file for reading; a pipe or device is refused rather than waited on. -1 on failure.
int file_open_regular(const char *path, Error *error);
enum { TEXT_LIMIT_MB = 256 };
// Reads a file or a pipe, as it is, into an empty text.
bool file_read_bytes(const char *path, unsigned limit_mb, Text *bytes, Error *error);
// The same, but it gives up at the first zero of a binary one, which may have no end.
bool file_read_raw_text(const char *path, unsigned limit_mb, Text *bytes, Error *error);
bool text_is_utf16(const Text *bytes);
// Appends a text file, without its byte order mark. Pipes are read too.
bool file_read_text(const char *path, Text *contents, Error *error);
// The same with a lower limit on its size.
bool file_read_short_text(const char *path, unsigned limit_mb, Text *contents, Error *error);
// Maps an open file for reading; an empty one is refused. `path` names it in errors.
bool file_map(int descriptor, const char *path, Bytes *contents, Error *error);
void file_unmap(Bytes contents);  // no bytes are fine
// Cuts the next line off `*cursor`, in place, at LF or CRLF. NULL at the end.
char *next_line(char **cursor);
bool file_is_regular(const char *path);
// Whether both paths lead to one file.
bool file_is_same(const char *a, const char *b);
// Also true of the kernel's files in /proc, some of which block a reader for ever.
bool file_is_empty(const char *path);
bool write_all(int descriptor, const void *bytes, size_t size);
// A private, nameless file in TMPDIR. -1 on failure.
int file_create_temporary(Error *error);

// Has a child close every descriptor from `first` on. The GPU driver leaves its own open across exec, and a
// child that holds them keeps the driver from noticing when gputui has gone.
void spawn_close_from(posix_spawn_file_actions_t *actions, int first);

const char *path_base(const char *path);
char *path_directory(const char *path);
// Joins, unless `path` is absolute, and drops `.` and `x/..` components.
char *path_join(const char *directory, const char *path);
// The same, from the working folder. Links are not followed.
char *path_absolute(const char *path);
// Whether `tail` is the whole of `path` or its last components.
bool path_ends_with(const char *path, const char *tail);
// The folder that an XDG variable names, or else `fallback` under HOME. NULL if neither is an absolute path.
char *path_xdg(const char *variable, const char *fallback);
// TMPDIR, or else /tmp. It is not to be freed.
const char *path_temporary_folder(void);
// Where a shell would find the executable `name`, or NULL.
char *path_find_program(const char *name);
// Where launchers put a process's rank, the most telling first and NULL last.
extern const char *const rank_variables[];
// Replaces %r by this process's rank in a parallel job, %h by the host's name, and %% by %.
char *path_for_this_rank(const char *pattern);
