/* Macros, by the rules of C (C11 6.10.3), less the # operator and variable arguments. */
#include "compile/preprocess/state.h"

enum { MAX_ARGUMENT_DEPTH = 128, MAX_PARAMETERS = 256, MAX_EXPANDED_TOKENS = 1 << 21 };

typedef ARRAY(pp_tokens) argument_list;

static uint64_t length_bit(pp_token name)
{
    return (uint64_t)1 << (name.length % 64);
}

pp_macro *pp_find_macro(const preprocessor *pp, pp_token name)
{
    if (name.kind != PP_NAME || !(pp->macro_lengths[(uint8_t)name.text[0]] & length_bit(name)))
        return NULL;
    return map_find(&pp->macros, name.text, name.length);
}

/* Reads "(a, b)" from `line.items[1]` on, and gives the index after it. */
static size_t read_parameters(preprocessor *pp, pp_tokens line, pp_macro *macro)
{
    if (line.count > 2 && pp_is(line.items[2], ")"))
        return 3;
    for (size_t i = 2; i + 1 < line.count && line.items[i].kind == PP_NAME; i += 2) {
        if (macro->parameters.count == MAX_PARAMETERS)
            pp_fail(pp, SHOAL_ERROR_LIMIT, line.items[i].text,
                    "a macro has more than the limit of %d parameters", MAX_PARAMETERS);
        array_push_in(&pp->c->memory, &macro->parameters, line.items[i]);
        if (pp_is(line.items[i + 1], ")"))
            return i + 2;
        if (!pp_is(line.items[i + 1], ","))
            break;
    }
    pp_error(pp, line.items[1].text, "a macro's parameters are names with commas between them");
}

/* Done once, so that a use of the macro compares no names. */
static void match_parameters(preprocessor *pp, pp_macro *macro)
{
    array_for_each (name, &macro->parameters) {
        if (map_find(&pp->parameters, name->text, name->length))
            pp_error(pp, name->text, "two parameters are named '%.*s'", PP_TEXT(*name));
        map_put(&pp->parameters, name->text, name->length, name);
    }
    macro->stands_for = arena_new_array(&pp->c->memory, uint16_t, macro->body.count);
    for (size_t i = 0; i < macro->body.count; i++) {
        pp_token token = macro->body.items[i];
        const pp_token *name = map_find(&pp->parameters, token.text, token.length);
        macro->stands_for[i] = name ? (uint16_t)(name - macro->parameters.items + 1) : 0;
    }
    array_for_each (name, &macro->parameters)
        map_remove(&pp->parameters, name->text, name->length);
}

