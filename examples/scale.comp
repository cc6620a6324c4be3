// shoal run scale.comp --threads 3 values=1,2,3 factor=1.5 --print values
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float values[]; };
layout(push_constant) uniform Params { float factor; };

void main()
{
    values[gl_GlobalInvocationID.x] *= factor;
}
