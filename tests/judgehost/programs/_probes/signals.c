// `signals send NUMBER` leaves a mark in every place that two runs might share, says so, and holds
// them until its input ends. `signals receive NUMBER` prints the places where it finds one.
// `signals both NUMBER` does the two in one run.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <mqueue.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define SHARED "/box/shared"
char name[40], in_tmp[60], in_shm[60];
struct sockaddr_un address = {AF_UNIX};
struct flock lock = {.l_type = F_RDLCK};
int number, watch;

void send_marks(void) {
    creat(in_tmp, 0666);
    creat(in_shm, 0666);
    shmget(number, 4096, IPC_CREAT | 0666);
    mq_open(name, O_CREAT, 0666, 0);
    bind(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&address, sizeof address);
    flock(open(SHARED, O_RDONLY), LOCK_SH);
    fcntl(open(SHARED, O_RDONLY), F_OFD_SETLK, &lock);
    syscall(SYS_add_key, "user", name, "x", 1, KEY_SPEC_USER_KEYRING);
}

void receive_marks(void) {
    if (access(in_tmp, F_OK) == 0) puts("tmp");
    if (access(in_shm, F_OK) == 0) puts("shm");
    if (shmget(number, 0, 0) >= 0) puts("ipc");
    if (mq_open(name, O_RDONLY) >= 0) puts("queue");
    if (connect(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&address, sizeof address) == 0)
        puts("socket");
    if (flock(open(SHARED, O_RDONLY), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) puts("flock");
    lock.l_type = F_WRLCK;
    if (fcntl(open(SHARED, O_RDONLY), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
        puts("lock");
    if (syscall(SYS_request_key, "user", name, 0, 0) >= 0) puts("keyring");
}

int main(int count, char **arguments) {
    number = atoi(arguments[2]);
    sprintf(name, "/juryroom-test-%d", number);
    sprintf(in_tmp, "/tmp%s", name);
    sprintf(in_shm, "/dev/shm%s", name);
    strcpy(address.sun_path + 1, name);
    if (strcmp(arguments[1], "receive")) send_marks();
    if (strcmp(arguments[1], "send")) return receive_marks(), 0;
    // The receiver opens the shared file, which a watch would notice.
    watch = inotify_init1(IN_NONBLOCK);
    inotify_add_watch(watch, SHARED, IN_OPEN);
    dprintf(1, "sent\n");
    getchar();
    char event[4096];
    if (read(watch, event, sizeof event) > 0) puts("inotify");
}
