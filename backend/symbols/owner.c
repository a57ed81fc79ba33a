#include "backend/symbols/owner.h"

#include <fnmatch.h>

#include "backend/base/file.h"

// A pattern is for whole names of a path, and for all that lies under them. It may start at any name, unless
// it starts with a slash.
typedef struct {
  const char *pattern, *library;
  Owner owner;
} Install;

#define HEADER "*.@(h|hpp|inl)"

// The toolkit, CUB and CUTLASS are installed and copied anywhere, so they are known by what is inside their
// trees. The name of a folder above them proves nothing: people keep their own work in `nvidia`, `cutlass`
// and `cuda/include`. The first row that fits decides.
static const Install installs[] = {
    {"triton/language", "Triton", OWNER_PRIMITIVES},
    {"include/cute", "CuTe", OWNER_PRIMITIVES},
    {"cute/@(algorithm|arch|atom|container|numeric|util)/*.hpp", "CuTe", OWNER_PRIMITIVES},
    {"cute/@(int_tuple|layout*|pointer*|stride|swizzle*|tensor*).hpp", "CuTe", OWNER_PRIMITIVES},
    {"cutlass/@(arch|detail|layout|pipeline|platform)/" HEADER, "CUTLASS", OWNER_PRIMITIVES},
    {"include/cutlass/" HEADER, "CUTLASS", OWNER_PRIMITIVES},
    {"cutlass/@(array*|barrier|bfloat16|block_striped|complex|coord|cutlass|device_kernel|fast_math|float8|"
     "functional|half|numeric_*|semaphore|tensor_*|tfloat32).h",
     "CUTLASS", OWNER_PRIMITIVES},
    {"include/cutlass", "CUTLASS", OWNER_LIBRARY},
    {"cutlass/@(conv|epilogue|gemm|reduction|transform)/"
     "@(collective|device|fusion|kernel|thread|threadblock|warp)/" HEADER,
     "CUTLASS", OWNER_LIBRARY},
    {"@(include|cccl|cub|cub-[0-9]*)/cub/@(!(*.*)|*.cuh)", "CUB", OWNER_LIBRARY},
    {"cub/@(agent|block|detail|device|grid|iterator|thread|warp)/@(!(*.*)|*.cuh)", "CUB", OWNER_LIBRARY},
    {"@(include|cccl)/thrust/@(!(*.*)|" HEADER ")", "Thrust", OWNER_LIBRARY},
    {"thrust/@(detail|iterator|random|system|thrust)/@(!(*.*)|" HEADER ")", "Thrust", OWNER_LIBRARY},
    {"libcudacxx/include", "libcu++", OWNER_PRIMITIVES},
    {"@(include|cccl)/cuda/@(std|__*|annotated_ptr|atomic|barrier|functional|latch|pipeline|ptx|semaphore)",
     "libcu++", OWNER_PRIMITIVES},
    {"targets/@(x86_64|sbsa|aarch64|ppc64le)-linux/include", "the CUDA toolkit", OWNER_PRIMITIVES},
    {"/@(usr|opt)/cuda?(-[0-9]*)/include", "the CUDA toolkit", OWNER_PRIMITIVES},
    {"/usr/@(local|lib)/cuda?(-[0-9]*)/include", "the CUDA toolkit", OWNER_PRIMITIVES},
    {"include/@(crt|cooperative_groups|cooperative_groups.h|cuComplex.h|curand_*.h)", "the CUDA toolkit",
     OWNER_PRIMITIVES},
    {"@(cuda_@(fp4|fp6|fp8|fp16|bf16|runtime|device_runtime_api)|"
     "cuda_@(awbarrier|pipeline)_@(helpers|primitives)|sm_[0-9][0-9]_@(atomic_functions|intrinsics|rt)|"
     "device_atomic_functions|@(surface|texture)_indirect_functions|__nv_nvrtc_builtin_header).h?(pp)",
     "the CUDA toolkit", OWNER_PRIMITIVES},
    {"include/@(vector|device|math)_functions.hpp", "the CUDA toolkit", OWNER_PRIMITIVES},
    {"@(site|dist)-packages/nvidia", "the CUDA toolkit", OWNER_PRIMITIVES},
    {"@(site|dist)-packages", "a Python package", OWNER_LIBRARY},
    {"torchinductor_*", "torch.compile", OWNER_LIBRARY},
    {"include/@(ATen|c10)", "PyTorch", OWNER_LIBRARY},
    {"/pytorch/@(aten|c10|third_party|torch)", "PyTorch", OWNER_LIBRARY},
    {"lib?(64)/python3.+([0-9])?(t)", "Python", OWNER_PRIMITIVES},
    {"/usr/local/src/conda", "conda", OWNER_LIBRARY},
    {"include/c++", "the C++ library", OWNER_PRIMITIVES},
    {"lib?(64)/@(gcc|clang)", "the compiler", OWNER_PRIMITIVES},
    {"/usr/include", "the system", OWNER_PRIMITIVES},
    {"/usr/local/include", "the system", OWNER_LIBRARY},
    {"sysroot/usr/include", "the system", OWNER_PRIMITIVES},
    {"?(.)@(conda|@(mini|ana)conda|miniforge|mambaforge|?(micro)mamba)?([23])/include", "conda",
     OWNER_LIBRARY},
    {"envs/*/include", "conda", OWNER_LIBRARY},
};

