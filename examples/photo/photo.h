#ifndef PHOTO_H
#define PHOTO_H

#include "example.h"

/* Hills in fog, for when no photograph is given. */
picture foggy_hills(uint32_t width);

/* Fails unless `after` is `before` with its brightness equalised. */
void check_equalised(picture before, picture after);

#endif
