#include "collector/origins/torch_modules.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "collector/base/map.h"
#include "collector/origins/origin.h"
#include "collector/origins/symbols.h"

#define MAX_NESTING 64
#define MAX_MODULES 262144

typedef struct python_object object;

/* It shows whether an address still belongs to the module that was named. */
struct weak_reference {
    object head;
    _Atomic(const object *) target;
};

struct named {
    struct weak_reference *reference;
    const char *name;
    unsigned naming; /* the latest walk that reached it */
};

/* All of the stable ABI. */
static struct {
    int (*PyGILState_Ensure)(void);
    void (*PyGILState_Release)(int state);
    void (*PyErr_Fetch)(object **type, object **value, object **traceback);
    void (*PyErr_Restore)(object *type, object *value, object *traceback);
    void (*PyErr_Clear)(void);
    object *(*PyImport_GetModuleDict)(void);
    object *(*PyObject_GenericGetDict)(object *owner, void *unused);
    object *(*PyDict_GetItemString)(object *dictionary, const char *key);
    int (*PyDict_Next)(object *dictionary, ptrdiff_t *at, object **key, object **value);
    const char *(*PyUnicode_AsUTF8AndSize)(object *string, ptrdiff_t *size);
    struct weak_reference *(*PyWeakref_NewRef)(object *target, object *callback);
    int (*PyType_IsSubtype)(const void *type, const void *base); /* which needs no GIL */
    void (*Py_IncRef)(void *any), (*Py_DecRef)(void *any);
} python;

static atomic_bool is_usable;
static _Atomic(object *) module_class;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_address;

void torch_modules_find(void)
{
    is_usable = FIND(python, PyGILState_Ensure) && FIND(python, PyGILState_Release) &&
                FIND(python, PyErr_Fetch) && FIND(python, PyErr_Restore) &&
                FIND(python, PyErr_Clear) && FIND(python, PyImport_GetModuleDict) &&
                FIND(python, PyObject_GenericGetDict) && FIND(python, PyDict_GetItemString) &&
                FIND(python, PyDict_Next) && FIND(python, PyUnicode_AsUTF8AndSize) &&
                FIND(python, PyWeakref_NewRef) && FIND(python, PyType_IsSubtype) &&
                FIND(python, Py_IncRef) && FIND(python, Py_DecRef);
}

static bool is_module(const object *any)
{
    return any && module_class && python.PyType_IsSubtype(any->type, module_class);
}

/* Its reference is NULL if the module is new. */
static struct named named_as(const object *module)
{
    pthread_mutex_lock(&lock);
    const struct named *found = map_get(&by_address, (uintptr_t)module);
    struct named named = found && found->reference->target == module ? *found : (struct named){0};
    pthread_mutex_unlock(&lock);
    return named;
}

static bool is_call(struct python_frame at)
{
    return python_function_is(at, "_call_impl") || python_function_is(at, "_wrapped_call_impl") ||
           python_function_is(at, "forward");
}

object *torch_module_called(struct python_frame at)
{
    object *first = is_call(at) ? python_first_argument(at) : NULL;
    return is_module(first) ? first : NULL;
}

const char *torch_module_name(const object *module)
{
    return named_as(module).name;
}

/* From here on the GIL is held. */

/* Unlike getattr(), this calls nothing that a class may have defined. Returns a new reference. */
static object *attribute(object *owner, const char *name)
{
    object *attributes = owner ? python.PyObject_GenericGetDict(owner, NULL) : NULL;
    object *found = attributes ? python.PyDict_GetItemString(attributes, name) : NULL;
    python.PyErr_Clear();
    python.Py_IncRef(found);
    python.Py_DecRef(attributes);
    return found;
}

static bool give_name(object *module, const char *name, unsigned naming)
{
    struct named named = {python.PyWeakref_NewRef(module, NULL), origin_text(name), naming};
    struct weak_reference *spare = named.reference;
    pthread_mutex_lock(&lock);
    struct named *entry = spare ? map_keep(&by_address, MAX_MODULES, (uintptr_t)module,
                                           &(struct named){0}, sizeof named)
                                : NULL;
    if (entry) {
        spare = entry->reference;
        *entry = named;
    }
    pthread_mutex_unlock(&lock);
    python.PyErr_Clear();
    python.Py_DecRef(spare);
    return entry != NULL;
}

struct walk {
    unsigned naming;
    bool renames;
    char path[MAX_ORIGIN_TEXT + 1];
};

/* NOLINTNEXTLINE(misc-no-recursion) */
static void name_tree(struct walk *walk, object *module, int nesting)
{
    struct named before = named_as(module);
    if (nesting > MAX_NESTING || before.naming == walk->naming || (before.name && !walk->renames) ||
        !give_name(module, walk->path, walk->naming))
        return;
    object *children = attribute(module, "_modules"), *key, *child;
    size_t length = strlen(walk->path);
    for (ptrdiff_t at = 0; children && python.PyDict_Next(children, &at, &key, &child);) {
        const char *name = python.PyUnicode_AsUTF8AndSize(key, NULL);
        python.PyErr_Clear();
        if (!name || !is_module(child) || length + 1 + strlen(name) >= sizeof walk->path)
            continue;
        snprintf(walk->path + length, sizeof walk->path - length, "%s%s", length ? "." : "", name);
        python.Py_IncRef(child);
        name_tree(walk, child, nesting + 1);
        python.Py_DecRef(child);
    }
    python.Py_DecRef(children);
}

/* The outermost of the modules that a function on the stack has as its first argument, such as
 * `self`. With `must_be_new`, of those that have not been named. */
static object *outermost_module(bool must_be_new)
{
    object *found = NULL;
    for (struct python_frame at = {0}; python_next_frame(&at);) {
        object *first = python_first_argument(at);
        if (first != found && is_module(first) && !(must_be_new && named_as(first).reference))
            found = first;
    }
    return found;
}

/* A model's root names all that it holds. A module outside it, such as a loss, is a root too. */
static void name_stack(void)
{
    static unsigned namings;
    if (!module_class)
        module_class = attribute(
            python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "torch.nn.modules.module"),
            "Module");
    object *root = outermost_module(false), *last = NULL;
    if (root && !named_as(root).name)
        name_tree(&(struct walk){++namings, .renames = true}, root, 0);
    for (; (root = outermost_module(true)) && root != last; last = root)
        name_tree(&(struct walk){.naming = ++namings}, root, 0);
    if (!module_class || root)
        is_usable = false;
}

static bool is_in_any_module(void)
{
    for (struct python_frame at = {0}; python_next_frame(&at);) {
        if (python_function_is(at, "_call_impl"))
            return true;
    }
    return false;
}

void torch_modules_name(void)
{
    if (!is_usable || !(module_class ? outermost_module(true) != NULL : is_in_any_module()))
        return;
    object *type, *value, *traceback;
    int state = python.PyGILState_Ensure();
    python.PyErr_Fetch(&type, &value, &traceback);
    name_stack();
    python.PyErr_Restore(type, value, traceback);
    python.PyGILState_Release(state);
}
