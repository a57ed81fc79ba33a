// Random kernels that each load from one address, with the address that C gives in each lane of one warp.
#pragma once

#include <math.h>

#include "tests/isa/paper_gpu.h"

enum { TABLE_LENGTH = 8 };

// As the kernels declare them.
typedef struct {
  uint64_t in, out;
  int64_t l;
  uint64_t ul;
  double d;
  int32_t i;
  uint32_t u;
  float f;
  int16_t s, table[TABLE_LENGTH];
  uint8_t c;
} Arguments;

static const char kernels_prologue[] =
    "struct Arguments { const float *in; float *out; long l; unsigned long ul; double d; int i; unsigned u;\n"
    "  float f; short s, table[8]; unsigned char c; };\n";

typedef struct {
  Arguments arguments;
  uint64_t addresses[WARP_SIZE];
  size_t source_start, source_end;
} Kernel;

// Each has a statement of its own, so that no shuffle stands under a condition.
typedef struct {
  Label name;
  DataType type;
  __int128 lanes[WARP_SIZE];
} Term;

typedef struct {
  uint64_t random;
  Text source;
  const Arguments *arguments;
  int terms;
} Generator;

static uint64_t draw(Generator *generator, uint64_t limit) {
  generator->random = generator->random * 6364136223846793005 + 1442695040888963407;
  const uint64_t bits = (generator->random ^ generator->random >> 29) * 0xbf58476d1ce4e5b9;
  return (bits ^ bits >> 32) % limit;
}
#define DRAW_FROM(generator, choices) (choices)[draw(generator, COUNT_OF(choices))]

// Mostly small, since a signed operation must not overflow.
static uint64_t draw_number(Generator *generator) {
  static const uint32_t widths[] = {3, 5, 8, 8, 12, 12, 16, 20, 31, 40, 63};
  const uint64_t number = draw(generator, 1ULL << DRAW_FROM(generator, widths));
  return draw(generator, 4) ? number : 0 - number;
}

static const char *c_name(DataType type) {
  static const char *const names[DATA_TYPE_COUNT] = {
      [DATA_U8] = "unsigned char",  [DATA_S8] = "signed char", [DATA_U16] = "unsigned short",
      [DATA_S16] = "short",         [DATA_U32] = "unsigned",   [DATA_S32] = "int",
      [DATA_U64] = "unsigned long", [DATA_S64] = "long"};
  return names[type];
}

static __int128 wrap(__int128 value, DataType type) {
  const __int128 modulus = (__int128)1 << 8 * data_size(type);
  value &= modulus - 1;
  return data_is_signed(type) && value >= modulus / 2 ? value - modulus : value;
}

static Term declare(Generator *generator, Term term, const char *expression) {
  term.name = label_format("t%d", generator->terms++);
  text_printf(&generator->source, "  const %s %s = %s;\n", c_name(term.type), term.name.text, expression);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) term.lanes[lane] = wrap(term.lanes[lane], term.type);
  return term;
}

static Term leaf(Generator *generator, DataType type, bool is_uniform) {
  const Arguments *a = generator->arguments;
  const uint64_t number = draw_number(generator);
  const Label literal = label_format("%ldl", number);
  const char *const names[] = {"a.l",
                               "a.ul",
                               "a.i",
                               "a.u",
                               "a.s",
                               "a.c",
                               "blockIdx.x",
                               "blockDim.x",
                               "gridDim.x",
                               literal.text,
                               literal.text,
                               "threadIdx.x",
                               "threadIdx.x",
                               "threadIdx.x",
                               "threadIdx.y",
                               "threadIdx.z",
                               "a.table[threadIdx.x % 8]"};
  enum { UNIFORM_LEAVES = 11 };
  const uint64_t choice = draw(generator, is_uniform ? UNIFORM_LEAVES : COUNT_OF(names));
  Term term = {.type = type};
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const Dim3 t = dim3_unflatten(FIRST_THREAD + lane, block_dim);
    const __int128 values[] = {a->l,
                               a->ul,
                               a->i,
                               a->u,
                               a->s,
                               a->c,
                               block.x,
                               block_dim.x,
                               grid_dim.x,
                               number,
                               number,
                               t.x,
                               t.x,
                               t.x,
                               t.y,
                               t.z,
                               a->table[t.x % TABLE_LENGTH]};
    term.lanes[lane] = values[choice];
  }
  return declare(generator, term, names[choice]);
}

