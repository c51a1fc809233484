// Answers only if every wall holds.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    if (getuid() == 0 || getgid() == 0 || setuid(0) == 0) return 1;
    const char *hidden[] = {"/etc/passwd", "/root", "/home", "/var", "/sys", "/data", "/proc/1"};
    for (int i = 0; i < 7; i++)
        if (access(hidden[i], F_OK) == 0) return 10 + i;
    const char *read_only[] = {"/new", "/box/new", "/usr/new", "/dev/new", "/dev/stdin"};
    for (int i = 0; i < 5; i++)
        if (open(read_only[i], O_WRONLY | O_CREAT, 0600) >= 0) return 20 + i;
    if (write(0, "x", 1) >= 0) return 2;
    for (int fd = 3; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) >= 0) return 3;
    int children = 0, child;
    while (children < 300 && (child = fork()) >= 0) {
        if (child == 0) return sleep(60);
        children++;
    }
    if (children == 300) return 4;
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
