#include "compile/wgsl/names.h"

#include "compile/wgsl/builtins.h"

#include <pthread.h>
#include <spirv/unified1/spirv.h>

const texel_format texel_formats[] = {
    {"rgba8unorm", SCALAR_F32, SpvImageFormatRgba8},
    {"rgba8snorm", SCALAR_F32, SpvImageFormatRgba8Snorm},
    {"rgba8uint", SCALAR_U32, SpvImageFormatRgba8ui},
    {"rgba8sint", SCALAR_I32, SpvImageFormatRgba8i},
    {"rgba16unorm", SCALAR_F32, SpvImageFormatRgba16, true},
    {"rgba16snorm", SCALAR_F32, SpvImageFormatRgba16Snorm, true},
    {"rgba16uint", SCALAR_U32, SpvImageFormatRgba16ui},
    {"rgba16sint", SCALAR_I32, SpvImageFormatRgba16i},
    {"rgba16float", SCALAR_F32, SpvImageFormatRgba16f},
    {"rgba32uint", SCALAR_U32, SpvImageFormatRgba32ui},
    {"rgba32sint", SCALAR_I32, SpvImageFormatRgba32i},
    {"rgba32float", SCALAR_F32, SpvImageFormatRgba32f},
    {"rg8unorm", SCALAR_F32, SpvImageFormatRg8, true},
    {"rg8snorm", SCALAR_F32, SpvImageFormatRg8Snorm, true},
    {"rg8uint", SCALAR_U32, SpvImageFormatRg8ui, true},
    {"rg8sint", SCALAR_I32, SpvImageFormatRg8i, true},
    {"rg16unorm", SCALAR_F32, SpvImageFormatRg16, true},
    {"rg16snorm", SCALAR_F32, SpvImageFormatRg16Snorm, true},
    {"rg16uint", SCALAR_U32, SpvImageFormatRg16ui, true},
    {"rg16sint", SCALAR_I32, SpvImageFormatRg16i, true},
    {"rg16float", SCALAR_F32, SpvImageFormatRg16f, true},
    {"rg32uint", SCALAR_U32, SpvImageFormatRg32ui, true},
    {"rg32sint", SCALAR_I32, SpvImageFormatRg32i, true},
    {"rg32float", SCALAR_F32, SpvImageFormatRg32f, true},
    {"r8unorm", SCALAR_F32, SpvImageFormatR8, true},
    {"r8snorm", SCALAR_F32, SpvImageFormatR8Snorm, true},
    {"r8uint", SCALAR_U32, SpvImageFormatR8ui, true},
    {"r8sint", SCALAR_I32, SpvImageFormatR8i, true},
    {"r16unorm", SCALAR_F32, SpvImageFormatR16, true},
    {"r16snorm", SCALAR_F32, SpvImageFormatR16Snorm, true},
    {"r16uint", SCALAR_U32, SpvImageFormatR16ui, true},
    {"r16sint", SCALAR_I32, SpvImageFormatR16i, true},
    {"r16float", SCALAR_F32, SpvImageFormatR16f, true},
    {"r32uint", SCALAR_U32, SpvImageFormatR32ui},
    {"r32sint", SCALAR_I32, SpvImageFormatR32i},
    {"r32float", SCALAR_F32, SpvImageFormatR32f},
    {"bgra8unorm", SCALAR_F32, SpvImageFormatUnknown},
    {"rgb10a2unorm", SCALAR_F32, SpvImageFormatRgb10A2, true},
    {"rgb10a2uint", SCALAR_U32, SpvImageFormatRgb10a2ui, true},
    {"rg11b10ufloat", SCALAR_F32, SpvImageFormatR11fG11fB10f, true},
};

