#include "spirv/modules.h"

#define BIT(feature) SHOAL_FEATURE_BIT(SHOAL_FEATURE_##feature)
#define OUT "layout(binding = 0) buffer Out { uint o[]; };\n"

/* clang-format off */
#define TWO_ENTRY_POINTS \
    "OpCapability Shader OpMemoryModel Logical GLSL450 " \
    "OpEntryPoint GLCompute %first \"first\" OpEntryPoint GLCompute %second \"second\" " \
    "OpExecutionMode %first LocalSize 1 2 3 OpExecutionModeId %second LocalSizeId %twice %n %one " \
    "OpName %n \"n\" OpDecorate %n SpecId 7 " \
    "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0 " \
    "OpDecorate %a DescriptorSet 0 OpDecorate %a Binding 0 " \
    "OpDecorate %b DescriptorSet 0 OpDecorate %b Binding 0 " \
    "%void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 " \
    "%Block = OpTypeStruct %uint %block_ptr = OpTypePointer StorageBuffer %Block " \
    "%uint_ptr = OpTypePointer StorageBuffer %uint " \
    "%zero = OpConstant %uint 0 %one = OpConstant %uint 1 %n = OpSpecConstant %uint 4 " \
    "%twice = OpSpecConstantOp %uint IAdd %n %n " \
    "%a = OpVariable %block_ptr StorageBuffer %b = OpVariable %block_ptr StorageBuffer " \
    "%first = OpFunction %void None %fn %1 = OpLabel %2 = OpAccessChain %uint_ptr %a %zero " \
    "OpStore %2 %one OpReturn OpFunctionEnd " \
    "%second = OpFunction %void None %fn %3 = OpLabel %4 = OpLoad %Block %b OpReturn OpFunctionEnd"
/* clang-format on */

static void assert_group_size(const shoal_reflection *of, uint32_t x, uint32_t y, uint32_t z)
{
    assert_memory_equal(of->group_size, ((uint32_t[]){x, y, z}), sizeof of->group_size);
}

static void assert_placed(const shoal_layout *member, const char *name, uint64_t offset,
                          uint64_t size, uint64_t stride)
{
    assert_string_equal(member->name, name);
    assert_int_equal(member->offset, offset);
    assert_int_equal(member->size, size);
    assert_int_equal(member->stride, stride);
}

TEST(bindings_come_by_set_and_binding_with_push_constants_last)
{
    const shoal_reflection *found =
        reflect(.source =
                    GLSL(ONE_THREAD) "layout(push_constant) uniform P { uint k; } push;\n"
                                     "layout(set = 2, binding = 0) buffer A { uint x; } many[3];\n"
                                     "layout(set = 0, binding = 5) uniform U { uint y; };\n"
                                     "layout(binding = 4, r32f) uniform image2D picture;\n"
                                     "layout(binding = 3) uniform sampler2D both;\n"
                                     "layout(binding = 2) uniform sampler how;\n"
                                     "layout(binding = 1) uniform texture2D what;\n"
                                     "void main() { many[1].x = push.k + y; }");
    static const shoal_binding_kind kinds[] = {
        SHOAL_BINDING_TEXTURE,       SHOAL_BINDING_SAMPLER, SHOAL_BINDING_SAMPLED_TEXTURE,
        SHOAL_BINDING_STORAGE_IMAGE, SHOAL_BINDING_UNIFORM, SHOAL_BINDING_STORAGE,
        SHOAL_BINDING_PUSH};
    assert_int_equal(found->binding_count, LENGTH(kinds));
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        assert_int_equal(found->bindings[i].kind, kinds[i]);
        assert_int_equal(found->bindings[i].layout != NULL, i >= 4);
    }
    assert_string_equal(found->bindings[4].name, "");
    assert_string_equal(found->bindings[4].block_name, "U");
    assert_int_equal(found->bindings[4].binding, 5);
    assert_string_equal(found->bindings[5].name, "many");
    assert_int_equal(found->bindings[5].set, 2);
    assert_int_equal(found->bindings[5].array_length, 3);
}

