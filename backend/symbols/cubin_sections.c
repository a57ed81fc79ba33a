#include "backend/symbols/cubin_sections.h"

uint64_t cubin_made_up_address(size_t section) { return 1ULL << 62 | (uint64_t)section << 32; }

Bytes cubin_section_bytes(Bytes image, Elf_Scn *section) {
  GElf_Shdr header;
  if (!section || !gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) return (Bytes){0};
  return bytes_slice(image, header.sh_offset, header.sh_size);
}

const char *cubin_section_name(Elf *elf, Elf_Scn *section) {
  size_t names;
  GElf_Shdr header;
  const char *name = section && gelf_getshdr(section, &header) && elf_getshdrstrndx(elf, &names) == 0
                         ? elf_strptr(elf, names, header.sh_name)
                         : NULL;
  return name ? name : "";
}

Elf_Scn *cubin_find_section(Elf *elf, const char *name) {
  Elf_Scn *section = NULL;
  while (elf && (section = elf_nextscn(elf, section)) && strcmp(cubin_section_name(elf, section), name) != 0)
    continue;
  return section;
}
