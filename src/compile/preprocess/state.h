/* What the preprocessor's files share. */
#ifndef SHOAL_COMPILE_PREPROCESS_STATE_H
#define SHOAL_COMPILE_PREPROCESS_STATE_H

#include "compile/preprocess/expression.h"
#include "compile/preprocess/preprocess.h"

typedef struct pp_macro {
    pp_tokens parameters;
    pp_tokens body;
    uint16_t *stands_for; /* For each token of the body: its parameter's place from 1, or 0. */
    bool is_function;
    bool is_line;       /* __LINE__. */
    bool is_predefined; /* The source may define it again. */
    bool expanding;
} pp_macro;

/* A file that is being read. */
typedef struct pp_file {
    struct pp_file *includer;
    request_file *input;
    const source *code;
    const char *cursor;
    size_t counted; /* The bytes whose line breaks have been counted. */
    uint32_t line_breaks;
    size_t first_condition;
    unsigned depth;
} pp_file;

/* Tokens that come before the rest of the file: a macro's replacement, or an argument. */
typedef struct pp_context {
    pp_tokens tokens;
    size_t next;
    pp_macro *macro; /* NULL for an argument, whose end is the end of input. */
} pp_context;

typedef struct pp_condition {
    const char *place;
    bool active;
    bool settled; /* No later branch can be the active one. */
    bool in_else;
} pp_condition;

typedef struct preprocessor {
    compiler *c;
    request *input;
    const shoal_env *env;
    bool wgsl;
    uint32_t glsl_version;
    bool predefining;
    bool in_condition; /* `defined` is an operator. */
    pp_file *file;
    const char *place; /* The directive or macro use at hand, in the file. */

    map macros;
    map parameters;              /* Empty between definitions. */
    uint64_t macro_lengths[256]; /* By first byte, a bit for each length: most names stop here. */
    ARRAY(pp_context) contexts;
    ARRAY(pp_condition) conditions;
    unsigned argument_depth;
    size_t expanded_tokens;
    size_t bytes_read;

    ARRAY(char) output;
    ARRAY(source_span) spans;
    const char *last_origin; /* The macro use that the last span points at, if it does. */
} preprocessor;

#define pp_fail(pp, status, at, ...)                                                          \
    compiler_fail((pp)->c, status, (pp)->file->code, (size_t)((at) - (pp)->file->code->text), \
                  __VA_ARGS__)
#define pp_error(pp, at, ...) pp_fail(pp, SHOAL_ERROR_COMPILE, at, __VA_ARGS__)

/* The file's next token. */
pp_token pp_read(preprocessor *pp);

/* Appends a token, which counts against the limit on the preprocessor's work. */
void pp_add(preprocessor *pp, pp_tokens *to, pp_token token);

/* The line of a place in the file, no earlier than the last one asked for. */
int64_t pp_line_at(preprocessor *pp, const char *place);

pp_macro *pp_find_macro(const preprocessor *pp, pp_token name);

/* `line` is what follows "#define". */
void pp_define(preprocessor *pp, pp_tokens line);

/* Defines `name`, which may have parameters, from outside the source. */
void pp_define_text(preprocessor *pp, const char *name, const char *value);

/* Expands the use of a macro that starts with `name`, reading its arguments from the file. */
pp_tokens pp_expand_use(preprocessor *pp, pp_token name);

/* Expands every macro in `tokens`. */
pp_tokens pp_expand(preprocessor *pp, pp_tokens tokens);

/* Defines what the language and the environment provide. */
void pp_predefine(preprocessor *pp);

/* Brings the macros that tell GLSL's version up to date. */
void pp_define_version(preprocessor *pp);

#endif
