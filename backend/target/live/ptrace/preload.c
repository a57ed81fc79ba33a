// LD_PRELOAD is not simply set for the program. Its children would inherit that, even those that cannot open
// the library, such as a container's or any that start after gputui has gone, and the loader would print an
// error in each. So every exec is judged by itself, and the variable is added to the vectors that the kernel
// has just put on the new stack. The library takes it out again: see agent/environment.c.
#include "backend/target/live/ptrace/preload.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/host/process.h"

#define VARIABLE "LD_PRELOAD="

typedef struct {
  bool has_glibc_loader, has_address_sanitizer;
} ProgramKind;

static bool needs_address_sanitizer(Elf *elf) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    Elf_Data *data =
        gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
    GElf_Dyn entry;
    for (int at = 0; data && gelf_getdyn(data, at, &entry); at++) {
      const char *name = entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
      if (name && (starts_with(name, "libasan.") || starts_with(name, "libclang_rt.asan"))) return true;
    }
  }
  return false;
}

static ProgramKind examine_program(pid_t process) {
  AUTO_CLOSE const int file = open(label_format("/proc/%d/exe", process).text, O_RDONLY | O_CLOEXEC);
  elf_version(EV_CURRENT);
  Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ_MMAP, NULL);
  size_t size = 0;
  const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &size);
  ProgramKind kind = {.has_address_sanitizer = elf && needs_address_sanitizer(elf)};
  GElf_Phdr segment;
  for (int at = 0; gelf_getphdr(elf, at, &segment); at++) {
    const char *loader =
        segment.p_type == PT_INTERP ? bytes_string((Bytes){bytes, size}, segment.p_offset) : NULL;
    if (loader) kind.has_glibc_loader = starts_with(path_base(loader), "ld-linux-x86-64");
  }
  elf_end(elf);
  return kind;
}

// The kernel lets one process open another's descriptor only if it could trace that process.
static bool can_open(pid_t process, const char *path) {
  static const char *const rights[] = {"Uid", "Gid", "CapEff"};
  for (size_t at = 0; at < COUNT_OF(rights); at++)
    if (process_status(process, rights[at], 16) != process_status(getpid(), rights[at], 16)) return false;
  AUTO_FREE char *as_it_sees_it = xformat("/proc/%d/root%s", process, path);
  return file_is_same(as_it_sees_it, path) &&
         file_is_same(label_format("/proc/%d/ns/user", process).text, "/proc/self/ns/user");
}

// What lies at the stack pointer: the count of arguments, and three vectors.
typedef struct {
  Addresses words;
  size_t environment_end;  // the position of its terminator
  bool is_privileged;      // the loader then ignores the variable
} FirstFrame;

static bool read_word(pid_t process, uint64_t start, FirstFrame *frame, uint64_t *word) {
  if (!process_read(process, start + frame->words.count * sizeof *word, word, sizeof *word)) return false;
  VEC_PUSH(frame->words, *word);
  return true;
}

static bool read_vector(pid_t process, uint64_t start, FirstFrame *frame) {
  for (uint64_t word; read_word(process, start, frame, &word);)
    if (!word) return true;
  return false;
}

static bool read_first_frame(pid_t process, uint64_t start, FirstFrame *frame) {
  uint64_t count, type, value;
  if (!read_word(process, start, frame, &count) || !read_vector(process, start, frame) ||
      !read_vector(process, start, frame))
    return false;
  frame->environment_end = frame->words.count - 1;
  while (read_word(process, start, frame, &type) && read_word(process, start, frame, &value)) {
    if (type == AT_NULL) return true;
    frame->is_privileged |= type == AT_SECURE && value;
  }
  return false;
}

// The loader takes the last setting, so that one has the program's own libraries too, first.
static bool add_variable(pid_t process, const char *preloads, const char *path, Error *error) {
  enum { STACK_ALIGNMENT = 16 };
  struct user_regs_struct registers;
  AUTO_FREE FirstFrame frame = {.words = {0}};
  if (ptrace(PTRACE_GETREGS, process, NULL, &registers) != 0 ||
      !read_first_frame(process, registers.rsp, &frame))
    return FAIL(error, "its stack could not be read");
  if (frame.is_privileged) return FAIL(error, "it runs with privileges");

  AUTO_FREE char *setting = xformat(VARIABLE "%s%s%s", preloads, *preloads ? " " : "", path);
  const size_t text_size = (strlen(setting) / STACK_ALIGNMENT + 1) * STACK_ALIGNMENT;
  const uint64_t text = registers.rsp + frame.words.count * sizeof text - text_size;
  AUTO_FREE Text moved = {0};
  const uint64_t twice[] = {text, text};
  const size_t before = frame.environment_end * sizeof text, size = frame.words.count * sizeof text;
  text_append(&moved, (const char *)frame.words.items, before);
  text_append(&moved, (const char *)twice, sizeof twice);
  text_append(&moved, (const char *)frame.words.items + before, size - before);
  text_append(&moved, setting, strlen(setting) + 1);

  // The new words below the old ones are written first: if the stack cannot grow, nothing has been lost.
  registers.rsp -= sizeof twice + text_size;
  return (process_write(process, registers.rsp, moved.data, moved.length) &&
          ptrace(PTRACE_SETREGS, process, NULL, &registers) == 0) ||
         FAIL(error, "its stack could not be written");
}

bool preload_at_exec(pid_t process, int library, Error *error) {
  const ProgramKind kind = examine_program(process);
  if (!kind.has_glibc_loader) return FAIL(error, "it is static, or does not use glibc");
  AUTO_FREE char *preloads = process_variable(process, "LD_PRELOAD");
  const bool has_sanitizer_first = preloads && strstr(preloads, "asan");
  if (kind.has_address_sanitizer && !has_sanitizer_first)
    return FAIL(error, "AddressSanitizer allows no library before its own");
  const Label path = label_format("/proc/%d/fd/%d", getpid(), library);
  if (!can_open(process, path.text)) return FAIL(error, "it runs as another user, or in a container");
  return add_variable(process, preloads ? preloads : "", path.text, error);
}