TEST(access_follows_the_code_and_not_the_qualifiers)
{
    const shoal_reflection *found = reflect(
            .source = GLSL(
                ONE_THREAD) "layout(binding = 0) buffer A { uint idle[]; };\n"
                            "layout(binding = 1) buffer B { uint got[]; };\n"
                            "layout(binding = 2) buffer C { uint put[]; };\n"
                            "layout(binding = 3) buffer D { uint counter; };\n"
                            "layout(binding = 4) buffer E { uint measured[]; };\n"
                            "layout(binding = 5) buffer F { float whole; };\n"
                            "layout(binding = 6, r32f) uniform image2D drawn;\n"
                            "layout(binding = 7, r32f) uniform image2D seen;\n"
                            "layout(binding = 8, r32ui) uniform uimage2D tally;\n"
                            "layout(binding = 9) uniform sampler2D sampled;\n"
                            "void never() { idle[0] = 1; }\n"
                            "vec4 look(sampler2D at) { return textureLod(at, vec2(0), 0); }\n"
                            "void copy() { put[0] = got[0]; }\n"
                            "void main() {\n"
                            "  copy(); atomicAdd(counter, measured.length());\n"
                            "  modf(float(got[1]), whole); imageAtomicAdd(tally, ivec2(0), 1);\n"
                            "  imageStore(drawn, ivec2(0), imageLoad(seen, ivec2(0)) + "
                            "look(sampled));\n"
                            "}");
    static const shoal_access expected[] = {
        SHOAL_ACCESS_NONE,       SHOAL_ACCESS_READ,  SHOAL_ACCESS_WRITE, SHOAL_ACCESS_READ_WRITE,
        SHOAL_ACCESS_READ,       SHOAL_ACCESS_WRITE, SHOAL_ACCESS_WRITE, SHOAL_ACCESS_READ,
        SHOAL_ACCESS_READ_WRITE, SHOAL_ACCESS_READ};
    assert_int_equal(found->binding_count, LENGTH(expected));
    for (size_t i = 0; i < LENGTH(expected); i++)
        assert_int_equal(found->bindings[i].access, expected[i]);
}

TEST(access_passes_through_variable_pointers_and_parameters)
{
    spirv_code code = assemble(
        "OpCapability Shader OpCapability VariablePointersStorageBuffer "
        "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "
        "OpExecutionMode %main LocalSize 1 1 1 "
        "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0 "
        "OpDecorate %a DescriptorSet 0 OpDecorate %a Binding 0 "
        "OpDecorate %b DescriptorSet 0 OpDecorate %b Binding 1 "
        "%void = OpTypeVoid %uint = OpTypeInt 32 0 %bool = OpTypeBool %true = OpConstantTrue %bool "
        "%Block = OpTypeStruct %uint %block_ptr = OpTypePointer StorageBuffer %Block "
        "%ptr = OpTypePointer StorageBuffer %uint %zero = OpConstant %uint 0 "
        "%fn = OpTypeFunction %void %copy_fn = OpTypeFunction %void %ptr %ptr "
        "%a = OpVariable %block_ptr StorageBuffer %b = OpVariable %block_ptr StorageBuffer "
        "%copy = OpFunction %void None %copy_fn "
        "%to = OpFunctionParameter %ptr %from = OpFunctionParameter %ptr "
        "%1 = OpLabel OpCopyMemory %to %from OpReturn OpFunctionEnd "
        "%main = OpFunction %void None %fn %2 = OpLabel "
        "%x = OpAccessChain %ptr %a %zero %y = OpAccessChain %ptr %b %zero "
        "%either = OpSelect %ptr %true %x %y %3 = OpFunctionCall %void %copy %y %either "
        "OpReturn OpFunctionEnd");
    shoal_module *module = module_of(SPIRV_SOURCE(code), .unchecked = true);
    const shoal_reflection *found = shoal_module_reflection(module);
    assert_int_equal(found->bindings[0].access, SHOAL_ACCESS_READ);
    assert_int_equal(found->bindings[1].access, SHOAL_ACCESS_READ_WRITE);
    assert_int_equal(found->features, BIT(VARIABLE_POINTERS));

    arena memory = {0};
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "`unchecked`",
                   spirv_lower(&memory, code_of(module), found, shoal_env_widest(),
                               &(lower_options){.check_bounds = true}, &code));
    arena_free(&memory);
}

