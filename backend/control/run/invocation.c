#include "backend/control/run/invocation.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/core/core_sniff.h"

typedef struct {
  char *path;  // NULL for 2>&1
  int descriptor, flags;
} Redirection;

typedef struct {
  Strings words;
  VEC(Redirection) redirections;  // in their order, which counts
} CommandLine;

static void command_line_deinit(CommandLine *line) {
  strings_free(&line->words);
  VEC_EACH (redirection, line->redirections) free(redirection->path);
  VEC_FREE(line->redirections);
}

#define AUTO_COMMAND_LINE __attribute__((cleanup(command_line_deinit)))

static char *read_word(const char **cursor, Error *error) {
  AUTO_FREE Text word = {0};
  const char *at = *cursor;
  char quote = '\0';
  for (; *at && (quote || (!isspace((unsigned char)*at) && *at != '<' && *at != '>')); at++) {
    if (!quote && strchr("|;&`", *at))
      return FAIL_NULL(error, "There is no shell here to read %c; quote it, or debug sh -c '...'.", *at);
    if (*at == quote || (!quote && (*at == '\'' || *at == '"'))) {
      quote = (char)(quote ? '\0' : *at);
      continue;
    }
    at += *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\", at[1])));
    text_append(&word, at, 1);
  }
  *cursor = at;
  return quote ? FAIL_NULL(error, "The %c is never closed.", quote) : xstrdup(text_string(&word));
}

static bool parse_command_line(const char *text, CommandLine *line, Error *error) {
  static const struct {
    const char *sign;
    int descriptor, flags;
  } kinds[] = {{"<", STDIN_FILENO, O_RDONLY},
               {">>", STDOUT_FILENO, O_WRONLY | O_CREAT | O_APPEND},
               {">", STDOUT_FILENO, O_WRONLY | O_CREAT | O_TRUNC},
               {"2>>", STDERR_FILENO, O_WRONLY | O_CREAT | O_APPEND},
               {"2>", STDERR_FILENO, O_WRONLY | O_CREAT | O_TRUNC}};
  while (*(text = skip_spaces(text))) {
    if (starts_with(text, "2>&1")) {
      VEC_PUSH(line->redirections, (Redirection){NULL, STDERR_FILENO, 0});
      text += strlen("2>&1");
      continue;
    }
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !starts_with(text, kinds[kind].sign)) kind++;
    if (kind < COUNT_OF(kinds)) text = skip_spaces(text + strlen(kinds[kind].sign));
    char *word = read_word(&text, error);
    if (!word) return false;
    if (kind == COUNT_OF(kinds)) {
      VEC_PUSH(line->words, word);
      continue;
    }
    VEC_PUSH(line->redirections, (Redirection){word, kinds[kind].descriptor, kinds[kind].flags});
    if (!*word) return FAIL(error, "A file must follow %s.", kinds[kind].sign);
    if (kinds[kind].flags & O_WRONLY && !core_check_not_dump(word, kinds[kind].sign, error)) return false;
  }
  return true;
}

bool invocation_set_arguments(Invocation *invocation, const char *text, Error *error) {
  AUTO_COMMAND_LINE CommandLine line = {0};
  if (!parse_command_line(text, &line, error)) return false;
  free(invocation->arguments);
  invocation->arguments = xstrdup(text);
  return true;
}

char *invocation_arguments(const Invocation *invocation) {
  if (invocation->arguments) return xstrdup(invocation->arguments);
  Text text = {0};
  text_add(&text, "");
  for (char *const *word = invocation->launch.arguments + 1; *word; word++) {
    text_add(&text, text.length ? " " : "");
    text_add(&text, **word ? "" : "''");
    for (const char *at = *word; *at; at++)
      text_printf(&text, "%s%c", strchr(" \t\"'\\<>|;&`", *at) ? "\\" : "", *at);
  }
  return text_take(&text);
}

static void put_variable(Strings *variables, const char *setting) {
  const size_t length = strcspn(setting, "=");
  for (size_t at = variables->count; at--;) {
    if (strcspn(variables->items[at], "=") != length || strncmp(variables->items[at], setting, length) != 0)
      continue;
    free(variables->items[at]);
    VEC_REMOVE(*variables, at);
  }
  VEC_PUSH(*variables, xstrdup(setting));
}

void invocation_set_variable(Invocation *invocation, const char *name, const char *value) {
  AUTO_FREE char *setting = value ? xformat("%s=%s", name, value) : xstrdup(name);
  put_variable(&invocation->environment, setting);
}

Strings invocation_environment(const Invocation *invocation) {
  Strings variables = {0};
  for (char **each = environ; *each; each++) VEC_PUSH(variables, xstrdup(*each));
  VEC_EACH (setting, invocation->environment) {
    put_variable(&variables, *setting);
    if (!strchr(*setting, '=')) free(variables.items[--variables.count]);
  }
  if (invocation->launch.on_fault) put_variable(&variables, "CUDA_DEVICE_WAITS_ON_EXCEPTION=1");
  return variables;
}

bool invocation_is_rebuilt(Invocation *invocation) {
  AUTO_FREE char *path = path_find_program(invocation->launch.arguments[0]);
  const struct stat before = invocation->built;
  const struct stat *now = &invocation->built;
  if (!path || stat(path, &invocation->built) != 0) return false;
  return before.st_ino &&
         (before.st_ino != now->st_ino || memcmp(&before.st_mtim, &now->st_mtim, sizeof now->st_mtim) != 0);
}

static int open_redirection(const Redirection *redirection, Error *error) {
  // A pipe that nobody has opened would block the worker.
  const int descriptor = open(redirection->path, redirection->flags | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor < 0)
    error_set(error, "Cannot open %s: %s.", redirection->path, strerror(errno));
  else
    fcntl(descriptor, F_SETFL, redirection->flags & O_APPEND);
  return descriptor;
}

Target *invocation_start(const Invocation *invocation, Oversight oversight, Error *error) {
  Launch launch = invocation->launch;
  AUTO_COMMAND_LINE CommandLine line = {0};
  AUTO_FREE char *arguments = invocation_arguments(invocation);
  VEC_PUSH(line.words, xstrdup(launch.arguments[0]));
  bool ok = !invocation->arguments || parse_command_line(arguments, &line, error);
  VEC_PUSH(line.words, NULL);
  if (invocation->arguments) launch.arguments = line.words.items;
  AUTO_FREE VEC(int) opened = {0};
  VEC_EACH (redirection, line.redirections) {
    int descriptor = launch.descriptors[STDOUT_FILENO];
    if (ok && redirection->path) {
      descriptor = open_redirection(redirection, error);
      VEC_PUSH(opened, descriptor);
      ok = descriptor >= 0;
    }
    launch.descriptors[redirection->descriptor] = descriptor;
  }
  Strings environment = invocation_environment(invocation);
  VEC_PUSH(environment, NULL);
  launch.environment = environment.items;
  Target *target = ok ? live_launch(&launch, oversight, error) : NULL;
  strings_free(&environment);
  VEC_EACH (descriptor, opened) close_pointee(descriptor);
  return target;
}

void invocation_deinit(Invocation *invocation) {
  free(invocation->arguments);
  strings_free(&invocation->environment);
}
