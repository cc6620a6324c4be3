/* Control flow as an optimiser leaves it: with phis, and with values that outlive their loops. */
#include "spirv/modules.h"
#include "support/device.h"

#include <stdio.h>

/* Each of four invocations has its index in %id, and runs `body` from the block %entry. That ends
 * with a %result, which goes to the invocation's element of the buffer. */
static void run(const char *body, shoal_view numbers)
{
    char text[4096];
    (void)snprintf(
        text, sizeof text,
        "OpCapability Shader OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\" %%index OpExecutionMode %%main LocalSize 4 1 1\n"
        "OpDecorate %%index BuiltIn LocalInvocationIndex OpDecorate %%array ArrayStride 4\n"
        "OpDecorate %%block Block OpMemberDecorate %%block 0 Offset 0\n"
        "OpDecorate %%data DescriptorSet 0 OpDecorate %%data Binding 0\n"
        "%%void = OpTypeVoid %%fn = OpTypeFunction %%void %%bool = OpTypeBool\n"
        "%%u = OpTypeInt 32 0 %%array = OpTypeRuntimeArray %%u %%block = OpTypeStruct %%array\n"
        "%%zero = OpConstant %%u 0 %%one = OpConstant %%u 1 %%two = OpConstant %%u 2\n"
        "%%four = OpConstant %%u 4 %%ten = OpConstant %%u 10\n"
        "%%to_block = OpTypePointer StorageBuffer %%block %%to_u = OpTypePointer StorageBuffer "
        "%%u\n"
        "%%to_input = OpTypePointer Input %%u %%index = OpVariable %%to_input Input\n"
        "%%pair = OpTypeArray %%u %%two %%to_pair = OpTypePointer Private %%pair\n"
        "%%zeros = OpConstantNull %%pair %%own = OpVariable %%to_pair Private %%zeros\n"
        "%%to_own = OpTypePointer Private %%u %%data = OpVariable %%to_block StorageBuffer\n"
        "%%main = OpFunction %%void None %%fn %%entry = OpLabel %%id = OpLoad %%u %%index\n"
        "%s\n"
        "%%out = OpAccessChain %%to_u %%data %%zero %%id OpStore %%out %%result\n"
        "OpReturn OpFunctionEnd",
        body);
    spirv_code code = assemble(text);
    module_of(SPIRV_SOURCE(code));
    shoal_kernel *kernel = make_kernel(&(shoal_kernel_desc){SPIRV_SOURCE(code)});
    shoal_arg arg = shoal_arg_binding(0, 0, numbers);
    assert_ok(shoal_dispatch(queue, kernel, &(shoal_launch){.groups = {1}, SHOAL_ARGS(arg)}));
    modules_teardown(NULL);
}

/* i = 0; do result = data[4 + i]; while (i++ != id); */
TEST(invocations_keep_what_they_loaded_in_a_loop_of_one_block)
{
    shoal_view numbers = U32S(0, 0, 0, 0, 5, 6, 7, 8);
    run("OpBranch %loop %loop = OpLabel %i = OpPhi %u %zero %entry %next %loop\n"
        "%place = OpIAdd %u %i %four %from = OpAccessChain %to_u %data %zero %place\n"
        "%result = OpLoad %u %from %next = OpIAdd %u %i %one %more = OpINotEqual %bool %i %id\n"
        "OpLoopMerge %done %loop None OpBranchConditional %more %loop %done %done = OpLabel",
        numbers);
    assert_u32s(numbers, 5, 6, 7, 8, 5, 6, 7, 8);
}

/* x = 1; switch (id) { case 0: x = 10; case 1: x += 2; } */
TEST(a_case_that_is_fallen_into_may_have_a_phi)
{
    shoal_view numbers = U32S(0, 0, 0, 0);
    run("OpSelectionMerge %done None OpSwitch %id %done 0 %first 1 %second\n"
        "%first = OpLabel OpBranch %second\n"
        "%second = OpLabel %x = OpPhi %u %one %entry %ten %first %sum = OpIAdd %u %x %two\n"
        "OpBranch %done %done = OpLabel %result = OpPhi %u %one %entry %sum %second",
        numbers);
    assert_u32s(numbers, 12, 3, 1, 1);
}

/* Sums each i below 4, but continues from the inner of two switches where i is id. */
TEST(a_continue_leaves_two_switches_for_a_phi)
{
    shoal_view numbers = U32S(0, 0, 0, 0);
    run("OpBranch %loop %loop = OpLabel %i = OpPhi %u %zero %entry %next %step\n"
        "%result = OpPhi %u %zero %entry %kept %step %more = OpULessThan %bool %i %four\n"
        "OpLoopMerge %done %step None OpBranchConditional %more %body %done\n"
        "%body = OpLabel OpSelectionMerge %after None OpSwitch %id %inner 9 %after\n"
        "%inner = OpLabel %gap = OpISub %u %i %id\n"
        "OpSelectionMerge %left None OpSwitch %gap %left 0 %skip\n"
        "%skip = OpLabel OpBranch %step %left = OpLabel OpBranch %after\n"
        "%after = OpLabel %sum = OpIAdd %u %result %i OpBranch %step\n"
        "%step = OpLabel %kept = OpPhi %u %result %skip %sum %after %next = OpIAdd %u %i %one\n"
        "OpBranch %loop %done = OpLabel",
        numbers);
    assert_u32s(numbers, 6, 5, 4, 3);
}

/* if (id < 10) p = &own[id & 1]; else return; for (; *p < id; *p += 2) {} */
TEST(a_continue_target_may_use_a_pointer_from_an_earlier_branch)
{
    shoal_view numbers = U32S(0, 0, 0, 0);
    run("%is_small = OpULessThan %bool %id %ten\n"
        "OpSelectionMerge %between None OpBranchConditional %is_small %make %quit\n"
        "%make = OpLabel %odd = OpBitwiseAnd %u %id %one %p = OpAccessChain %to_own %own %odd\n"
        "OpBranch %between %quit = OpLabel OpReturn %between = OpLabel OpBranch %loop\n"
        "%loop = OpLabel %result = OpLoad %u %p %more = OpULessThan %bool %result %id\n"
        "OpLoopMerge %done %step None OpBranchConditional %more %step %done\n"
        "%step = OpLabel %sum = OpIAdd %u %result %two OpStore %p %sum OpBranch %loop\n"
        "%done = OpLabel",
        numbers);
    assert_u32s(numbers, 0, 2, 2, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(invocations_keep_what_they_loaded_in_a_loop_of_one_block),
        DEVICE_TEST(a_case_that_is_fallen_into_may_have_a_phi),
        DEVICE_TEST(a_continue_leaves_two_switches_for_a_phi),
        DEVICE_TEST(a_continue_target_may_use_a_pointer_from_an_earlier_branch),
    };
    return RUN_DEVICE_TESTS(tests);
}
