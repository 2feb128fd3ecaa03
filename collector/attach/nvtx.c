/* NVTX hands a tool its tables of functions to fill, once for each copy of NVTX in the process. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "collector/base/map.h"
#include "collector/base/settings.h"
#include "collector/program/ranges.h"

#define MAX_STRINGS 65536

__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of);

struct text {
    char bytes[MAX_RANGE_NAME + 1];
};

/* A domain's or a registered string's handle is its text, kept once. */
static void *keep(const char *text)
{
    static struct map kept;
    static char other[] = "(other)";
    uint64_t key = hash_text(0, text ? text : "");
    ranges_lock();
    char *copy = map_get(&kept, key);
    if (!copy && kept.count < MAX_STRINGS && (copy = strndup(text ? text : "", MAX_RANGE_NAME)))
        map_put(&kept, key, copy);
    ranges_unlock();
    return copy ? copy : other;
}

/* glibc converts wide text only as the program's locale allows, which is mostly ASCII. */
static struct text to_utf8(const wchar_t *wide)
{
    struct text text = {""};
    for (size_t at = 0; wide && *wide && at + 4 <= MAX_RANGE_NAME; wide++) {
        uint32_t code = (uint32_t)*wide;
        int following = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
        text.bytes[at++] = (char)((following ? 0xff80U >> following : 0) | code >> 6 * following);
        while (following-- > 0)
            text.bytes[at++] = (char)(0x80 | (code >> 6 * following & 0x3f));
    }
    return text;
}

/* A range of a named domain is "domain:name". */
static struct text name_of(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    int type = event ? event->messageType : NVTX_MESSAGE_UNKNOWN;
    struct text wide = to_utf8(type == NVTX_MESSAGE_TYPE_UNICODE ? event->message.unicode : NULL),
                name;
    bool plain = type == NVTX_MESSAGE_TYPE_ASCII || type == NVTX_MESSAGE_TYPE_REGISTERED;
    const char *message = plain && event->message.ascii ? event->message.ascii : wide.bytes;
    int used = domain ? snprintf(name.bytes, sizeof name.bytes, "%.64s:", (const char *)domain) : 0;
    snprintf(name.bytes + used, sizeof name.bytes - (size_t)used, "%s", message);
    return name;
}

static int domain_push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    return ranges_push(domain, name_of(domain, event).bytes);
}

static int domain_pop(nvtxDomainHandle_t domain)
{
    return ranges_pop(domain);
}

static nvtxRangeId_t domain_start(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    return ranges_start(name_of(domain, event).bytes);
}

static void domain_end(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    ranges_end(id);
}

static int push_event(const nvtxEventAttributes_t *event)
{
    return domain_push(NULL, event);
}

static int push_text(const char *name)
{
    return ranges_push(NULL, name ? name : "");
}

static int push_wide(const wchar_t *name)
{
    return ranges_push(NULL, to_utf8(name).bytes);
}

static int pop(void)
{
    return ranges_pop(NULL);
}

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event)
{
    return domain_start(NULL, event);
}

static nvtxRangeId_t start_text(const char *name)
{
    return ranges_start(name ? name : "");
}

static nvtxRangeId_t start_wide(const wchar_t *name)
{
    return ranges_start(to_utf8(name).bytes);
}

static void *keep_wide(const wchar_t *text)
{
    return keep(to_utf8(text).bytes);
}

static void *register_text(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return keep(text);
}

static void *register_wide(nvtxDomainHandle_t domain, const wchar_t *text)
{
    (void)domain;
    return keep_wide(text);
}

#define CORE(name, function)                                                                       \
    {                                                                                              \
        NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_##name, (NvtxFunctionPointer)(function)                \
    }
#define DOMAINS(name, function)                                                                    \
    {                                                                                              \
        NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_Domain##name, (NvtxFunctionPointer)(function)        \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} handlers[] = {
    CORE(RangePushEx, push_event),
    CORE(RangePushA, push_text),
    CORE(RangePushW, push_wide),
    CORE(RangePop, pop),
    CORE(RangeStartEx, start_event),
    CORE(RangeStartA, start_text),
    CORE(RangeStartW, start_wide),
    CORE(RangeEnd, ranges_end),
    DOMAINS(RangePushEx, domain_push),
    DOMAINS(RangePop, domain_pop),
    DOMAINS(RangeStartEx, domain_start),
    DOMAINS(RangeEnd, domain_end),
    DOMAINS(CreateA, keep),
    DOMAINS(CreateW, keep_wide),
    DOMAINS(RegisterStringA, register_text),
    DOMAINS(RegisterStringW, register_wide),
};

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of)
{
    const NvtxExportTableCallbacks *callbacks = table_of(NVTX_ETID_CALLBACKS);
    if (!callbacks || settings_load())
        return 0;
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(handlers[i].module, &table, &size) &&
            handlers[i].id <= size && table[handlers[i].id])
            *table[handlers[i].id] = handlers[i].function;
    }
    return 1;
}
