/* Block comments, which the preprocessor and the WGSL lexer must end at the same place. */
#ifndef SHOAL_COMPILE_COMMENT_H
#define SHOAL_COMPILE_COMMENT_H

#include <stdbool.h>
#include <string.h>

/* The end of the block comment that starts at `at` in null-terminated text, or NULL if it is never
 * closed. WGSL's nest. */
static inline const char *block_comment_end(const char *at, bool nested)
{
    size_t depth = 1;
    for (at += 2; depth;) {
        at += strcspn(at, "*/");
        if (!*at)
            return NULL;
        bool opens = nested && at[0] == '/' && at[1] == '*';
        bool closes = at[0] == '*' && at[1] == '/';
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    }
    return at;
}

#endif
