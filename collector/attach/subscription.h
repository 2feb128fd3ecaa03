/* roof's subscription to CUPTI: the callbacks for the program's driver calls, and the records. */
#ifndef ROOF_COLLECTOR_SUBSCRIPTION_H
#define ROOF_COLLECTOR_SUBSCRIPTION_H

#include <stdatomic.h>

#include "collector/base/libraries.h"

/* CUPTI serves one at a time. All zeros but for the two functions is a closed one. */
struct subscription {
    void (*on_first_launch)(void);
    void (*on_refusal)(void); /* of counters that are required */
    CUpti_SubscriberHandle handle;
    atomic_bool active, has_launched, dozing;
    atomic_uint closings;
};

/* False if CUPTI refuses, which leaves the call for failure_take(). Records may still be refused,
 * which is reported. After a close, what the program did in between counts as unknown. */
bool subscription_open(struct subscription *self);

/* Gives back the counters, ends the records and unsubscribes. False if the program's work does not
 * allow that now. */
bool subscription_close(struct subscription *self);

/* Gives back the counters, ends the records and stops following launches, if the program's work
 * allows that now. It still follows modules, graphs and memory, so that nothing else is unknown. */
void subscription_doze(struct subscription *self);
void subscription_wake(struct subscription *self);

/* For the end of a process: follows no further call, and leaves CUPTI alone. Calls that are under
 * way still finish. Returns false if it was not active. */
bool subscription_stop(struct subscription *self);

#endif
