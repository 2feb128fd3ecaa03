/* What a twin counts. */
#ifndef ROOF_TWINS_KIND_H
#define ROOF_TWINS_KIND_H

enum twin_kind {
    TWIN_ARITHMETIC,
    TWIN_FOOTPRINT, /* It counts the arithmetic too, and is slower. */
    TWIN_CENSUS,    /* It counts instructions instead, whatever their guards. */
    TWIN_KINDS,
};

/* A census takes the counters of the first kinds of work. All but the first count whole warps. */
enum census {
    CENSUS_THREAD_INSTRUCTIONS,
    CENSUS_INSTRUCTIONS,
    CENSUS_LOCAL_ACCESSES,
    CENSUS_COUNTS,
};

#endif
