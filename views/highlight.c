#include "views/highlight.h"

#include <ctype.h>

// Each list starts and ends with a space.
static const char cuda_keywords[] =
    " alignas asm auto break case class const constexpr continue decltype default delete do else enum extern "
    "false for goto if inline namespace new"
    " nullptr operator private protected public return sizeof static static_cast struct switch template this "
    "true typedef typename union using"
    " volatile while reinterpret_cast __global__ __device__ __host__ __shared__ __constant__ __managed__ "
    "__restrict__ __forceinline__ __noinline__"
    " __launch_bounds__ ";
static const char cuda_types[] =
    " bool char double float int long short signed unsigned void size_t int8_t int16_t int32_t int64_t "
    "uint8_t uint16_t uint32_t uint64_t dim3 half"
    " __half __half2 __nv_bfloat16 float2 float3 float4 int2 int3 int4 uint2 uint3 uint4 double2 ";
static const char cuda_built_ins[] =
    " threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncwarp ";
static const char python_keywords[] =
    " and as assert break class continue def del elif else except False finally for from if import in is "
    "lambda None not or pass raise return True"
    " try while with yield ";

Language language_of(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && strcmp(dot, ".py") == 0 ? LANGUAGE_PYTHON : LANGUAGE_CUDA;
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
         (text[length] == '.' && isdigit((unsigned char)*text)))
    length++;
  return length;
}

static Role word_role(Language language, const char *word, size_t length) {
  const Label padded = label_format(" %.*s ", (int)MIN(length, 40), word);
  if (isdigit((unsigned char)*word)) return ROLE_NUMBER;
  if (language == LANGUAGE_PYTHON) return strstr(python_keywords, padded.text) ? ROLE_KEYWORD : ROLE_TEXT;
  if (strstr(cuda_keywords, padded.text)) return ROLE_KEYWORD;
  if (strstr(cuda_types, padded.text)) return ROLE_TYPE;
  return strstr(cuda_built_ins, padded.text) ? ROLE_BUILT_IN : ROLE_TEXT;
}

static size_t quoted_length(const char *text) {
  size_t length = 1;
  while (text[length] && text[length] != *text) length += text[length] == '\\' && text[length + 1] ? 2 : 1;
  return length + (text[length] != '\0');
}

typedef struct {
  const char *opener, *closer;  // of a comment that can span lines
  const char *line_comment;
  char directive;
} Syntax;

static const Syntax syntaxes[] = {
    [LANGUAGE_CUDA] = {.opener = "/*", .closer = "*/", .line_comment = "//", .directive = '#'},
    [LANGUAGE_PYTHON] = {.opener = "\"\"\"", .closer = "\"\"\"", .line_comment = "#", .directive = '@'}};

// Returns its length. `is_open` says whether a comment goes on from before it, and then from after it.
static size_t next_token(Language language, const char *text, bool *is_open, Role *role) {
  const Syntax *syntax = &syntaxes[language];
  *role = ROLE_COMMENT;
  if (*is_open || starts_with(text, syntax->opener)) {
    const char *end = strstr(text + (*is_open ? 0 : strlen(syntax->opener)), syntax->closer);
    *is_open = !end;
    return end ? (size_t)(end - text) + strlen(syntax->closer) : strlen(text);
  }
  if (starts_with(text, syntax->line_comment)) return strlen(text);
  if (*text == '"' || *text == '\'') {
    *role = ROLE_STRING;
    return quoted_length(text);
  }
  if (*text == syntax->directive) {
    *role = ROLE_KEYWORD;
    return 1 + word_length(text + 1);
  }
  const size_t length = word_length(text);
  if (length) {
    *role = word_role(language, text, length);
    return length;
  }
  *role = ROLE_TEXT;
  const char *after = text;
  utf8_next(&after);
  return (size_t)(after - text);
}

bool highlight_skip(Language language, const char *line, bool is_open) {
  if (!strstr(line, is_open ? syntaxes[language].closer : syntaxes[language].opener)) return is_open;
  for (Role role; *line;) line += next_token(language, line, &is_open, &role);
  return is_open;
}

void highlight_source(Canvas canvas, int x, int y, Language language, const char *line, bool is_open) {
  // A combining mark after the last column still belongs to it.
  while (*line && x <= canvas.width) {
    Role role;
    for (const char *end = line + next_token(language, line, &is_open, &role);
         line < end && x <= canvas.width;)
      x = canvas_put(canvas, x, y, utf8_next(&line), PLAIN(role));
  }
}

void highlight_sass(Canvas canvas, int x, int y, const char *text) {
  bool has_opcode = false;
  while (*text && x < canvas.width) {
    size_t length = word_length(text);
    Role role = isdigit((unsigned char)*text) ? ROLE_NUMBER : ROLE_TEXT;
    if (!has_opcode && *text != ' ') {
      has_opcode = *text != '@';
      role = has_opcode ? ROLE_KEYWORD : ROLE_BUILT_IN;
      length = strcspn(text, " ");
    } else if (*text == '<') {
      role = ROLE_COMMENT;
      length = strlen(text);
    }
    for (const char *end = text + MAX(length, 1); text < end;)
      x = canvas_put(canvas, x, y, utf8_next(&text), PLAIN(role));
  }
}
