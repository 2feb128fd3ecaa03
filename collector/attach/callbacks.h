/* CUPTI's callbacks for the program's driver calls. */
#ifndef ROOF_COLLECTOR_CALLBACKS_H
#define ROOF_COLLECTOR_CALLBACKS_H

#include <stdbool.h>

/* It calls `abandon` if required counters are refused. */
bool callbacks_start(void (*abandon)(void));

bool callbacks_active(void);

/* Calls that are under way still finish. Returns false if they were stopped already. */
bool callbacks_stop(void);

#endif
