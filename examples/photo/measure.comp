// Gives each pixel its brightness, from 0 to 255.
#version 450
layout(local_size_x = 16, local_size_y = 8) in;

layout(rgba8) readonly uniform image2D photo;
writeonly buffer Levels { uint levels[]; };

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(photo);
    uvec3 colour = uvec3(round(255.0 * imageLoad(photo, at).rgb));
    // Shoal discards writes past the last row, but past the end of a row is the next one.
    if (at.x < size.x)
        levels[at.y * size.x + at.x] = (54 * colour.r + 183 * colour.g + 19 * colour.b + 128) / 256;
}
