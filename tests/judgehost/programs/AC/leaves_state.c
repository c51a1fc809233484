// Every creation is exclusive, so the second test fails if the first one's leavings remain.
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <stdio.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <unistd.h>
int existed(int result) { return result < 0 && errno == EEXIST; }
int main(void) {
    const char *paths[] = {"here", "/tmp/there", "/dev/shm/shared"};
    for (int i = 0; i < 3; i++)
        if (open(paths[i], O_CREAT | O_EXCL, 0600) < 0) return 1;
    int exclusive = IPC_CREAT | IPC_EXCL | 0600;
    if (existed(shmget(7, 4096, exclusive)) || existed(msgget(7, exclusive))) return 2;
    if (existed(semget(7, 1, exclusive))) return 3;
    if (existed(mq_open("/queue", O_CREAT | O_EXCL, 0600, 0))) return 4;
    if (getpid() > 9) return 5;
    if (fork() == 0) {
        setsid();
        sleep(60);
        return 0;
    }
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a + b);
}
