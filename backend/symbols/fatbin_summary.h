// What a program's file tells of its GPU code before any of it has been loaded.
#pragma once

#include "backend/base/text.h"
#include "backend/symbols/fatbin.h"

// Libraries hold gigabytes of cubins; past this much, the rest are counted but not looked into.
enum { MOST_INSPECTED_MB = 512 };

// The images for one GPU architecture.
typedef struct {
  uint32_t sm_version;
  char variant;
  size_t cubins, ptx;
  size_t unread;  // cubins that are damaged or were not looked into, and may have what the others lack
  bool has_lines, has_variables;
} FatbinArchitecture;

// All zeros is an empty one.
typedef struct {
  VEC(FatbinArchitecture) architectures;  // oldest first
  Strings kernels, files;                 // sorted, each once; the files are those with code
  char *note;                             // the first reason for which a cubin was not read, or NULL
} FatbinSummary;

// `program` is the path of a program or a shared library. The summary is to be freed even if this fails.
bool fatbin_describe(const char *program, FatbinSummary *summary, Error *error);
void fatbin_summarize(const Fatbin *fatbin, FatbinSummary *summary);
void fatbin_summary_free(FatbinSummary *summary);
#define AUTO_SUMMARY __attribute__((cleanup(fatbin_summary_free)))
// "sm_90a"
Label fatbin_architecture_name(const FatbinArchitecture *architecture);
