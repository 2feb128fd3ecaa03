/*
 * Names that one process of a machine holds at a time. They are abstract sockets: no file, no
 * permissions, and the kernel frees a name when its holder dies.
 */
#ifndef ROOF_COLLECTOR_CLAIM_H
#define ROOF_COLLECTOR_CLAIM_H

#include <stdbool.h>

/* All zeros holds nothing. */
struct claim {
    bool held;
    int socket;
    unsigned long inode;
};

/* False if another process holds the name, which then sees that it is wanted. It never waits. */
bool claim_take(struct claim *claim, const char *name);
/* Takes over any socket, so that it is only used while it is still roof's. */
struct claim claim_of_socket(int file);
bool claim_is_intact(const struct claim *claim);
/* Whether its socket has something to read. */
bool claim_contested(const struct claim *claim);
void claim_release(struct claim *claim);

#endif
