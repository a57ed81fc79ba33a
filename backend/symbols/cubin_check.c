#include "backend/symbols/cubin_check.h"

#include <elf.h>

#include "backend/base/text.h"

// Newer cubins describe some of their bytes twice.
enum { CUDA_MACHINE = 190, MOST_OVERLAP = 4 };

static bool check_sections(Bytes cubin, Bytes table, Error *error) {
  uint64_t total = 0;
  Elf64_Shdr header;
  for (size_t at = sizeof header; bytes_copy(table, at, &header, sizeof header); at += sizeof header) {
    // No CUDA tool compresses sections, and libelf would unpack them whatever their size.
    if (header.sh_flags & SHF_COMPRESSED)
      return FAIL(error, "its section %zu is marked as compressed", at / sizeof header);
    if (header.sh_type != SHT_NOBITS && header.sh_type < SHT_LOPROC)
      total += bytes_slice(cubin, header.sh_offset, header.sh_size).size;
  }
  return total <= MOST_OVERLAP * cubin.size || FAIL(error, "its sections overlap");
}

bool cubin_check(Bytes cubin, Error *error) {
  Elf64_Ehdr header;
  Elf64_Shdr first;
  if (cubin.size > (uint64_t)LARGEST_CUBIN_GB << 30)
    return FAIL(error, "it is larger than the limit of %d GB", LARGEST_CUBIN_GB);
  if (!bytes_copy(cubin, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return FAIL(error, "it is not an ELF file");
  if (header.e_machine != CUDA_MACHINE || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB)
    return FAIL(error, "it is not for a 64-bit NVIDIA GPU");
  bytes_copy(cubin, header.e_shoff, &first, sizeof first);
  const uint64_t count = header.e_shnum ? header.e_shnum : first.sh_size;
  if (count > MOST_CUBIN_SECTIONS)
    return FAIL(error, "it lists more than the limit of %s sections", with_commas(MOST_CUBIN_SECTIONS).text);
  const Bytes table = bytes_slice(cubin, header.e_shoff, count * sizeof first);
  if (!header.e_shoff || !table.size) return FAIL(error, "its table of sections is cut off");
  return check_sections(cubin, table, error);
}
