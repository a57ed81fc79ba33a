// The regular expression by which `info locals`, `info functions` and their like pick names.
#pragma once

#include <regex.h>

#include "backend/commands/handlers.h"

typedef struct {
  regex_t compiled;
  bool is_given;
} NamePattern;

// Takes gdb's "[-q] [-n] [--] [REGEX]". The pattern starts as all zeros, which every name matches.
bool name_pattern_parse(const Call *call, NamePattern *pattern);
bool name_pattern_matches(const NamePattern *pattern, const char *name);
void name_pattern_deinit(NamePattern *pattern);
#define AUTO_NAME_PATTERN __attribute__((cleanup(name_pattern_deinit)))
