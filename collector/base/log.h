/*
 * Messages go to standard error in one write each, and never through the program's stdio. Control
 * characters and stray bytes in them are spelt out, so callers can pass names as they are.
 */
#ifndef ROOF_COLLECTOR_LOG_H
#define ROOF_COLLECTOR_LOG_H

#include <stdatomic.h>

/* One line, after "roof: ". */
void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same under ROOF_VERBOSE alone, with the time. */
void log_detail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Whole lines, without a prefix. */
void log_text(const char *text);

#define log_once(...)                                                                              \
    do {                                                                                           \
        static atomic_flag said = ATOMIC_FLAG_INIT;                                                \
        if (!atomic_flag_test_and_set(&said))                                                      \
            log_message(__VA_ARGS__);                                                              \
    } while (0)

#endif
