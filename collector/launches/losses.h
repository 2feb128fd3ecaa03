/* Activity records that CUPTI owed and did not give. It owns up only to some. */
#ifndef ROOF_COLLECTOR_LOSSES_H
#define ROOF_COLLECTOR_LOSSES_H

#include <stdint.h>

/* A graph with kernels was launched. */
void losses_note_graph_launch(void);
/* For each record of a node, under the collector's lock. */
void losses_note_graph_record(uint32_t correlation);

void losses_note_record_without_times(void);
/* From here on such a record is no loss, but that of a kernel which outlasts the program. */
void losses_note_ending(void);

/* Says what is missing, if anything is. */
void losses_report(void);
/* The same while the program runs, for a server that never ends. It repeats itself seldom. */
void losses_tend(void);

#endif
