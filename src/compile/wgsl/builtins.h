/* The built-in functions. One row drives a function's name, overloads and instruction. */
#ifndef SHOAL_COMPILE_WGSL_BUILTINS_H
#define SHOAL_COMPILE_WGSL_BUILTINS_H

#include "compile/wgsl/types.h"

typedef enum builtin_class {
    /* These three can be evaluated while compiling. */
    CLASS_GLSL, /* One instruction of GLSL.std.450. */
    CLASS_CORE, /* One core instruction. */
    CLASS_COMPOSED,

    CLASS_MEMORY,
    CLASS_VIEW,
    CLASS_PRINT,
    CLASS_ATOMIC,
    CLASS_BARRIER,
    CLASS_SUBGROUP,
    CLASS_TEXTURE,
    CLASS_FRAGMENT_TEXTURE, /* This and the next are checked, but no kernel can reach them. */
    CLASS_FRAGMENT
} builtin_class;

/* A signature is the result's letter, a colon, and a letter for each parameter. The generic
 * letters share one kind of scalar, from the row's set, and one shape.
 *
 *   T  a scalar or a vector      V  a vector             C  a vector of three
 *   S  a scalar                  t  T or S               M  a matrix
 *   Q  a square matrix           B  bool, or T of bool   I  T of i32
 *   A  a pointer to an atomic    W  a workgroup pointer  R  a pointer to a runtime array
 *   b  bool   u  u32   i  i32    n  i32 or u32           N  the same, but constant
 *   2  vec2f  4  vec4f           J  vec4i                U  vec4u
 *   Y  a pointer to a buffer
 *
 * Results only:  -  none   X  M transposed   F  frexp's   D  modf's   E  compare-exchange's
 *                P  what the pointer holds, or a view of it
 *
 * A texture function's set is the traits that it takes, and it has letters of its own. A parameter
 * is left out where the texture has no use for it.
 *
 *   t  the texture       s  a sampler          z  a comparison sampler   k  the gathered channel
 *   c  f32 coordinates   p  a texel's position a  the layer              l  the level or sample
 *   m  optional level    L  a sampling level   f  an f32 bias            r  the reference depth
 *   g  a gradient        o  optional offset    v  a texel
 *
 * Results:  v  a texel   4  four channels   f  f32   d  the dimensions   u  u32   -  none */

#define SET_ATOMIC_INT (SET_INT32 | SET_INT64)
#define SET_RUNTIME_NUMBER (SET_NUMBER & ~SET_ABSTRACT)
#define TEXTURE_FLAT (TEXTURE_1D | TEXTURE_2D | TEXTURE_2D_ARRAY | TEXTURE_3D)
#define TEXTURE_FACES (TEXTURE_2D | TEXTURE_2D_ARRAY | TEXTURE_CUBIC)
#define TEXTURE_MIPPED (TEXTURE_FLAT | TEXTURE_CUBIC)
#define TEXTURE_KINDS (TEXTURE_COLOUR | TEXTURE_DEPTH | TEXTURE_EXTERNAL | TEXTURE_STORAGE)

