/* Whoever binds an abstract socket makes the check, and then tells all that have connected. */
#include "roofline/bench/shared_check.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define RETRY_MICROSECONDS 10000

static void tell_waiters(int listener, const struct roof_twin_verdict *verdict)
{
    struct roof_twin_line line = roof_twin_verdict_line(verdict);
    fcntl(listener, F_SETFL, O_NONBLOCK);
    for (int waiter; (waiter = accept(listener, NULL, NULL)) >= 0; close(waiter))
        send(waiter, line.text, sizeof line.text, MSG_NOSIGNAL);
}

static bool is_same_user(int channel)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static bool hear(int channel, struct roof_twin_verdict *verdict)
{
    struct roof_twin_line line = {""};
    return recv(channel, line.text, sizeof line.text - 1, MSG_WAITALL) > 0 &&
           roof_twin_verdict_parse(line.text, verdict);
}

struct roof_twin_verdict roof_shared_check(const char *gpu_name, roof_twin_checker *check,
                                           const void *data)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "roof-" ROOF_VERSION "-twins-%u-%.64s",
             geteuid(), gpu_name);
    const struct sockaddr *address = (const struct sockaddr *)&name;
    for (;; usleep(RETRY_MICROSECONDS)) {
        struct roof_twin_verdict verdict;
        int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        bool taken = bind(channel, address, sizeof name) != 0 && errno == EADDRINUSE;
        bool connected = taken && connect(channel, address, sizeof name) == 0;
        bool checks_itself = !taken || (connected && !is_same_user(channel));
        if (checks_itself) {
            listen(channel, SOMAXCONN);
            verdict = roof_twin_verdict_load(gpu_name);
            if (verdict.outcome == ROOF_TWINS_UNKNOWN)
                verdict = check(data);
            tell_waiters(channel, &verdict);
        }
        bool done = checks_itself || (connected && hear(channel, &verdict));
        close(channel);
        if (done)
            return verdict;
    }
}
