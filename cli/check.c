/* shoal check: a kernel's diagnostics and interface, as text or JSON. */
#include "json.h"
#include "numbers.h"
#include "source.h"
#include "values.h"

static const char *const kind_names[] = {
    [SHOAL_BINDING_STORAGE] = "storage",
    [SHOAL_BINDING_UNIFORM] = "uniform",
    [SHOAL_BINDING_PUSH] = "push",
    [SHOAL_BINDING_STORAGE_IMAGE] = "storage_image",
    [SHOAL_BINDING_TEXTURE] = "texture",
    [SHOAL_BINDING_SAMPLER] = "sampler",
    [SHOAL_BINDING_SAMPLED_TEXTURE] = "sampled_texture",
};
static const char *const access_names[] = {
    [SHOAL_ACCESS_NONE] = "unused",
    [SHOAL_ACCESS_READ] = "read",
    [SHOAL_ACCESS_WRITE] = "write",
    [SHOAL_ACCESS_READ_WRITE] = "read_write",
};
static const char *const severity_names[] = {
    [SHOAL_SEVERITY_ERROR] = "error",
    [SHOAL_SEVERITY_WARNING] = "warning",
    [SHOAL_SEVERITY_NOTE] = "note",
};

static const char *scalar_text(shoal_scalar number)
{
    if (number.type == SHOAL_BOOL)
        return number.u32 ? "true" : "false";
    return format_number(allocate(NUMBER_TEXT_SIZE, 1), number.type, &number.u64);
}

static void print_layout(const shoal_layout *layout, int depth)
{
    printf("%*s%-6" PRIu64 "%s%s%s", 4 * depth, "", layout->offset, layout->name,
           *layout->name ? ": " : "", type_text(layout));
    if (layout->kind == SHOAL_LAYOUT_ARRAY || layout->columns > 1)
        printf(", stride %" PRIu64, layout->stride);
    puts(layout->row_major ? ", row major" : "");
    while (layout->kind == SHOAL_LAYOUT_ARRAY)
        layout = layout->children;
    for (uint64_t i = 0; layout->kind == SHOAL_LAYOUT_STRUCT && i < layout->length; i++)
        print_layout(&layout->children[i], depth + 1);
}

static bool is_image(const shoal_binding *binding)
{
    return !binding->layout && binding->kind != SHOAL_BINDING_SAMPLER;
}

static void print_binding(const shoal_binding *binding)
{
    printf("%s", kind_names[binding->kind]);
    if (*binding->block_name)
        printf(" %s", binding->block_name);
    if (*binding->name)
        printf(" %s", binding->name);
    if (binding->array_length)
        printf("[%" PRIu32 "]", binding->array_length);
    printf(": ");
    if (binding->kind != SHOAL_BINDING_PUSH)
        printf("set %" PRIu32 ", binding %" PRIu32 ", ", binding->set, binding->binding);
    puts(access_names[binding->access]);
    const shoal_format_info *format = shoal_format_get_info(binding->image.format);
    if (is_image(binding))
        printf("    %s, %s\n", shoal_shape_name(binding->image.shape),
               format ? format->name : shoal_type_name(binding->image.kernel_type));

    const shoal_layout *layout = binding->layout;
    if (layout && layout->kind != SHOAL_LAYOUT_STRUCT)
        print_layout(layout, 1);
    for (uint64_t i = 0; layout && layout->kind == SHOAL_LAYOUT_STRUCT && i < layout->length; i++)
        print_layout(&layout->children[i], 1);
}

static void print_interface(const shoal_reflection *kernel)
{
    const uint32_t *size = kernel->group_size;
    printf("entry point: %s\n", kernel->entry_point);
    printf("workgroup: %" PRIu32 " x %" PRIu32 " x %" PRIu32 ", %" PRIu64 " bytes shared\n",
           size[0], size[1], size[2], kernel->shared_bytes);
    for (shoal_feature feature = 0; feature < SHOAL_FEATURE_COUNT; feature++)
        if (kernel->features & SHOAL_FEATURE_BIT(feature))
            printf("needs: %s\n", shoal_feature_name(feature));
    for (size_t i = 0; i < kernel->constant_count; i++) {
        const shoal_constant *constant = &kernel->constants[i];
        printf("constant %s: %s = %s\n", constant_name(constant),
               shoal_type_name(constant->value.type), scalar_text(constant->value));
    }
    for (size_t i = 0; i < kernel->binding_count; i++)
        print_binding(&kernel->bindings[i]);
}

static json_t *json_layout(const shoal_layout *layout)
{
    bool is_array = layout->kind == SHOAL_LAYOUT_ARRAY;
    json_t *members = layout->kind == SHOAL_LAYOUT_STRUCT ? json_array() : NULL;
    for (uint64_t i = 0; members && i < layout->length; i++)
        json_array_append_new(members, json_layout(&layout->children[i]));
    return json_object_of((json_member[]){
        {"name", *layout->name ? json_text(layout->name) : NULL},
        {"type", json_text(type_text(layout))},
        {"offset", json_size(layout->offset)},
        {"size", json_size(layout->size)},
        {"stride", is_array || layout->columns > 1 ? json_size(layout->stride) : NULL},
        {"row_major", layout->columns > 1 ? json_boolean(layout->row_major) : NULL},
        {"length", is_array && layout->length ? json_size(layout->length) : NULL},
        {"element", is_array ? json_layout(layout->children) : NULL},
        {"members", members},
        {0},
    });
}

