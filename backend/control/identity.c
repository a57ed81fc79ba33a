#include "backend/control/identity.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "backend/base/file.h"

// With or without a version, as in python3.12.
static bool runs_other_programs(const char *path) {
  static const char *const names[] = {"python",    "ipython", "pypy",    "pytest",  "torchrun", "accelerate",
                                      "deepspeed", "uv",      "julia",   "Rscript", "node",     "perl",
                                      "ruby",      "lua",     "java",    "sh",      "bash",     "dash",
                                      "zsh",       "env",     "nice",    "timeout", "taskset",  "numactl",
                                      "mpirun",    "mpiexec", "orterun", "srun"};
  const char *name = path_base(path);
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (starts_with(name, names[i]) && strchr("0123456789.", name[strlen(names[i])])) return true;
  return false;
}

// Where a process looks for files.
typedef struct {
  const char *root, *directory;
} Whereabouts;

// With its links resolved, or NULL. realpath would take the text of a link in /proc for a path of gputui's
// own.
static char *true_name(const char *path) {
  static const char deleted[] = " (deleted)";
  AUTO_CLOSE const int file = open(path, O_PATH | O_CLOEXEC);
  char name[PATH_MAX] = "";
  if (file < 0 || readlink(label_format("/proc/self/fd/%d", file).text, name, sizeof name - 1) <= 0)
    return NULL;
  char *mark = name + strlen(name) - MIN(strlen(name), strlen(deleted));
  if (strcmp(mark, deleted) == 0) *mark = '\0';
  return xstrdup(name);
}

// NULL unless it is a file.
static char *resolve(Whereabouts where, const char *name) {
  AUTO_FREE char *path = xformat("%s/%s", *name == '/' ? where.root : where.directory, name);
  return file_is_regular(path) ? true_name(path) : NULL;
}

static bool is_python_file(const char *name) { return same_text(strrchr(name, '.'), ".py"); }

// A module's own arguments do not count, unless it is given a script, as pytest is.
static char *module_script(char *const *module, Whereabouts where) {
  for (char *const *at = module + 1; *at; at++) {
    char *script = is_python_file(*at) ? resolve(where, *at) : NULL;
    if (script) return script;
  }
  AUTO_FREE char *home = true_name(where.directory);
  return xformat("-m %s in %s", *module, home ? home : where.directory);
}

static char *find_script(char *const *arguments, Whereabouts where) {
  for (char *const *at = arguments + 1; *at; at++) {
    if (at[1] && strcmp(*at, "-m") == 0) return module_script(at + 1, where);
    if (at[1] && strcmp(*at, "-c") == 0 && at[1][strspn(at[1], "0123456789,-")])
      return xformat("-c %s", at[1]);
    char *script = **at == '-' || runs_other_programs(*at) ? NULL : resolve(where, *at);
    if (script) return script;
  }
  return xstrdup("");
}

static Identity identify(const char *path, char *const *arguments, Whereabouts where) {
  Identity identity = {.program = path ? true_name(path) : NULL, .file = path ? xstrdup(path) : NULL};
  if (identity.program && *arguments &&
      (runs_other_programs(*arguments) || runs_other_programs(identity.program)))
    identity.script = find_script(arguments, where);
  return identity;
}

Identity identity_of_command(char *const *arguments) {
  AUTO_FREE char *path = path_find_program(*arguments);
  return identify(path, arguments, (Whereabouts){.root = "", .directory = "."});
}

Identity identity_of_process(pid_t process) {
  AUTO_CLOSE const int file = open(label_format("/proc/%d/cmdline", process).text, O_RDONLY | O_CLOEXEC);
  char line[16384] = "";
  const ssize_t size = file < 0 ? 0 : read(file, line, sizeof line - 1);
  AUTO_FREE VEC(char *) arguments = {0};
  for (char *at = line; at - line < size; at += strlen(at) + 1) VEC_PUSH(arguments, at);
  VEC_PUSH(arguments, NULL);
  const Label root = label_format("/proc/%d/root", process),
              directory = label_format("/proc/%d/cwd", process);
  return identify(label_format("/proc/%d/exe", process).text, arguments.items,
                  (Whereabouts){.root = root.text, .directory = directory.text});
}

void identity_deinit(Identity *identity) {
  free(identity->program);
  free(identity->script);
  free(identity->file);
}
