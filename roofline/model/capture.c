#include "roofline/model/capture.h"

#include <stdio.h>
#include <unistd.h>

struct sockaddr_un roof_capture_address(pid_t pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "roof-standby-%ld", (long)pid);
    return address;
}

bool roof_capture_is_own(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}
