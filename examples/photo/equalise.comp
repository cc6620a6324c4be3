// Makes each pixel as bright as its rank among all pixels, and keeps its colour and opacity.
#version 450
layout(local_size_x = 16, local_size_y = 8) in;

layout(rgba8) readonly uniform image2D photo;
layout(rgba8) writeonly uniform image2D result;
readonly buffer Levels { uint levels[]; };
readonly buffer Darker { uint darker[257]; }; // How many pixels are below each level.

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    uint level = levels[at.y * imageSize(photo).x + at.x];
    float rank = mix(float(darker[level]), float(darker[level + 1]), 0.5) / float(darker[256]);
    imageStore(result, at, imageLoad(photo, at) + vec4(vec3(rank - float(level) / 255.0), 0.0));
}
