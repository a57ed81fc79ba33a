// Findings about the driver's two libraries.
#include "backend/base/file.h"
#include "backend/doctor/judge.h"
#include "backend/target/live/driver/driver_abi.h"

static const char upgrade[] =
    "Install driver " DRIVER_OLDEST_RELEASE " (CUDA " DRIVER_OLDEST_CUDA ") or later.";

// "580.65.06" from a library's file name. NULL for the bare .so.1, and for WSL's .so.1.1.
static const char *version_of(const char *path) {
  const char *suffix = path ? strstr(path_base(path), ".so.") : NULL;
  const char *version = suffix ? suffix + strlen(".so.") : NULL;
  return version && strspn(version, "0123456789") >= 3 ? version : NULL;
}

static const char *how_to_get_driver(const Facts *facts) {
  if (facts->container == CONTAINER_APPTAINER) return "Start the container with --nv.";
  if (facts->container) return "Give the container the GPU and its driver: in Docker, pass --gpus all.";
  if (facts->is_wsl)
    return "Install NVIDIA's driver in Windows, not in WSL, and keep /usr/lib/wsl/lib on the loader's path.";
  return "Install NVIDIA's driver, or on a cluster move to a node with a GPU.";
}

// Returns whether there is a driver to say more about.
static bool judge_cuda(const Judge *judge) {
  static const char check[] = "Driver";
  const Facts *facts = judge->facts;
  const DriverFacts *driver = &facts->driver;
  const ChildEnd end = facts->driver_run.end;
  const char *version = version_of(facts->cuda_path);
  const char *path = facts->cuda_path ? facts->cuda_path : "libcuda.so.1";
  const bool is_loaded = driver->step > STEP_LOAD;
  if (end == CHILD_UNSTARTED)
    judge_add(judge, check, LEVEL_PROBLEM,
              "See that /proc is mounted, and raise `ulimit -u` and `ulimit -n`.",
              "The process that tests the driver %s.", child_end_label(&facts->driver_run).text);
  else if (!is_loaded && (end == CHILD_TIMED_OUT || end == CHILD_DIED))
    judge_add(judge, check, LEVEL_PROBLEM, "Reinstall the driver.", "Loading %s %s.", path,
              child_end_label(&facts->driver_run).text);
  else if (!is_loaded && !facts->cuda_path)
    judge_add(judge, check, LEVEL_PROBLEM, how_to_get_driver(facts),
              "NVIDIA's driver library, libcuda.so.1, was not found.");
  else if (*driver->cuda_error)
    judge_add(judge, check, LEVEL_PROBLEM, "Reinstall the driver.", "libcuda.so.1 does not load: %s.",
              driver->cuda_error);
  else if ((is_loaded && !driver->revision) || strstr(path, "/stubs/"))
    judge_add(judge, check, LEVEL_PROBLEM,
              "Take the toolkit's stubs folder off LD_LIBRARY_PATH, so that the real driver is found.",
              "%s has no debugger interface; it may be the toolkit's stub.", path);
  else if (is_loaded && driver->revision < DRIVER_OLDEST_REVISION)
    judge_add(judge, check, LEVEL_PROBLEM, upgrade,
              "The driver is too old: its debugger interface has revision %u, and gputui needs %d.",
              driver->revision, DRIVER_OLDEST_REVISION);
  else if (!is_loaded && version && strverscmp(version, DRIVER_OLDEST_RELEASE) < 0)
    judge_add(judge, check, LEVEL_PROBLEM, upgrade, "The driver is too old: it is version %s.", version);
  else if (is_loaded)
    judge_add(judge, check, LEVEL_OK, NULL,
              "%s, with debugger revision %u. It runs programs built with CUDA %d.x or older.",
              version ? version : path, driver->revision, driver->cuda_version / 1000);
  else
    judge_add(judge, check, LEVEL_OK, NULL, "%s.", path);
  return is_loaded || (end == CHILD_NOT_RUN && facts->cuda_path);
}

static char *how_to_get_engine(const Facts *facts) {
  if (facts->stray_engine_folder) return xformat("Add %s to LD_LIBRARY_PATH.", facts->stray_engine_folder);
  if (facts->container == CONTAINER_APPTAINER)
    return xstrdup("Add libcudadebugger.so to the host's nvliblist.conf.");
  if (facts->container)
    return xstrdup(
        "Install it on the host, and update the NVIDIA Container Toolkit or mount the host's copy.");
  return xstrdup("Reinstall the driver. On Debian it is in a package of its own, libcudadebugger1.");
}

static void judge_engine(const Judge *judge) {
  static const char check[] = "Debug engine";
  const Facts *facts = judge->facts;
  const char *own = version_of(facts->engine_path), *cuda = version_of(facts->cuda_path);
  const bool has_ended_there = facts->driver.step == STEP_ENGINE && facts->driver_run.end != CHILD_FINISHED;
  AUTO_FREE char *remedy = how_to_get_engine(facts);
  if (has_ended_there)
    judge_add(judge, check, LEVEL_PROBLEM, "Reinstall the driver.", "Loading libcudadebugger.so.1 %s.",
              child_end_label(&facts->driver_run).text);
  else if (!facts->engine_path)
    judge_add(judge, check, LEVEL_PROBLEM, remedy,
              "The driver's debug engine, libcudadebugger.so.1, is not on the loader's path.");
  else if (own && cuda && strcmp(own, cuda) != 0)
    judge_add(judge, check, LEVEL_PROBLEM,
              "Install both from one driver, and look for a stray copy on LD_LIBRARY_PATH.",
              "libcudadebugger is version %s, but libcuda is %s.", own, cuda);
  else if (*facts->driver.engine_error)
    judge_add(judge, check, LEVEL_PROBLEM, "Reinstall the driver.", "libcudadebugger.so.1 does not load: %s.",
              facts->driver.engine_error);
  else
    judge_add(judge, check, LEVEL_OK, NULL, "%s%s.", own ? own : facts->engine_path,
              own && cuda ? ", the same as the driver" : "");
}

// A newer libcuda on an older module is what cuda-compat is for, so only a refusal makes that a problem.
static void judge_module(const Judge *judge) {
  enum { CUDA_MODULE_MISMATCH = 803, CUDA_NO_COMPAT_FOR_GPU = 804 };
  const Facts *facts = judge->facts;
  const char *cuda = version_of(facts->cuda_path), *module = facts->module_version;
  const int result = facts->driver.init_result;
  const bool differs = cuda && module && strcmp(cuda, module) != 0;
  if (result != CUDA_MODULE_MISMATCH && result != CUDA_NO_COMPAT_FOR_GPU &&
      (!differs || facts_allow_stop(facts)))
    return;
  judge_add(
      judge, "Kernel module", result ? LEVEL_PROBLEM : judge->suspect,
      "Reboot if the driver has just been updated. cuda-compat works only on data-centre GPUs; elsewhere, "
      "take it off the loader's path.",
      "libcuda (%s) does not match NVIDIA's kernel module (%s).", cuda ? cuda : "version unknown",
      module ? module : "version unknown");
}

void judge_driver(const Judge *judge) {
  if (!judge_cuda(judge)) return;
  judge_engine(judge);
  judge_module(judge);
}
