/* Running a kernel whose tiles each need the combination of all before them. This is the host's
 * half of look_back.glsl. */
#ifndef SHOAL_ALGORITHMS_LOOK_BACK_H
#define SHOAL_ALGORITHMS_LOOK_BACK_H

#include "algorithms/common/tile.h"

/* The slot of the tiles' entries. The first two words there are the kernel's own. */
enum { LOOK_BACK_SLOT = 0 };

/* Part of the shader's ARGUMENTS. */
typedef struct look_back_arguments {
    uint32_t mode;
    uint32_t patience;
} look_back_arguments;

typedef struct look_back {
    look_back_arguments *arguments; /* Inside the pass's own. */
    bool wide;                      /* A state has two words. */
    bool in_place;                  /* A tile overwrites what it read. */
    bool primed;                    /* Set once every tile's entry is complete. */
} look_back;

/* Gives a pass from tile_pass() its entries. */
shoal_status look_back_begin(shoal_stream *stream, const look_back *chain, pass *work);

/* Records a dispatch that only prepares each tile, for a kernel that must see them all first. The
 * pass need not have its outputs yet. */
shoal_status look_back_prime(shoal_stream *stream, look_back *chain, const pass *work);

/* Records the pass, as one dispatch where the device allows. It may be called again with other
 * outputs, if the tiles and their states stay the same. */
shoal_status look_back_run(shoal_stream *stream, look_back *chain, pass *work);

#endif