/* Each is followed by a space. */
static const char reserved_words[] =
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become cast catch class co_await co_return co_yield coherent column_major common compile "
    "compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype "
    "delete demote demote_to_helper do dynamic_cast enum explicit export extends extern "
    "external fallthrough filter final finally friend from fxgroup get goto groupshared highp "
    "impl implements import inline instanceof interface layout lowp macro macro_rules match "
    "mediump meta mod module move mut mutable namespace new nil noexcept noinline "
    "nointerpolation non_coherent noncoherent noperspective null nullptr of operator package "
    "packoffset partition pass patch pixelfragment precise precision premerge priv protected "
    "pub public readonly ref regardless register reinterpret_cast require resource restrict "
    "self set shared sizeof smooth snorm static static_assert static_cast std subroutine super "
    "target template this thread_local throw trait try type typedef typeid typename typeof "
    "union unless unorm unsafe unsized use using varying virtual volatile wgsl where with "
    "writeonly yield ";

/* clang-format off */
#define KEYWORD(kind, text) {text, PREDECLARED_WORD, TOKEN_##kind},
#define FUNCTION(name, ...) {#name, PREDECLARED_FUNCTION, BUILTIN_##name},
#define NUMERIC(name, scalar, columns, rows) \
    {name, PREDECLARED_NUMERIC, SCALAR_##scalar, columns, rows},
#define FLOATS(name, columns, rows) \
    NUMERIC(name, NONE, columns, rows) \
    NUMERIC(name "f", F32, columns, rows) NUMERIC(name "h", F16, columns, rows)
#define VECTORS(rows) \
    FLOATS("vec" #rows, 1, rows) \
    NUMERIC("vec" #rows "i", I32, 1, rows) NUMERIC("vec" #rows "u", U32, 1, rows)
#define MATRICES(columns) \
    FLOATS("mat" #columns "x2", columns, 2) FLOATS("mat" #columns "x3", columns, 3) \
    FLOATS("mat" #columns "x4", columns, 4)

static const predeclared words[] = {
    KEYWORDS(KEYWORD)
    BUILTINS(FUNCTION)
    NUMERIC("bool", BOOL, 1, 1) NUMERIC("i32", I32, 1, 1) NUMERIC("u32", U32, 1, 1)
    NUMERIC("f32", F32, 1, 1) NUMERIC("f16", F16, 1, 1)
    NUMERIC("i64", I64, 1, 1) NUMERIC("u64", U64, 1, 1) NUMERIC("f64", F64, 1, 1)
    VECTORS(2) VECTORS(3) VECTORS(4)
    MATRICES(2) MATRICES(3) MATRICES(4)
    {"array", PREDECLARED_ARRAY},
    {"atomic", PREDECLARED_ATOMIC},
    {"buffer", PREDECLARED_BUFFER},
    {"ptr", PREDECLARED_POINTER},
    {"sampler", PREDECLARED_SAMPLER, TYPE_SAMPLER},
    {"sampler_comparison", PREDECLARED_SAMPLER, TYPE_COMPARISON_SAMPLER},
    {"texture_1d", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_1D},
    {"texture_2d", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_2D},
    {"texture_2d_array", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_2D_ARRAY},
    {"texture_3d", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_3D},
    {"texture_cube", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_CUBE},
    {"texture_cube_array", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_CUBE_ARRAY},
    {"texture_multisampled_2d", PREDECLARED_TEXTURE, TEXTURE_COLOUR | TEXTURE_MULTISAMPLED},
    {"texture_depth_2d", PREDECLARED_TEXTURE, TEXTURE_DEPTH | TEXTURE_2D},
    {"texture_depth_2d_array", PREDECLARED_TEXTURE, TEXTURE_DEPTH | TEXTURE_2D_ARRAY},
    {"texture_depth_cube", PREDECLARED_TEXTURE, TEXTURE_DEPTH | TEXTURE_CUBE},
    {"texture_depth_cube_array", PREDECLARED_TEXTURE, TEXTURE_DEPTH | TEXTURE_CUBE_ARRAY},
    {"texture_depth_multisampled_2d", PREDECLARED_TEXTURE, TEXTURE_DEPTH | TEXTURE_MULTISAMPLED},
    {"texture_external", PREDECLARED_TEXTURE, TEXTURE_EXTERNAL | TEXTURE_2D},
    {"texture_storage_1d", PREDECLARED_TEXTURE, TEXTURE_STORAGE | TEXTURE_1D},
    {"texture_storage_2d", PREDECLARED_TEXTURE, TEXTURE_STORAGE | TEXTURE_2D},
    {"texture_storage_2d_array", PREDECLARED_TEXTURE, TEXTURE_STORAGE | TEXTURE_2D_ARRAY},
    {"texture_storage_3d", PREDECLARED_TEXTURE, TEXTURE_STORAGE | TEXTURE_3D},
    {"function", PREDECLARED_SPACE, SPACE_FUNCTION},
    {"private", PREDECLARED_SPACE, SPACE_PRIVATE},
    {"workgroup", PREDECLARED_SPACE, SPACE_WORKGROUP},
    {"uniform", PREDECLARED_SPACE, SPACE_UNIFORM},
    {"storage", PREDECLARED_SPACE, SPACE_STORAGE},
    {"immediate", PREDECLARED_SPACE, SPACE_IMMEDIATE},
    {"push_constant", PREDECLARED_SPACE, SPACE_IMMEDIATE},
    {"read", PREDECLARED_ACCESS, ACCESS_READ},
    {"write", PREDECLARED_ACCESS, ACCESS_WRITE},
    {"read_write", PREDECLARED_ACCESS, ACCESS_READ_WRITE},
};
/* clang-format on */

/* One table serves every compile. It has room enough never to grow, so filling it cannot fail. */
enum { SLOT_COUNT = 2048 };
_Static_assert(COUNT_OF(words) + COUNT_OF(texel_formats) + sizeof reserved_words / 3 <
                   SLOT_COUNT / 2,
               "the table of predeclared names stays under half full");
static map_slot slots[SLOT_COUNT];
static map meanings = {slots, SLOT_COUNT};
static predeclared formats[COUNT_OF(texel_formats)];

static void declare(const char *text, size_t length, const predeclared *meaning)
{
    (void)map_put(&meanings, text, length, (void *)meaning);
}

static void fill_meanings(void)
{
    static const predeclared reserved = {"", PREDECLARED_WORD, TOKEN_RESERVED};
    for (const char *at = reserved_words; *at; at = strchr(at, ' ') + 1)
        declare(at, strcspn(at, " "), &reserved);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        declare(words[i].name, strlen(words[i].name), &words[i]);
    for (unsigned i = 0; i < COUNT_OF(formats); i++) {
        formats[i] = (predeclared){texel_formats[i].name, PREDECLARED_FORMAT, i};
        declare(formats[i].name, strlen(formats[i].name), &formats[i]);
    }
}

identifier *name_intern(compiler *c, const char *text, size_t length)
{
    identifier *name = map_find(&c->names, text, length);
    if (name)
        return name;

    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    (void)pthread_once(&filled, fill_meanings);
    name = arena_alloc(c->memory, sizeof *name + length + 1);
    memcpy(name->text, text, length);
    name->meaning = map_find(&meanings, text, length);
    name->token = TOKEN_NAME;
    if (name->meaning && name->meaning->kind == PREDECLARED_WORD)
        name->token = (token_kind)name->meaning->value;
    else if (name->text[0] == '_' && name->text[1] == '_')
        name->token = TOKEN_RESERVED;
    (void)map_put(&c->names, name->text, length, name);
    return name;
}

void suggest_predeclared(suggestion *search)
{
    size_t cursor = 0;
    for (const predeclared *meaning; (meaning = map_next(&meanings, &cursor));)
        if (meaning->kind != PREDECLARED_WORD)
            suggestion_offer(search, meaning->name);
}
