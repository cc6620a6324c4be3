#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Before { uint before[]; };
layout(binding = 1) writeonly buffer After { uint after[]; };
layout(push_constant) uniform Params { uint amount; };

void main()
{
    after[gl_GlobalInvocationID.x] = before[gl_GlobalInvocationID.x] + amount;
}
