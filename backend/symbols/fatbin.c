#include "backend/symbols/fatbin.h"

#include <gelf.h>
#include <lz4.h>
#include <zstd.h>

#include "backend/base/file.h"
#include "backend/symbols/cubin_check.h"

#define CONTAINER_MAGIC 0xba55ed50U

enum {
  CONTAINER_ALIGNMENT = 8,
  FLAG_LZ4 = 0x2000,
  FLAG_ZSTD = 0x8000,
  FLAG_VARIANT_A = 0x100000,
  FLAG_VARIANT_F = 0x200000,
  // The format cannot do better than this.
  BEST_LZ4_RATIO = 255,
  // Real images reach some tens; one that is a large table of zeros is let through by its size alone.
  BEST_ZSTD_RATIO = 4096,
  ALWAYS_UNPACKED = 64 << 20
};

typedef struct {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
} Container;

typedef struct {
  uint16_t kind, unused_version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t packed_size, unused_extra[2], sm_version, unused_name[2];
  uint64_t flags, unused, unpacked_size;
} Entry;

static bool add_entries(Fatbin *fatbin, Bytes entries, Error *error) {
  for (Reader reader = reader_of(entries); reader_more(&reader);) {
    Entry entry;
    if (!bytes_copy(entries, reader.at, &entry, sizeof entry) || entry.header_size < sizeof entry)
      return FAIL(error, "an image's header is too short");
    read_bytes(&reader, entry.header_size);
    const Bytes payload = read_bytes(&reader, entry.padded_size);
    const FatbinPacking packing = entry.flags & FLAG_ZSTD  ? FATBIN_ZSTD
                                  : entry.flags & FLAG_LZ4 ? FATBIN_LZ4
                                                           : FATBIN_PLAIN;
    const Bytes stored = packing ? bytes_slice(payload, 0, entry.packed_size) : payload;
    if (reader.failed || !stored.data) return FAIL(error, "an image reaches past the end of its container");
    // There are other kinds, such as the input of link-time optimisation, which no GPU runs.
    if (entry.kind != FATBIN_PTX && entry.kind != FATBIN_CUBIN) continue;
    if (fatbin->images.count == MOST_FATBIN_IMAGES)
      return FAIL(error, "it has more than the limit of %s images", with_commas(MOST_FATBIN_IMAGES).text);
    const char *variant = entry.flags & FLAG_VARIANT_A ? "a" : entry.flags & FLAG_VARIANT_F ? "f" : "";
    VEC_PUSH(fatbin->images, (FatbinImage){entry.kind, entry.sm_version, *variant, packing, stored,
                                           packing ? entry.unpacked_size : stored.size});
  }
  return true;
}

static bool add_containers(Fatbin *fatbin, Bytes section, Error *error) {
  Container container;
  for (uint64_t at = 0; bytes_copy(section, at, &container, sizeof container);) {
    // The linker pads between the containers of different objects.
    if (!container.magic) {
      at += CONTAINER_ALIGNMENT;
      continue;
    }
    if (container.magic != CONTAINER_MAGIC || container.header_size < sizeof container)
      return FAIL(error, "no container starts at byte %lu of .nv_fatbin", at);
    const Bytes entries = bytes_slice(section, at + container.header_size, container.size);
    if (!entries.data) return FAIL(error, "a container reaches past the end of .nv_fatbin");
    if (!add_entries(fatbin, entries, error)) return false;
    at += container.header_size + entries.size + CONTAINER_ALIGNMENT - 1;
    at -= at % CONTAINER_ALIGNMENT;
  }
  return true;
}

// The names are read from the file's bytes, since libelf would unpack a compressed table of them.
static bool add_sections(Fatbin *fatbin, Elf *elf, Bytes file, Error *error) {
  size_t number;
  GElf_Shdr header;
  if (elf_getshdrstrndx(elf, &number) != 0 || !elf_nextscn(elf, NULL) ||
      !gelf_getshdr(elf_getscn(elf, number), &header))
    return FAIL(error, "its table of sections is cut off or has been stripped");
  const Bytes names = bytes_slice(file, header.sh_offset, header.sh_size);
  static const char wanted[] = ".nv_fatbin";
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
    const Bytes name = bytes_slice(names, header.sh_name, sizeof wanted);
    if (!name.data || memcmp(name.data, wanted, sizeof wanted) != 0 || header.sh_type == SHT_NOBITS) continue;
    const Bytes bytes = bytes_slice(file, header.sh_offset, header.sh_size);
    return bytes.data ? add_containers(fatbin, bytes, error) : FAIL(error, ".nv_fatbin is cut off");
  }
  return true;
}

bool fatbin_read(Fatbin *fatbin, Bytes file, const char *path, Error *error) {
  if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
    return FAIL(error, "%s is not a compiled program or library%s.", path,
                file.size >= 2 && memcmp(file.data, "#!", 2) == 0 ? " but a script" : "");
  elf_version(EV_CURRENT);
  // libelf only reads this memory.
  Elf *elf = elf_memory((char *)file.data, file.size);
  const bool ok = add_sections(fatbin, elf, file, error);
  elf_end(elf);
  return ok || FAIL(error, "Cannot read the GPU code of %s: %s.", path, error->message);
}

bool fatbin_open(Fatbin *fatbin, const char *path, Error *error) {
  AUTO_CLOSE const int descriptor = file_open_regular(path, error);
  return descriptor >= 0 && file_map(descriptor, path, &fatbin->file, error) &&
         fatbin_read(fatbin, fatbin->file, path, error);
}

void fatbin_close(Fatbin *fatbin) {
  VEC_FREE(fatbin->images);
  file_unmap(fatbin->file);
}

bool fatbin_unpack(const FatbinImage *image, Arena *arena, Bytes *contents, Error *error) {
  const Bytes stored = image->stored;
  if (image->packing == FATBIN_PLAIN) {
    *contents = stored;
    return true;
  }
  if (MAX(image->size, stored.size) >= (uint64_t)LARGEST_CUBIN_GB << 30)
    return FAIL(error, "it is larger than the limit of %d GB", LARGEST_CUBIN_GB);
  const bool is_lz4 = image->packing == FATBIN_LZ4;
  if (image->size >
      (is_lz4 ? stored.size * BEST_LZ4_RATIO : MAX(stored.size * BEST_ZSTD_RATIO, ALWAYS_UNPACKED)))
    return FAIL(error, "it claims that %s unpack to %s", size_label(stored.size).text,
                size_label(image->size).text);
  uint8_t *bytes = arena_alloc(arena, image->size, 1);
  const size_t size = is_lz4 ? (size_t)LZ4_decompress_safe((const char *)stored.data, (char *)bytes,
                                                           (int)stored.size, (int)image->size)
                             : ZSTD_decompress(bytes, image->size, stored.data, stored.size);
  *contents = (Bytes){bytes, image->size};
  return size == image->size || FAIL(error, "its %s data is damaged", is_lz4 ? "LZ4" : "zstd");
}
