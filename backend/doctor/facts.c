#include "backend/doctor/facts.h"

#include <ctype.h>
#include <dirent.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/doctor/library_search.h"
#include "backend/doctor/system_files.h"
#include "backend/target/host/library.h"
#include "backend/target/host/process.h"

static const char *keep(Facts *facts, char *text) {
  const char *kept = arena_strdup(facts->arena, text);
  free(text);
  return kept;
}

static void gather_platform(Facts *facts, SystemFiles files) {
  struct utsname system = {0};
  uname(&system);
  const char *release = system_read(files, "/proc/sys/kernel/osrelease");
  facts->kernel_release = release ? release : arena_strdup(facts->arena, system.release);
  // WSL can run a kernel of the user's own, under any name.
  facts->is_wsl = strcasestr(facts->kernel_release, "microsoft") || system_has(files, "/dev/dxg") ||
                  getenv("WSL_DISTRO_NAME");
  facts->is_jetson = system_has(files, "/etc/nv_tegra_release") || system_has(files, "/dev/nvmap");
  if (system_has(files, "/.singularity.d"))
    facts->container = CONTAINER_APPTAINER;
  else if (system_has(files, "/.dockerenv"))
    facts->container = CONTAINER_DOCKER;
  else if (system_has(files, "/run/.containerenv") || getenv("KUBERNETES_SERVICE_HOST"))
    facts->container = CONTAINER_OTHER;
}

// A library that a failed start has loaded is the one that counts, wherever the program found it.
static const char *find_library(Facts *facts, const char *root, const char *stem) {
  AUTO_ARENA Arena *arena = arena_create();
  const char *loaded = library_lookup(getpid(), stem, arena).path;
  return keep(facts, loaded ? xstrdup(loaded) : library_search(root, label_format("%s.1", stem).text));
}

static void gather_libraries(Facts *facts, SystemFiles files) {
  facts->cuda_path = find_library(facts, files.root, "libcuda.so");
  facts->engine_path = find_library(facts, files.root, "libcudadebugger.so");
  facts->module_version = system_read(files, "/sys/module/nvidia/version");
  const char *const folders[] = {facts->cuda_path ? keep(facts, path_directory(facts->cuda_path)) : NULL,
                                 system_path(files, "/usr/lib/aarch64-linux-gnu/tegra"),
                                 system_path(files, "/usr/lib/wsl/lib")};
  for (size_t i = 0; i < COUNT_OF(folders) && !facts->stray_engine_folder; i++)
    if (folders[i] && file_is_regular(arena_format(facts->arena, "%s/libcudadebugger.so.1", folders[i])))
      facts->stray_engine_folder = folders[i];
}

// The nodes are not opened, as that can wake the GPU and take seconds.
static void gather_device_nodes(Facts *facts, SystemFiles files) {
  static const char *const nodes[] = {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/dxg", "/dev/nvmap",
                                      "/dev/nvhost-dbg-gpu"};
  for (size_t i = 0; i < COUNT_OF(nodes); i++) {
    if (!system_has(files, nodes[i])) continue;
    facts->has_device_node = true;
    if (!facts->forbidden_node && access(system_path(files, nodes[i]), R_OK | W_OK) != 0)
      facts->forbidden_node = nodes[i];
  }
}

static void gather_permissions(Facts *facts, SystemFiles files) {
  const char *scope = system_read(files, "/proc/sys/kernel/yama/ptrace_scope");
  const char *status = system_read(files, "/proc/self/status");
  facts->yama_scope = scope ? (int)strtol(scope, NULL, 10) : 0;
  facts->has_ptrace_capability = status_number(status, "CapEff", 16) >> CAP_SYS_PTRACE & 1;
  facts->has_seccomp_filter = status_number(status, "Seccomp", 10) == SECCOMP_MODE_FILTER;
}

static pid_t find_mps_process(SystemFiles files) {
  DIR *processes = opendir(system_path(files, "/proc"));
  if (!processes) return 0;
  pid_t found = 0;
  for (const struct dirent *entry; !found && (entry = readdir(processes));) {
    if (!isdigit((unsigned char)*entry->d_name)) continue;
    const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
    const char *name = system_read(files, label_format("/proc/%d/comm", pid).text);
    if (name && starts_with(name, "nvidia-cuda-mps")) found = pid;
  }
  closedir(processes);
  return found;
}

static void gather_environment(Facts *facts) {
  const char *injection = getenv("CUDBG_INJECTION_PATH"), *legacy = getenv("CUDBG_USE_LEGACY_DEBUGGER");
  facts->visible_devices = arena_strdup(facts->arena, getenv("CUDA_VISIBLE_DEVICES"));
  facts->mps_directory = arena_strdup(facts->arena, getenv("CUDA_MPS_PIPE_DIRECTORY"));
  facts->wants_legacy_engine = legacy && *legacy && strcmp(legacy, "0") != 0;
  if (injection && *injection) {
    facts->injection_path = arena_strdup(facts->arena, injection);
    facts->injection_is_missing = !file_is_regular(injection);
  }
  Text others = {0};
  for (char *const *variable = environ; *variable; variable++)
    if (starts_with(*variable, "CUDBG_") && !starts_with(*variable, "CUDBG_INJECTION_PATH=") &&
        !starts_with(*variable, "CUDBG_USE_LEGACY_DEBUGGER="))
      text_printf(&others, "%s%.*s", others.length ? ", " : "", (int)strcspn(*variable, "="), *variable);
  facts->other_engine_variables = keep(facts, others.data);
}

static uint64_t soft_limit(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ? 0 : MAX(limit.rlim_cur, 1);
}

// The tightest of this process's control group and those above it.
static void gather_task_limit(Facts *facts, SystemFiles files) {
  const char *groups = system_read(files, "/proc/self/cgroup");
  const char *unified = groups ? strstr(groups, "0::/") : NULL;
  const char *path = unified ? unified + strlen("0::") : "";
  char *group = arena_strndup(facts->arena, path, strcspn(path, "\n"));
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    *end = '\0';
    const char *most = system_read(files, arena_format(facts->arena, "/sys/fs/cgroup%s/pids.max", group));
    const char *now = system_read(files, arena_format(facts->arena, "/sys/fs/cgroup%s/pids.current", group));
    uint64_t limit, used;
    if (!most || !now || !parse_number(most, &limit) || !parse_number(now, &used)) continue;
    const uint64_t left = limit - MIN(used, limit);
    if (!facts->has_task_limit || left < facts->tasks_left) facts->tasks_left = left;
    facts->has_task_limit = true;
  }
}

static void gather_resources(Facts *facts, SystemFiles files) {
  Error error;
  AUTO_CLOSE const int temporary = file_create_temporary(&error);
  if (temporary < 0) facts->temporary_error = arena_strdup(facts->arena, error.message);
  facts->descriptor_limit = soft_limit(RLIMIT_NOFILE);
  facts->process_limit = soft_limit(RLIMIT_NPROC);
  gather_task_limit(facts, files);
}

void facts_init(Facts *facts, const char *root) {
  *facts = (Facts){.arena = arena_create()};
  const SystemFiles files = {facts->arena, root};
  gather_platform(facts, files);
  gather_libraries(facts, files);
  gather_device_nodes(facts, files);
  gather_permissions(facts, files);
  gather_environment(facts);
  gather_resources(facts, files);
  facts->mps_process = find_mps_process(files);
}

void facts_deinit(Facts *facts) { arena_release(facts->arena); }