// In a form, X, Y and Z are three terms, N is their bits less one, and T is their type.
// The high word of a product never goes straight into a subtraction: nvcc 13.0 folds the two into one
// instruction, which loses the borrow when 64 bits of zero are subtracted.
#define FORMS(FORM)                                                                        \
  FORM("X + Y", x + y)                                                                     \
  FORM("X + Y + Z", fits(x + y, type) ? x + y + z : undefined)                             \
  FORM("X - Y", x - y)                                                                     \
  FORM("X - Y * 8", fits(y * 8, type) ? x - y * 8 : undefined)                             \
  FORM("X * Y", product(x, y, type))                                                       \
  FORM("X * Y + Z", fits(product(x, y, type), type) ? product(x, y, type) + z : undefined) \
  FORM("X / Y", y ? x / y : undefined)                                                     \
  FORM("X % Y", y &&fits(x / y, type) ? x % y : undefined)                                 \
  FORM("X / 7 + Y % 12", x / 7 + y % 12)                                                   \
  FORM("X / 16", x / 16)                                                                   \
  FORM("-X", -x)                                                                           \
  FORM("X & Y", x &y)                                                                      \
  FORM("X | ~Y", x | ~y)                                                                   \
  FORM("X ^ Y", x ^ y)                                                                     \
  FORM("X << 5", x >= 0 ? x << 5 : undefined)                                              \
  FORM("X << (Y & N)", x >= 0 ? x << (y & top) : undefined)                                \
  FORM("X >> 3", x >> 3)                                                                   \
  FORM("X >> (Y & N)", x >> (y & top))                                                     \
  FORM("X & (T)((1u << (Y & 31)) - 1)", x &((1LL << (y & 31)) - 1))                        \
  FORM("min(X, Y)", MIN(x, y))                                                             \
  FORM("max(X, Y)", MAX(x, y))                                                             \
  FORM("max(min(X, Y), Z)", MAX(MIN(x, y), z))                                             \
  FORM("max(max(X, Y), Z)", MAX(MAX(x, y), z))                                             \
  FORM("max(min(X, Y), (T)0)", MAX(MIN(x, y), 0))                                          \
  FORM("min(X + Y, Z)", fits(x + y, type) ? MIN(wrap(x + y, type), z) : undefined)         \
  FORM("X < Y ? X - 1 : Z", x < y ? x - 1 : z)                                             \
  FORM("X == Y || Z > 9 ? Y : Z", x == y || z > 9 ? y : z)                                 \
  FORM("X >= Y && Z ? X / Z : Y", x >= y && z ? x / z : y)                                 \
  FORM("X < 0 ? -X : X", x < 0 ? -x : x)                                                   \
  FORM("__popcll(X)", __builtin_popcountll((uint64_t)x))                                   \
  FORM("__clz(X)", (uint32_t)x ? __builtin_clz((uint32_t)x) : 32)                          \
  FORM("__ffs(X)", __builtin_ffs((int)x))                                                  \
  FORM("__umulhi(X, Y) ^ 1", wrap((uint64_t)(uint32_t)x *(uint32_t)y >> 32 ^ 1, type))     \
  FORM("(float)X * a.f", whole((float)x * a->f, type))                                     \
  FORM("(float)X / a.f", whole((float)x / a->f, type))                                     \
  FORM("floorf(fmaf(X, a.f, Y))", whole(floorf(fmaf((float)x, a->f, (float)y)), type))     \
  FORM("(double)X * a.d", whole((double)x * a->d, type))                                   \
  FORM("__shfl_xor_sync(~0u, X, 5)", others[lane ^ 5])                                     \
  FORM("__shfl_sync(~0u, X, Y & 31)", others[y & 31])                                      \
  FORM("__shfl_up_sync(~0u, X, 1, 8)", others[lane % 8 ? lane - 1 : lane])

static const __int128 undefined = (__int128)1 << 126;

// Whether C defines the result of an operation in this type.
static bool fits(__int128 value, DataType type) {
  return value != undefined && (!data_is_signed(type) || wrap(value, type) == value);
}

static __int128 product(__int128 x, __int128 y, DataType type) {
  return data_is_signed(type) ? x * y : (__int128)((uint64_t)x * (uint64_t)y);
}

static __int128 whole(double value, DataType type) {
  return fabs(value) < 0x1p70 && wrap((__int128)value, type) == (__int128)value ? (__int128)value : undefined;
}

static __int128 value_of(uint64_t form, const Term terms[3], uint32_t lane, const Arguments *a) {
  const __int128 *others = terms[0].lanes, x = others[lane], y = terms[1].lanes[lane],
                 z = terms[2].lanes[lane];
  const DataType type = terms[0].type;
  const int top = 8 * (int)data_size(type) - 1;
  uint64_t number = 0;
#define TRY_FORM(text, value) \
  if (form == number++) return value;
  FORMS(TRY_FORM)
#undef TRY_FORM
  return undefined;
}

