// Answers only if every wall holds that submissions, compilers and validators have in common.
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>
int main(void) {
    if (getuid() == 0 || getgid() == 0 || getgroups(0, 0) > 0 || setuid(0) == 0) return 1;
    const char *hidden[] = {"/etc/passwd", "/root", "/home", "/var/log", "/run",
                            "/sys/fs/cgroup/cgroup.procs", "/sys/fs/cgroup/memory",
                            "/proc/1/root/home"};
    for (int i = 0; i < 8; i++)
        if (access(hidden[i], F_OK) == 0) return 10 + i;
    const char *read_only[] = {"/", "/usr", "/usr/bin/env", "/dev", "/etc"};
    for (int i = 0; i < 5; i++)
        if (access(read_only[i], W_OK) == 0) return 20 + i;
    if (unshare(CLONE_NEWUSER) == 0 || mount("", "/tmp", "tmpfs", 0, 0) == 0) return 2;
    for (int fd = 3; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) >= 0) return 3;
    int children = 0, child;
    while (children < 300 && (child = fork()) >= 0) {
        if (child == 0) return close(1), close(2), sleep(60);
        children++;
    }
    if (children < 100 || children > 128) return 4;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){2048, 2048}) == 0) return 5;
    int last = 0;
    for (int i = 0, fd; i < 2048 && (fd = dup(1)) >= 0; i++) last = fd;
    if (last != 1023) return 6;
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
