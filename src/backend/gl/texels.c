/* Copies to, from and between images.
 *
 * ES cannot read a texture back, and OpenGL 4.3 only a whole level. So texels are copied, bit for
 * bit, to a tile of integers of their size, which a small program writes to the buffer. */
#include "backend/gl/gl.h"
#include "base/embedded.h"

enum { TILE_WIDTH = 2048, TILE_HEIGHT = 256, WORDS_PER_GROUP = 64 };

/* One side of glCopyImageSubData. */
typedef struct corner {
    GLuint texture;
    GLenum target;
    uint32_t level;
    uint32_t origin[3];
} corner;

static corner corner_of(const texel_place *place)
{
    const uint32_t *at = place->origin;
    return (corner){gl_image_of(place->image)->object.name,
                    gl_shapes[place->image->desc.shape].target,
                    place->level,
                    {at[0], at[1], at[2]}};
}

/* llvmpipe does some copies by drawing, and only a barrier makes a dispatch wait for that. */
static void await_drawing(const backend_device *device)
{
    if (device->info.kind == SHOAL_DEVICE_SOFTWARE)
        device->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
}

/* Drivers disagree on whether a layer of a 1D array is y or z, so it is given as a view. */
static corner single_layer(backend_device *device, corner array, shoal_format format)
{
    gl_image image = {.base.desc.format = format, .object.name = array.texture};
    backend_view layer = {&image.base,
                          SHOAL_SHAPE_1D,
                          .first_level = array.level,
                          .levels = 1,
                          .first_layer = array.origin[2],
                          .layers = 1};
    return (corner){gl_texture_view(device, &layer), GL_TEXTURE_1D, 0, {array.origin[0]}};
}

static void copy_box(backend_device *device, shoal_format format, corner from, corner to,
                     const uint32_t size[3])
{
    if (from.target != GL_TEXTURE_1D_ARRAY && to.target != GL_TEXTURE_1D_ARRAY) {
        device->gl.CopyImageSubData(from.texture, from.target, (GLint)from.level,
                                    (GLint)from.origin[0], (GLint)from.origin[1],
                                    (GLint)from.origin[2], to.texture, to.target, (GLint)to.level,
                                    (GLint)to.origin[0], (GLint)to.origin[1], (GLint)to.origin[2],
                                    (GLsizei)size[0], (GLsizei)size[1], (GLsizei)size[2]);
        await_drawing(device);
        return;
    }
    for (uint32_t layer = 0; layer < size[2]; layer++, from.origin[2]++, to.origin[2]++) {
        corner sides[] = {from, to};
        GLuint views[2] = {0};
        for (size_t i = 0; i < 2; i++) {
            if (sides[i].target == GL_TEXTURE_1D_ARRAY) {
                sides[i] = single_layer(device, sides[i], format);
                views[i] = sides[i].texture;
            }
        }
        copy_box(device, format, sides[0], sides[1], (uint32_t[]){size[0], 1, 1});
        device->gl.DeleteTextures(2, views);
    }
}

void gl_carry_view(backend_device *device, const gl_view *view, bool back)
{
    gl_barrier(device, GL_ALL_BARRIER_BITS);
    for (uint32_t level = 0; level < view->base.levels; level++) {
        backend_view part = view->base;
        part.first_level += level;
        shoal_image_desc desc = gl_describe_view(&part);
        corner image =
            corner_of(&(texel_place){part.image, part.first_level, {0, 0, part.first_layer}});
        corner copy = {view->object.name, gl_shapes[part.shape].target, level};
        copy_box(device, desc.format, back ? copy : image, back ? image : copy,
                 (uint32_t[]){desc.width, desc.height, desc.depth * desc.layers});
    }
}

static uint64_t pitch_of(const texel_copy *copy, const backend_image *image)
{
    return (uint64_t)copy->row_length * shoal_format_get_info(image->desc.format)->texel_bytes;
}

/* With a buffer bound for unpacking, a pointer is an offset into it. */
static const void *as_pointer(uint64_t offset)
{
    return (const void *)(uintptr_t)offset; // NOLINT(performance-no-int-to-ptr)
}

/* Where NVIDIA's driver unpacks on the host, it moves the whole buffer there, and so would slow
 * down all that shares a block with these rows. It gets a copy to move instead. */
static GLuint bounce(backend_device *device, const command_range *rows)
{
    GLuint scratch = gl_scratch(device, rows->size);
    gl_copy(&device->gl, rows, scratch, 0);
    return scratch;
}

static void write_texels(backend_device *device, const texel_copy *copy, const command_range *rows)
{
    const gl_functions *gl = &device->gl;
    corner to = corner_of(&copy->to);
    const gl_format *format = &gl_formats[copy->to.image->desc.format];
    GLint level = (GLint)to.level;
    GLint at[] = {(GLint)to.origin[0], (GLint)to.origin[1], (GLint)to.origin[2]};
    GLsizei size[] = {(GLsizei)copy->size[0], (GLsizei)copy->size[1], (GLsizei)copy->size[2]};
    uint64_t offset = rows->memory->host ? rows->offset : 0;
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER,
                   rows->memory->host ? gl_buffer_of(rows) : bounce(device, rows));
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)copy->row_length);
    gl->BindTexture(to.target, to.texture);

    if (to.target == GL_TEXTURE_1D) {
        gl->TexSubImage1D(to.target, level, at[0], size[0], format->channels, format->type,
                          as_pointer(offset));
    } else if (to.target == GL_TEXTURE_2D || to.target == GL_TEXTURE_1D_ARRAY) {
        int axis = to.target == GL_TEXTURE_2D ? 1 : 2;
        gl->TexSubImage2D(to.target, level, at[0], at[axis], size[0], size[axis], format->channels,
                          format->type, as_pointer(offset));
    } else if (to.target == GL_TEXTURE_CUBE_MAP) {
        uint64_t face_bytes = pitch_of(copy, copy->to.image) * copy->size[1];
        for (uint32_t face = 0; face < copy->size[2]; face++)
            gl->TexSubImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + to.origin[2] + face, level, at[0],
                              at[1], size[0], size[1], format->channels, format->type,
                              as_pointer(offset + face * face_bytes));
    } else {
        gl->TexSubImage3D(to.target, level, at[0], at[1], at[2], size[0], size[1], size[2],
                          format->channels, format->type, as_pointer(offset));
    }
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    await_drawing(device);
}