/* clang-format off */
/* The instructions are for floats, signed and unsigned integers; one alone serves for all. */
#define GLSL_(name) {GLSLstd450##name}
#define GLSL_FSU(name) {GLSLstd450F##name, GLSLstd450S##name, GLSLstd450U##name}
#define CORE_(name) {SpvOp##name}
#define GROUP_(name) {SpvOpGroupNonUniform##name}
#define GROUP_FI(name) \
    {SpvOpGroupNonUniformF##name, SpvOpGroupNonUniformI##name, SpvOpGroupNonUniformI##name}
#define GROUP_FSU(name) \
    {SpvOpGroupNonUniformF##name, SpvOpGroupNonUniformS##name, SpvOpGroupNonUniformU##name}

#define BUILTINS(X) \
    X(bitcast,            COMPOSED, "T:T",    SET_NUMBER) \
    X(all,                COMPOSED, "S:T",    SET_BOOL,         CORE_(All)) \
    X(any,                COMPOSED, "S:T",    SET_BOOL,         CORE_(Any)) \
    X(select,             COMPOSED, "T:TTB",  SET_ANY) \
    X(abs,                COMPOSED, "T:T",    SET_NUMBER,       {GLSLstd450FAbs, GLSLstd450SAbs}) \
    X(acos,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Acos)) \
    X(acosh,              GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Acosh)) \
    X(asin,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Asin)) \
    X(asinh,              GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Asinh)) \
    X(atan,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Atan)) \
    X(atan2,              GLSL,     "T:TT",   SET_NARROW_FLOAT, GLSL_(Atan2)) \
    X(atanh,              GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Atanh)) \
    X(ceil,               GLSL,     "T:T",    SET_FLOAT,        GLSL_(Ceil)) \
    X(clamp,              COMPOSED, "T:TTT",  SET_NUMBER,       GLSL_FSU(Clamp)) \
    X(cos,                GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Cos)) \
    X(cosh,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Cosh)) \
    X(countLeadingZeros,  COMPOSED, "T:T",    SET_INT32) \
    X(countOneBits,       CORE,     "T:T",    SET_INT32,        CORE_(BitCount)) \
    X(countTrailingZeros, COMPOSED, "T:T",    SET_INT32) \
    X(cross,              GLSL,     "T:CC",   SET_FLOAT,        GLSL_(Cross)) \
    X(degrees,            GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Degrees)) \
    X(determinant,        GLSL,     "S:Q",    SET_FLOAT,        GLSL_(Determinant)) \
    X(distance,           GLSL,     "S:TT",   SET_FLOAT,        GLSL_(Distance)) \
    X(dot,                COMPOSED, "S:VV",   SET_NUMBER) \
    X(dot4I8Packed,       COMPOSED, "i:uu",   0,                CORE_(SDotKHR)) \
    X(dot4U8Packed,       COMPOSED, "u:uu",   0,                CORE_(UDotKHR)) \
    X(exp,                GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Exp)) \
    X(exp2,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Exp2)) \
    X(extractBits,        COMPOSED, "T:Tuu",  SET_INT32, \
      {0, SpvOpBitFieldSExtract, SpvOpBitFieldUExtract}) \
    X(faceForward,        GLSL,     "T:VVV",  SET_FLOAT,        GLSL_(FaceForward)) \
    X(firstLeadingBit,    GLSL,     "T:T",    SET_INT32, \
      {0, GLSLstd450FindSMsb, GLSLstd450FindUMsb}) \
    X(firstTrailingBit,   GLSL,     "T:T",    SET_INT32,        GLSL_(FindILsb)) \
    X(floor,              GLSL,     "T:T",    SET_FLOAT,        GLSL_(Floor)) \
    X(fma,                GLSL,     "T:TTT",  SET_FLOAT,        GLSL_(Fma)) \
    X(fract,              GLSL,     "T:T",    SET_FLOAT,        GLSL_(Fract)) \
    X(frexp,              GLSL,     "F:T",    SET_FLOAT,        GLSL_(FrexpStruct)) \
    X(insertBits,         COMPOSED, "T:TTuu", SET_INT32,        CORE_(BitFieldInsert)) \
    X(inverseSqrt,        GLSL,     "T:T",    SET_FLOAT,        GLSL_(InverseSqrt)) \
    X(ldexp,              GLSL,     "T:TI",   SET_FLOAT,        GLSL_(Ldexp)) \
    X(length,             GLSL,     "S:T",    SET_FLOAT,        GLSL_(Length)) \
    X(log,                GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Log)) \
    X(log2,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Log2)) \
    X(max,                GLSL,     "T:TT",   SET_NUMBER,       GLSL_FSU(Max)) \
    X(min,                GLSL,     "T:TT",   SET_NUMBER,       GLSL_FSU(Min)) \
    X(mix,                COMPOSED, "T:TTt",  SET_FLOAT,        GLSL_(FMix)) \
    X(modf,               GLSL,     "D:T",    SET_FLOAT,        GLSL_(ModfStruct)) \
    X(normalize,          GLSL,     "T:V",    SET_FLOAT,        GLSL_(Normalize)) \
    X(pow,                GLSL,     "T:TT",   SET_NARROW_FLOAT, GLSL_(Pow)) \
    X(quantizeToF16,      CORE,     "T:T",    SET_F32,          CORE_(QuantizeToF16)) \
    X(radians,            GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Radians)) \
    X(reflect,            GLSL,     "T:VV",   SET_FLOAT,        GLSL_(Reflect)) \
    X(refract,            GLSL,     "T:VVS",  SET_FLOAT,        GLSL_(Refract)) \
    X(reverseBits,        CORE,     "T:T",    SET_INT32,        CORE_(BitReverse)) \
    X(round,              GLSL,     "T:T",    SET_FLOAT,        GLSL_(RoundEven)) \
    X(saturate,           COMPOSED, "T:T",    SET_FLOAT) \
    X(sign,               GLSL,     "T:T",    SET_SIGNED,       {GLSLstd450FSign, GLSLstd450SSign}) \
    X(sin,                GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Sin)) \
    X(sinh,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Sinh)) \
    X(smoothstep,         COMPOSED, "T:TTT",  SET_FLOAT) \
    X(sqrt,               GLSL,     "T:T",    SET_FLOAT,        GLSL_(Sqrt)) \
    X(step,               GLSL,     "T:TT",   SET_FLOAT,        GLSL_(Step)) \
    X(tan,                GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Tan)) \
    X(tanh,               GLSL,     "T:T",    SET_NARROW_FLOAT, GLSL_(Tanh)) \
    X(transpose,          CORE,     "X:M",    SET_FLOAT,        CORE_(Transpose)) \
    X(trunc,              GLSL,     "T:T",    SET_FLOAT,        GLSL_(Trunc)) \
    \
    X(pack4x8snorm,       GLSL,     "u:4", 0, GLSL_(PackSnorm4x8)) \
    X(pack4x8unorm,       GLSL,     "u:4", 0, GLSL_(PackUnorm4x8)) \
    X(pack2x16snorm,      GLSL,     "u:2", 0, GLSL_(PackSnorm2x16)) \
    X(pack2x16unorm,      GLSL,     "u:2", 0, GLSL_(PackUnorm2x16)) \
    X(pack2x16float,      GLSL,     "u:2", 0, GLSL_(PackHalf2x16)) \
    X(pack4xI8,           COMPOSED, "u:J", 0) \
    X(pack4xU8,           COMPOSED, "u:U", 0) \
    X(pack4xI8Clamp,      COMPOSED, "u:J", 0) \
    X(pack4xU8Clamp,      COMPOSED, "u:U", 0) \
    X(unpack4x8snorm,     GLSL,     "4:u", 0, GLSL_(UnpackSnorm4x8)) \
    X(unpack4x8unorm,     GLSL,     "4:u", 0, GLSL_(UnpackUnorm4x8)) \
    X(unpack2x16snorm,    GLSL,     "2:u", 0, GLSL_(UnpackSnorm2x16)) \
    X(unpack2x16unorm,    GLSL,     "2:u", 0, GLSL_(UnpackUnorm2x16)) \
    X(unpack2x16float,    GLSL,     "2:u", 0, GLSL_(UnpackHalf2x16)) \
    X(unpack4xI8,         COMPOSED, "J:u", 0) \
    X(unpack4xU8,         COMPOSED, "U:u", 0) \
    \
    X(debugPrintf,               PRINT,   "-:",    0) \
    X(arrayLength,               MEMORY,  "u:R",   0) \
    X(workgroupUniformLoad,      MEMORY,  "P:W",   0) \
    X(bufferLength,              VIEW,    "u:Y",   0) \
    X(bufferView,                VIEW,    "P:Yn",  0) \
    X(bufferArrayView,           VIEW,    "P:Ynn", 0) \
    X(atomicLoad,                ATOMIC,  "S:A",   SET_ATOMIC_INT | SET_F32, CORE_(AtomicLoad)) \
    X(atomicStore,               ATOMIC,  "-:AS",  SET_ATOMIC_INT | SET_F32, CORE_(AtomicStore)) \
    X(atomicExchange,            ATOMIC,  "S:AS",  SET_ATOMIC_INT | SET_F32, CORE_(AtomicExchange)) \
    X(atomicAdd,                 ATOMIC,  "S:AS",  SET_ATOMIC_INT | SET_F32, \
      {SpvOpAtomicFAddEXT, SpvOpAtomicIAdd, SpvOpAtomicIAdd}) \
    X(atomicSub,                 ATOMIC,  "S:AS",  SET_ATOMIC_INT | SET_F32, \
      {SpvOpAtomicFAddEXT, SpvOpAtomicISub, SpvOpAtomicISub}) \
    X(atomicMax,                 ATOMIC,  "S:AS",  SET_ATOMIC_INT, \
      {0, SpvOpAtomicSMax, SpvOpAtomicUMax}) \
    X(atomicMin,                 ATOMIC,  "S:AS",  SET_ATOMIC_INT, \
      {0, SpvOpAtomicSMin, SpvOpAtomicUMin}) \
    X(atomicAnd,                 ATOMIC,  "S:AS",  SET_ATOMIC_INT, CORE_(AtomicAnd)) \
    X(atomicOr,                  ATOMIC,  "S:AS",  SET_ATOMIC_INT, CORE_(AtomicOr)) \
    X(atomicXor,                 ATOMIC,  "S:AS",  SET_ATOMIC_INT, CORE_(AtomicXor)) \
    X(atomicCompareExchangeWeak, ATOMIC,  "E:ASS", SET_ATOMIC_INT, CORE_(AtomicCompareExchange)) \
    X(storageBarrier,            BARRIER, "-:",    0, {SpvMemorySemanticsUniformMemoryMask}) \
    X(textureBarrier,            BARRIER, "-:",    0, {SpvMemorySemanticsImageMemoryMask}) \
    X(workgroupBarrier,          BARRIER, "-:",    0, {SpvMemorySemanticsWorkgroupMemoryMask}) \
    \
    X(subgroupBarrier,        SUBGROUP, "-:",   0) \
    X(subgroupElect,          SUBGROUP, "b:",   0,                  GROUP_(Elect)) \
    X(subgroupAll,            SUBGROUP, "b:b",  0,                  GROUP_(All)) \
    X(subgroupAny,            SUBGROUP, "b:b",  0,                  GROUP_(Any)) \
    X(subgroupBallot,         SUBGROUP, "U:b",  0,                  GROUP_(Ballot)) \
    X(subgroupBroadcast,      SUBGROUP, "T:TN", SET_RUNTIME_NUMBER, GROUP_(Broadcast)) \
    X(subgroupBroadcastFirst, SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_(BroadcastFirst)) \
    X(subgroupAdd,            SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FI(Add)) \
    X(subgroupMul,            SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FI(Mul)) \
    X(subgroupMax,            SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FSU(Max)) \
    X(subgroupMin,            SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FSU(Min)) \
    X(subgroupAnd,            SUBGROUP, "T:T",  SET_ATOMIC_INT,     GROUP_(BitwiseAnd)) \
    X(subgroupOr,             SUBGROUP, "T:T",  SET_ATOMIC_INT,     GROUP_(BitwiseOr)) \
    X(subgroupXor,            SUBGROUP, "T:T",  SET_ATOMIC_INT,     GROUP_(BitwiseXor)) \
    X(subgroupInclusiveAdd,   SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FI(Add)) \
    X(subgroupInclusiveMul,   SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FI(Mul)) \
    X(subgroupExclusiveAdd,   SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FI(Add)) \
    X(subgroupExclusiveMul,   SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_FI(Mul)) \
    X(subgroupShuffle,        SUBGROUP, "T:Tn", SET_RUNTIME_NUMBER, GROUP_(Shuffle)) \
    X(subgroupShuffleXor,     SUBGROUP, "T:Tu", SET_RUNTIME_NUMBER, GROUP_(ShuffleXor)) \
    X(subgroupShuffleUp,      SUBGROUP, "T:Tu", SET_RUNTIME_NUMBER, GROUP_(ShuffleUp)) \
    X(subgroupShuffleDown,    SUBGROUP, "T:Tu", SET_RUNTIME_NUMBER, GROUP_(ShuffleDown)) \
    X(quadBroadcast,          SUBGROUP, "T:TN", SET_RUNTIME_NUMBER, GROUP_(QuadBroadcast)) \
    X(quadSwapX,              SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_(QuadSwap)) \
    X(quadSwapY,              SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_(QuadSwap)) \
    X(quadSwapDiagonal,       SUBGROUP, "T:T",  SET_RUNTIME_NUMBER, GROUP_(QuadSwap)) \
    \
    X(textureDimensions, TEXTURE, "d:tm", TEXTURE_KINDS | TEXTURE_MIPPED | TEXTURE_MULTISAMPLED) \
    X(textureNumLayers,  TEXTURE, "u:t",  TEXTURE_KINDS | TEXTURE_ARRAYED) \
    X(textureNumLevels,  TEXTURE, "u:t",  TEXTURE_COLOUR | TEXTURE_DEPTH | TEXTURE_MIPPED, \
      CORE_(ImageQueryLevels)) \
    X(textureNumSamples, TEXTURE, "u:t",  TEXTURE_KINDS | TEXTURE_MULTISAMPLED, \
      CORE_(ImageQuerySamples)) \
    X(textureLoad,       TEXTURE, "v:tpal", \
      (TEXTURE_KINDS & ~TEXTURE_WRITE_ONLY) | TEXTURE_FLAT | TEXTURE_MULTISAMPLED) \
    X(textureStore,      TEXTURE, "-:tpav", TEXTURE_WRITE_ONLY | TEXTURE_READ_WRITE | TEXTURE_FLAT) \
    X(textureGather,     TEXTURE, "4:ktscao", TEXTURE_COLOUR | TEXTURE_DEPTH | TEXTURE_FACES, \
      CORE_(ImageGather)) \
    X(textureGatherCompare, TEXTURE, "4:tzcaro", TEXTURE_DEPTH | TEXTURE_FACES, \
      CORE_(ImageDrefGather)) \
    X(textureSampleLevel, TEXTURE, "v:tscaLo", TEXTURE_FLOAT | TEXTURE_DEPTH | TEXTURE_MIPPED, \
      CORE_(ImageSampleExplicitLod)) \
    X(textureSampleGrad, TEXTURE, "v:tscaggo", TEXTURE_FLOAT | TEXTURE_FACES | TEXTURE_3D, \
      CORE_(ImageSampleExplicitLod)) \
    X(textureSampleCompareLevel, TEXTURE, "f:tzcaro", TEXTURE_DEPTH | TEXTURE_FACES, \
      CORE_(ImageSampleDrefExplicitLod)) \
    X(textureSampleBaseClampToEdge, TEXTURE, "v:tsc", TEXTURE_FLOAT | TEXTURE_EXTERNAL | TEXTURE_2D, \
      CORE_(ImageSampleExplicitLod)) \
    X(textureSample,        FRAGMENT_TEXTURE, "v:tscao", \
      TEXTURE_FLOAT | TEXTURE_DEPTH | TEXTURE_MIPPED) \
    X(textureSampleBias,    FRAGMENT_TEXTURE, "v:tscafo", TEXTURE_FLOAT | TEXTURE_FACES | TEXTURE_3D) \
    X(textureSampleCompare, FRAGMENT_TEXTURE, "f:tzcaro", TEXTURE_DEPTH | TEXTURE_FACES) \
    \
    X(dpdx,         FRAGMENT, "T:T", SET_F32) \
    X(dpdxCoarse,   FRAGMENT, "T:T", SET_F32) \
    X(dpdxFine,     FRAGMENT, "T:T", SET_F32) \
    X(dpdy,         FRAGMENT, "T:T", SET_F32) \
    X(dpdyCoarse,   FRAGMENT, "T:T", SET_F32) \
    X(dpdyFine,     FRAGMENT, "T:T", SET_F32) \
    X(fwidth,       FRAGMENT, "T:T", SET_F32) \
    X(fwidthCoarse, FRAGMENT, "T:T", SET_F32) \
    X(fwidthFine,   FRAGMENT, "T:T", SET_F32)
