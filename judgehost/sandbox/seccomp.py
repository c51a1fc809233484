"""The system calls that a program may make under bubblewrap and gVisor."""

import errno
import fcntl
import os
import socket
import termios

# Anything else fails with ENOSYS, on which libraries fall back, as from clone3 to clone.
# Left out on purpose:
#   file locks, inotify, keyrings    they outlast a run, or signal through a shared file
#   fadvise64                        it drops the toolchain and tests from the page cache
#   sched_setaffinity                a run stays on its core
#   sendmsg, io_uring, bpf, ptrace   no solution needs them, and kernel exploits often do
_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
    copy_file_range open openat creat close close_range dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat
    mknod mknodat chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat
    truncate ftruncate fallocate fsync fdatasync getxattr lgetxattr fgetxattr

    brk mmap munmap mremap mprotect madvise msync mincore membarrier memfd_create

    fork vfork execve execveat exit exit_group wait4 waitid kill tkill tgkill
    set_tid_address set_robust_list rseq arch_prctl futex sched_yield
    getpid getppid gettid getpgrp getpgid setpgid getsid setsid
    getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit setrlimit prlimit64 getrusage getpriority times sysinfo uname getcpu getrandom
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min

    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    rt_sigqueueinfo rt_tgsigqueueinfo sigaltstack restart_syscall pause

    time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm
    getitimer setitimer timer_create timer_settime timer_gettime timer_getoverrun timer_delete
    timerfd_create timerfd_settime timerfd_gettime

    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    eventfd eventfd2 sendto recvfrom shutdown getsockname getsockopt
"""
_FCNTL_COMMANDS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_GETPIPE_SZ,
)
# The rest of ioctl is the drivers of terminals and file systems.
_IOCTL_REQUESTS = (
    termios.TCGETS,
    termios.TIOCGWINSZ,
    termios.FIONREAD,
    termios.FIONBIO,
    termios.FIOCLEX,
    termios.FIONCLEX,
)
_PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_GET_NAME = 1, 15, 16
_CLONE_NAMESPACE_FLAGS = 0x7E020000
_CLONE_PARENT = 0x8000  # it would hand the launcher a child that it does not know to reap


def compile_filter() -> bytes:
    # Importing it loads libseccomp, which a host with isolate need not have.
    import pyseccomp
    from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    # A call through another architecture's table. The default would kill only its thread.
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    # As a search tree. The kernel tries every call on a new filter, which in a list is slow.
    rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)
    for name in _ALLOWED.split():
        rules.add_rule(ALLOW, name)
    for command in _FCNTL_COMMANDS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in _IOCTL_REQUESTS:
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    for option in (_PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_GET_NAME):
        rules.add_rule(ALLOW, "prctl", Arg(0, EQ, option))
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_NAMESPACE_FLAGS | _CLONE_PARENT, 0))
    # Mono aborts unless it can give its threads the policy that they already have.
    rules.add_rule(ALLOW, "sched_setscheduler", Arg(1, EQ, os.SCHED_OTHER))
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX))
    rules.add_rule(pyseccomp.ERRNO(errno.EAFNOSUPPORT), "socket")
    with os.fdopen(os.memfd_create("filter"), "w+b", buffering=0) as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