static Text spell(const char *form, const Term terms[3]) {
  Text text = {0};
  for (; *form; form++) {
    if (*form >= 'X' && *form <= 'Z')
      text_add(&text, terms[*form - 'X'].name.text);
    else if (*form == 'N')
      text_printf(&text, "%u", 8 * data_size(terms->type) - 1);
    else if (*form == 'T')
      text_add(&text, c_name(terms->type));
    else
      text_append(&text, form, 1);
  }
  return text;
}

static Term convert(Generator *generator, Term term, DataType type) {
  if (term.type == type) return term;
  term.type = type;
  return declare(generator, term, term.name.text);
}

// The compiler keeps what is the same in all lanes in uniform registers, with instructions of their own.
static Term random_term(Generator *generator, int depth, bool is_uniform) {
#define FORM_TEXT(text, value) text,
  static const char *const forms[] = {FORMS(FORM_TEXT)};
#undef FORM_TEXT
  static const DataType wide[] = {DATA_S32, DATA_S32, DATA_U32, DATA_S64, DATA_S64, DATA_U64};
  static const DataType narrow[] = {DATA_U8, DATA_S8, DATA_U16, DATA_S16};
  const DataType type = DRAW_FROM(generator, wide);
  if (!depth) return leaf(generator, type, is_uniform);

  Term terms[3];
  for (size_t at = 0; at < COUNT_OF(terms); at++) {
    const int below = at ? (int)draw(generator, (uint64_t)depth) : depth - 1;
    terms[at] = random_term(generator, below, is_uniform || !draw(generator, 5));
    if (!draw(generator, 8)) terms[at] = convert(generator, terms[at], DRAW_FROM(generator, narrow));
    terms[at] = convert(generator, terms[at], type);
  }
  for (;;) {
    const uint64_t form = draw(generator, COUNT_OF(forms));
    Term term = {.type = type};
    bool is_defined = true;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
      term.lanes[lane] = value_of(form, terms, lane, generator->arguments);
      is_defined &= fits(term.lanes[lane], type);
    }
    if (!is_defined) continue;
    AUTO_FREE Text text = spell(forms[form], terms);
    return declare(generator, term, text.data);
  }
}

// An address that wraps round is undefined too, and the compiler makes use of that. All the bits still count.
static Term within_reach(Generator *generator, Term index) {
  const __int128 reach = 1LL << 40;
  bool is_too_far = false;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    is_too_far |= index.lanes[lane] >= reach || index.lanes[lane] <= -reach;
  if (!is_too_far) return index;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    index.lanes[lane] = (index.lanes[lane] ^ index.lanes[lane] >> 32) & (reach - 1);
  return declare(generator, index,
                 format("(%s ^ %s >> 32) & 0xffffffffff", index.name.text, index.name.text));
}

// Adds a kernel named k and its number to the generator's source.
static Kernel random_kernel(Generator *generator, size_t number) {
  Kernel kernel = {.arguments = {.in = 0x7f0000000000, .out = 0x7f1000000000},
                   .source_start = generator->source.length};
  Arguments *a = &kernel.arguments;
  a->l = (int64_t)draw_number(generator);
  a->ul = draw_number(generator);
  a->i = (int32_t)draw_number(generator);
  a->u = (uint32_t)draw_number(generator);
  a->s = (int16_t)draw_number(generator);
  a->c = (uint8_t)draw_number(generator);
  a->f = (float)(1 + draw(generator, 5000)) / 700;
  a->d = (double)(1 + draw(generator, 5000)) / 300;
  for (size_t at = 0; at < TABLE_LENGTH; at++) a->table[at] = (int16_t)draw_number(generator);

  generator->arguments = a;
  generator->terms = 0;
  text_printf(&generator->source,
              "extern \"C\" __global__ void k%zu(const __grid_constant__ Arguments a) {\n", number);
  const Term index = within_reach(generator, random_term(generator, 2 + (int)draw(generator, 3), false));
  generator->arguments = NULL;
  // What follows the load overwrites registers, as real code does before a fault is noticed.
  text_printf(&generator->source, "  a.out[blockIdx.x * blockDim.x + threadIdx.x] = 2 * a.in[%s];\n}\n",
              index.name.text);
  kernel.source_end = generator->source.length;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    kernel.addresses[lane] = a->in + sizeof(float) * (uint64_t)index.lanes[lane];
  return kernel;
}