/* clang-format on */

#define BUILTIN_ENUMERATOR(name, ...) BUILTIN_##name,
typedef enum builtin_id { BUILTINS(BUILTIN_ENUMERATOR) BUILTIN_COUNT } builtin_id;

enum { MAX_BUILTIN_ARGUMENTS = 7 };

typedef struct builtin {
    builtin_id id;
    const char *name;
    builtin_class class;
    const char *signature;
    unsigned set;
    uint16_t instructions[3];
} builtin;

extern const builtin builtin_table[BUILTIN_COUNT];

static inline bool builtin_is_const(const builtin *row)
{
    return row->class <= CLASS_COMPOSED;
}

/* The built-in values that a compute entry point can take. */
typedef enum input_id {
    INPUT_LOCAL_ID,
    INPUT_LOCAL_INDEX,
    INPUT_GLOBAL_ID,
    INPUT_GLOBAL_INDEX,
    INPUT_GROUP_ID,
    INPUT_GROUP_INDEX,
    INPUT_GROUP_COUNT,
    INPUT_SUBGROUP_LANE, /* From here on they need subgroups. */
    INPUT_SUBGROUP_SIZE,
    INPUT_SUBGROUP_ID,
    INPUT_SUBGROUP_COUNT,
    INPUT_COUNT
} input_id;

/* The widest set of invocations that agree on a value. */
typedef enum uniform_scope { ACROSS_NOTHING, ACROSS_SUBGROUP, ACROSS_WORKGROUP } uniform_scope;

typedef struct builtin_input {
    const char *name;
    unsigned rows; /* Of u32. */
    uniform_scope uniform;
    uint32_t spirv;
} builtin_input;

extern const builtin_input input_table[INPUT_COUNT];

#endif
