#include "io/codec.h"

#include "base/binary.h"
#include "os/memory_limit.h"
#include "text/number.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    USUAL_WINDOW = 8 << 20, /* the most that levels up to 19 use without --long */
    /* A frame's header, from RFC 8878. */
    DESCRIPTOR_AT = 4,
    SINGLE_SEGMENT = 0x20,
    WINDOW_AT = 5,
    LONGEST_HEADER = 18,
};

typedef struct {
    fm_codec codec;
    ZSTD_DCtx *context;
    bool has_read_frame;
    bool in_frame;
    uint64_t window;
    uint64_t room; /* what the frame may still give before its window outgrows the memory */
} zstd_reader;

static bool refuse_window(const zstd_reader *zstd, fm_error *error)
{
    return fm_fail(error,
                   "out of memory for the zstd data's window of %s; allow that much more memory, "
                   "or compress the file again without --long or --ultra",
                   fm_describe_size(zstd->window).text);
}

/* Of a frame whose header is whole and sound. */
static uint64_t window_of(fm_span frame, uint64_t content_size)
{
    if ((frame.data[DESCRIPTOR_AT] & SINGLE_SEGMENT) != 0) {
        return content_size;
    }
    const uint8_t window = (uint8_t)frame.data[WINDOW_AT];
    return (UINT64_C(8) + window % 8) << (7 + window / 8);
}

/*
 * False until the whole header is there; a bad one is left for the decoder to describe. A window
 * takes up memory only as it fills, and a cgroup would then kill us with no message.
 */
static bool start_frame(zstd_reader *zstd, fm_span in)
{
    const uint64_t content_size = ZSTD_getFrameContentSize(in.data, in.size);
    const bool is_sound = content_size != ZSTD_CONTENTSIZE_ERROR;
    const bool has_magic = in.size >= DESCRIPTOR_AT && fm_load32(in.data) == ZSTD_MAGICNUMBER;
    if (!is_sound && in.size < (has_magic ? LONGEST_HEADER : DESCRIPTOR_AT)) {
        return false;
    }
    zstd->window = is_sound && has_magic ? window_of(in, content_size) : 0;
    const uint64_t limit = zstd->window > USUAL_WINDOW ? fm_memory_limit() : UINT64_MAX;
    zstd->room = zstd->window >= limit ? limit - limit / 8 : UINT64_MAX;
    return true;
}

static bool step(fm_codec *codec, fm_span *in, fm_codec_output *out, fm_error *error)
{
    zstd_reader *zstd = (zstd_reader *)codec;
    if (!zstd->in_frame && !start_frame(zstd, *in)) {
        return true;
    }
    ZSTD_inBuffer from = {in->data, in->size, 0};
    ZSTD_outBuffer to = {out->data, out->capacity, out->size};
    const size_t status = ZSTD_decompressStream(zstd->context, &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
        return zstd->window > USUAL_WINDOW ? refuse_window(zstd, error) : fm_fail_memory(error);
    }
    if (ZSTD_isError(status)) {
        return fm_fail_corrupt(error, "zstd", ZSTD_getErrorName(status));
    }
    if (to.pos - out->size > zstd->room) {
        return refuse_window(zstd, error);
    }
    zstd->room -= to.pos - out->size;
    zstd->in_frame = status != 0;
    zstd->has_read_frame |= status == 0;
    *in = fm_span_after(*in, from.pos);
    out->size = to.pos;
    return true;
}

static bool finish(fm_codec *codec, fm_span left_over, fm_codec_output *out, fm_error *error)
{
    (void)out;
    const zstd_reader *zstd = (zstd_reader *)codec;
    return (zstd->has_read_frame && !zstd->in_frame && left_over.size == 0) ||
           fm_fail_truncated(error, "zstd");
}

static void close_reader(fm_codec *codec)
{
    ZSTD_freeDCtx(((zstd_reader *)codec)->context);
    free(codec);
}

fm_codec *fm_zstd_reader(fm_error *error)
{
    zstd_reader *zstd = malloc(sizeof *zstd);
    ZSTD_DCtx *context = zstd == NULL ? NULL : ZSTD_createDCtx();
    if (context == NULL) {
        free(zstd);
        fm_fail_memory(error);
        return NULL;
    }
    /* Large dumps are often made with --long=31, which the default would refuse. */
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    *zstd = (zstd_reader){{step, finish, close_reader}, .context = context};
    return &zstd->codec;
}