TEST(layouts_follow_std140_and_std430)
{
    const shoal_reflection *found = reflect(
            .source = GLSL(
                ONE_THREAD) "struct Light { vec3 colour; bool on; };\n"
                            "layout(binding = 0) uniform U {\n"
                            "  float w[3]; mat3 m; layout(row_major) mat2x3 r; Light lights[2];\n"
                            "};\n"
                            "layout(binding = 1) buffer B { int n; vec3 points[]; };\n"
                            "void main() { points[0] = m[1] + lights[1].colour; }");
    const shoal_layout *block = found->bindings[0].layout;
    const shoal_layout *members = block->children;
    assert_int_equal(block->size, 176);
    assert_int_equal(block->scalars, 3 + 9 + 6 + 8);
    assert_int_equal(block->type, SHOAL_BYTES);
    assert_placed(&members[0], "w", 0, 36, 16);
    assert_placed(&members[1], "m", 48, 44, 16);
    assert_placed(&members[2], "r", 96, 40, 16);
    assert_placed(&members[3], "lights", 144, 32, 16);
    assert_true(members[2].row_major && members[2].rows == 3 && members[2].columns == 2);
    assert_placed(&members[3].children->children[1], "on", 12, 4, 0);
    assert_int_equal(members[3].children->children[1].type, SHOAL_U32);
    assert_true(!members[0].used && members[1].used && !members[2].used && members[3].used);

    block = found->bindings[1].layout;
    assert_int_equal(block->size, 16);
    assert_placed(&block->children[1], "points", 16, 0, 16);
    assert_int_equal(block->children[1].length, 0);
    assert_int_equal(block->children[1].type, SHOAL_F32);
}

TEST(a_wgsl_variable_has_the_layout_of_its_own_type)
{
    const shoal_reflection *found =
        reflect(.source = "struct Params { scale: f32, unused: u32 }\n"
                          "@group(0) @binding(0) var<uniform> params: Params;\n"
                          "@group(0) @binding(1) var<storage, read_write> values: array<vec2f>;\n"
                          "@compute @workgroup_size(1) fn go() { values[0] *= params.scale; }");
    assert_string_equal(found->entry_point, "go");
    assert_string_equal(found->bindings[0].block_name, "Params");
    const shoal_layout *members = found->bindings[0].layout->children;
    assert_placed(&members[0], "scale", 0, 4, 0);
    assert_true(members[0].used && !members[1].used);
    assert_int_equal(found->bindings[1].layout->kind, SHOAL_LAYOUT_ARRAY);
    assert_int_equal(found->bindings[1].layout->stride, 8);
}

TEST(a_buffer_reference_is_an_address)
{
    const shoal_reflection *found =
        reflect(.source = GLSL(ENABLE(EXT_buffer_reference)) ONE_THREAD
                "layout(buffer_reference) buffer Node;\n"
                "layout(buffer_reference) buffer Node { Node next; uint value; };\n"
                "struct Pair { Node nodes[2]; uint k; };\n"
                "layout(binding = 0) buffer B { uint i; Pair pairs[]; };\n"
                "void main() { Pair p = pairs[i]; p.nodes[i].next.value = p.k; "
                "pairs[i].nodes[i].value = 1; }");
    const shoal_layout *node =
        found->bindings[0].layout->children[1].children->children[0].children;
    assert_int_equal(node->kind, SHOAL_LAYOUT_ADDRESS);
    assert_int_equal(node->type, SHOAL_U64);
    assert_int_equal(node->size, 8);
    assert_int_equal(found->features, BIT(BUFFER_ADDRESSES));
}

