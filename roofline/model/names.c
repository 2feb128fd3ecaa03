#include "roofline/model/names.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/text.h"

/* Lengths are in bytes here, which are never fewer than a text's characters or columns. */
#define MAX_WIDTH 400

struct span {
    const char *start;
    size_t length;
};

struct entry {
    const char *name;
    size_t position; /* in the caller's array */
    char *printable;
    char *form; /* NULL where the name is the same as the one before */
};

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (in_word(text[length]))
        length++;
    return length;
}

/* Appends at most `room` bytes, with a tilde for what is left out at the end, or at the front. */
static char *put(char *out, struct span text, size_t room, bool keep_end)
{
    if (text.length <= room)
        return mempcpy(out, text.start, text.length);
    if (room == 0)
        return out;
    size_t kept = room - 1;
    while (kept > 0 && roof_text_splits(text.start + (keep_end ? text.length - kept : kept)))
        kept--;
    /* A module's path is cut between two names. */
    const char *dot = keep_end ? memchr(text.start + text.length - kept, '.', kept / 2) : NULL;
    kept = dot ? (size_t)(text.start + text.length - dot) : kept;
    if (keep_end)
        return mempcpy(mempcpy(out, "~", 1), text.start + text.length - kept, kept);
    return mempcpy(mempcpy(out, text.start, kept), "~", 1);
}

/* Past the bracket that closes the one at `text`, or at the end. */
static const char *skip_brackets(const char *text)
{
    int depth = 0;
    do
        depth += (strchr("<({[", *text) != NULL) - (strchr(">)}]", *text) != NULL);
    while (*++text && depth > 0);
    return text;
}

/* As in a::(anonymous namespace)::b<c, d>: a C++ name without its result and parameters. */
static bool is_qualified_name(const char *name)
{
    for (const char *at = name;; at += 2) {
        const char *end =
            *at && strchr("<(", *at) && at[1] ? skip_brackets(at) : at + word_length(at);
        if (end == at)
            return false;
        bool named = in_word(*at);
        at = named && *end == '<' ? skip_brackets(end) : end;
        if (strncmp(at, "::", 2) != 0)
            return named && !*at && (at == end || at[-1] == '>');
    }
}

/* Finds a C++ function's own name, and what is between its template brackets. */
static bool split_signature(const char *name, size_t width, struct span *base,
                            struct span *arguments)
{
    if (strchr(name, '/') || !in_word(*name))
        name = strncmp(name, "(anonymous", 10) == 0 ? name : "";
    bool is_function = strncmp(name, "void ", 5) == 0;
    *base = *arguments = (struct span){name, 0};
    for (const char *at = name; *at;) {
        const char *end = strchr("<(", *at) ? skip_brackets(at) : at + word_length(at);
        if (in_word(*at)) {
            *base = (struct span){at, (size_t)(end - at)};
            arguments->length = 0;
        } else if (*at == '<' && end - at >= 2) {
            *arguments = (struct span){at + 1, (size_t)(end - at - 2)};
        } else if (*at == '(' && *end != ':') {
            return at > name && at[-1] != ' ' && end[-1] == ')' && (!*end || is_function);
        }
        at = end > at ? end : at + 1;
    }
    /* A short name without template arguments may be a range's, such as aten::add. */
    return is_function || (is_qualified_name(name) && (arguments->length || strlen(name) > width));
}

/* Language words, and the wrappers that libraries put around the operation. Prefixes end in '*'. */
static bool says_little(struct span word)
{
    static const char *const words[] = {"void",
                                        "bool",
                                        "char",
                                        "short",
                                        "int",
                                        "long",
                                        "unsigned",
                                        "signed",
                                        "float",
                                        "double",
                                        "const",
                                        "true",
                                        "false",
                                        "operator",
                                        "lambda",
                                        "instance",
                                        "unnamed",
                                        "Half",
                                        "BFloat16",
                                        "__half*",
                                        "__nv_*",
                                        "array",
                                        "Array",
                                        "tuple",
                                        "integral_constant",
                                        "gpu_kernel_impl*",
                                        "BinaryFunctor",
                                        "AUnaryFunctor",
                                        "BUnaryFunctor",
                                        "ReduceOp",
                                        "func_wrapper_t",
                                        "TensorList*",
                                        "FusedOptimizerTensorList*",
                                        "OpaqueType",
                                        "policy_hub",
                                        "Policy*",
                                        "TensorIterator*",
                                        "OffsetCalculator",
                                        "TrivialOffsetCalculator",
                                        "LoadWith*",
                                        "StoreWith*",
                                        NULL};
    for (const char *const *known = words; *known; known++) {
        if (**known != *word.start)
            continue;
        size_t length = strcspn(*known, "*");
        if (((*known)[length] ? word.length >= length : word.length == length) &&
            memcmp(word.start, *known, length) == 0)
            return true;
    }
    return isdigit((unsigned char)*word.start);
}

