#ifndef ROOF_COLLECTOR_PARAMS_H
#define ROOF_COLLECTOR_PARAMS_H

/* Declares the parameter struct of a CUPTI or NVPW function, with its size filled in. */
#define PARAMS(type, name, ...)                                                                    \
    type##_Params name = {.structSize = type##_Params_STRUCT_SIZE, __VA_ARGS__}

#endif
