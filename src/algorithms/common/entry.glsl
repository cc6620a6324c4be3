// An entry passes a value to other workgroups of the same dispatch. It starts as zeros, and is
// written with only one value: half a word of it in each word, and READY in all of them. So it
// needs no fence and no 64-bit atomics, and cannot be taken for whole when it is torn.

const uint READY = 0x10000u;

uvec2 to_entry(uint value)
{
    return uvec2(value & 0xffffu, value >> 16) | READY;
}

uvec4 to_entry(uvec2 value)
{
    return uvec4(value & 0xffffu, value >> 16) | READY;
}

uint from_entry(uvec2 entry)
{
    return (entry.x & 0xffffu) | entry.y << 16;
}

uvec2 from_entry(uvec4 entry)
{
    return (entry.xy & 0xffffu) | entry.zw << 16;
}

bool is_ready(uvec2 entry)
{
    return (entry.x & entry.y & READY) != 0u;
}

bool is_ready(uvec4 entry)
{
    return is_ready(entry.xy & entry.zw);
}
