#version 450
// Reports counts that are past their views, for a pass that has no binding left to do so.
#include "algorithms/common/pass.glsl"

void main()
{
    check_counts();
}
