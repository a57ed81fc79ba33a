#include "backend/commands/name_pattern.h"

static bool starts_with_flag(const char *text, const char *flag) {
  return starts_with(text, flag) && strcspn(text, " ") == strlen(flag);
}

bool name_pattern_parse(const Call *call, NamePattern *pattern) {
  const char *text = call->arguments;
  // These leave out headings and bare symbols, of which the lists here have none.
  while (starts_with_flag(text, "-q") || starts_with_flag(text, "-n"))
    text = skip_spaces(text + strlen("-q"));
  if (starts_with_flag(text, "-t"))
    return FAIL(call->error, "Names are not picked by their type; \"whatis\" gives one's.");
  if (starts_with_flag(text, "--")) text = skip_spaces(text + strlen("--"));

  if (!*text) return true;
  pattern->is_given = regcomp(&pattern->compiled, text, REG_NOSUB) == 0;
  return pattern->is_given || FAIL(call->error, "\"%s\" is not a regular expression.", text);
}

bool name_pattern_matches(const NamePattern *pattern, const char *name) {
  return !pattern->is_given || regexec(&pattern->compiled, name, 0, NULL, 0) == 0;
}

void name_pattern_deinit(NamePattern *pattern) {
  if (pattern->is_given) regfree(&pattern->compiled);
}
