/* Runs first in a box whose program needs files: it carries them in, and what is wanted out.
 *
 *     porter [OPTION]... -- COMMAND...
 *
 *     link FROM TO, copy FROM TO   places a file; link-all FROM places a folder's entries
 *     unpack ARCHIVE               fills /feedback from an earlier report
 *     stdin PATH, stdout PATH      opens a stream of the program's
 *     deliver PATH                 afterwards prints that file; the program's output joins its errors
 *     keep FD                      keeps that stream of the program's for the report
 *     report                       afterwards prints the kept streams and /feedback on stderr
 *
 * Its stderr starts with "+" once all is in place. Without `report` it ends with a receipt: whether
 * the file was delivered, and the bytes in other files. It ends as the program did. It has no more
 * rights than the program, so all that follows the "+" is as little to be trusted.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FEEDBACK "/feedback"

static long long folder_bytes;

static void require(int worked, const char *what) {
    if (worked) return;
    perror(what);
    _exit(1);
}

static int pour(int from, int to, long long left) {
    static char block[1 << 16];
    while (left > 0) {
        ssize_t size = read(from, block, left < (long long)sizeof block ? left : sizeof block);
        if (size <= 0) return size == 0;
        left -= size;
        for (ssize_t done = 0, written; done < size; done += written)
            if ((written = write(to, block + done, size - done)) < 0) return 0;
    }
    return 1;
}

/* A folder on the way may be a link to a read-only one, which then gives way. */
static void clear_place(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        unlink(path);
        mkdir(path, 0755);
    }
    unlink(path);
}

static void place_link(const char *from, char *to) {
    clear_place(to);
    require(symlink(from, to) == 0, to);
}

static void place_copy(int from, char *to, long long size) {
    clear_place(to);
    int file = open(to, O_WRONLY | O_CREAT | O_EXCL, 0755);
    require(from >= 0 && file >= 0 && pour(from, file, size), to);
    close(file);
}

static void link_all(const char *from) {
    char path[PATH_MAX];
    DIR *folder = opendir(from);
    require(folder != NULL, from);
    for (struct dirent *entry; (entry = readdir(folder));) {
        snprintf(path, sizeof path, "%s/%s", from, entry->d_name);
        if (entry->d_name[0] != '.') place_link(path, entry->d_name);
    }
    closedir(folder);
}

/* An entry of a report: two sizes in 16 hexadecimal digits each, the name, and the content. */
static void pack(const char *name, int file) {
    struct stat status;
    if (fstat(file, &status) < 0 || !S_ISREG(status.st_mode)) return;
    dprintf(2, "%016zx%016llx%s", strlen(name), (long long)status.st_size, name);
    lseek(file, 0, SEEK_SET);
    pour(file, 2, status.st_size);
}

static void unpack(const char *archive) {
    char sizes[33] = "", path[PATH_MAX];
    unsigned long long length, size;
    int file = open(archive, O_RDONLY);
    require(file >= 0, archive);
    while (read(file, sizes, 32) == 32) {
        require(sscanf(sizes, "%16llx%16llx", &length, &size) == 2 && length < PATH_MAX, archive);
        require(read(file, path, length) == (ssize_t)length, archive);
        path[length] = 0;
        place_copy(file, path, size);
    }
    close(file);
}

static int pack_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    int file = kind == FTW_F ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    if (file >= 0) pack(path, file), close(file);
    return 0;
}

static int measure_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    if (kind == FTW_F) folder_bytes += status->st_size;
    return 0;
}

static long long measure_folder(void) {
    folder_bytes = 0;
    nftw(".", measure_entry, 16, FTW_PHYS);
    return folder_bytes;
}

static int deliver(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0 || fstat(file, &status) < 0 || !S_ISREG(status.st_mode)) return 0;
    unlink(path); /* it is counted as it arrives */
    return pour(file, 1, status.st_size);
}

static void redirect(const char *path, int flags, int stream) {
    if (!path) return;
    int file = open(path, flags | O_CLOEXEC);
    require(file >= 0 && dup2(file, stream) == stream, path);
}

static int end_as(int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

int main(int count, char **words) {
    char *input = NULL, *output = NULL, *delivered = NULL;
    int kept[3] = {-1, -1, -1}, reports = 0;
    for (words++; *words && strcmp(*words, "--"); words++) {
        char *option = *words;
        if (!strcmp(option, "report")) { reports = 1; continue; }
        char *first = *++words;
        if (!strcmp(option, "link")) place_link(first, *++words);
        else if (!strcmp(option, "link-all")) link_all(first);
        else if (!strcmp(option, "unpack")) unpack(first);
        else if (!strcmp(option, "stdin")) input = first;
        else if (!strcmp(option, "stdout")) output = first;
        else if (!strcmp(option, "deliver")) unlink(delivered = first);
        else if (!strcmp(option, "keep"))
            require((kept[atoi(first)] = memfd_create("stream", MFD_CLOEXEC)) >= 0, "memfd");
        else {
            int from = open(first, O_RDONLY);
            place_copy(from, *++words, LLONG_MAX);
            close(from);
        }
    }
    long long given_bytes = measure_folder();
    signal(SIGPIPE, SIG_IGN); /* inherited: a peer that has left must not kill the program */
    require(write(2, "+", 1) == 1, "stderr");
    pid_t program = fork();
    require(program >= 0, "fork");
    if (program == 0) {
        setpgid(0, 0);
        redirect(input, O_RDONLY, 0);
        redirect(output, O_WRONLY, 1);
        if (delivered) dup2(2, 1);
        for (int stream = 1; stream < 3; stream++)
            if (kept[stream] >= 0) dup2(kept[stream], stream);
        execvp(words[1], words + 1); /* which also runs a script that has no #! line */
        perror(words[1]);
        _exit(127);
    }
    int status;
    while (waitpid(program, &status, 0) < 0) require(errno == EINTR, "wait");
    kill(-program, SIGKILL);
    if (reports) {
        pack("stdout", kept[1]);
        pack("stderr", kept[2]);
        nftw(FEEDBACK, pack_entry, 16, FTW_PHYS);
    } else {
        int is_delivered = delivered && deliver(delivered);
        long long written = measure_folder() - given_bytes;
        dprintf(2, "\1receipt%d%016llx", is_delivered, written > 0 ? written : 0);
    }
    return end_as(status);
}
