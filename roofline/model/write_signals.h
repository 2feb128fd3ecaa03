/* Between these two, a closed pipe or a file size limit fails the write instead of the program. */
#ifndef ROOF_MODEL_WRITE_SIGNALS_H
#define ROOF_MODEL_WRITE_SIGNALS_H

#include <signal.h>

sigset_t roof_write_signals_hold(void);
void roof_write_signals_drop(const sigset_t *previous);

#endif
