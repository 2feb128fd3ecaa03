#include "roofline/analysis/lead.h"

#include "roofline/analysis/order.h"
#include "roofline/read/sums.h"

int roof_lead_order(const void *left, const void *right)
{
    const struct roof_row *a = *(const struct roof_row *const *)left;
    const struct roof_row *b = *(const struct roof_row *const *)right;
    int order = roof_order_falling(roof_row_saving_ns(a), roof_row_saving_ns(b));
    order = order ? order : roof_order_falling(a->total_time_ns, b->total_time_ns);
    return order ? order : (a > b) - (a < b);
}

const struct roof_row *roof_lead_of(const struct roof_row *const *parts, size_t count)
{
    const struct roof_row *lead = parts[0];
    for (size_t i = 1; i < count; i++) {
        if (roof_lead_order(&parts[i], &lead) < 0)
            lead = parts[i];
    }
    return lead;
}
