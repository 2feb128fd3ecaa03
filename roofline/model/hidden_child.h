/* Runs a child process from inside someone else's program, which must not notice it. */
#ifndef ROOF_MODEL_HIDDEN_CHILD_H
#define ROOF_MODEL_HIDDEN_CHILD_H

struct roof_hidden_child {
    char *const *arguments, *const *environment; /* arguments[0] is a path */
    int seconds;                                 /* after which its process group is ended */
    char output[512];                            /* the start of its standard output */
};

/*
 * Waits for the child. Returns 0 however it ended, ETIMEDOUT, or the errno that kept it from
 * starting. The program gets no SIGCHLD, wait() finds nothing, and no fork handler runs. The child
 * inherits no descriptor or signal setting, and dumps no core. The caller must not be cancelled.
 */
int roof_hidden_child_run(struct roof_hidden_child *child);

#endif
