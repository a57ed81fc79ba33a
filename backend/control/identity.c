#include "backend/control/identity.h"

#include <fcntl.h>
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

// NULL unless it is a file.
static char *resolve(const char *directory, const char *name) {
  AUTO_FREE char *path = *name == '/' ? xstrdup(name) : xformat("%s/%s", directory, name);
  return file_is_regular(path) ? realpath(path, NULL) : NULL;
}

static bool is_python_file(const char *name) { return same_text(strrchr(name, '.'), ".py"); }

// A module's own arguments do not count, unless it is given a script, as pytest is.
static char *module_script(char *const *module, const char *directory) {
  for (char *const *at = module + 1; *at; at++) {
    char *script = is_python_file(*at) ? resolve(directory, *at) : NULL;
    if (script) return script;
  }
  AUTO_FREE char *home = realpath(directory, NULL);
  return xformat("-m %s in %s", *module, home ? home : directory);
}

static char *find_script(char *const *arguments, const char *directory) {
  for (char *const *at = arguments + 1; *at; at++) {
    if (at[1] && strcmp(*at, "-m") == 0) return module_script(at + 1, directory);
    if (at[1] && strcmp(*at, "-c") == 0 && at[1][strspn(at[1], "0123456789,-")])
      return xformat("-c %s", at[1]);
    char *script = **at == '-' || runs_other_programs(*at) ? NULL : resolve(directory, *at);
    if (script) return script;
  }
  return xstrdup("");
}

static Identity identify(const char *path, char *const *arguments, const char *directory) {
  Identity identity = {.program = path ? realpath(path, NULL) : NULL};
  if (identity.program && *arguments &&
      (runs_other_programs(*arguments) || runs_other_programs(identity.program)))
    identity.script = find_script(arguments, directory);
  return identity;
}

Identity identity_of_command(char *const *arguments) {
  AUTO_FREE char *path = path_find_program(*arguments);
  return identify(path, arguments, ".");
}

Identity identity_of_process(pid_t process) {
  AUTO_CLOSE const int file = open(label_format("/proc/%d/cmdline", process).text, O_RDONLY | O_CLOEXEC);
  char line[16384] = "";
  const ssize_t size = file < 0 ? 0 : read(file, line, sizeof line - 1);
  AUTO_FREE VEC(char *) arguments = {0};
  for (char *at = line; at - line < size; at += strlen(at) + 1) VEC_PUSH(arguments, at);
  VEC_PUSH(arguments, NULL);
  return identify(label_format("/proc/%d/exe", process).text, arguments.items,
                  label_format("/proc/%d/cwd", process).text);
}

void identity_deinit(Identity *identity) {
  free(identity->program);
  free(identity->script);
}