static const char sized[] =
    GLSL("") "layout(local_size_x_id = 0, local_size_y = 2) in;\n"
             "layout(constant_id = 0) const uint WIDTH = 8;\n"
             "layout(constant_id = 1) const int PAD = -1;\n"
             "layout(constant_id = 2) const bool TWICE = false;\n"
             "const int COUNT = (int(gl_WorkGroupSize.x * gl_WorkGroupSize.y) - PAD) * (TWICE ? 2 "
             ": 1);\n"
             "layout(binding = 0) buffer B { uint table[WIDTH / 4 + 1]; };\n"
             "shared uint flag; shared vec3 tile[COUNT]; shared uint idle[1000];\n"
             "void main() { table[0] = flag + uint(tile[flag].x); }";

TEST(sizes_follow_the_constants)
{
    const shoal_reflection *found =
        reflect(.source = sized, CONSTANTS({"WIDTH", shoal_u32(32)}, {"TWICE", shoal_bool(true)}));
    assert_group_size(found, 32, 2, 1);
    assert_int_equal(found->shared_bytes, 16 + (32 * 2 + 1) * 2 * 16);
    assert_int_equal(found->bindings[0].layout->children->length, 9);
    assert_int_equal(found->constant_count, 3);
    assert_string_equal(found->constants[0].name, "WIDTH");
    assert_int_equal(found->constants[0].value.u32, 32);
    assert_int_equal(found->constants[1].value.i32, -1);
    assert_int_equal(found->constants[2].value.type, SHOAL_BOOL);
    assert_int_equal(found->constants[2].value.u32, 1);
}

TEST(constants_that_make_no_sense_of_a_size_are_refused)
{
    const shoal_env *env = shoal_env_widest();
    assert_refused(SHOAL_ERROR_INVALID, "workgroup size is 0 x 2 x 1",
                   module_status(env, .source = sized, CONSTANTS({"WIDTH", shoal_u32(0)})));
    assert_refused(SHOAL_ERROR_INVALID, "of -3",
                   module_status(env, .source = sized, CONSTANTS({"PAD", shoal_i32(5)})));
    assert_refused(
        SHOAL_ERROR_INVALID, "`a` so long that it overlaps `b`",
        module_status(env, CONSTANTS({"N", shoal_u32(3)}),
                      .source =
                          GLSL(ONE_THREAD) "layout(constant_id = 0) const uint N = 2;\n"
                                           "layout(binding = 0) buffer B { uint a[N]; uint b; };\n"
                                           "void main() { b = a[0]; }"));
}

static const char typed[] = GLSL(SMALL_TYPES) ONE_THREAD OUT
    "layout(constant_id = 0) const uint U = 1;\n"
    "layout(constant_id = 1) const int16_t S = int16_t(1);\n"
    "layout(constant_id = 2) const uint64_t L = 1ul;\n"
    "layout(constant_id = 3) const float F = 1;\n"
    "layout(constant_id = 4) const double D = 1;\n"
    "void main() { o[0] = U + uint(S) + uint(L) + uint(F) + uint(D); }";

TEST(constants_are_set_exactly_by_name_or_id)
{
    const shoal_constant *set =
        reflect(.source = typed, CONSTANTS({"U", shoal_i64(UINT32_MAX)}, {"S", shoal_i32(-32768)},
                                           {"L", shoal_u64(UINT64_MAX)},
                                           {NULL, shoal_f32(1e-9F), 3}, {"D", shoal_f64(0.1)}))
            ->constants;
    assert_int_equal(set[0].value.u32, UINT32_MAX);
    assert_int_equal(set[1].value.i16, -32768);
    assert_int_equal(set[2].value.u64, UINT64_MAX);
    assert_int_equal(set[3].value.u32, shoal_f32(1e-9F).u32);
    assert_int_equal(set[4].value.u64, shoal_f64(0.1).u64);
}