static json_t *json_image(const shoal_image_type *image)
{
    const shoal_format_info *format = shoal_format_get_info(image->format);
    return json_object_of((json_member[]){
        {"shape", json_text(shoal_shape_name(image->shape))},
        {"format", format ? json_text(format->name) : NULL},
        {"type", json_text(shoal_type_name(image->kernel_type))},
        {0},
    });
}

static json_t *json_binding(const shoal_binding *binding)
{
    bool is_numbered = binding->kind != SHOAL_BINDING_PUSH;
    return json_object_of((json_member[]){
        {"name", json_text(binding->name)},
        {"block", json_text(binding->block_name)},
        {"kind", json_text(kind_names[binding->kind])},
        {"access", json_text(access_names[binding->access])},
        {"set", is_numbered ? json_integer(binding->set) : NULL},
        {"binding", is_numbered ? json_integer(binding->binding) : NULL},
        {"array_length", binding->array_length ? json_integer(binding->array_length) : NULL},
        {"layout", binding->layout ? json_layout(binding->layout) : NULL},
        {"image", is_image(binding) ? json_image(&binding->image) : NULL},
        {0},
    });
}

static json_t *json_constant(const shoal_constant *constant)
{
    /* What JSON has no number for, such as infinity, stays text. */
    const char *text = scalar_text(constant->value);
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    return json_object_of((json_member[]){
        {"name", json_text(constant_name(constant))},
        {"id", json_integer(constant->id)},
        {"type", json_text(shoal_type_name(constant->value.type))},
        {"value", number ? number : json_text(text)},
        {0},
    });
}

static json_t *json_diagnostics(const shoal_diagnostic *diagnostics, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const shoal_diagnostic *d = &diagnostics[i];
        json_array_append_new(list, json_object_of((json_member[]){
                                        {"severity", json_text(severity_names[d->severity])},
                                        {"file", json_text(d->file)},
                                        {"line", json_integer(d->line)},
                                        {"column", json_integer(d->column)},
                                        {"message", json_text(d->message)},
                                        {0},
                                    }));
    }
    return list;
}

static json_t *json_module(const shoal_module *module)
{
    const shoal_reflection *kernel = shoal_module_reflection(module);
    json_t *size = json_array(), *bindings = json_array(), *constants = json_array();
    for (int i = 0; i < 3; i++)
        json_array_append_new(size, json_integer(kernel->group_size[i]));
    for (size_t i = 0; i < kernel->binding_count; i++)
        json_array_append_new(bindings, json_binding(&kernel->bindings[i]));
    for (size_t i = 0; i < kernel->constant_count; i++)
        json_array_append_new(constants, json_constant(&kernel->constants[i]));
    size_t count;
    const shoal_diagnostic *warnings = shoal_module_warnings(module, &count);
    return json_object_of((json_member[]){
        {"ok", json_true()},
        {"diagnostics", json_diagnostics(warnings, count)},
        {"entry_point", json_text(kernel->entry_point)},
        {"workgroup_size", size},
        {"shared_bytes", json_size(kernel->shared_bytes)},
        {"features", json_features(kernel->features)},
        {"constants", constants},
        {"bindings", bindings},
        {0},
    });
}

/* With no `problem` of the command's own, the failure is the library's last. */
static json_t *json_failure(const char *path, const char *problem)
{
    size_t count = 0;
    const shoal_diagnostic *diagnostics = problem ? NULL : shoal_last_diagnostics(&count);
    shoal_diagnostic whole_file = {.file = path, .message = problem ? problem : shoal_last_error()};
    return json_object_of((json_member[]){
        {"ok", json_false()},
        {"diagnostics",
         count ? json_diagnostics(diagnostics, count) : json_diagnostics(&whole_file, 1)},
        {0},
    });
}

bool command_check(const options *parsed)
{
    bool as_json = option_value(parsed, OPTION_JSON) != NULL;
    const shoal_env *env = deviceless_env(parsed);
    shoal_kernel_desc desc = describe_kernel(parsed);
    shoal_module *module;
    const char *problem = type_constants(parsed, env, &desc);
    if (problem)
        print_error(NULL, "%s", problem);
    if (problem || !succeeded(shoal_module_compile(env, &desc, &module))) {
        if (as_json)
            print_json(json_failure(desc.path, problem));
        return false;
    }
    print_warnings(module);
    bool done = true;
    if (as_json)
        done = print_json(json_module(module));
    else
        print_interface(shoal_module_reflection(module));
    shoal_module_release(module);
    return done;
}
