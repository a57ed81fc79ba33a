#include "backend/control/checks/patching.h"

#include <sys/stat.h>

#include "backend/base/cache.h"
#include "backend/base/file.h"
#include "backend/doctor/child.h"
#include "backend/doctor/probes.h"

const char *why_not_patching(const Inferior *inferior) {
  const Patching *patching = &inferior->patching;
  if (patching->is_off) return "patching is switched off";
  if (!inferior_has_recorder(inferior)) return "the program has no recorder";
  if (patching->proof == PROOF_UNTRIED) return "patching has not been tried on this GPU";
  return patching->proof == PROOF_FAILED ? patching->failure.message : inferior->checking.breakdown;
}

bool patching_awaits_proof(const Inferior *inferior) {
  return !inferior->patching.is_off && inferior->patching.proof == PROOF_UNTRIED &&
         inferior_has_recorder(inferior);
}

// Returns false if NVIDIA's kernel module does not give its version.
static bool describe_setting(Text *key) {
  static const char *const files[] = {"/sys/module/nvidia/version", "/proc/sys/kernel/random/boot_id"};
  static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "LD_LIBRARY_PATH"};
  Error ignored;
  for (size_t at = 0; at < COUNT_OF(files); at++) {
    AUTO_FREE Text contents = {0};
    if (!file_read_bytes(files[at], 1, &contents, &ignored)) return false;
    text_add(key, text_string(&contents));
  }
  for (size_t at = 0; at < COUNT_OF(variables); at++) text_printf(key, "%s\n", getenv(variables[at]) ?: "");
  struct stat own;
  if (stat(CHILD_PROGRAM, &own) != 0) return false;
  text_printf(key, "%lu %ld %ld", own.st_ino, own.st_size, own.st_ctime);
  return true;
}

static void try_patching(Inferior *inferior) {
  enum { LIMIT_SECONDS = 60 };
  Patching *patching = &inferior->patching;
  const char *before = progress_set(inferior->progress, "proving that checks work on this GPU");
  PatchFacts facts;
  if (inferior->target) inferior->target->checks->end_turn(inferior->target);
  progress_pause(inferior->progress);
  const ChildRun run = probe_patching(LIMIT_SECONDS, &facts);
  progress_unpause(inferior->progress);
  progress_set(inferior->progress, before);
  patching->proof = facts.stage >= TRIAL_CONDITION ? PROOF_HOLDS : PROOF_FAILED;
  patching->has_conditions = facts.stage == TRIAL_DONE;
  patching->sm_version = facts.sm_version;
  error_set(&patching->failure, "the trial of patching %s; \"gputui doctor\" says more",
            run.end == CHILD_FINISHED ? "has failed" : "did not finish");
}

void prove_patching(Inferior *inferior) {
  static const Cache proofs = {.name = "proofs", .most_bytes = 1 << 16};
  Patching *patching = &inferior->patching;
  if (!patching_awaits_proof(inferior)) return;
  AUTO_FREE Text setting = {0}, kept = {0};
  const bool can_keep = describe_setting(&setting);
  const Bytes key = {(const uint8_t *)setting.data, setting.length};
  if (can_keep && cache_find(proofs, key, &kept) && kept.length == sizeof patching->sm_version) {
    memcpy(&patching->sm_version, kept.data, kept.length);
    patching->proof = PROOF_HOLDS;
    patching->has_conditions = true;
    return;
  }
  try_patching(inferior);
  if (can_keep && patching->has_conditions)
    cache_store(proofs, key, (Bytes){(const uint8_t *)&patching->sm_version, sizeof patching->sm_version});
}