TEST(a_constant_that_is_unknown_mistyped_or_too_large_is_refused)
{
    const struct {
        shoal_constant constant;
        const char *words;
    } wrong[] = {
        {{"V", shoal_u32(1)}, "no constant `V`; the kernel has `U`, `S`, `L`, `F`, `D`"},
        {{NULL, shoal_u32(1), 9}, "no constant with id 9"},
        {{"U", shoal_f32(1)}, "`U` is u32, but the value given is f32"},
        {{"U", shoal_bool(true)}, "given is bool"},
        {{"F", shoal_f64(1)}, "`F` is f32, but the value given is f64"},
        {{"U", shoal_i32(-1)}, "cannot hold -1"},
        {{"U", shoal_u64(1ULL << 32)}, "cannot hold 4294967296"},
        {{"S", shoal_u32(32768)}, "cannot hold 32768"},
        {{"L", shoal_i64(INT64_MIN)}, "cannot hold -9223372036854775808"},
    };
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_refused(
            SHOAL_ERROR_INVALID, wrong[i].words,
            module_status(shoal_env_widest(), .source = typed, CONSTANTS(wrong[i].constant)));
    assert_refused(SHOAL_ERROR_INVALID, "twice",
                   module_status(shoal_env_widest(), .source = typed,
                                 CONSTANTS({"U", shoal_u32(1)}, {NULL, shoal_u32(2), 0})));
}

TEST(an_entry_point_is_chosen_by_name)
{
    spirv_code code = assemble(TWO_ENTRY_POINTS);
    const shoal_reflection *found = reflect(SPIRV_SOURCE(code), .entry_point = "first");
    assert_group_size(found, 1, 2, 3);
    assert_int_equal(found->bindings[0].access, SHOAL_ACCESS_WRITE);
    assert_int_equal(found->bindings[1].access, SHOAL_ACCESS_NONE);

    found = reflect(SPIRV_SOURCE(code), .entry_point = "second", CONSTANTS({"n", shoal_u32(5)}));
    assert_group_size(found, 10, 5, 1);
    assert_int_equal(found->bindings[0].access, SHOAL_ACCESS_NONE);
    assert_int_equal(found->bindings[1].access, SHOAL_ACCESS_READ);

    const shoal_env *env = shoal_env_widest();
    assert_refused(SHOAL_ERROR_INVALID,
                   "several compute entry points; choose from `first`, `second`",
                   module_status(env, SPIRV_SOURCE(code)));
    assert_refused(SHOAL_ERROR_INVALID, "`third`; choose from `first`, `second`",
                   module_status(env, SPIRV_SOURCE(code), .entry_point = "third"));
}

TEST(spirv_is_read_in_either_byte_order_and_refused_when_broken)
{
    spirv_code code = assemble(TWO_ENTRY_POINTS);
    uint32_t *words = (uint32_t *)code.words;
    const shoal_env *env = shoal_env_portable();
    for (size_t size = 4; size < code.count * sizeof *words; size += 37)
        assert_refused(SHOAL_ERROR_COMPILE, "SPIR-V is",
                       module_status(env, .source = words, .source_size = size));
    words[1] = 0x10400;
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "SPIR-V 1.4", module_status(env, SPIRV_SOURCE(code)));

    words[1] = 0x10300;
    for (size_t i = 0; i < code.count; i++)
        words[i] = __builtin_bswap32(words[i]);
    assert_group_size(reflect(SPIRV_SOURCE(code), .entry_point = "first"), 1, 2, 3);
}

