"""The system calls that a worker may make. Any other fails with EPERM."""

import contextlib
import errno
import fcntl
import os
import socket
import tempfile
import termios

_ALLOWED = """
read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate sendfile
stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getdents64 getcwd chdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
mmap munmap mremap mprotect madvise brk mbind get_mempolicy
rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom shutdown getsockname getsockopt
futex set_robust_list rseq membarrier sched_yield sched_getaffinity sched_getparam
sched_getscheduler sched_get_priority_max sched_get_priority_min getcpu
nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit
getpid getppid gettid getuid geteuid getgid getegid getrandom uname sysinfo exit exit_group
"""
_CLONE_THREAD = 0x10000
_SOCKET_TYPE_MASK = 0xF
# F_SETOWN and FIOSETOWN are left out, because they can aim a signal at another process.
_FCNTLS = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_GETLK")
_IOCTLS = ("FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD")


def compile_filter() -> bytes:
    """Compile the filter to BPF, so that a worker needs only one system call to apply it."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with contextlib.suppress(OSError):  # a tree of calls is quicker to apply. libseccomp 2.5 and on
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def rule(name: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        # A negative number is a call that this architecture or libseccomp does not have.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        rule(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate a file.
        rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for name in _FCNTLS:
        rule("fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, name)))
    for name in _IOCTLS:
        rule("ioctl", seccomp.Arg(1, seccomp.EQ, getattr(termios, name)))
    # A datagram pair could be used to send to any named socket.
    rule("socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE_MASK, socket.SOCK_STREAM))
    rule("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    rule("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # clone3 hides its flags from a filter; on ENOSYS, the C library falls back to clone.
    rule("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    # shutil.copy2 goes on only if it is told that files have no extended attributes.
    for name in ("listxattr", "llistxattr", "flistxattr"):
        rule(name, action=seccomp.ERRNO(errno.ENOTSUP))
    # These succeed without waiting for the disk, which no budget would count.
    for name in ("fsync", "fdatasync", "msync"):
        rule(name, action=seccomp.ERRNO(0))
    # HDF5 and SQLite lock what they open. No lock is really taken, since other workers share files.
    rule("flock", action=seccomp.ERRNO(0))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        rule("fcntl", seccomp.Arg(1, seccomp.EQ, command), action=seccomp.ERRNO(0))

    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
