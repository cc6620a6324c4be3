# Reports each #include that reaches into a layer which the including file may not use.
# Run it from the project's root, on C files and shaders.

BEGIN {
    count = split("base compile backend runtime algorithms", layers)
    for (i = 1; i <= count; i++)
        depth[layers[i]] = i
}

function refuse(why) {
    printf "%s:%d: error: %s: %s\n", FILENAME, FNR, included, why
    failed = 1
}

FILENAME !~ /^tests\// && /^[ \t]*#[ \t]*include[ \t]*["<]/ {
    included = $0
    sub(/^[^"<]*["<]/, "", included)
    sub(/[">].*/, "", included)
    split(FILENAME, from, "/")
    parts = split(included, to, "/")

    if (included ~ /(^|\/)\.\.\// && FILENAME ~ /\.[ch]$/)
        refuse("name a header by its path under src/, without \"..\"")
    else if (!(to[1] in depth))
        next
    else if (from[1] != "src")
        refuse("code outside src/ uses only the public headers")
    else if (depth[to[1]] > depth[from[2]])
        refuse(from[2] "/ may not use " to[1] "/, which is built on it")
    else if (to[1] == "backend" && parts > 2 && (from[2] != "backend" || from[3] != to[2]))
        refuse("a back end is reached only through backend/backend.h")
}

END {
    exit failed
}
