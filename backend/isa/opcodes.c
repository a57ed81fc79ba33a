#include "backend/isa/opcodes.h"

#define ORDERS "F LT EQ LE GT NE GE T AND OR XOR "
#define FLOAT_ORDERS ORDERS "NUM NAN LTU EQU LEU GTU NEU GEU "
#define ROUNDINGS "RN RM RP RZ "
#define WHOLE_ROUNDINGS "ROUND FLOOR CEIL TRUNC "
#define INTEGERS "U8 S8 U16 S16 U32 S32 U64 S64 "
#define FLOATS "F16 BF16 F32 F64 "
#define PACKED "16x2 U16x2 S16x2 U8x4 S8x4 "
#define HALVES "MMA BF16_V2 FTZ "
#define SIZES "U8 S8 U16 S16 32 64 128 "
#define SCOPES "CONSTANT WEAK STRONG MMIO PRIVATE CTA SM GPU SYS VC "
#define CACHING "E EF EN EL LU EU NA U LTC64B LTC128B LTC256B " SCOPES
#define WIDE_CACHING "256 EFL2 ENL2 ELL2 RML2 " CACHING
#define ATOMICS                                                                                     \
  "ADD MIN MAX INC DEC AND OR XOR EXCH CAS CAST SPIN POPC ARRIVE SAFEADD FTZ RN 32 64 128 U32 S32 " \
  "U64 S64 F16x2 BF16x2 F32 F32x2 F32x4 F64 "
#define VECTORS "F16x4 F16x8 BF16x4 BF16x8 E4M3x4 E4M3x8 E4M3x16 E5M2x4 E5M2x8 E5M2x16 "
#define DIMENSIONS "1D 2D 3D 4D 5D "
#define TEXTURES "B SCR LZ LL LB LC LB_LC AOFFI DC NDV NODEP MS CL EF EL LU EU NA "
#define SURFACES "D BA IGN TRAP NEAR " DIMENSIONS SIZES CACHING
#define COLUMNS "x2 x4 x8 x16 x32 x64 x128 "
#define BULK "G S ADD MIN MAX INC DEC AND OR XOR RN MULTICAST 2CTA L2 " INTEGERS FLOATS

