// To be preloaded. As on macOS, `poll` calls /dev/tty invalid at once.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

int poll(struct pollfd *fds, nfds_t count, int timeout) {
    int refused = 0;
    for (nfds_t at = 0; at < count; at++) {
        struct stat found;
        int is_it = fstat(fds[at].fd, &found) == 0 && found.st_rdev == makedev(5, 0);
        fds[at].revents = is_it ? POLLNVAL : 0;
        refused += is_it;
    }
    int (*real)(struct pollfd *, nfds_t, int) = dlsym(RTLD_NEXT, "poll");
    return refused ? refused : real(fds, count, timeout);
}