/* A depth can be copied only to its own format. */
static shoal_status find_tile(backend_device *device, shoal_format format, GLuint *tile)
{
    static const shoal_format formats[GL_READ_TILES] = {
        SHOAL_R8_UINT,     SHOAL_R16_UINT,      SHOAL_R32_UINT,     SHOAL_RG32_UINT,
        SHOAL_RGBA32_UINT, SHOAL_DEPTH16_UNORM, SHOAL_DEPTH32_FLOAT};
    const shoal_format_info *info = shoal_format_get_info(format);
    unsigned which = floor_log2(info->texel_bytes) + (info->depth ? 4 : 0);
    shoal_image_desc desc = {
        .format = formats[which], .width = TILE_WIDTH, .height = TILE_HEIGHT, .levels = 1};
    if (!device->read_tiles[which])
        TRY(gl_texture_create(device, &desc, &device->read_tiles[which]));
    *tile = device->read_tiles[which];
    return SHOAL_OK;
}

static shoal_status use_reader(backend_device *device, bool depth)
{
    GLuint *program = &device->read_programs[depth];
    if (!*program) {
        text source = {0};
        text_printf(&source, "#version %s\n#define DEPTH %d\n%s", device->es ? "310 es" : "430",
                    depth, embedded_shader("backend/gl/read_tile.glsl"));
        shoal_status status = source.failed ? fail_no_memory()
                                            : gl_program_from_source(device, source.items, program);
        text_free(&source);
        TRY(status);
    }
    gl_use_program(device, *program);
    return SHOAL_OK;
}

/* Writes the tile's first rows to those of `to`, which is exactly as long as they are. */
static void write_tile(backend_device *device, const command_range *to, const GLuint sizes[3],
                       uint32_t rows)
{
    const gl_functions *gl = &device->gl;
    uint64_t start = to->offset & ~UINT64_C(255);
    uint64_t end = min_u64(align_up(to->offset + to->size, 4), to->memory->size);
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, gl_buffer_of(to), (GLintptr)start,
                        (GLsizeiptr)(end - start));
    gl->Uniform4uiv(0, 1, (GLuint[]){(GLuint)(to->offset - start), sizes[0], sizes[1], sizes[2]});
    gl->DispatchCompute((GLuint)divide_up(sizes[1] / 4 + 2, WORDS_PER_GROUP), rows, 1);

    /* The runtime takes this for a copy, which needs no barrier before the tile's next use. */
    device->owed_barriers = GL_ALL_BARRIER_BITS;
    gl_barrier(device, GL_ALL_BARRIER_BITS);
}

static shoal_status read_texels(backend_device *device, const texel_copy *copy,
                                const command_range *rows)
{
    shoal_format format = copy->from.image->desc.format;
    uint32_t texel_bytes = shoal_format_get_info(format)->texel_bytes;
    corner tile = {.target = GL_TEXTURE_2D};
    TRY(find_tile(device, format, &tile.texture));
    TRY(use_reader(device, shoal_format_get_info(format)->depth));
    device->gl.BindTexture(GL_TEXTURE_2D, tile.texture);
    device->gl.BindSampler(0, 0);

    /* A tile's rows have to fit in the least binding that a device may have. */
    uint64_t pitch = pitch_of(copy, copy->from.image);
    uint32_t most_rows = (uint32_t)min_u64(divide_up(64 * MIB, pitch), TILE_HEIGHT);
    for (uint32_t z = 0; z < copy->size[2]; z++) {
        for (uint32_t y = 0; y < copy->size[1]; y += most_rows) {
            for (uint32_t x = 0; x < copy->size[0]; x += TILE_WIDTH) {
                uint32_t size[] = {(uint32_t)min_u64(copy->size[0] - x, TILE_WIDTH),
                                   (uint32_t)min_u64(copy->size[1] - y, most_rows), 1};
                corner from = corner_of(&copy->from);
                from.origin[0] += x;
                from.origin[1] += y;
                from.origin[2] += z;
                copy_box(device, format, from, tile, size);

                command_range to = *rows;
                GLuint row_bytes = size[0] * texel_bytes;
                to.offset += ((uint64_t)z * copy->size[1] + y) * pitch + (uint64_t)x * texel_bytes;
                to.size = (size[1] - 1) * pitch + row_bytes;
                write_tile(device, &to, (GLuint[]){(GLuint)pitch, row_bytes, texel_bytes}, size[1]);
            }
        }
    }
    return SHOAL_OK;
}

shoal_status gl_copy_texels(backend_device *device, const command *next)
{
    const texel_copy *copy = &next->texels;
    if (!copy->to.image)
        return read_texels(device, copy, &next->ranges[1]);
    if (!copy->from.image)
        write_texels(device, copy, &next->ranges[0]);
    else
        copy_box(device, copy->to.image->desc.format, corner_of(&copy->from), corner_of(&copy->to),
                 copy->size);
    return SHOAL_OK;
}
