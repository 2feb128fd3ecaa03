#include "roofline/analysis/caveats.h"

const struct roof_caveat_text roof_caveats[ROOF_CAVEATS] = {
    {ROOF_FLAG_FOOTPRINT, "Where no counter was read (flag `footprint`), DRAM bytes are the "
                          "distinct bytes touched. That is more than DRAM sees where L2 already "
                          "holds the data, and less where data is read again after leaving L2."},
    {ROOF_FLAG_TWIN_TIME,
     "Rows flagged `twin-time` ran only with counting added, so their time is somewhat too long."},
    {ROOF_FLAG_GUESSED, "roof does not know this product, so its compute roofs are a guess; `roof "
                        "peaks` measures them."},
    {"changed", "In rows flagged `changed`, launches took another time than those that were "
                "counted, so they may have done other work."},
    {"no-memory",
     "For rows flagged `no-memory`, too little memory was free for a replay or for the counters."},
};

unsigned roof_caveats_of(const struct roof_row *row)
{
    unsigned found = 0;
    for (int caveat = 0; *row->flags && caveat < ROOF_CAVEATS; caveat++)
        found |= (unsigned)roof_row_has_flag(row, roof_caveats[caveat].flag) << caveat;
    return found;
}

bool roof_bytes_differ_in_kind(const struct roof_row *a, const struct roof_row *b)
{
    return roof_known(a->bytes[ROOF_DRAM] + b->bytes[ROOF_DRAM]) &&
           roof_row_has_flag(a, ROOF_FLAG_FOOTPRINT) != roof_row_has_flag(b, ROOF_FLAG_FOOTPRINT);
}
