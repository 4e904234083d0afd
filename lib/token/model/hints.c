#include "token/model/hints.h"

bool fm_token_hints_make(fm_token_hints *hints, fm_token_file *file,
                         const fm_token_vocabulary *vocabulary)
{
    size_t size = 1;
    while (size < vocabulary->count * 8) {
        size *= 2;
    }
    hints->mask = size - 1;
    hints->items = fm_token_allocate(file, size);
    for (size_t i = 0; hints->items != NULL && i < vocabulary->count; i++) {
        const fm_span text = vocabulary->tokens[i].text;
        uint64_t hash = 0;
        for (size_t j = 0; j < text.size; j++) {
            const uint8_t hint = j + 1 == text.size ? FM_MAY_BE_TOKEN : FM_MAY_START_TOKEN;
            *fm_token_hint(hints, &hash, text.data[j]) |= hint;
        }
    }
    return fm_token_file_ok(file);
}
