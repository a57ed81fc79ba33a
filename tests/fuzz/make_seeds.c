// Writes each fuzz target's first inputs, from the fixtures, into a folder of that name under argv[1].
#include <stdio.h>
#include <sys/stat.h>
#include <zstd.h>

#include "backend/base/file.h"
#include "backend/target/core/core_format.h"
#include "backend/target/host/python/layout.h"
#include "tests/fuzz/scene.h"

typedef struct {
  Arena *arena;
  const char *folder;
  unsigned count;
} Seeds;

static void add(Seeds *seeds, const char *target, Bytes bytes) {
  const char *folder = arena_format(seeds->arena, "%s/%s", seeds->folder, target);
  mkdir(folder, 0777);
  blob_save(bytes, arena_format(seeds->arena, "%s/%03u", folder, seeds->count++));
}

static Blob load(Seeds *seeds, const char *pattern, const char *name) {
  return blob_load(seeds->arena, arena_format(seeds->arena, pattern, name));
}

// Without global memory and the driver's own cubins, a mutation is likely to land on something that is
// parsed.
static Blob shrunk(Arena *arena, Blob core) {
  const size_t own_cubin = blob_section_typed(core, CORE_SECTION_BASE + CORE_IMAGE);
  AUTO_FREE Text bytes = {0};
  AUTO_FREE VEC(Elf64_Shdr) headers = {0};
  text_append(&bytes, (const char *)core.data, sizeof(Elf64_Ehdr));
  for (size_t number = 0; number < blob_section_count(core); number++) {
    Elf64_Shdr header = blob_header(core, number);
    const uint32_t kind = header.sh_type - CORE_SECTION_BASE;
    if (kind == CORE_GLOBAL || kind == CORE_MANAGED) header.sh_size = 64;
    if (kind == CORE_MODULES) header.sh_size = header.sh_entsize;
    if (kind == CORE_IMAGE - 1 || (kind == CORE_IMAGE && number != own_cubin)) header.sh_size = 0;
    text_append(&bytes, (const char *)core.data + header.sh_offset, header.sh_size);
    header.sh_offset = bytes.length - header.sh_size;
    VEC_PUSH(headers, header);
  }
  const uint64_t table = bytes.length;
  memcpy(bytes.data + offsetof(Elf64_Ehdr, e_shoff), &table, sizeof table);
  text_append(&bytes, (const char *)headers.items, headers.count * sizeof *headers.items);
  return (Blob){arena_copy(arena, bytes.data, bytes.length, 1), bytes.length};
}

static void add_cores(Seeds *seeds) {
  static const char *const names[] = {"fault_assert", "fault_address.lite", "partial_warp", "linked.opt"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const Blob core = shrunk(seeds->arena, load(seeds, "tests/fixtures/cores/%s.core.zst", names[i]));
    const size_t lanes =
        blob_header(core, blob_section_typed(core, CORE_SECTION_BASE + CORE_LANES)).sh_offset;
    add(seeds, "core", blob_bytes(core));
    add(seeds, "core", (Bytes){core.data, core.size - 4000});
    add(seeds, "core", (Bytes){core.data, lanes + 2400});
    uint8_t *packed = arena_alloc(seeds->arena, core.size, 1);
    add(seeds, "core", (Bytes){packed, ZSTD_compress(packed, core.size, core.data, core.size, 1)});
    add(seeds, "cubin", blob_bytes(blob_last_cubin(core)));
  }
}

static void add_sections(Seeds *seeds, Blob cubin, bool has_variables) {
  add(seeds, "cubin", blob_bytes(cubin));
  add(seeds, "lines", blob_bytes(blob_section(cubin, blob_section_named(cubin, ".debug_line"))));
  add(seeds, "frames", blob_bytes(blob_section(cubin, blob_section_named(cubin, ".debug_frame"))));
  if (!has_variables) return;
  add(seeds, "forms", blob_bytes(blob_section(cubin, blob_section_named(cubin, ".debug_abbrev"))));
  add(seeds, "dwarf", blob_bytes(blob_section(cubin, blob_section_named(cubin, ".debug_info"))));
  add(seeds, "registers",
      blob_bytes(blob_section(cubin, blob_section_named(cubin, ".nv_debug_info_reg_sass"))));
}

// A recording is pairs of words: a kind and its bytes in hex, the sizes first.
static void add_reports(Seeds *seeds, const char *name) {
  const Blob file = load(seeds, "tests/fixtures/driver/%s.reports", name);
  char *cursor = arena_strndup(seeds->arena, (const char *)file.data, file.size);
  AUTO_FREE Text bytes = {0};
  for (size_t sizes = 0; next_word(&cursor); text_truncate(&bytes, sizes)) {
    for (const char *hex = next_word(&cursor); *hex; hex += 2)
      text_append(&bytes, &(char){(char)strtoul(label_format("%.2s", hex).text, NULL, 16)}, 1);
    if (sizes) add(seeds, "report", (Bytes){(const uint8_t *)bytes.data, bytes.length});
    if (!sizes) sizes = bytes.length;
  }
}

static void add_lines(Seeds *seeds, const char *target) {
  const Blob file = load(seeds, "tests/fuzz/%s.seeds", target);
  char *cursor = arena_strndup(seeds->arena, (const char *)file.data, file.size);
  for (const char *line; (line = next_line(&cursor));)
    add(seeds, target, (Bytes){(const uint8_t *)line, strlen(line)});
}

int main(int count, char **arguments) {
  static const char *const fatbins[] = {"debug", "lz4", "lines", "bare", "ptx"};
  if (count != 2) {
    fputs("usage: make_seeds FOLDER\n", stderr);
    return 2;
  }
  AUTO_ARENA Arena *arena = arena_create();
  Seeds seeds = {arena, arguments[1], 0};
  add_cores(&seeds);
  add_sections(&seeds, blob_last_cubin(blob_load(arena, SCENE_CORE)), true);
  add_sections(&seeds, blob_last_cubin(blob_load(arena, "tests/fixtures/cores/typed_values.opt.core.zst")),
               false);
  add_sections(&seeds, blob_load(arena, "tests/fixtures/cubins/detours.sm_75.cubin.zst"), true);
  add_sections(&seeds, blob_load(arena, "tests/fixtures/cubins/detours.sm_120.cubin.zst"), true);
  for (size_t i = 0; i < COUNT_OF(fatbins); i++)
    add(&seeds, "fatbin", blob_bytes(load(&seeds, "tests/fixtures/fatbins/%s.so.zst", fatbins[i])));
  add_reports(&seeds, "partial_warp");
  add_reports(&seeds, "stuck_barrier");
  add_lines(&seeds, "expression");
  add_lines(&seeds, "location");
  for (uint8_t version = 0; version <= (uint8_t)(NEWEST_PYTHON - OLDEST_PYTHON); version++)
    add(&seeds, "python", (Bytes){(const uint8_t[]){version, 0, 0, 0}, 4});
  add(&seeds, "keymap", blob_bytes(blob_load(arena, "keymaps/default.keymap")));
  add(&seeds, "text", blob_bytes(blob_load(arena, "tests/programs/faults.cu")));
  add(&seeds, "text", blob_bytes(blob_load(arena, "tests/programs/triton_fault.py")));
  return 0;
}
