#include "roofline/model/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static locale_t utf8_locale;

static void make_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static bool is_printable(wchar_t character)
{
    bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
    bool not_in_xml = character == 0xfffe || character == 0xffff || character > 0x10ffff;
    return !control && !not_in_xml;
}

char *roof_text_printable(const char *text, const char *keep)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_utf8_locale);

    const char *end = text + strlen(text);
    char *copy = malloc(4 * (size_t)(end - text) + 1);
    if (!copy)
        return NULL;
    char *out = copy;
    locale_t previous = uselocale(utf8_locale);
    while (text < end) {
        wchar_t character = (unsigned char)*text;
        int length = 1;
        if (character >= 0x80)
            length = (int)mbrtowc(&character, text, (size_t)(end - text), &(mbstate_t){0});
        if (length > 0 && (is_printable(character) || strchr(keep, *text))) {
            out = mempcpy(out, text, (size_t)length);
            text += length;
        } else {
            out += sprintf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
    uselocale(previous);
    *out = '\0';
    return copy;
}

int roof_text_fit(const char *text, int most)
{
    int length = (int)strnlen(text, (size_t)most);
    while (length > 0 && roof_text_splits(text + length))
        length--;
    return length;
}