TEST(features_come_from_capabilities_instructions_and_layouts)
{
    static const struct {
        const char *source;
        shoal_features features;
    } kernels[] = {
        {GLSL(ONE_THREAD) OUT "void main() { o[0] = 1; }", 0},
        {GLSL(SMALL_TYPES) ONE_THREAD OUT
         "void main() { o[0] = uint(double(o[1]) * double(uint64_t(o[2]) * o[3])); }",
         BIT(F64) | BIT(I64)},
        {GLSL(ENABLE(EXT_shader_16bit_storage)) ONE_THREAD
         "layout(binding = 0) buffer B { uint i; float16_t h[]; };\n"
         "void main() { h[i] = float16_t(h[i + 1]); h[0] = float16_t(float(h[i]) * 2); }",
         BIT(STORAGE_16BIT)},
        {GLSL(ENABLE(KHR_shader_subgroup_arithmetic)) ONE_THREAD OUT
         "void main() { o[0] = subgroupAdd(o[1]); }",
         BIT(SUBGROUPS)},
        {GLSL(ENABLE(KHR_shader_subgroup_arithmetic)
                  ENABLE(EXT_shader_subgroup_extended_types_int64) SMALL_TYPES) ONE_THREAD OUT
         "void main() { o[0] = uint(subgroupAdd(uint64_t(o[1]))); }",
         BIT(SUBGROUPS) | BIT(I64) | BIT(SUBGROUP_EXTENDED_TYPES)},
        {GLSL(ENABLE(EXT_scalar_block_layout)) ONE_THREAD
         "layout(binding = 0, scalar) buffer B { vec3 v[]; }; void main() { v[0] = v[1]; }",
         BIT(SCALAR_LAYOUT)},
        {GLSL(ENABLE(EXT_scalar_block_layout)) ONE_THREAD
         "layout(binding = 0, scalar) buffer B { float f; vec3 v; }; void main() { f = v.x; }",
         0},
        {GLSL(ENABLE(EXT_scalar_block_layout)) ONE_THREAD OUT
         "layout(binding = 1, std430) uniform U { uint w[4]; }; void main() { o[0] = w[1]; }",
         BIT(UNIFORM_STD430)},
    };
    for (size_t i = 0; i < LENGTH(kernels); i++)
        assert_int_equal(reflect(.source = kernels[i].source)->features, kernels[i].features);

    assert_refused(SHOAL_ERROR_UNSUPPORTED, "features that the device lacks: i64, f64",
                   module_status(shoal_env_portable(), .source = kernels[1].source));
    assert_refused(SHOAL_ERROR_UNSUPPORTED, "the shader clock",
                   module_status(shoal_env_widest(),
                                 .source = GLSL(ENABLE(EXT_shader_realtime_clock)) ONE_THREAD OUT
                                 "void main() { o[0] = clockRealtime2x32EXT().x; }"));
}

TEST(a_kernel_past_a_limit_is_refused_with_the_need_and_the_limit)
{
    static const struct {
        const char *source;
        const char *words;
    } kernels[] = {
        {GLSL("") "layout(local_size_x = 16, local_size_y = 9) in; void main() {}",
         "144 invocations in a workgroup, but the limit group_threads is 128"},
        {GLSL(ONE_THREAD) "shared uint s[4097]; void main() { s[0] = 1; }",
         "16388 bytes of shared memory, but the limit shared_bytes is 16384"},
        {GLSL(ONE_THREAD) "layout(binding = 0) buffer B { uint x; } b[5]; void main() { b[0].x = "
                          "1; }",
         "5 storage bindings, but the limit storage_bindings is 4"},
        {GLSL(ONE_THREAD) OUT
         "layout(binding = 1) uniform U { uint x; } u[13]; void main() { o[0] = u[0].x; }",
         "13 uniform bindings, but the limit uniform_bindings is 12"},
        {GLSL(ONE_THREAD) OUT
         "layout(push_constant) uniform P { uint p[33]; }; void main() { o[0] = p[0]; }",
         "132 bytes of push constants, but the limit push_bytes is 128"},
        {GLSL(ONE_THREAD) OUT
         "layout(binding = 1) uniform U { uvec4 u[1025]; }; void main() { o[0] = u[0].x; }",
         "16400 bytes in a uniform block, but the limit uniform_bytes is 16384"},
    };
    for (size_t i = 0; i < LENGTH(kernels); i++)
        assert_refused(SHOAL_ERROR_LIMIT, kernels[i].words,
                       module_status(shoal_env_portable(), .source = kernels[i].source));
}

TEST(an_integer_type_is_signed_or_unsigned)
{
    spirv_code code = assemble(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "
        "OpExecutionMode %main LocalSize 1 1 1 %odd = OpTypeInt 32 65535 %void = OpTypeVoid "
        "%fn = OpTypeFunction %void %main = OpFunction %void None %fn %1 = OpLabel OpReturn "
        "OpFunctionEnd");
    assert_refused(SHOAL_ERROR_COMPILE, "signedness",
                   module_status(shoal_env_widest(), SPIRV_SOURCE(code)));
}

