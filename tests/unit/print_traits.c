/* Usage: print_traits CAPABILITY. It reads machine code, and names each instruction's traits. */
#include <stdio.h>
#include <stdlib.h>

#include "collector/code/traits.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    for (uint8_t instruction[16]; fread(instruction, sizeof instruction, 1, stdin) == 1;) {
        unsigned traits =
            traits_of_sass(instruction, sizeof instruction, (int)strtol(argv[1], NULL, 10));
        printf("%s %s %s %s\n", traits & TRAIT_POLLS ? "polls" : "",
               traits & TRAIT_TENSOR ? "tensor" : "", traits & TRAIT_TENSOR_SPARSE ? "sparse" : "",
               traits & TRAIT_TENSOR_FAST_SUMS ? "fast" : "");
    }
    return 0;
}
