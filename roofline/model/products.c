#include "roofline/model/products.h"

#include <ctype.h>
#include <string.h>

/* The first that matches counts. A generation's last entry also stands in for unknown names. */
static const struct roof_product products[] = {
    {70, "V100*|GV100|TITAN V", 128, {64, 128, 256, 0, 0, 1024, 0, 0, 0, 0}, 0},
    {72, "Xavier", 128, {4, 128, 256, 0, 0, 1024, 0, 0, 0, 2048}, 0},

    {75, "GeForce RTX", 64, {4, 128, 256, 0, 0, 512, 0, 0, 0, 2048}, ROOF_SLOW_FP32_SUMS},
    {75, "RTX*|Tesla|T4|T4G|GRID", 64, {4, 128, 256, 0, 0, 1024, 0, 0, 0, 2048}, 0},
    {75,
     "GTX|MX*|T400|T500|T550|T600|T1000|T1200|T2000",
     64,
     {4, 128, 256, 0, 0, 0, 0, 0, 0, 0},
     0},

    {80, "A100*|A800*|A30", 128, {64, 128, 512, 128, 1024, 2048, 2048, 0, 0, 4096}, 0},
    {86, "GeForce RTX", 128, {4, 256, 256, 0, 256, 512, 512, 0, 0, 2048}, ROOF_SLOW_FP32_SUMS},
    {86, "A10G", 128, {4, 256, 256, 0, 256, 512, 512, 0, 0, 1024}, 0},
    {86, "A2|A10|A16|A40|RTX A*", 128, {4, 256, 256, 0, 512, 1024, 1024, 0, 0, 2048}, 0},
    {87, "Orin", 128, {4, 256, 512, 0, 1024, 2048, 2048, 0, 0, 4096}, 0},

    {89, "GeForce RTX", 128, {4, 256, 256, 0, 256, 512, 512, 1024, 0, 2048}, ROOF_SLOW_FP32_SUMS},
    {89, "L20|L40", 128, {4, 256, 256, 0, 256, 512, 512, 1024, 0, 1024}, 0},
    {89, "L4|L40S|Ada", 128, {4, 256, 256, 0, 512, 1024, 1024, 2048, 0, 2048}, 0},

    /* Its fp64 rate is published only as 1 TFLOP/s, for 78 SMs at 1980 MHz. */
    {90, "H20", 128, {6.5, 256, 512, 6.5, 512, 1024, 1024, 2048, 0, 2048}, 0},
    {90, "H800", 128, {4, 256, 512, 4, 2048, 4096, 4096, 8192, 0, 8192}, 0},
    {90, "H100*|H200|GH200", 128, {128, 256, 512, 256, 2048, 4096, 4096, 8192, 0, 8192}, 0},

    {100, "B200|GB200", 128, {128, 256, 256, 128, 4096, 8192, 8192, 16384, 32768, 16384}, 0},
    /* Before CUDA 13 made it 11.0. */
    {101, "Thor", 128, {4, 256, 256, 0, 4096, 8192, 8192, 16384, 32768, 16384}, 0},
    {103, "B300|GB300", 128, {4, 256, 256, 4, 4096, 8192, 8192, 16384, 49152, 512}, 0},
    {110, "Thor", 128, {4, 256, 256, 0, 4096, 8192, 8192, 16384, 32768, 16384}, 0},
    {120,
     "5090 D|5090D",
     128,
     {4, 256, 256, 0, 256, 512, 512, 1024, 4096, 2048},
     ROOF_SLOW_FP32_SUMS | ROOF_RATES_UNKNOWN},
    {120,
     "GeForce RTX",
     128,
     {4, 256, 256, 0, 256, 512, 512, 1024, 4096, 2048},
     ROOF_SLOW_FP32_SUMS},
    {120, "RTX PRO", 128, {4, 256, 256, 0, 512, 1024, 1024, 2048, 4096, 2048}, 0},
    {121, "GB10", 128, {4, 256, 256, 0, 512, 1024, 1024, 2048, 4096, 2048}, 0},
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