// The rest of the path after its first name, or NULL.
static const char *after_name(const char *path) {
  const char *slash = strchr(path, '/');
  return slash ? slash + 1 : NULL;
}

static const Install *install_of(const char *path) {
  for (const Install *install = installs; install < installs + COUNT_OF(installs); install++)
    for (const char *tail = path; tail; tail = after_name(tail))
      if (fnmatch(install->pattern, tail, FNM_PATHNAME | FNM_LEADING_DIR | FNM_EXTMATCH) == 0) return install;
  return NULL;
}

// How many names of the path lie below what the rule is for, at its deepest match; SIZE_MAX if it has none.
static size_t names_below(const OwnerRule *rule, const char *path) {
  const size_t length = strcmp(rule->path, "/") == 0 ? 0 : strlen(rule->path);
  const char *rest = NULL;
  for (const char *tail = path; tail; tail = after_name(tail))
    if (strncmp(tail, rule->path, length) == 0 && (tail[length] == '/' || !tail[length]))
      rest = tail + length;
  if (!rest) return SIZE_MAX;

  size_t names = 0;
  for (; *rest; rest++) names += *rest == '/';
  return names;
}

// A rule may name the file as the compiler knew it, or where a source map puts it.
static size_t distance_of(const Sources *sources, const OwnerRule *rule, const char *path) {
  size_t distance = names_below(rule, path);
  VEC_EACH (mapping, sources->mappings) {
    AUTO_FREE char *moved = source_mapping_apply(mapping, path);
    AUTO_FREE char *tidy = moved ? path_absolute(moved) : NULL;
    if (tidy) distance = MIN(distance, names_below(rule, tidy));
  }
  return distance;
}

// The rule that is nearest to the file decides, and of two that are as near, the later.
static const OwnerRule *rule_for(const Sources *sources, const char *path) {
  const OwnerRule *nearest = NULL;
  size_t least = SIZE_MAX - 1;
  VEC_EACH (rule, sources->owner_rules) {
    const size_t distance = distance_of(sources, rule, path);
    if (distance > least) continue;
    nearest = rule;
    least = distance;
  }
  return nearest;
}

Ownership source_ownership(const Sources *sources, const char *path) {
  if (!path) return (Ownership){.owner = OWNER_UNKNOWN};
  AUTO_FREE char *tidy = path_join("", path);
  const Install *install = install_of(tidy);
  Ownership found = {.owner = install ? install->owner : OWNER_USER,
                     .library = install ? install->library : NULL,
                     .rule = sources ? rule_for(sources, tidy) : NULL};
  if (found.rule && !found.rule->is_library) found.owner = OWNER_USER;
  if (found.rule && found.rule->is_library && !install) found.owner = OWNER_LIBRARY;
  return found;
}

static char *rule_path(const char *path) {
  const size_t dots = strspn(path, ".");
  const bool is_from_here = (dots == 1 || dots == 2) && (path[dots] == '/' || !path[dots]);
  return is_from_here ? path_absolute(path) : path_join("", path);
}

bool owner_rule_remove(Sources *sources, const char *path) {
  AUTO_FREE char *tidy = rule_path(path);
  for (size_t at = 0; at < sources->owner_rules.count; at++) {
    if (strcmp(sources->owner_rules.items[at].path, tidy) != 0) continue;
    free(sources->owner_rules.items[at].path);
    VEC_REMOVE(sources->owner_rules, at);
    return true;
  }
  return false;
}

const OwnerRule *owner_rule_set(Sources *sources, const char *path, bool is_library) {
  owner_rule_remove(sources, path);
  VEC_PUSH(sources->owner_rules, (OwnerRule){.path = rule_path(path), .is_library = is_library});
  return &sources->owner_rules.items[sources->owner_rules.count - 1];
}
