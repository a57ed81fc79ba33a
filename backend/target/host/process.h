// What /proc tells about another process: its memory, its libraries, its threads and its status.
#pragma once

#include <sys/types.h>

#include "backend/base/arena.h"
#include "backend/base/reader.h"
#include "backend/base/text.h"

bool process_read(pid_t pid, uint64_t address, void *bytes, size_t size);
// Writes to read-only code too.
bool process_write(pid_t pid, uint64_t address, const void *bytes, size_t size);

// What follows "name:" in the text of a status file, to the end of the text; "" if that is NULL or lacks it.
const char *status_field(const char *status, const char *name);
uint64_t status_number(const char *status, const char *name, int base);
// A number from /proc/PID/status, such as "Tgid"; 0 if it cannot be read.
uint64_t process_status(pid_t pid, const char *field, int base);
// From the environment that it was started with, or NULL. The caller frees it.
char *process_variable(pid_t pid, const char *name);
// Of a process or a thread; empty if there is none.
Label process_name(pid_t pid);
// Whether it has ended, even if nobody has collected it yet. A process can outlive its first thread.
bool thread_is_dead(pid_t pid);
bool process_is_dead(pid_t pid);

typedef VEC(pid_t) Pids;
Pids process_threads(pid_t pid);
// Its children, theirs, and so on.
Pids process_descendants(pid_t pid);

typedef enum {
  MAPPING_NONE,
  MAPPING_RESERVED,  // it cannot be accessed, which is how the driver keeps the GPU's addresses from the host
  MAPPING_DRIVER,    // of one of NVIDIA's devices
  MAPPING_ORDINARY,
} HostMapping;

HostMapping process_mapping_at(pid_t pid, uint64_t address);

typedef struct {
  uint64_t start, end;
} AddressRange;

typedef VEC(AddressRange) AddressRanges;

// The mappings that can be memory of a GPU's: those that are reserved or the driver's, and shared anonymous
// ones, as pinned memory is.
AddressRanges process_gpu_ranges(pid_t pid);

// A program or library whose code is mapped.
typedef struct {
  const char *name;  // the path as the process knows it, which gputui must not open
  const char *path;  // where gputui finds that very file; see mapped_file.h
  bool is_copy;      // `path` has only what was in the process's memory
  uint64_t base, code_start, code_end;

  // What tells the file.
  pid_t process;
  uint64_t first_end;  // of the mapping at `base`
  uint64_t inode;
  dev_t device;
  bool is_deleted;
} Library;

typedef VEC(Library) Libraries;

// In the order of their addresses. They have no `path` yet, and their names live in `arena`.
Libraries process_libraries(pid_t pid, Arena *arena);
// The one that has code at this address, or NULL.
Library *libraries_at(const Libraries *libraries, uint64_t address);
