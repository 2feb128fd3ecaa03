#ifndef ROOF_COLLECTOR_HOST_MEMORY_H
#define ROOF_COLLECTOR_HOST_MEMORY_H

/* The bytes that this process can still take, on the machine and in its container; 0 if unknown. */
double host_memory_available(void);

#endif