static bool same_tokens(pp_tokens a, pp_tokens b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (!pp_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

void pp_define(preprocessor *pp, pp_tokens line)
{
    if (line.count == 0 || line.items[0].kind != PP_NAME || pp_is(line.items[0], "defined"))
        pp_error(pp, line.count ? line.items[0].text : pp->place, "expected a macro's name");
    pp_token name = line.items[0];
    pp_macro *macro = arena_new(&pp->c->memory, pp_macro);
    macro->is_predefined = pp->predefining;
    macro->is_line = pp_is(name, "__LINE__");
    macro->is_function = line.count > 1 && pp_is(line.items[1], "(") && !line.items[1].spaced;
    size_t start = macro->is_function ? read_parameters(pp, line, macro) : 1;
    macro->body = (pp_tokens){line.items + start, line.count - start};
    if (start < line.count &&
        (pp_is(line.items[start], "##") || pp_is(line.items[line.count - 1], "##")))
        pp_error(pp, name.text, "'##' cannot start or end a macro");
    match_parameters(pp, macro);

    const pp_macro *old = pp_find_macro(pp, name);
    if (old && !old->is_predefined &&
        !(old->is_function == macro->is_function && same_tokens(old->body, macro->body) &&
          same_tokens(old->parameters, macro->parameters)))
        pp_error(pp, name.text, "'%.*s' is already defined as something else", PP_TEXT(name));
    pp->macro_lengths[(uint8_t)name.text[0]] |= length_bit(name);
    map_put(&pp->macros, name.text, name.length, macro);
}

void pp_define_text(preprocessor *pp, const char *name, const char *value)
{
    source code = {"<defines>", arena_printf(&pp->c->memory, "%s %s", name, value)};
    code.size = strlen(code.text);
    pp_file *file = pp->file;
    const char *place = pp->place;
    pp->file = &(pp_file){.code = &code, .cursor = code.text};
    pp->place = code.text;

    /* A line break in a value is only space: it cannot start a directive. */
    pp_tokens line = {0};
    bool after_break = false;
    for (pp_token token; (token = pp_read(pp)).kind != PP_END;) {
        token.spaced |= after_break;
        after_break = token.kind == PP_NEWLINE || pp_is(token, "\r");
        if (!after_break)
            array_push_in(&pp->c->memory, &line, token);
    }
    pp_define(pp, line);
    pp->file = file;
    pp->place = place;
}

static void spend(preprocessor *pp, size_t tokens)
{
    pp->expanded_tokens += tokens;
    if (pp->expanded_tokens > MAX_EXPANDED_TOKENS)
        pp_fail(pp, SHOAL_ERROR_LIMIT, pp->place,
                "directives and macros come to more than the limit of %d tokens",
                MAX_EXPANDED_TOKENS);
}

void pp_add(preprocessor *pp, pp_tokens *to, pp_token token)
{
    spend(pp, 1 + token.length / 64);
    array_push_in(&pp->c->memory, to, token);
}

/* Leaves the replacements that are used up, and gives the context to read, or NULL for the file. */
static pp_context *current_context(preprocessor *pp)
{
    for (; pp->contexts.count; pp->contexts.count--) {
        pp_context *top = &pp->contexts.items[pp->contexts.count - 1];
        if (top->next < top->tokens.count || !top->macro)
            return top;
        top->macro->expanding = false;
    }
    return NULL;
}

static pp_token next_token(preprocessor *pp)
{
    pp_context *context = current_context(pp);
    if (context && context->next == context->tokens.count)
        return (pp_token){"", 0, PP_END};
    pp_token token = context ? context->tokens.items[context->next++] : pp_read(pp);
    while (token.kind == PP_NEWLINE) {
        token = pp_read(pp);
        token.spaced = true;
    }
    const pp_macro *macro = pp_find_macro(pp, token);
    token.painted |= macro && macro->expanding;
    return token;
}

static bool accept_parenthesis(preprocessor *pp)
{
    pp_context *context = current_context(pp);
    size_t next = context ? context->next : 0;
    const char *cursor = pp->file->cursor;
    if (pp_is(next_token(pp), "("))
        return true;
    if (context)
        context->next = next;
    pp->file->cursor = cursor;
    return false;
}

static argument_list read_arguments(preprocessor *pp, const pp_macro *macro, pp_token name)
{
    argument_list arguments = {0};
    pp_tokens argument = {0};
    for (size_t depth = 1; depth;) {
        pp_token token = next_token(pp);
        if (token.kind == PP_END || pp_is(token, "#"))
            pp_error(pp, pp->place, "the arguments of '%.*s' %s", PP_TEXT(name),
                     token.kind == PP_END ? "have no closing ')'" : "hold a directive");
        depth = depth + pp_is(token, "(") - pp_is(token, ")");
        if (depth == 0 || (depth == 1 && pp_is(token, ","))) {
            spend(pp, 1);
            array_push_in(&pp->c->memory, &arguments, argument);
            argument = (pp_tokens){0};
        } else {
            pp_add(pp, &argument, token);
        }
    }
    if (macro->parameters.count == 0 && arguments.items[0].count == 0)
        arguments.count--;
    if (arguments.count != macro->parameters.count)
        pp_error(pp, pp->place, "'%.*s' takes %zu arguments, not %zu", PP_TEXT(name),
                 macro->parameters.count, arguments.count);
    return arguments;
}

static void paste(preprocessor *pp, pp_token *left, pp_token right)
{
    spend(pp, (left->length + right.length) / 16);
    const char *joined = arena_printf(&pp->c->memory, "%.*s%.*s", PP_TEXT(*left), PP_TEXT(right));
    pp_token token = pp_scan(&joined, pp->wgsl);
    if (*joined || token.spaced || token.kind == PP_OPEN_COMMENT)
        pp_error(pp, pp->place, "joining '%.*s' and '%.*s' does not make one token", PP_TEXT(*left),
                 PP_TEXT(right));
    token.spaced = left->spaced;
    *left = token;
}

/* The body, with its parameters replaced and its ## operators applied. */
static pp_tokens substitute(preprocessor *pp, const pp_macro *macro, argument_list arguments)
{
    pp_tokens *expanded = arena_new_array(&pp->c->memory, pp_tokens, arguments.count);
    pp_tokens result = {0};
    const pp_tokens body = macro->body;
    size_t operand_start = 0;
    spend(pp, body.count / 4);
    for (size_t i = 0; i < body.count; i++) {
        bool joins = pp_is(body.items[i], "##");
        i += joins;
        operand_start = joins ? operand_start : result.count;

        size_t p = macro->stands_for[i] ? macro->stands_for[i] - 1U : arguments.count;
        pp_tokens piece = p < arguments.count ? arguments.items[p] : (pp_tokens){&body.items[i], 1};
        bool is_operand = joins || (i + 1 < body.count && pp_is(body.items[i + 1], "##"));
        if (p < arguments.count && !is_operand) {
            if (!expanded[p].items)
                expanded[p] = pp_expand(pp, piece);
            piece = expanded[p];
        }

        for (size_t k = 0; k < piece.count; k++) {
            pp_token token = piece.items[k];
            token.spaced = k ? token.spaced : body.items[i].spaced;
            if (k == 0 && joins && result.count > operand_start)
                paste(pp, &result.items[result.count - 1], token);
            else
                pp_add(pp, &result, token);
        }
    }
    return result;
}

static pp_token line_number(preprocessor *pp)
{
    const char *digits = arena_printf(&pp->c->memory, "%" PRId64, pp_line_at(pp, pp->place));
    return pp_scan(&digits, false);
}

/* Reads what follows `defined`, which is not expanded, and gives 0 or 1. */
static pp_token read_defined(preprocessor *pp)
{
    bool bracketed = accept_parenthesis(pp);
    pp_token name = next_token(pp);
    if (name.kind != PP_NAME || (bracketed && !pp_is(next_token(pp), ")")))
        pp_error(pp, pp->place, "'defined' needs a macro's name");
    return (pp_token){pp_find_macro(pp, name) ? "1" : "0", 1, PP_NUMBER};
}

/* Adds `token` to `result`, or puts its replacement before the rest of the input. */
static void expand_token(preprocessor *pp, pp_token token, pp_tokens *result)
{
    pp_macro *macro = token.painted ? NULL : pp_find_macro(pp, token);
    if (pp->in_condition && pp_is(token, "defined")) {
        pp_add(pp, result, read_defined(pp));
    } else if (!macro || (macro->is_function && !accept_parenthesis(pp))) {
        pp_add(pp, result, token);
    } else if (macro->is_line) {
        pp_add(pp, result, line_number(pp));
    } else {
        argument_list arguments = {0};
        if (macro->is_function)
            arguments = read_arguments(pp, macro, token);
        pp_tokens replacement = substitute(pp, macro, arguments);
        if (replacement.count)
            replacement.items[0].spaced = token.spaced;
        macro->expanding = true;
        array_push_in(&pp->c->memory, &pp->contexts, (pp_context){replacement, 0, macro});
    }
}

pp_tokens pp_expand(preprocessor *pp, pp_tokens tokens)
{
    if (++pp->argument_depth > MAX_ARGUMENT_DEPTH)
        pp_fail(pp, SHOAL_ERROR_LIMIT, pp->place,
                "macro arguments are nested deeper than the limit of %d", MAX_ARGUMENT_DEPTH);
    pp_tokens result = {0};
    array_reserve_in(&pp->c->memory, &result, 1);
    array_push_in(&pp->c->memory, &pp->contexts, (pp_context){tokens});
    for (pp_token token; (token = next_token(pp)).kind != PP_END;)
        expand_token(pp, token, &result);
    pp->contexts.count--;
    pp->argument_depth--;
    return result;
}

pp_tokens pp_expand_use(preprocessor *pp, pp_token name)
{
    pp_tokens result = {0};
    expand_token(pp, name, &result);
    while (current_context(pp))
        expand_token(pp, next_token(pp), &result);
    return result;
}
