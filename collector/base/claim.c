#include "collector/base/claim.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "collector/base/map.h"

static unsigned long inode_of(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? status.st_ino : 0;
}

struct claim claim_of_socket(int file)
{
    return (struct claim){true, file, inode_of(file)};
}

bool claim_take(struct claim *claim, const char *name)
{
    if (claim->held)
        return true;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "roof-%016" PRIx64,
             hash_text(0, name));
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(file, (struct sockaddr *)&address, sizeof address) != 0 && errno == EADDRINUSE) {
        (void)connect(file, (struct sockaddr *)&address, sizeof address);
        close(file);
        return false;
    }
    listen(file, 1);
    *claim = claim_of_socket(file);
    return true;
}

/* A program may close descriptors that it never opened, and use their numbers again. */
bool claim_is_intact(const struct claim *claim)
{
    return claim->held && inode_of(claim->socket) == claim->inode;
}

bool claim_contested(const struct claim *claim)
{
    struct pollfd asked = {.fd = claim->socket, .events = POLLIN};
    return claim_is_intact(claim) && poll(&asked, 1, 0) > 0 && asked.revents & POLLIN;
}

void claim_release(struct claim *claim)
{
    if (claim_is_intact(claim))
        close(claim->socket);
    claim->held = false;
}
