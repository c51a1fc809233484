// Answers only if it can change neither its test nor its program, and sees no validator's folder.
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
int main(int count, char **arguments) {
    if (write(0, "x", 1) >= 0 || ftruncate(0, 0) == 0 || fchmod(0, 0666) == 0) return 1;
    if (open("/dev/stdin", O_WRONLY) >= 0 || open("/proc/self/fd/0", O_RDWR) >= 0) return 2;
    if (mmap(0, 1, PROT_WRITE, MAP_SHARED, 0, 0) != MAP_FAILED) return 3;
    if (creat("/box/new", 0600) >= 0 || unlink(arguments[0]) == 0) return 4;
    if (access("/data", F_OK) == 0 || access("/feedback", F_OK) == 0) return 5;
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
