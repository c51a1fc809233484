/* Runs first in an isolate box, keeps the run on its core, and executes the command.
 *
 *     confine CHANNEL CORE TYPE CONFIG COMMAND...      (-1 for no core, or for no counter's type)
 *
 * isolate lets a program choose its own processors. A filter against that cannot be inherited
 * through isolate without root, and neither can a counter, since isolate is setuid.
 *
 * It may be started ahead of time, and so waits on the socket CHANNEL for its standard streams.
 * It answers "+" and the seconds that it waited, with the counter if it got one.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if defined __x86_64__
#define NATIVE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define NATIVE AUDIT_ARCH_AARCH64
#elif defined __riscv && __riscv_xlen == 64
#define NATIVE AUDIT_ARCH_RISCV64
#else
#error "this architecture is not supported"
#endif

#define FIRST_X32_CALL 0x40000000

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS)
#define IF(test, value) BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1)
#define REFUSE_CALL(name) IF(BPF_JEQ, SYS_##name), REFUSE
#define UNLESS(test, value) BPF_JUMP(BPF_JMP | test | BPF_K, value, 1, 0)
#define REFUSE_CALL_WITH(name, index, value)                                            \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 4), LOAD(args[index]), IF(BPF_JEQ, value), \
    REFUSE, LOAD(nr)

static struct sock_filter rules[] = {
    LOAD(arch),
    UNLESS(BPF_JEQ, NATIVE), REFUSE, /* the 32-bit calls have other numbers */
    LOAD(nr),
    IF(BPF_JGE, FIRST_X32_CALL), REFUSE,
    REFUSE_CALL(sched_setaffinity),
    REFUSE_CALL(io_uring_setup), /* its threads choose their own processors */
    REFUSE_CALL(perf_event_open),
    /* Keys outlive a run. With locks and watches, boxes could signal through a shared file. */
    REFUSE_CALL(add_key), REFUSE_CALL(request_key), REFUSE_CALL(keyctl),
    REFUSE_CALL(flock), REFUSE_CALL(inotify_init1), REFUSE_CALL(fanotify_init),
#ifdef SYS_inotify_init
    REFUSE_CALL(inotify_init),
#endif
    REFUSE_CALL_WITH(fcntl, 1, F_SETLK), REFUSE_CALL_WITH(fcntl, 1, F_SETLKW),
    REFUSE_CALL_WITH(fcntl, 1, F_OFD_SETLK), REFUSE_CALL_WITH(fcntl, 1, F_OFD_SETLKW),
    REFUSE_CALL_WITH(fcntl, 1, F_SETLEASE), REFUSE_CALL_WITH(fcntl, 1, F_NOTIFY),
    REFUSE_CALL_WITH(socket, 0, AF_VSOCK), /* a network namespace does not hold these */
    REFUSE_CALL_WITH(prctl, 0, PR_TASK_PERF_EVENTS_DISABLE),
    ALLOW,
};

static int move_to(int core) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    return sched_setaffinity(0, sizeof only, &only);
}

/* The same counter as that of counters.py. */
static int open_counter(int type, int config) {
    struct perf_event_attr counted = {
        .type = type,
        .size = sizeof counted,
        .config = config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .enable_on_exec = 1,
    };
    return syscall(SYS_perf_event_open, &counted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static int take_streams(int channel) {
    int streams[3];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof streams)];
    struct msghdr message = {
        .msg_iov = &(struct iovec){&(char){0}, 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) <= 0) return -1;
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header || header->cmsg_len != CMSG_LEN(sizeof streams)) return -1;
    memcpy(streams, CMSG_DATA(header), sizeof streams);
    for (int fd = 0; fd < 3; fd++)
        if (dup2(streams[fd], fd) < 0) return -1;
    return 0;
}

static int report(int channel, double waited_s, int counter) {
    struct iovec parts[] = {{"+", 1}, {&waited_s, sizeof waited_s}};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof counter)] = {0};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    if (counter >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        header->cmsg_len = CMSG_LEN(sizeof counter);
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(header), &counter, sizeof counter);
    }
    return sendmsg(channel, &message, 0);
}

/* isolate passes on all that it has, with its report and its lock. */
static int close_on_exec(void) {
#ifdef CLOSE_RANGE_CLOEXEC
    if (close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) == 0) return 0;
#endif
    DIR *open_files = opendir("/proc/self/fd"); /* before Linux 5.11 */
    if (!open_files) return -1;
    for (struct dirent *entry; (entry = readdir(open_files));)
        if (atoi(entry->d_name) > 2) fcntl(atoi(entry->d_name), F_SETFD, FD_CLOEXEC);
    return 0;
}

static int fail(int channel) {
    dprintf(channel, "%m");
    return 1;
}

int main(int argc, char **argv) {
    if (argc < 6) return 1;
    int channel = atoi(argv[1]), core = atoi(argv[2]), type = atoi(argv[3]);
    int counter = type < 0 ? -1 : open_counter(type, atoi(argv[4]));
    char **command = argv + 5;
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if ((core >= 0 && move_to(core) < 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) < 0 || close_on_exec() < 0)
        return fail(channel);
    double ready_at = now_s();
    if (take_streams(channel) < 0 || report(channel, now_s() - ready_at, counter) < 0)
        return fail(channel);
    execv(command[0], command);
    perror(command[0]);
    return 127;
}
