/* Finding a kernel's parameters by name. */
#include "compile/names.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>

typedef struct word {
    const char *start;
    size_t length;
} word;

static word word_at(const char *start)
{
    size_t length = 0;
    while (start[length] && start[length] != '.' && start[length] != '[')
        length++;
    return (word){start, length};
}

static bool word_is(word name, const char *string)
{
    return name.length && name.start[0] == string[0] &&
           strncmp(name.start, string, name.length) == 0 && string[name.length] == '\0';
}

static uint64_t member_count(const shoal_layout *layout)
{
    return layout && layout->kind == SHOAL_LAYOUT_STRUCT ? layout->length : 0;
}

static bool is_location(word name, const shoal_layout *member)
{
    char *end;
    return member->has_location && isdigit((unsigned char)*name.start) &&
           strtoull(name.start, &end, 10) == member->location && end == name.start + name.length;
}

static const shoal_layout *member_named(const shoal_layout *layout, word name)
{
    for (uint64_t i = 0; i < member_count(layout); i++)
        if (word_is(name, layout->children[i].name) || is_location(name, &layout->children[i]))
            return &layout->children[i];
    return NULL;
}

const char *binding_name(const shoal_binding *binding)
{
    return *binding->name ? binding->name : binding->block_name;
}

const char *binding_name_in_code(const shoal_binding *binding)
{
    return !*binding->name && member_count(binding->layout) == 1 ? binding->layout->children->name
                                                                 : binding_name(binding);
}

typedef enum match { NO_MATCH, HIDDEN_MATCH, VISIBLE_MATCH } match;

/* `member` is left NULL where the word names the binding itself. */
static match match_binding(const shoal_binding *binding, word name, const shoal_layout **member)
{
    *member = NULL;
    if (word_is(name, binding->name))
        return VISIBLE_MATCH;
    if (!binding->array_length)
        *member = member_named(binding->layout, name);
    if (*member)
        return *binding->name ? HIDDEN_MATCH : VISIBLE_MATCH;
    return word_is(name, binding->block_name) ? HIDDEN_MATCH : NO_MATCH;
}

static void list_choice(text *choices, const char *owner, const char *member)
{
    if (*owner || *member)
        text_printf(choices, "%s'%s%s%s'", choices->count ? ", " : "", owner,
                    *owner && *member ? "." : "", member);
}

/* Lists the names that match as `best` does, or with no match all that there are. */
static shoal_status fail_with_choices(const shoal_reflection *reflection, word name, match best)
{
    text choices = {0};
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        const shoal_layout *member;
        if (match_binding(binding, name, &member) != best)
            continue;
        list_choice(&choices, binding_name(binding), member ? member->name : "");
        for (uint64_t j = 0; best == NO_MATCH && j < member_count(binding->layout); j++)
            list_choice(&choices, binding->name, binding->layout->children[j].name);
    }
    error_set(best == NO_MATCH ? "no parameter is named '%.*s'; the kernel has %s"
                               : "'%.*s' is ambiguous; choose from %s",
              (int)name.length, name.start, choices.count ? text_string(&choices) : "no names");
    text_free(&choices);
    return SHOAL_ERROR_INVALID;
}

static void enter_member(shoal_parameter *found, const shoal_layout *member)
{
    found->whole = found->layout == found->binding->layout && found->layout->length == 1;
    found->offset += member->offset;
    found->layout = member;
}

static shoal_status parse_index(const char *name, const char **cursor, uint64_t length,
                                uint64_t *index)
{
    const char *digits = *cursor + 1;
    char *end = NULL;
    if (**cursor == '[' && isdigit((unsigned char)*digits))
        *index = strtoull(digits, &end, 10);
    if (!end || *end != ']')
        return fail(SHOAL_ERROR_INVALID, "'%.*s' is an array: name an element, as in '%.*s[0]'",
                    (int)(*cursor - name), name, (int)(*cursor - name), name);
    if (*index >= length)
        return fail(SHOAL_ERROR_RANGE, "'%s' is past the end of an array of %" PRIu64, name,
                    length);
    *cursor = end + 1;
    return SHOAL_OK;
}

static shoal_status follow_path(const char *name, const char *cursor, shoal_parameter *found)
{
    uint64_t index;
    if (found->binding->array_length) {
        TRY(parse_index(name, &cursor, found->binding->array_length, &index));
        found->element = (uint32_t)index;
    }
    while (*cursor) {
        const shoal_layout *layout = found->layout;
        if (layout && layout->kind == SHOAL_LAYOUT_ARRAY && layout->length) {
            TRY(parse_index(name, &cursor, layout->length, &index));
            found->offset += index * layout->stride;
            found->layout = layout->children;
            found->whole = false;
            continue;
        }
        if (layout && layout->kind == SHOAL_LAYOUT_ARRAY)
            return fail(SHOAL_ERROR_INVALID,
                        "'%.*s' is an array of no fixed length, so it can only be named whole",
                        (int)(cursor - name), name);
        word next = word_at(cursor + 1);
        const shoal_layout *member = *cursor == '.' ? member_named(layout, next) : NULL;
        if (!member)
            return fail(SHOAL_ERROR_INVALID, "'%.*s' has no part '%s'", (int)(cursor - name), name,
                        cursor);
        enter_member(found, member);
        cursor = next.start + next.length;
    }
    return SHOAL_OK;
}

shoal_status shoal_reflection_find(const shoal_reflection *reflection, const char *name,
                                   shoal_parameter *parameter)
{
    REQUIRE(reflection);
    REQUIRE(name);
    REQUIRE(parameter);
    word head = word_at(name);
    shoal_parameter found = {0};
    match best = NO_MATCH;
    bool tied = false;
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        const shoal_layout *member;
        match quality = match_binding(binding, head, &member);
        tied = quality == best || (tied && quality < best);
        if (quality > best) {
            best = quality;
            found = (shoal_parameter){.binding = binding, .layout = binding->layout, .whole = true};
            if (member)
                enter_member(&found, member);
        }
    }
    if (best == NO_MATCH || tied)
        return fail_with_choices(reflection, head, best);
    TRY(follow_path(name, name + head.length, &found));
    *parameter = found;
    return SHOAL_OK;
}
