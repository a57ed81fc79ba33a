#include "backend/symbols/nvdisasm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/cache.h"
#include "backend/base/file.h"

enum { PATIENCE_MS = 60000, CANCEL_CHECK_MS = 20, CODE_DESCRIPTOR = 3, MOST_OUTPUT_MB = 1024 };

Label nvdisasm_saved_name(const CodeSection *section) {
  return label_format("sm_%u-%016" PRIx64 ".sass", section->module->sm_version, bytes_hash(section->code));
}

char *nvdisasm_find(void) {
  const char *chosen = getenv("GPUTUI_NVDISASM");
  if (chosen) return path_find_program(chosen);
  char *path = path_find_program("nvdisasm");
  const char *const homes[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                               "/usr/local/cuda"};
  for (size_t i = 0; !path && i < COUNT_OF(homes); i++) {
    AUTO_FREE char *candidate = homes[i] ? xformat("%s/bin/nvdisasm", homes[i]) : NULL;
    if (candidate) path = path_find_program(candidate);
  }
  return path;
}

static int spawn(char *program, uint32_t sm_version, int code, int output, pid_t *pid) {
  // From sm_90 on, the `a` variant reads every instruction that the plain one does, and more.
  Label architecture = label_format("SM%u%s", sm_version, sm_version >= 90 ? "a" : "");
  Label input = label_format("/proc/self/fd/%d", CODE_DESCRIPTOR);
  char *const arguments[] = {program, "-b", architecture.text, input.text, NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, code, CODE_DESCRIPTOR);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  spawn_close_from(&actions, CODE_DESCRIPTOR + 1);
  const int cause = posix_spawn(pid, program, &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

static bool collect(int from, Progress *progress, Text *output, Error *error) {
  for (const int64_t deadline = now_ms() + PATIENCE_MS; now_ms() < deadline;) {
    if (progress_cancelled(progress)) return FAIL(error, "Disassembly was cancelled.");
    if (poll(&(struct pollfd){from, POLLIN, 0}, 1, CANCEL_CHECK_MS) <= 0) continue;
    char chunk[16384];
    const ssize_t size = read(from, chunk, sizeof chunk);
    if (size <= 0) return true;
    text_append(output, chunk, (size_t)size);
    if (output->length >> 20 >= MOST_OUTPUT_MB)
      return FAIL(error, "nvdisasm wrote more than %d MB.", MOST_OUTPUT_MB);
  }
  return FAIL(error, "nvdisasm did not finish in %d seconds.", PATIENCE_MS / 1000);
}

bool nvdisasm_run(const CodeSection *section, Progress *progress, Text *output, Error *error) {
  AUTO_FREE char *program = nvdisasm_find();
  if (!program)
    return FAIL(error,
                "SASS needs nvdisasm, which was not found: put the CUDA toolkit's bin folder on the PATH, or "
                "install conda-forge's cuda-nvdisasm, which needs no root.");
  // nvdisasm cannot read a pipe.
  AUTO_CLOSE const int code = memfd_create("code", MFD_CLOEXEC);
  int ends[2];
  if (code < 0 || !write_all(code, section->code.data, section->code.size) || pipe2(ends, O_CLOEXEC) != 0)
    return FAIL(error, "Cannot hand the code to nvdisasm: %s.", strerror(errno));
  AUTO_CLOSE const int from = ends[0];
  pid_t pid;
  const int cause = spawn(program, section->module->sm_version, code, ends[1], &pid);
  close(ends[1]);
  if (cause) return FAIL(error, "Cannot run %s: %s.", program, strerror(cause));
  const char *before = progress_set(progress, "running nvdisasm");
  const bool finished = collect(from, progress, output, error);
  if (!finished) kill(pid, SIGKILL);
  int status = 0;
  waitpid(pid, &status, 0);
  progress_set(progress, before);
  if (!finished || status == 0) return finished;
  const char *said = skip_spaces(text_string(output));
  return FAIL(error, "%s could not read this sm_%u code (%.*s); a newer one may.", program,
              section->module->sm_version, (int)strcspn(said, "\n"), said);
}

// All that the output depends on. Empty if there is no nvdisasm.
static Text cache_key(const CodeSection *section) {
  AUTO_FREE char *program = nvdisasm_find();
  AUTO_FREE char *path = program ? realpath(program, NULL) : NULL;
  Text key = {0};
  struct stat status;
  if (!path || stat(path, &status) != 0) return key;
  text_printf(&key, "%s %ld %ld.%09ld sm_%u\n", path, status.st_size, status.st_mtim.tv_sec,
              status.st_mtim.tv_nsec, section->module->sm_version);
  if (section->code.size) text_append(&key, (const char *)section->code.data, section->code.size);
  return key;
}

bool nvdisasm_cached(const CodeSection *section, Progress *progress, Text *output, Error *error) {
  static const Cache cache = {"sass", 64 << 20};
  AUTO_FREE const Text text = cache_key(section);
  const Bytes key = {(const uint8_t *)text.data, text.length};
  if (key.size && cache_find(cache, key, output)) return true;
  const size_t start = output->length;
  if (!nvdisasm_run(section, progress, output, error)) return false;
  if (key.size)
    cache_store(cache, key, (Bytes){(const uint8_t *)text_string(output) + start, output->length - start});
  return true;
}
