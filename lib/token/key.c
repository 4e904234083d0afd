#include "token/key.h"

#include <xxhash.h>

fm_text_key fm_any_text_key(fm_span text)
{
    if (text.size > FM_KEY_WHOLE) {
        return (fm_text_key){XXH3_64bits(text.data, text.size), UINT64_C(0xc1) << 56 | text.size};
    }
    char bytes[sizeof(fm_text_key)] = {0};
    memcpy(bytes, text.data, text.size);
    return fm_short_text_key((fm_span){bytes, text.size});
}
