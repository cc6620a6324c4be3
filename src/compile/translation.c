#include "compile/translation.h"

#include "compile/cache/cache.h"
#include "compile/env.h"
#include "compile/glsl/glsl.h"
#include "compile/spirv/spirv.h"
#include "compile/wgsl/wgsl.h"

typedef struct wgsl_listener {
    compiler *c;
    translation *result;
    bool out_of_memory;
} wgsl_listener;

/* The front end has its own way out of a failed allocation, so this must not take ours. */
static void hear_wgsl(void *user, shoal_severity severity, size_t offset, size_t length,
                      const char *message)
{
    (void)length;
    wgsl_listener *listener = user;
    translation_message heard = {severity, offset == WGSL_NOWHERE ? NO_OFFSET : offset, message};
    listener->out_of_memory |=
        !array_push_in(&listener->c->memory, &listener->result->messages, heard);
}

static void run_wgsl(compiler *c, const shoal_kernel_desc *desc, const source *code,
                     const shoal_env *env, translation *result)
{
    wgsl_listener listener = {c, result};
    shoal_env allowed = *env;
    if (desc->narrow_f64)
        allowed.features |= SHOAL_FEATURE_BIT(SHOAL_FEATURE_F64);
    wgsl_request work = {&c->memory, code->text, code->size, desc, &allowed, hear_wgsl, &listener};
    wgsl_result made = {0};
    result->status = wgsl_compile(&work, &made);
    if (result->status == SHOAL_ERROR_HOST_MEMORY || listener.out_of_memory)
        compiler_stop(c, fail_no_memory());
    result->code = (spirv_code){made.words, made.word_count};
    result->overrides = made.constants;
    result->override_count = made.constant_count;
    result->subgroup_size = made.subgroup_size;
}

/* The validator calls a block's layout wrong where it only lacks a feature, so this asks again. */
static shoal_status name_layout_feature(spirv_code code, const shoal_env *env)
{
    static const shoal_feature features[] = {SHOAL_FEATURE_UNIFORM_STD430,
                                             SHOAL_FEATURE_SCALAR_LAYOUT};
    shoal_status status = SHOAL_ERROR_COMPILE;
    shoal_env wider = *env;
    for (size_t i = 0; i < COUNT_OF(features) && status == SHOAL_ERROR_COMPILE; i++) {
        if (shoal_env_has(env, features[i]))
            continue;
        wider.features |= SHOAL_FEATURE_BIT(features[i]);
        status = spirv_validate(code, &wider);
        if (status == SHOAL_OK)
            return fail(SHOAL_ERROR_UNSUPPORTED,
                        "a block's layout needs a feature that the device lacks: %s",
                        shoal_feature_name(features[i]));
    }
    return status;
}

/* glslang's output is checked like a user's, because it lets some wrong programs through. */
static shoal_status validate(spirv_code code, const shoal_env *env)
{
    shoal_status status = spirv_validate(code, env);
    return status == SHOAL_ERROR_COMPILE ? name_layout_feature(code, env) : status;
}

static translation run_front_end(compiler *c, const shoal_kernel_desc *desc, const assembly *input,
                                 const shoal_env *env)
{
    translation result = {0};
    if (desc->language == SHOAL_LANGUAGE_WGSL) {
        run_wgsl(c, desc, &input->code, env, &result);
        return result;
    }
    if (desc->language == SHOAL_LANGUAGE_SPIRV) {
        result.status = spirv_import(&c->memory, input->code.text, input->code.size, &result.code);
    } else {
        glsl_compile(c, input, env, &result);
        if (result.status != SHOAL_OK)
            return result;
        result.status = spirv_mend(&c->memory, result.code, &result.code);
    }
    if (result.status == SHOAL_OK)
        result.status = validate(result.code, env);
    if (result.status == SHOAL_ERROR_HOST_MEMORY)
        compiler_stop(c, result.status);
    if (result.status != SHOAL_OK)
        translation_add(c, &result, SHOAL_SEVERITY_ERROR, NO_OFFSET,
                        arena_string(&c->memory, shoal_last_error()));
    return result;
}

static void put_key(const shoal_kernel_desc *desc, const assembly *input, const shoal_env *env,
                    text *key)
{
    /* Only WGSL's front end applies constants, so the other languages' variants share an entry. */
    shoal_kernel_desc options = *desc;
    if (desc->language != SHOAL_LANGUAGE_WGSL)
        options.constant_count = 0;
    key->failed |= request_put_options(&options, key) != SHOAL_OK;
    text_append(key, env, sizeof *env);
    record_put_bytes(key, input->code.text, input->code.size);
}

static void put_value(const translation *from, text *value)
{
    record_put_bytes(value, from->code.words, from->code.count * sizeof(uint32_t));
    request_put_constants(from->overrides, from->override_count, true, value);
    record_put_number(value, from->subgroup_size);
    array_for_each (message, &from->messages) {
        record_put_number(value, message->severity);
        record_put_number(value, message->offset);
        record_put_string(value, message->text);
    }
}

static translation get_value(compiler *c, record_reader value)
{
    translation result = {0};
    result.code.words = (const void *)record_get_bytes(&value, &result.code.count);
    result.code.count /= sizeof(uint32_t);
    result.overrides = request_get_constants(c, &value, &result.override_count);
    result.subgroup_size = (uint32_t)record_get_number(&value);
    while (value.next < value.end) {
        shoal_severity severity = (shoal_severity)record_get_number(&value);
        size_t offset = record_get_number(&value);
        translation_add(c, &result, severity, offset, record_get_string(&value));
    }
    return result;
}

translation translate(compiler *c, const shoal_kernel_desc *desc, const assembly *input,
                      const shoal_env *env)
{
    bool use_disk = cache_disk_is_on();
    if (use_disk)
        put_key(desc, input, env, &c->disk_key);

    translation result;
    if (use_disk && disk_load(DISK_MODULE, &c->disk_key, &c->disk_value)) {
        result = get_value(c, record_open(&c->disk_value));
    } else {
        cache_count(CACHE_COMPILES);
        result = run_front_end(c, desc, input, env);
        if (use_disk && result.status == SHOAL_OK) {
            put_value(&result, &c->disk_value);
            disk_store(DISK_MODULE, &c->disk_key, &c->disk_value);
        }
    }

    array_for_each (message, &result.messages)
        compiler_report(c, message->severity, &input->code, message->offset, message->text);
    if (result.status != SHOAL_OK) {
        error_set("%s: %s", input->code.name, shoal_status_name(result.status));
        compiler_stop(c, result.status);
    }
    return result;
}