// clang-format off
const Opcode opcodes[] = {
  // Moves
  {"MOV UMOV",        "n = n",              "64",   .operation = OPERATION_MOVE, .code = 0x002},
  {"R2UR",            "u = i",              "",     .operation = OPERATION_MOVE, .code = 0x0ca},
  {"R2UR",            "p u = i",            "OR",   .operation = OPERATION_OTHER},
  {"S2R S2UR CS2R.32 CS2UR.32", "i = i",    "",     .operation = OPERATION_MOVE},
  {"CS2R CS2UR",      "l = l",              "",     .operation = OPERATION_MOVE},
  {"P2R UP2UR",       "i = P i i",          "B1 B2 B3", .operation = OPERATION_SAVE_PREDICATES},
  {"R2P UR2UP",       "P = i i",            "",     .operation = OPERATION_RESTORE_PREDICATES},
  {"LEPC",            "l = x?",             "",     .operation = OPERATION_OTHER},

  // Integers
  {"IADD3 UIADD3",    "n p? p? = n n n p? p?", "X 64",   .operation = OPERATION_ADD},
  {"IADD",            "n p? = n n p?",      "X 64",      .operation = OPERATION_ADD},
  {"VIADD UVIADD",    "i = i i",            "32 " PACKED, .operation = OPERATION_PACKED_ADD},
  {"IMAD.WIDE UIMAD.WIDE", "l p? = i i l p?", "U32 X",   .operation = OPERATION_MULTIPLY_ADD},
  {"IMAD.HI UIMAD.HI", "i p? = i i l p?",   "U32 X",     .operation = OPERATION_MULTIPLY_ADD},
  {"IMAD UIMAD",      "i = i i i p?",       "U32 X MOV SHL IADD", .operation = OPERATION_MULTIPLY_ADD},
  {"LEA ULEA",        "i p? = i i i i? p?", "HI X SX32", .operation = OPERATION_SCALED_ADD},
  {"SHF USHF",        "i = i i i",          "L R W HI U32 S32 U64 S64", .operation = OPERATION_FUNNEL_SHIFT},
  {"LOP3.LUT ULOP3.LUT", "p? i = i i i i p", "PAND",     .operation = OPERATION_LOGIC, .code = 0x012},
  {"PLOP3.LUT UPLOP3.LUT", "p p = p p p i i", "",        .operation = OPERATION_PREDICATE_LOGIC, .code = 0x01c},
  {"PLOP3.LUT UPLOP3.LUT", "p p = x x x i i", "",        .operation = OPERATION_OTHER},
  {"ISETP UISETP",    "p p = n n p p?",     ORDERS "EX U32 S32 U64 S64", .operation = OPERATION_COMPARE, .code = 0x00c},
  {"SEL USEL",        "n = n n p",          "64",        .operation = OPERATION_SELECT},
  {"IMNMX UIMNMX",    "p? p? n = n n p p?", "U32 S32 U64 S64", .operation = OPERATION_EXTREME},
  {"VIMNMX UVIMNMX",  "i p? p? = i i p",    "U32 S32 RELU " PACKED, .operation = OPERATION_EXTREME},
  {"VIMNMX3",         "i = i i i p",        "U32 S32 RELU " PACKED, .operation = OPERATION_EXTREME},
  {"VIADDMNMX",       "i = i i i p",        "U32 S32 RELU " PACKED, .operation = OPERATION_ADD_EXTREME},
  {"PRMT UPRMT",      "i = i i i",          "",          .operation = OPERATION_PERMUTE},
  {"PRMT UPRMT",      "i = i i i",          "F4E B4E RC8 ECL ECR RC16", .operation = OPERATION_OTHER},
  {"IABS UIABS",      "i = i",              "",          .operation = OPERATION_ABSOLUTE},
  {"VABSDIFF",        "i = i i i",          "U32",       .operation = OPERATION_DISTANCE},
  {"VABSDIFF4",       "i p? = i i i",       "U8 ACC",    .operation = OPERATION_OTHER},
  {"IDP",             "i = i i i",          "2A 4A LO HI " INTEGERS, .operation = OPERATION_DOT_PRODUCT},
  {"BMSK UBMSK",      "i = i i",            "W",         .operation = OPERATION_BIT_MASK},
  {"SGXT USGXT",      "i = i i",            "W U32",     .operation = OPERATION_EXTEND},
  {"POPC UPOPC",      "i = i",              "",          .operation = OPERATION_COUNT_BITS},
  {"FLO UFLO",        "i p? = i",           "U32 SH",    .operation = OPERATION_LEADING_BIT},
  {"BREV UBREV",      "i = i",              "",          .operation = OPERATION_REVERSE_BITS},
  {"I2I I2IP",        "i = i i? i?",        "SAT SATRELU S4 U4 S2 U2 " INTEGERS, .operation = OPERATION_OTHER},

  // Floats
  {"FADD UFADD",      "f = f f",            "FTZ SAT " ROUNDINGS, .operation = OPERATION_FLOAT_ADD},
  {"FMUL UFMUL",      "f = f f",            "FTZ SAT D2 D4 D8 M2 M4 M8 " ROUNDINGS, .operation = OPERATION_FLOAT_MULTIPLY},
  {"FFMA UFFMA",      "f = f f f",          "FTZ SAT " ROUNDINGS, .operation = OPERATION_FLOAT_MULTIPLY_ADD},
  {"FADD2",           "F = F F",            "FTZ " ROUNDINGS, .operation = OPERATION_FLOAT_ADD},
  {"FMUL2",           "F = F F",            "FTZ " ROUNDINGS, .operation = OPERATION_FLOAT_MULTIPLY},
  {"FFMA2",           "F = F F F",          "FTZ " ROUNDINGS, .operation = OPERATION_FLOAT_MULTIPLY_ADD},
  {"FSETP UFSETP",    "p p = f f p",        "FTZ " FLOAT_ORDERS, .operation = OPERATION_FLOAT_COMPARE, .code = 0x00b},
  {"FSET.BF UFSET.BF", "f = f f p",         "FTZ " FLOAT_ORDERS, .operation = OPERATION_FLOAT_COMPARE},
  {"FSEL UFSEL",      "f = f f p",          "FTZ",       .operation = OPERATION_FLOAT_SELECT},
  {"FMNMX UFMNMX FMNMX3", "f = f f f? p",   "FTZ NAN",   .operation = OPERATION_FLOAT_EXTREME},
  {"FMNMX",           "f = f f p",          "FTZ NAN XORSIGN", .operation = OPERATION_OTHER},
  {"FCHK",            "p = f f",            "",          .operation = OPERATION_CHECK_DIVISION},
  {"MUFU",            "f = f",              "RCP RSQ SQRT EX2 LG2 SIN COS TANH", .operation = OPERATION_APPROXIMATE},
  {"MUFU",            "i = x",              "RCP64H RSQ64H EX2 TANH F16 BF16 F16_V2 BF16_V2", .operation = OPERATION_OTHER},
  {"DADD",            "d = d d",            ROUNDINGS,   .operation = OPERATION_FLOAT_ADD},
  {"DMUL",            "d = d d",            ROUNDINGS,   .operation = OPERATION_FLOAT_MULTIPLY},
  {"DFMA",            "d = d d d",          ROUNDINGS,   .operation = OPERATION_FLOAT_MULTIPLY_ADD},
  {"DSETP",           "p p = d d p",        FLOAT_ORDERS, .operation = OPERATION_FLOAT_COMPARE, .code = 0x02a},
  {"DSETP",           "p p = d d p",        "MIN MAX AND OR XOR", .operation = OPERATION_OTHER},
  {"HADD2.F32",       "f = h h",            "FTZ SAT",   .operation = OPERATION_FLOAT_ADD},
  {"HADD2",           "h = h h",            HALVES "SAT", .operation = OPERATION_FLOAT_ADD},
  {"HMUL2",           "h = h h",            HALVES "SAT", .operation = OPERATION_FLOAT_MULTIPLY},
  {"HFMA2",           "h = h h h",          HALVES "SAT RELU", .operation = OPERATION_FLOAT_MULTIPLY_ADD},
  {"HSETP2",          "p p = h h p",        HALVES FLOAT_ORDERS, .operation = OPERATION_FLOAT_COMPARE},
  {"HSET2",           "h = h h p",          HALVES FLOAT_ORDERS "BF", .operation = OPERATION_FLOAT_COMPARE},
  {"HMNMX2",          "h = h h p",          HALVES "NAN", .operation = OPERATION_FLOAT_EXTREME},

  // Conversions
  {"I2F I2FP UI2F UI2FP", "r = z",          INTEGERS FLOATS ROUNDINGS, .operation = OPERATION_INTEGER_TO_FLOAT},
  {"F2I UF2I",        "z = r",              "FTZ NTZ " INTEGERS FLOATS WHOLE_ROUNDINGS, .operation = OPERATION_FLOAT_TO_INTEGER},
  {"F2F UF2F",        "r = s",              "FTZ " FLOATS ROUNDINGS, .operation = OPERATION_FLOAT_TO_FLOAT},
  {"FRND UFRND",      "r = r",              "FTZ " FLOATS WHOLE_ROUNDINGS, .operation = OPERATION_FLOAT_TO_WHOLE},
  {"F2FP UF2FP",      "h = f f",            "PACK_AB RELU SATFINITE F16 BF16 F32 RZ", .operation = OPERATION_PACK_FLOATS},
  {"F2FP",            "i = f f i",          "PACK_AB_MERGE_C RELU SATFINITE E4M3 E5M2 F32", .operation = OPERATION_PACK_FLOATS},
  {"F2FP",            "h = i",              "UNPACK_B F16 E4M3 E5M2", .operation = OPERATION_UNPACK_FLOATS},
  {"F2FP F2IP",       "i = x x? x?",        "PACK_B PACK_AB PACK_AB_MERGE_C MERGE_C UNPACK_B UNPACK_B_MERGE_C RELU SATFINITE "
                                            "NTZ TRUNC TF32 E4M3 E5M2 E2M1 E2M3 E3M2 E8 U8 S8 " FLOATS ROUNDINGS, .operation = OPERATION_OTHER},

  // Between the lanes of a warp
  {"SHFL",            "p i = i i i",        "IDX UP DOWN BFLY", .operation = OPERATION_SHUFFLE},
  {"VOTE VOTEU",      "i? p = p",           "ALL ANY EQ", .operation = OPERATION_VOTE},
  {"REDUX CREDUX",    "u = i",              "OR XOR SUM MIN MAX S32", .operation = OPERATION_REDUCE},
  {"MATCH",           "p? i = n",           "ALL ANY U64", .operation = OPERATION_MATCH},
  {"MOVM",            "i = i",              "16 MT88",   .operation = OPERATION_OTHER},
  {"ELECT",           "p u = p",            "",          .operation = OPERATION_ELECT},

  // Loads and stores
  {"LDC ULDC LDCU",   "v = v",              SIZES,       .operation = OPERATION_LOAD_CONSTANT, .code = 0x182},
  {"LD",              "v = m",              SIZES CACHING, .operation = OPERATION_LOAD, .access = ACCESS_LOAD, .space = SPACE_GENERIC},
  {"LDG",             "v = m p?",           SIZES CACHING, .operation = OPERATION_LOAD, .access = ACCESS_LOAD, .space = SPACE_GLOBAL},
  {"LDG",             "v v = m",            WIDE_CACHING, .operation = OPERATION_LOAD, .access = ACCESS_LOAD, .space = SPACE_GLOBAL},
  {"LDS",             "v = m",              SIZES "U",   .operation = OPERATION_LOAD, .access = ACCESS_LOAD, .space = SPACE_SHARED},
  {"LDL",             "v = m",              SIZES CACHING, .operation = OPERATION_LOAD, .access = ACCESS_LOAD, .space = SPACE_LOCAL, .code = 0x183},
  {"ST",              "= m v",              SIZES CACHING, .operation = OPERATION_STORE, .access = ACCESS_STORE, .space = SPACE_GENERIC, .code = 0x185},
  {"STG",             "= m v",              SIZES CACHING, .operation = OPERATION_STORE, .access = ACCESS_STORE, .space = SPACE_GLOBAL, .code = 0x186},
  {"STG",             "= m v v",            WIDE_CACHING, .operation = OPERATION_STORE, .access = ACCESS_STORE, .space = SPACE_GLOBAL},
  {"STS",             "= m v",              SIZES,       .operation = OPERATION_STORE, .access = ACCESS_STORE, .space = SPACE_SHARED, .code = 0x188},
  {"STL",             "= m v",              SIZES CACHING, .operation = OPERATION_STORE, .access = ACCESS_STORE, .space = SPACE_LOCAL, .code = 0x187},
  {"LDGSTS",          "= S m p?",           "BYPASS ZFILL " SIZES CACHING, .operation = OPERATION_ASYNC_COPY, .access = ACCESS_LOAD, .space = SPACE_GLOBAL},
  {"LDSM.16",         "M = m",              "M88 MT88 2 4", .operation = OPERATION_MOVE_MATRIX, .access = ACCESS_LOAD, .space = SPACE_SHARED, .type = DATA_B128, .feeds_tensor_cores = true},
  {"STSM.16",         "= m M",              "M88 MT88 2 4", .operation = OPERATION_MOVE_MATRIX, .access = ACCESS_STORE, .space = SPACE_SHARED, .type = DATA_B128},
  {"LDGMC",           "v = m",              "HPADD F32ADD " ATOMICS VECTORS CACHING, .access = ACCESS_LOAD, .space = SPACE_GLOBAL},
  {"ATOM",            "p v = m v v?",       ATOMICS VECTORS CACHING, .access = ACCESS_ATOMIC, .space = SPACE_GENERIC},
  {"ATOMG",           "p v = m v v?",       ATOMICS VECTORS CACHING, .access = ACCESS_ATOMIC, .space = SPACE_GLOBAL},
  {"ATOMS",           "p? v? = m v? v?",    ATOMICS,     .access = ACCESS_ATOMIC, .space = SPACE_SHARED},
  {"RED REDG",        "= m v",              ATOMICS VECTORS CACHING, .access = ACCESS_ATOMIC, .space = SPACE_GLOBAL},
  {"QSPC",            "p i = m",            "E G L S D", .space = SPACE_GENERIC},
  {"CCTL",            "= m?",               "E C D U PF1 PF2 WB IV IVALL IVALLP WBALL WBALLP RS RML2 DML2", .space = SPACE_GENERIC},

  // Textures and surfaces. How many coordinates there are is not worked out.
  {"TEX TLD TXD",     "p? T t = 4 4? 2*",   TEXTURES,    .operation = OPERATION_OTHER},
  {"TLD4",            "p? T t = 4 4? 2*",   "R G A PTP " TEXTURES, .operation = OPERATION_OTHER},
  {"SULD",            "p? v = k x*",        SURFACES,    .operation = OPERATION_OTHER},
  {"SUST",            "= k v x*",           SURFACES,    .operation = OPERATION_BULK_WRITE},

  // Copies by the tensor memory accelerator, and between the blocks of a cluster
  {"UTMALDG",         "= K 2 x*",           DIMENSIONS BULK, .operation = OPERATION_BULK_WRITE, .access = ACCESS_LOAD},
  {"UTMASTG",         "= K 2 x*",           DIMENSIONS BULK, .operation = OPERATION_BULK_WRITE, .access = ACCESS_STORE},
  {"UTMAREDG",        "= K 2 x*",           DIMENSIONS BULK, .operation = OPERATION_BULK_WRITE, .access = ACCESS_ATOMIC},
  {"UTMAPF",          "= K 2 x*",           DIMENSIONS BULK, .operation = OPERATION_OTHER},
  {"UBLKCP.S.G",      "= 2 2 i x*",         BULK,        .operation = OPERATION_BULK_WRITE, .access = ACCESS_LOAD},
  {"UBLKCP.G.S",      "= 2 2 i x*",         BULK,        .operation = OPERATION_BULK_WRITE, .access = ACCESS_STORE},
  {"UBLKRED.G.S",     "= 2 2 i x*",         BULK,        .operation = OPERATION_BULK_WRITE, .access = ACCESS_ATOMIC},
  {"UBLKCP UBLKRED",  "= 2 2 i x*",         BULK,        .operation = OPERATION_BULK_WRITE},
  {"UBLKPF UTMACCTL", "= 2 x*",             "L2 PF IV",  .operation = OPERATION_OTHER},
  {"STAS REDAS",      "= 2 v",              ATOMICS,     .operation = OPERATION_BULK_WRITE},

  // Tensor cores, and tensor memory
  {"HMMA",            "C = A B C p?",       "# F16 F32 BF16 TF32", .code = 0x03c, .type = DATA_F16},
  {"IMMA",            "C = A B C p?",       "# S8 U8 SAT", .code = 0x037, .type = DATA_S8},
  {"QMMA",            "C = A B C p?",       "# F16 F32 E4M3 E5M2", .type = DATA_E4M3},
  {"DMMA",            "C = A B C p?",       "# " ROUNDINGS, .code = 0x03f, .type = DATA_F64},
  {"HGMMA QGMMA IGMMA", "C = 4? G C p? x*", "# F16 F32 BF16 TF32 E4M3 E5M2 S8 U8 SAT", .operation = OPERATION_OTHER},
  {"LDTM",            "M = x",              "16dp64bit " COLUMNS, .operation = OPERATION_OTHER},
  {"LDTM.16dp128bit", "M = x",              COLUMNS,     .type = DATA_B64},
  {"LDTM.16dp256bit", "M = x",              COLUMNS,     .type = DATA_B128},
  {"STTM",            "= x M",              "16dp64bit " COLUMNS, .operation = OPERATION_OTHER},
  {"STTM.16dp128bit", "= x M",              COLUMNS,     .type = DATA_B64},
  {"STTM.16dp256bit", "= x M",              COLUMNS,     .type = DATA_B128},
  {"UTCHMMA UTCIMMA UTCQMMA UTCOMMA UTCCP", "= 2 2 x*", "2CTA WS T S", .operation = OPERATION_OTHER},
  {"UTCBAR",          "= x*",               "2CTA MULTICAST", .operation = OPERATION_BULK_WRITE},
  {"UTCATOMSWS",      "p? u = i",           "2CTA AND OR FIND_AND_SET ALIGN", .operation = OPERATION_OTHER},

  // Barriers and fences
  {"BAR",             "= x*",               "SYNC SYNCALL ARV RED POPC AND OR DEFER_BLOCKING", .operation = OPERATION_BLOCK_BARRIER, .flow = FLOW_BARRIER, .code = 0x11d},
  {"B2R",             "i p? = x*",          "RESULT BAR WARP", .operation = OPERATION_OTHER},
  {"UCGABAR_ARV UCGABAR_WAIT", "=",         "",          .operation = OPERATION_CLUSTER_BARRIER, .flow = FLOW_BARRIER, .code = 0x1c7},
  {"ACQBULK",         "=",                  "",          .flow = FLOW_BARRIER, .code = 0x02e},
  {"SYNCS.PHASECHK",  "p = m i",            "TRANS64 TRYWAIT", .operation = OPERATION_MBARRIER_TEST, .access = ACCESS_ATOMIC, .space = SPACE_SHARED, .type = DATA_B64, .code = 0x1a7},
  {"SYNCS.ARRIVE",    "l = m i",            "TRANS64 RED OPTOUT TMASK A0T1 A1T0 A0TR A0TX ART0", .operation = OPERATION_MBARRIER_UPDATE, .access = ACCESS_ATOMIC, .space = SPACE_SHARED, .type = DATA_B64},
  {"SYNCS.EXCH",      "l = m l",            "64",        .operation = OPERATION_MBARRIER_UPDATE, .access = ACCESS_ATOMIC, .space = SPACE_SHARED},
  {"SYNCS.CCTL",      "= m?",               "IV IVALL WB WBALL", .operation = OPERATION_MBARRIER_UPDATE, .access = ACCESS_ATOMIC, .space = SPACE_SHARED, .type = DATA_B64},
  {"ARRIVES",         "= x",                "LDGSTSBAR 64 TRANSCNT ARVCNT", .operation = OPERATION_BULK_WRITE},
  {"MEMBAR FENCE",    "=",                  "SC ALL VIEW ASYNC S G T " SCOPES, .operation = OPERATION_OTHER},
  {"DEPBAR",          "= x*",               "LE",        .operation = OPERATION_OTHER},
  {"WARPGROUP",       "= x*",               "LE ARRIVE DEPBAR WAIT", .operation = OPERATION_OTHER, .feeds_tensor_cores = true},
  {"LDGDEPBAR ERRBAR CGAERRBAR UTMACMDFLUSH PREEXIT ENDCOLLECTIVE", "=", "", .operation = OPERATION_OTHER},
  {"USETMAXREG UVIRTCOUNT", "p? = x",       "TRY_ALLOC DEALLOC CTAPOOL SMPOOL", .operation = OPERATION_OTHER},

  // Control
  {"NOP",             "=",                  "",          .operation = OPERATION_NOTHING, .code = 0x118},
  {"BRA",             "= x*",               "U ANY DIV CONV", .flow = FLOW_BRANCH, .code = 0x147},
  {"BRX",             "= p? l",             "",          .flow = FLOW_INDIRECT, .code = 0x149},
  {"BRXU",            "= p? l",             "U",         .flow = FLOW_INDIRECT, .code = 0x158},
  {"JMP",             "= x*",               "U DIV CONV", .flow = FLOW_INDIRECT, .code = 0x14a},
  {"JMX",             "= p? l",             "",          .flow = FLOW_INDIRECT, .code = 0x14c},
  {"JMXU",            "= p? l",             "U",         .flow = FLOW_INDIRECT, .code = 0x159},
  {"CALL.ABS",        "= p? l",             "NOINC",     .operation = OPERATION_ABSOLUTE_CALL, .flow = FLOW_CALL, .code = 0x143},
  {"CALL.REL",        "= p? l",             "NOINC",     .operation = OPERATION_RELATIVE_CALL, .flow = FLOW_CALL, .code = 0x144},
  {"RET",             "= p? l",             "ABS REL NODEC", .flow = FLOW_RETURN, .code = 0x150},
  {"EXIT",            "= p?",               "KEEPREFCOUNT NO_ATEXIT", .flow = FLOW_EXIT, .code = 0x14d},
  {"BPT",             "= x*",               "TRAP INT DRAIN PAUSE", .flow = FLOW_TRAP, .code = 0x15c},
  {"BSSY",            "= x*",               "RECONVERGENT RELIABLE", .code = 0x145},
  {"BREAK",           "= x*",               "RELIABLE",  .code = 0x142},
  {"BMOV",            "x = x",              "32 CLEAR PQUAD", .operation = OPERATION_OTHER},
  {"BSYNC",           "= x*",               "RECONVERGENT RELIABLE", .operation = OPERATION_RECONVERGE, .flow = FLOW_CONVERGE, .code = 0x141},
  {"WARPSYNC",        "= x*",               "ALL COLLECTIVE EXCLUSIVE", .operation = OPERATION_WARP_SYNC, .flow = FLOW_CONVERGE, .code = 0x148},
  {"YIELD",           "= p?",               "",          .flow = FLOW_CONVERGE, .code = 0x146},
  {"NANOSLEEP",       "= x*",               "WARP SYNCS RAND CLEAR", .flow = FLOW_CONVERGE, .code = 0x15d},
};
// clang-format on

const size_t opcode_count = COUNT_OF(opcodes);

const Opcode *opcode_with_code(uint32_t code) {
  for (const Opcode *opcode = opcodes; code && opcode < opcodes + opcode_count; opcode++)
    if (opcode->code == code) return opcode;
  return NULL;
}
