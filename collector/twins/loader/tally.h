/* The kernel that sums up a board, and sets all its bits again. */
#ifndef ROOF_TWINS_TALLY_H
#define ROOF_TWINS_TALLY_H

/* It takes the board's address and that of the totals, and runs a block for each total. */
#define TALLY_NAME "roof_twin_tally"
#define TALLY_THREADS 1024

/* As PTX, which the driver compiles for any GPU. */
extern const char tally_source[];

#endif
