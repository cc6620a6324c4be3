/* A doubly linked list whose links lie inside its items. A zeroed one is empty and ready. */
#ifndef SHOAL_BASE_LIST_H
#define SHOAL_BASE_LIST_H

#include "base/util.h"

typedef struct list_link {
    struct list_link *previous;
    struct list_link *next;
} list_link;

typedef struct list {
    list_link *first;
    list_link *last;
} list;

/* Puts `link` after `previous`, or first if that is NULL. */
static inline void list_insert(list *items, list_link *previous, list_link *link)
{
    list_link **before = previous ? &previous->next : &items->first;
    *link = (list_link){previous, *before};
    *(link->next ? &link->next->previous : &items->last) = link;
    *before = link;
}

static inline void list_append(list *items, list_link *link)
{
    list_insert(items, items->last, link);
}

static inline void list_remove(list *items, list_link *link)
{
    *(link->previous ? &link->previous->next : &items->first) = link->next;
    *(link->next ? &link->next->previous : &items->last) = link->previous;
}

static inline void *list_item_at(list_link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* The item that holds `link` as its `member`, or NULL if `link` is. */
#define list_item(link, type, member) ((type *)list_item_at(link, offsetof(type, member)))

/* Declares `item` as a pointer to each item in turn. The body must not remove it. */
#define list_for_each(item, items, type, member)                          \
    for (type * (item) = list_item((items)->first, type, member); (item); \
         (item) = list_item((item)->member.next, type, member))

#endif
