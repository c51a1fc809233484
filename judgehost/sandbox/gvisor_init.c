// Process 1 inside gVisor. It says when the kernel has booted, so that booting is not charged to
// the program, and how the program ended, as runsc's own status confuses signals with exit codes.
//
// Usage: init UID FOLDER STACK_BYTES FILE_BYTES PROCESSES OPEN_FILES COMMAND...
// Standard input is a socket. It brings the seccomp filter and the program's three streams.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB (1ul << 20)
#define GVISOR_STACK (128 * MIB)

static int channel;
static int streams[3];
static struct sock_filter instructions[BPF_MAXINSNS];
static struct sock_fprog filter = {.filter = instructions};

static void require(int worked, const char *step) {
    if (worked) return;
    dprintf(channel, "%s: %s", step, strerror(errno));
    _exit(1);
}

static void receive(void) {
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof streams)];
    struct iovec data = {instructions, sizeof instructions};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = sizeof rights};
    ssize_t size = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
    struct cmsghdr *header = size > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    require(header && header->cmsg_len == CMSG_LEN(sizeof streams), "receiving the streams");
    memcpy(streams, CMSG_DATA(header), sizeof streams);
    filter.len = size / sizeof *instructions;
}

static void limit(int kind, const char *number) {
    rlim_t value = strtoull(number, NULL, 10);
    require(setrlimit(kind, &(struct rlimit){value, value}) == 0, "setrlimit");
}

// gVisor maps 128 MiB of stack at most, whatever the limit, and never grows it. So the program,
// stopped before its first instruction, is made to map the rest.
#ifdef __x86_64__
static int needs_more_stack(unsigned long bytes) { return bytes > GVISOR_STACK; }

static void await_trap(pid_t program) {
    int status;
    require(waitpid(program, &status, 0) == program && WIFSTOPPED(status), "tracing");
}

static unsigned long map_in(pid_t program, struct user_regs_struct call, unsigned long start,
                            unsigned long end, int flags) {
    call.orig_rax = -1;
    call.rax = SYS_mmap;
    call.rdi = start;
    call.rsi = end - start;
    call.rdx = PROT_READ | PROT_WRITE;
    call.r10 = MAP_PRIVATE | MAP_ANONYMOUS | flags;
    call.r8 = -1;
    call.r9 = 0;
    require(ptrace(PTRACE_SETREGS, program, 0, &call) == 0 &&
                ptrace(PTRACE_CONT, program, 0, 0) == 0, "calling mmap");
    await_trap(program);
    require(ptrace(PTRACE_GETREGS, program, 0, &call) == 0, "reading mmap's result");
    return call.rax;
}

// Returns 0 if something lies in the way, as it does in a few random layouts out of a thousand.
static int extend_stack(pid_t program, unsigned long bytes) {
    struct user_regs_struct saved;
    await_trap(program);
    require(ptrace(PTRACE_GETREGS, program, 0, &saved) == 0, "reading registers");
    long code = ptrace(PTRACE_PEEKTEXT, program, saved.rip, 0);
    require(ptrace(PTRACE_POKETEXT, program, saved.rip, 0xcc050fl) == 0, "poking");  // syscall; int3
    // Only MAP_FIXED fills the 1 MiB guard under the stack. The arguments, up to 2 MiB, lie above
    // the stack pointer, so the stack's lower end is known only that well.
    unsigned long top = saved.rsp & -4096ul, start = top - bytes, seam = top - GVISOR_STACK - MIB;
    if (start < seam && map_in(program, saved, start, seam, 0) != start) return 0;
    require(map_in(program, saved, seam, seam + 4 * MIB, MAP_FIXED) == seam, "mmap");
    require(ptrace(PTRACE_POKETEXT, program, saved.rip, code) == 0 &&
                ptrace(PTRACE_SETREGS, program, 0, &saved) == 0 &&
                ptrace(PTRACE_DETACH, program, 0, 0) == 0, "resuming");
    return 1;
}
#else
static int needs_more_stack(unsigned long bytes) { return 0; }
static int extend_stack(pid_t program, unsigned long bytes) { return 1; }
#endif

static void become(char **arguments) {
    uid_t user = strtoul(arguments[1], NULL, 10);
    require(setsid() >= 0 && chdir(arguments[2]) == 0, "entering the working folder");
    umask(022);
    for (int fd = 0; fd < 3; fd++) require(dup2(streams[fd], fd) == fd, "dup2");
    limit(RLIMIT_STACK, arguments[3]);
    limit(RLIMIT_FSIZE, arguments[4]);
    limit(RLIMIT_NPROC, arguments[5]);
    limit(RLIMIT_NOFILE, arguments[6]);
    limit(RLIMIT_CORE, "0");
    require(setresgid(user, user, user) == 0 && setresuid(user, user, user) == 0, "setresuid");
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no_new_privs");
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0, "seccomp");
    execv(arguments[7], arguments + 7);
    require(0, arguments[7]);
}

static pid_t start_program(char **arguments) {
    unsigned long stack_bytes = strtoul(arguments[3], NULL, 10);
    int traced = needs_more_stack(stack_bytes);
    for (int tries = 1;; tries++) {
        pid_t program = fork();
        require(program >= 0, "fork");
        if (program == 0) {
            require(!traced || ptrace(PTRACE_TRACEME, 0, 0, 0) == 0, "ptrace");
            become(arguments);
        }
        if (!traced || extend_stack(program, stack_bytes)) return program;
        // It has not run yet, so it can start again with another layout.
        require(tries < 100 && ptrace(PTRACE_KILL, program, 0, 0) == 0 &&
                    waitpid(program, NULL, 0) == program, "finding room for the stack");
    }
}

int main(int count, char **arguments) {
    channel = fcntl(0, F_DUPFD_CLOEXEC, 3);
    require(count > 7, "arguments");
    dprintf(channel, "ready");
    receive();
    pid_t program = start_program(arguments);
    for (int fd = 0; fd < 3; fd++) close(streams[fd]);
    int status;
    for (pid_t ended = 0; ended != program;) require((ended = wait(&status)) > 0, "wait");
    dprintf(channel, "%d", status);
    // Shutting down would be charged to the program. The keeper reads the cgroup, and then kills.
    pause();
}
