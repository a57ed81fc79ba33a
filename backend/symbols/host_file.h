// Functions and lines in a host program or library. Addresses here are the file's own; see host_file_bias.
#pragma once

#include "backend/symbols/source.h"

typedef struct HostFile HostFile;

// All zeros is an empty cache.
typedef VEC(HostFile *) HostFiles;

// Never NULL: a file that cannot be read has nothing in it. One that has been rebuilt is read again.
// It is read at `path`, which may be NULL, and known by `name`.
HostFile *host_file_open(HostFiles *files, const char *path, const char *name);
void host_files_deinit(HostFiles *files);
// What to add to the file's addresses when it is mapped at `base`.
uint64_t host_file_bias(const HostFile *file, uint64_t base);

typedef struct {
  uint64_t pc;  // for a Python frame, that of the native one which runs it, or 0 if that is not known
  const char *function;  // NULL if it is not known
  const char *library;
  SourceLine place;
  bool inlined;
  bool is_python;
  bool is_cuda;      // in the driver, the runtime, or the launch code that nvcc writes
  bool is_own;       // in the user's code, by the rule of owner.h; a HostView sets it
  bool is_stub;      // the host function that has a kernel's name
  bool is_cut_here;  // it has callers, which were not read
} HostFrame;

// A VEC, innermost first.
typedef struct {
  HostFrame *items;
  size_t count, capacity;
  const char *note;   // a sentence on what is wrong with a stack's Python frames, or NULL
  bool lacks_python;  // that is, that some may be missing
} HostFrames;

// Adds the frames at an address: the inlined ones, then the function. Their strings live in `arena`.
void host_file_describe(HostFile *file, uint64_t address, Arena *arena, HostFrames *frames);

// Neither of these finds a kernel's host stub.
//
// A name that is meant for a GPU function that has yet to load must not land in some library. So unless
// `anywhere`, only programs and files with GPU code or debug information are searched, and a name may lack
// its scopes only with debug information.
void host_file_find_function(HostFile *file, const char *name, bool anywhere, Addresses *found);
// A line with no host code stands for the next one in its function. But in a file with GPU code it may be a
// line of that, so there it does only if it `is_for_host`.
void host_file_find_line(HostFile *file, const char *source, uint32_t line, bool is_for_host,
                         Addresses *found);
