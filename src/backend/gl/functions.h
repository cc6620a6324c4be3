/* The entry points that the back end uses. OpenGL ES shares their types and values with OpenGL. */
#ifndef SHOAL_BACKEND_GL_FUNCTIONS_H
#define SHOAL_BACKEND_GL_FUNCTIONS_H

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

/* In both OpenGL 4.3 and OpenGL ES 3.1. */
#define GL_CORE_FUNCTIONS(X)   \
    X(ActiveTexture)           \
    X(AttachShader)            \
    X(BindBuffer)              \
    X(BindBufferBase)          \
    X(BindBufferRange)         \
    X(BindImageTexture)        \
    X(BindSampler)             \
    X(BindTexture)             \
    X(BufferData)              \
    X(BufferSubData)           \
    X(ClientWaitSync)          \
    X(CompileShader)           \
    X(CopyBufferSubData)       \
    X(CreateProgram)           \
    X(CreateShader)            \
    X(DeleteBuffers)           \
    X(DeleteProgram)           \
    X(DeleteQueries)           \
    X(DeleteSamplers)          \
    X(DeleteShader)            \
    X(DeleteSync)              \
    X(DeleteTextures)          \
    X(DetachShader)            \
    X(Disable)                 \
    X(DispatchCompute)         \
    X(DispatchComputeIndirect) \
    X(Enable)                  \
    X(FenceSync)               \
    X(Flush)                   \
    X(GenBuffers)              \
    X(GenQueries)              \
    X(GenSamplers)             \
    X(GenTextures)             \
    X(GetBufferParameteri64v)  \
    X(GetError)                \
    X(GetInteger64i_v)         \
    X(GetInteger64v)           \
    X(GetIntegeri_v)           \
    X(GetIntegerv)             \
    X(GetProgramBinary)        \
    X(GetProgramInfoLog)       \
    X(GetProgramiv)            \
    X(GetShaderInfoLog)        \
    X(GetString)               \
    X(GetStringi)              \
    X(GetTexLevelParameteriv)  \
    X(GetTexParameteriv)       \
    X(GetUniformLocation)      \
    X(IsBuffer)                \
    X(IsEnabled)               \
    X(IsProgram)               \
    X(IsTexture)               \
    X(LinkProgram)             \
    X(MapBufferRange)          \
    X(MemoryBarrier)           \
    X(PixelStorei)             \
    X(ProgramBinary)           \
    X(ProgramParameteri)       \
    X(SamplerParameteri)       \
    X(ShaderSource)            \
    X(TexParameteri)           \
    X(TexStorage2D)            \
    X(TexStorage3D)            \
    X(TexSubImage2D)           \
    X(TexSubImage3D)           \
    X(Uniform4uiv)             \
    X(UnmapBuffer)             \
    X(UseProgram)

/* Each is NULL unless the context has it. A row gives the version in which it is core (0 for none)
 * and the extension that has it before that, for OpenGL and then for OpenGL ES. The function of an
 * extension other than ARB's ends in its vendor's name. */
/* clang-format off */
#define GL_OPTIONAL_FUNCTIONS(X) \
    X(BufferStorage,          44, "ARB_buffer_storage", 0,  "EXT_buffer_storage") \
    X(ClearBufferSubData,     43, "",                   0,  "") \
    X(CopyImageSubData,       43, "",                   32, "EXT_copy_image OES_copy_image") \
    X(DebugMessageCallback,   43, "",                   32, "KHR_debug") \
    X(DebugMessageControl,    43, "",                   32, "KHR_debug") \
    X(GetGraphicsResetStatus, 45, "",                   32, "KHR_robustness EXT_robustness") \
    X(GetQueryObjectui64v,    43, "",                   0,  "EXT_disjoint_timer_query") \
    X(PopDebugGroup,          43, "",                   32, "KHR_debug") \
    X(PushDebugGroup,         43, "",                   32, "KHR_debug") \
    X(QueryCounter,           43, "",                   0,  "EXT_disjoint_timer_query") \
    X(TexStorage1D,           43, "",                   0,  "") \
    X(TexSubImage1D,          43, "",                   0,  "") \
    X(TextureView,            43, "",                   0,  "EXT_texture_view OES_texture_view")
/* clang-format on */

/* The header's prototypes give the types. Nothing links against them. */
typedef struct gl_functions {
#define X(name, ...) __typeof__(gl##name) *(name);
    GL_CORE_FUNCTIONS(X)
    GL_OPTIONAL_FUNCTIONS(X)
#undef X
} gl_functions;

#endif
