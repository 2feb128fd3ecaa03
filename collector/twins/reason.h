/* Why a kernel gets no twin, or a launch no count, in words for the user. */
#ifndef ROOF_TWINS_REASON_H
#define ROOF_TWINS_REASON_H

#include <stdbool.h>
#include <stdio.h>

struct why {
    char text[120];
};

/* Takes a format as printf does. It is always false, to be returned. */
#define REFUSE(why, ...) (snprintf((why)->text, sizeof((why)->text), __VA_ARGS__), false)

#define NO_MEMORY "there is too little memory"
#define AT_THE_LIMIT "twins have taken all the memory that they may"
#define UNLOADED "its module was unloaded"
#define IN_USE "other launches of twins are using the same memory"
#define DAMAGED "its cubin is damaged"

#endif
