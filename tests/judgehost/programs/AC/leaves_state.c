// Every creation is exclusive, so the second test fails if the first one's leavings remain.
#include <fcntl.h>
#include <stdio.h>
#include <sys/shm.h>
#include <errno.h>
#include <unistd.h>
int main(void) {
    const char *paths[] = {"here", "/tmp/there", "/dev/shm/shared"};
    for (int i = 0; i < 3; i++)
        if (open(paths[i], O_CREAT | O_EXCL, 0600) < 0) return 1;
    if (shmget(7, 4096, IPC_CREAT | IPC_EXCL | 0600) < 0 && errno == EEXIST) return 2;
    if (getpid() != 2) return 3;
    if (fork() == 0) {
        setsid();
        sleep(60);
        return 0;
    }
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