/* Joins the words of template arguments by commas, without namespaces, casts and parameters. */
static struct span list_words(struct span arguments, bool telling_only, char list[MAX_WIDTH])
{
    size_t used = 0;
    for (const char *at = arguments.start; at < arguments.start + arguments.length;) {
        struct span word = {at, word_length(at)};
        if (word.length == 0) {
            at = strchr("({[", *at) ? skip_brackets(at) : at + 1;
            continue;
        }
        at += word.length;
        if (*at == ':' ||
            (telling_only && (says_little(word) || memmem(list, used, word.start, word.length))))
            continue;
        if (used > 0 && used < MAX_WIDTH)
            list[used++] = ',';
        used = (size_t)(put(list + used, word, MAX_WIDTH - used, false) - list);
    }
    return (struct span){list, used};
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* As a range's or a module's is, which differs from others at its end. */
static bool is_path(const char *name)
{
    return strchr(name, '/') || (in_word(*name) && name[word_length(name)] == '.');
}

/* Writes at most `width` bytes and returns their end. */
static char *abbreviate(char *out, const char *name, size_t width)
{
    struct span base, arguments;
    if (!split_signature(name, width, &base, &arguments) || base.length == 0)
        return put(out, (struct span){name, strlen(name)}, width, is_path(name));
    char list[MAX_WIDTH];
    struct span hint = list_words(arguments, true, list);
    /* The first telling word says more than the end of a generic kernel's name. */
    const char *comma = memchr(list, ',', hint.length);
    size_t wanted = comma ? (size_t)(comma - list) : hint.length;
    if (hint.length == 0)
        hint = list_words(arguments, false, list);
    size_t base_room = width - (wanted ? smaller(wanted + 2, width * 2 / 3) : 0);
    char *end = put(out, base, base_room, false);
    size_t room = width - (size_t)(end - out);
    if (hint.length == 0 || room < 5)
        return end;
    while (hint.length > room - 2 && (comma = memrchr(list, ',', hint.length)))
        hint.length = (size_t)(comma - list);
    *end++ = '<';
    end = put(end, hint, room - 2, false);
    *end++ = '>';
    return end;
}

/* Words deep in a library's long names that say what the kernel does, or why it is slow. */
static bool matters(struct span word)
{
    static const char *const words[] = {"align", "simt",  "sdpa",  "fprop",
                                        "bprop", "dgrad", "wgrad", NULL};
    while (word.length > 0 && isdigit((unsigned char)word.start[word.length - 1]))
        word.length--;
    for (const char *const *known = words; *known; known++) {
        if (word.length == strlen(*known) && memcmp(word.start, *known, word.length) == 0)
            return true;
    }
    return false;
}

/* As abbreviate(), but words that matter follow the name if its cut takes them away. */
static char *abbreviate_keeping(char *out, const char *name, size_t width)
{
    char kept[MAX_WIDTH];
    size_t used = 0;
    char *end = abbreviate(out, name, width);
    for (const char *at = strchr(name, '_'); at;) {
        struct span word = {at + 1, 0};
        while (isalnum((unsigned char)word.start[word.length]))
            word.length++;
        at = strchr(word.start, '_');
        if (!matters(word) || used + 1 + word.length > width / 2 ||
            !memchr(out, '~', (size_t)(end - out)) ||
            memmem(out, (size_t)(end - out), word.start, word.length) ||
            memmem(kept, used, word.start, word.length))
            continue;
        kept[used++] = ' ';
        used = (size_t)((char *)mempcpy(kept + used, word.start, word.length) - kept);
        end = abbreviate(out, name, width - used);
        at = strchr(name, '_'); /* The shorter form may have lost an earlier word. */
    }
    return mempcpy(end, kept, used);
}

static void set_form(struct entry *entry, size_t width, const char *mark, struct span tag)
{
    size_t added = smaller(strlen(mark) + tag.length, width);
    char *end = abbreviate_keeping(entry->form, entry->printable, width - added);
    end = put(end, (struct span){mark, strlen(mark)}, added, false);
    *put(end, tag, added - smaller(strlen(mark), added), false) = '\0';
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* The word at or after `position`, without its namespaces; underscores split words here. */
static struct span word_at(const char *name, size_t position, size_t most)
{
    const char *start = name + position;
    while (start > name && isalnum((unsigned char)start[-1]))
        start--;
    size_t length = 0;
    do {
        for (start += length; *start && !isalnum((unsigned char)*start);)
            start++;
        for (length = 0; isalnum((unsigned char)start[length]);)
            length++;
    } while (start[length] == ':');
    return (struct span){start, smaller(length, most)};
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

static int compare_forms(const void *left, const void *right)
{
    const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
    int order = strcmp(a->form, b->form);
    return order ? order : (a > b) - (a < b);
}

static size_t count_alike(struct entry *const *entries, size_t count)
{
    size_t alike = 1;
    while (alike < count && strcmp(entries[0]->form, entries[alike]->form) == 0)
        alike++;
    return alike;
}

/* Names with one form each gain the word in which they differ from their nearest neighbour. */
static void add_differences(struct entry **entries, size_t count, size_t width)
{
    qsort(entries, count, sizeof(struct entry *), compare_forms);
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(entries + first, count - first);
        size_t before = 0;
        for (size_t i = first; alike > 1 && i < first + alike; i++) {
            const char *name = entries[i]->printable;
            size_t after =
                i + 1 < first + alike ? common_length(name, entries[i + 1]->printable) : 0;
            struct span word = word_at(name, before > after ? before : after, width / 2);
            if (word.length > 0)
                set_form(entries[i], width, " ", word);
            before = after;
        }
    }
}

static bool ends_in_number(const char *form)
{
    const char *mark = strrchr(form, '#');
    return mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")];
}

/* The last resort. A form that only looks numbered gets a number too, so none can meet another. */
static void add_numbers(struct entry **entries, size_t count, size_t width)
{
    qsort(entries, count, sizeof(struct entry *), compare_forms);
    size_t number = 0;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(entries + first, count - first);
        if (alike == 1 && !ends_in_number(entries[first]->form))
            continue;
        for (size_t i = first; i < first + alike; i++) {
            char mark[24];
            snprintf(mark, sizeof mark, "#%zu", ++number);
            set_form(entries[i], width, mark, (struct span){"", 0});
        }
    }
}

/* `entries` are in the order of their names, and `distinct` has room for all of them. */
static bool shorten(struct entry *entries, size_t count, struct entry **distinct, size_t width,
                    char **short_names)
{
    size_t distinct_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = &entries[i];
        if (i > 0 && compare_names(entry, entry - 1) == 0)
            continue;
        /* The copy comes with room for four times the text, which adds up over many names. */
        char *roomy = roof_text_printable(entry->name, "");
        entry->printable = roomy ? strdup(roomy) : NULL;
        free(roomy);
        entry->form = short_names[entry->position] = malloc(width + 1);
        if (!entry->printable || !entry->form)
            return false;
        set_form(entry, width, "", (struct span){"", 0});
        distinct[distinct_count++] = entry;
    }
    add_differences(distinct, distinct_count, width);
    add_numbers(distinct, distinct_count, width);
    for (size_t i = 1; i < count; i++) {
        char **form = &short_names[entries[i].position];
        if (!*form && !(*form = strdup(short_names[entries[i - 1].position])))
            return false;
    }
    return true;
}

char **roof_names_shorten(const char *const *names, size_t count, size_t width)
{
    char **short_names = calloc(count + 1, sizeof *short_names);
    struct entry *entries = calloc(count + 1, sizeof *entries);
    struct entry **distinct = calloc(count + 1, sizeof(struct entry *));
    bool good = short_names && entries && distinct;
    if (good) {
        for (size_t i = 0; i < count; i++)
            entries[i] = (struct entry){.name = names[i], .position = i};
        qsort(entries, count, sizeof *entries, compare_names);
        good = shorten(entries, count, distinct, smaller(width, MAX_WIDTH), short_names);
    }
    for (size_t i = 0; entries && i < count; i++)
        free(entries[i].printable);
    free(entries);
    free(distinct);
    if (!good)
        roof_names_free(short_names, count);
    return good ? short_names : NULL;
}

void roof_names_free(char **short_names, size_t count)
{
    for (size_t i = 0; short_names && i < count; i++)
        free(short_names[i]);
    free(short_names);
}

const char *roof_name_function(const char *name, size_t *length)
{
    struct span base, arguments;
    if (!split_signature(name, 0, &base, &arguments) || base.length == 0)
        base = (struct span){name, strlen(name)};
    *length = base.length;
    return base.start;
}
