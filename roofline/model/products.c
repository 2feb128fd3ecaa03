#include "roofline/model/products.h"

#include <ctype.h>
#include <string.h>

/* The first that matches counts. A generation's last entry also stands in for unknown names. */
static const struct roof_product products[] = {
    {"V100*|GV100|TITAN V", 70, 128, {64, 128, 256, 0, 0, 1024, 0, 0, 0, 0}, 0},
    {"Xavier", 72, 128, {4, 128, 256, 0, 0, 1024, 0, 0, 0, 2048}, 0},

    {"GeForce RTX", 75, 64, {4, 128, 256, 0, 0, 512, 0, 0, 0, 2048}, ROOF_SLOW_FP32_SUMS},
    {"RTX*|Tesla|T4|T4G|GRID", 75, 64, {4, 128, 256, 0, 0, 1024, 0, 0, 0, 2048}, 0},
    {"T400|T500|T550|T600|T1000|T1200|T2000", 75, 64, {4, 128, 256}, 0},
    {"GTX|MX*", 75, 64, {4, 128, 256}, 0},

    {"A100*|A800*|A30", 80, 128, {64, 128, 512, 128, 1024, 2048, 2048, 0, 0, 4096}, 0},
    {"GeForce", 86, 128, {4, 256, 256, 0, 256, 512, 512, 0, 0, 2048}, ROOF_SLOW_FP32_SUMS},
    {"A10G", 86, 128, {4, 256, 256, 0, 256, 512, 512, 0, 0, 1024}, 0},
    {"A2|A10|A16|A40|RTX A*", 86, 128, {4, 256, 256, 0, 512, 1024, 1024, 0, 0, 2048}, 0},
    {"Orin", 87, 128, {4, 256, 512, 0, 1024, 2048, 2048, 0, 0, 4096}, 0},

    {"GeForce", 89, 128, {4, 256, 256, 0, 256, 512, 512, 1024, 0, 2048}, ROOF_SLOW_FP32_SUMS},
    {"L20|L40", 89, 128, {4, 256, 256, 0, 256, 512, 512, 1024, 0, 1024}, 0},
    {"L4|L40S|Ada", 89, 128, {4, 256, 256, 0, 512, 1024, 1024, 2048, 0, 2048}, 0},

    /* Its fp64 rate is published only as 1 TFLOP/s, for 78 SMs at 1980 MHz. */
    {"H20", 90, 128, {6.5, 256, 512, 6.5, 512, 1024, 1024, 2048, 0, 2048}, 0},
    {"H800", 90, 128, {4, 256, 512, 4, 2048, 4096, 4096, 8192, 0, 8192}, 0},
    {"H100*|H200|GH200", 90, 128, {128, 256, 512, 256, 2048, 4096, 4096, 8192, 0, 8192}, 0},

    {"B200|GB200", 100, 128, {128, 256, 256, 128, 4096, 8192, 8192, 16384, 32768, 16384}, 0},
    /* Before CUDA 13 made it 11.0. */
    {"Thor", 101, 128, {4, 256, 256, 0, 4096, 8192, 8192, 16384, 32768, 16384}, 0},
    {"B300|GB300", 103, 128, {4, 256, 256, 4, 4096, 8192, 8192, 16384, 49152, 512}, 0},
    {"Thor", 110, 128, {4, 256, 256, 0, 4096, 8192, 8192, 16384, 32768, 16384}, 0},
    {"5090 D|5090D",
     120,
     128,
     {4, 256, 256, 0, 256, 512, 512, 1024, 4096, 2048},
     ROOF_SLOW_FP32_SUMS | ROOF_RATES_UNKNOWN},
    {"GeForce", 120, 128, {4, 256, 256, 0, 256, 512, 512, 1024, 4096, 2048}, ROOF_SLOW_FP32_SUMS},
    {"RTX PRO", 120, 128, {4, 256, 256, 0, 512, 1024, 1024, 2048, 4096, 2048}, 0},
    {"GB10", 121, 128, {4, 256, 256, 0, 512, 1024, 1024, 2048, 4096, 2048}, 0},
};

static bool has_words(const char *name, const char *words, size_t length)
{
    bool any_ending = words[length - 1] == '*';
    length -= any_ending;
    for (const char *at = name; *at; at++) {
        if ((at == name || !isalnum((unsigned char)at[-1])) && strncmp(at, words, length) == 0 &&
            (any_ending || !isalnum((unsigned char)at[length])))
            return true;
    }
    return false;
}

static bool is_named(const struct roof_product *product, const char *name)
{
    for (const char *words = product->names; *words; words += *words == '|') {
        size_t length = strcspn(words, "|");
        if (has_words(name, words, length))
            return true;
        words += length;
    }
    return false;
}

const struct roof_product *roof_product_find(const struct roof_gpu_spec *gpu, bool *known)
{
    const struct roof_product *found = NULL;
    bool named = false;
    for (size_t i = 0; !named && i < sizeof products / sizeof *products; i++) {
        if (products[i].capability == gpu->major * 10 + gpu->minor) {
            found = &products[i];
            named = is_named(found, gpu->name);
        }
    }
    *known = named && !(found->marks & ROOF_RATES_UNKNOWN);
    return found;
}
