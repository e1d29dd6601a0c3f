/* Preloaded to imitate a file system without locks, hard links or directory fsync. */
#include <errno.h>
#include <sys/stat.h>

int flock(int descriptor, int operation) {
    errno = ENOLCK;
    return -1;
}

int linkat(int old_directory, const char *old_path, int new_directory, const char *new_path, int flags) {
    errno = EPERM;
    return -1;
}

int fsync(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && !S_ISDIR(status.st_mode))
        return 0;
    errno = EINVAL;
    return -1;
}
