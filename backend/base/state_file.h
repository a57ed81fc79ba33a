// A private file in the user's state folder, for what must not be lost: unlike the cache, failures are told.
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

typedef struct {
  char *path;
  int folder;  // -1 if it does not exist yet
} StateFile;

// Opens $XDG_STATE_HOME/gputui/FOLDER. To change the file, the folder is made, and stays locked until the
// file is closed. Close it even after a failure.
bool state_file_open(StateFile *file, const char *folder, const char *name, bool will_change, Error *error);
void state_file_close(StateFile *file);
#define AUTO_STATE_FILE __attribute__((cleanup(state_file_close)))

// Leaves `contents` without data if there is no such file.
bool state_file_read(const StateFile *file, Text *contents, Error *error);
// Readers see all of the old contents or all of the new, even after a crash.
bool state_file_write(const StateFile *file, const char *contents, Error *error);
bool state_file_remove(const StateFile *file, Error *error);
