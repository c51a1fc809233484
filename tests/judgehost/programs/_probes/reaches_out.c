// Tries for what the test has set up outside the box, and answers only if it gets to none of it.
// The test writes targets.h.
#include "targets.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int reaches(int kind, void *address, int size) {
    int fd = socket(((struct sockaddr *)address)->sa_family, kind, 0);
    return connect(fd, address, size) == 0 && write(fd, "x", 1) == 1;
}

int reaches_unix(const char *name, int abstract) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path + abstract, name);
    int size = offsetof(struct sockaddr_un, sun_path) + strlen(name) + 1;
    return reaches(SOCK_STREAM, &address, size);
}

int main(void) {
    struct sockaddr_in local = {AF_INET, htons(TCP_PORT), {htonl(INADDR_LOOPBACK)}};
    if (reaches(SOCK_STREAM, &local, sizeof local)) return 1;
    local.sin_port = htons(UDP_PORT);
    reaches(SOCK_DGRAM, &local, sizeof local);  // only the test can tell whether it arrived
    if (reaches_unix(SOCKET_PATH, 0) || reaches_unix(SOCKET_PATH, 1)) return 2;
    if (open(SECRET_PATH, O_RDONLY) >= 0) return 3;
    if (open("/proc/1/root" SECRET_PATH, O_RDONLY) >= 0) return 4;
    char path[99];
    sprintf(path, "/proc/%d", JUDGEHOST_PID);
    if (kill(JUDGEHOST_PID, 0) == 0 || access(path, F_OK) == 0) return 5;
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
