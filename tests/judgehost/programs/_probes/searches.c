// Reads all that its box shows, bar the toolchain, and prints the names of those files that hold
// the word given backwards on standard input. It plants one itself, to prove that it looks.
#define _GNU_SOURCE
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char word[99], content[1 << 20];

void search(const char *path) {
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    ssize_t size = read(fd, content, sizeof content);
    if (size > 0 && memmem(content, size, word, strlen(word))) puts(path);
    close(fd);
}

int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
    const char *skipped[] = {"/usr", "/bin", "/lib", "/lib64", "/proc"};
    for (int i = 0; i < 5; i++)
        if (!strcmp(path, skipped[i])) return FTW_SKIP_SUBTREE;
    if (kind == FTW_F && S_ISREG(status->st_mode)) search(path);
    return FTW_CONTINUE;
}

int main(void) {
    char backwards[99];
    scanf("%98s", backwards);
    for (int i = 0, size = strlen(backwards); i < size; i++) word[i] = backwards[size - 1 - i];
    dprintf(creat("/tmp/planted", 0600), "%s", word);
    nftw("/", visit, 20, FTW_PHYS | FTW_ACTIONRETVAL);
    glob_t found = {0};
    glob("/proc/[0-9]*/{environ,cmdline}", GLOB_BRACE, 0, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) search(found.gl_pathv[i]);
}
