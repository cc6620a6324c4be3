/* Attributes and directives. */
#include "compile/wgsl/parse.h"

#define ATTRIBUTE_ROW(kind, ...) {__VA_ARGS__},
static const struct {
    const char *name;
    unsigned least;
    unsigned most;
    bool words;
} attribute_table[] = {ATTRIBUTES(ATTRIBUTE_ROW)};

enum { MAX_FILTERS = 64 };

/* A context-dependent name, which may be spelt like a keyword. */
static identifier *parse_word(parser *p, const char *what)
{
    if (!token_between(p->token->kind, TOKEN_ALIAS, TOKEN_RESERVED))
        parse_expected(p, what);
    identifier *name = p->token->name;
    advance(p);
    return name;
}

/* Reads one of `choices` and gives its index. */
static size_t parse_choice(parser *p, const char *const *choices, size_t count, const char *what)
{
    span at = p->token->at;
    suggestion search = {parse_word(p, "a name")->text};
    for (size_t i = 0; i < count; i++)
        if (strcmp(search.wrong, choices[i]) == 0)
            return i;
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&search, choices[i]);
    reject(p->c, at, "`%s` is not a supported %s%s", search.wrong, what,
           suggestion_text(p->c, &search));
}

static void parse_filter(parser *p, attribute *filter, const attribute *earlier)
{
    static const char *const levels[] = {[FILTER_WARNING] = "warning",
                                         [FILTER_ERROR] = "error",
                                         [FILTER_INFO] = "info",
                                         [FILTER_OFF] = "off"};
    expect(p, TOKEN_OPEN_PAREN);
    filter->level = (filter_level)parse_choice(p, levels, COUNT_OF(levels), "severity");
    expect(p, TOKEN_COMMA);
    span at = p->token->at;
    const char *rule = (filter->words[0] = parse_word(p, "a rule's name"))->text;
    if (take(p, TOKEN_DOT))
        filter->words[1] = parse_word(p, "a rule's name");
    else if (strcmp(rule, "derivative_uniformity") != 0 && strcmp(rule, "subgroup_uniformity") != 0)
        diagnose(p->c, SHOAL_SEVERITY_WARNING, at, "unknown diagnostic rule `%s`", rule);
    (void)take(p, TOKEN_COMMA);
    expect(p, TOKEN_CLOSE_PAREN);

    for (unsigned count = 1; earlier; earlier = earlier->next) {
        if (++count > MAX_FILTERS)
            reject(p->c, at, "there are more than %d diagnostic filters", MAX_FILTERS);
        if (earlier->kind == ATTRIBUTE_DIAGNOSTIC && earlier->level != filter->level &&
            earlier->words[0] == filter->words[0] && earlier->words[1] == filter->words[1])
            reject(p->c, at, "`%s` already has another severity here", rule);
    }
}

static void parse_arguments(parser *p, attribute *a)
{
    unsigned most = attribute_table[a->kind].most;
    if (most && take(p, TOKEN_OPEN_PAREN)) {
        while (a->count < most && !next_is(p, TOKEN_CLOSE_PAREN)) {
            if (attribute_table[a->kind].words)
                a->words[a->count++] = parse_word(p, "a name");
            else
                a->arguments[a->count++] = parse_expression(p);
            if (!take(p, TOKEN_COMMA))
                break;
        }
        expect(p, TOKEN_CLOSE_PAREN);
    }
    if (a->count < attribute_table[a->kind].least)
        reject(p->c, a->at, "@%s needs an argument", a->name);
}

attribute *parse_attributes(parser *p)
{
#define ATTRIBUTE_NAME(kind, name, ...) name,
    static const char *const names[] = {ATTRIBUTES(ATTRIBUTE_NAME)};
    attribute *list = NULL;
    while (next_is(p, TOKEN_AT)) {
        attribute *a = arena_new(p->c->memory, attribute);
        a->at = p->token->at;
        advance(p);
        a->kind = (attribute_kind)parse_choice(p, names, COUNT_OF(names), "attribute");
        a->name = attribute_table[a->kind].name;
        a->at = span_since(p, a->at);
        if (a->kind == ATTRIBUTE_DIAGNOSTIC)
            parse_filter(p, a, list);
        else if (attribute_find(list, a->kind))
            reject(p->c, a->at, "@%s is given twice", a->name);
        else
            parse_arguments(p, a);
        a->at = span_since(p, a->at);
        a->next = list;
        list = a;
    }
    return list;
}

void parse_allow_attributes(parser *p, const attribute *list, unsigned allowed, const char *where)
{
    for (; list; list = list->next)
        if (!(allowed >> list->kind & 1))
            reject(p->c, list->at, "@%s does not apply to %s", list->name, where);
}

static void parse_extension(parser *p, token_kind directive)
{
    /* Those with a bit in `extension` come first, in its order. The rest need no enabling here. */
    static const char *const enabled[] = {"f16",
                                          "subgroup_size_control",
                                          "subgroups",
                                          "clip_distances",
                                          "dual_source_blending",
                                          "primitive_index"};
    static const char *const required[] = {"readonly_and_readwrite_storage_textures",
                                           "packed_4x8_integer_dot_product",
                                           "unrestricted_pointer_parameters",
                                           "pointer_composite_access",
                                           "uniform_buffer_standard_layout",
                                           "subgroup_id",
                                           "subgroup_uniformity",
                                           "texture_and_sampler_let",
                                           "texture_formats_tier1",
                                           "linear_indexing",
                                           "immediate_address_space",
                                           "fragment_depth",
                                           "buffer_view",
                                           "swizzle_assignment"};
    if (directive == TOKEN_ENABLE)
        p->c->extensions |= 1U << parse_choice(p, enabled, COUNT_OF(enabled), "extension");
    else
        (void)parse_choice(p, required, COUNT_OF(required), "language extension");
}

void parse_directives(parser *p)
{
    for (;; expect(p, TOKEN_SEMICOLON)) {
        token_kind directive = p->token->kind;
        if (take(p, TOKEN_DIAGNOSTIC)) {
            attribute *filter = arena_new(p->c->memory, attribute);
            filter->kind = ATTRIBUTE_DIAGNOSTIC;
            parse_filter(p, filter, p->c->filters);
            filter->next = p->c->filters;
            p->c->filters = filter;
        } else if (take(p, TOKEN_ENABLE) || take(p, TOKEN_REQUIRES)) {
            do
                parse_extension(p, directive);
            while (take(p, TOKEN_COMMA) && !next_is(p, TOKEN_SEMICOLON));
        } else {
            return;
        }
    }
}