TEST(too_many_branches_are_refused_before_the_validator_sees_them)
{
    enum { BRANCHES = 16385, HEADER = 5, SELECTION_MERGE = 3 << 16 | 247 };
    static uint32_t words[HEADER + 3 * BRANCHES] = {0x07230203, 0x10000, 0, 1};
    for (size_t i = 0; i < BRANCHES; i++)
        words[HEADER + 3 * i] = SELECTION_MERGE;
    const shoal_env *env = shoal_env_widest();
    assert_refused(SHOAL_ERROR_LIMIT, "16385 branches",
                   module_status(env, .source = words, .source_size = sizeof words));
    assert_refused(SHOAL_ERROR_COMPILE, "not valid",
                   module_status(env, .source = words, .source_size = sizeof words - 12));
}

TEST(a_pointer_to_a_variable_has_no_bits)
{
    spirv_code code = assemble(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "
        "OpExecutionMode %main LocalSize 1 1 1 %void = OpTypeVoid %fn = OpTypeFunction %void "
        "%uint = OpTypeInt 32 0 %ptr = OpTypePointer Private %uint %a = OpVariable %ptr Private "
        "%main = OpFunction %void None %fn %1 = OpLabel %2 = OpBitcast %uint %a OpReturn "
        "OpFunctionEnd");
    assert_refused(SHOAL_ERROR_COMPILE, "the SPIR-V is not valid",
                   module_status(shoal_env_widest(), SPIRV_SOURCE(code)));
}

TEST(a_texture_takes_no_atomics)
{
    spirv_code code = assemble(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "
        "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %a DescriptorSet 0 OpDecorate %a Binding "
        "0 "
        "%void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 "
        "%pair = OpTypeVector %uint 2 %zero = OpConstant %uint 0 %at = OpConstantNull %pair "
        "%image = OpTypeImage %uint 2D 0 0 0 1 R32ui %texel_ptr = OpTypePointer Image %uint "
        "%ptr = OpTypePointer UniformConstant %image %a = OpVariable %ptr UniformConstant "
        "%main = OpFunction %void None %fn %1 = OpLabel "
        "%2 = OpImageTexelPointer %texel_ptr %a %at %zero OpReturn OpFunctionEnd");
    assert_refused(SHOAL_ERROR_COMPILE, "the SPIR-V is not valid",
                   module_status(shoal_env_widest(), SPIRV_SOURCE(code)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODULE_TEST(bindings_come_by_set_and_binding_with_push_constants_last),
        MODULE_TEST(access_follows_the_code_and_not_the_qualifiers),
        MODULE_TEST(access_passes_through_variable_pointers_and_parameters),
        MODULE_TEST(layouts_follow_std140_and_std430),
        MODULE_TEST(a_wgsl_variable_has_the_layout_of_its_own_type),
        MODULE_TEST(a_buffer_reference_is_an_address),
        MODULE_TEST(sizes_follow_the_constants),
        MODULE_TEST(constants_that_make_no_sense_of_a_size_are_refused),
        MODULE_TEST(constants_are_set_exactly_by_name_or_id),
        MODULE_TEST(a_constant_that_is_unknown_mistyped_or_too_large_is_refused),
        MODULE_TEST(an_entry_point_is_chosen_by_name),
        MODULE_TEST(spirv_is_read_in_either_byte_order_and_refused_when_broken),
        MODULE_TEST(features_come_from_capabilities_instructions_and_layouts),
        MODULE_TEST(a_kernel_past_a_limit_is_refused_with_the_need_and_the_limit),
        MODULE_TEST(an_integer_type_is_signed_or_unsigned),
        MODULE_TEST(too_many_branches_are_refused_before_the_validator_sees_them),
        MODULE_TEST(a_pointer_to_a_variable_has_no_bits),
        MODULE_TEST(a_texture_takes_no_atomics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
