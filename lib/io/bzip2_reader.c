#include "io/codec.h"

#include "base/buffer.h"

#include <bzlib.h>
#include <limits.h>

typedef struct {
    fm_codec codec;
    bz_stream stream;
    bool has_read_stream;
    bool in_stream;
} bzip2_reader;

static bool step(fm_codec *codec, fm_span *in, fm_codec_output *out, fm_error *error)
{
    bzip2_reader *bzip2 = (bzip2_reader *)codec;
    bz_stream *stream = &bzip2->stream;
    if (!bzip2->in_stream) {
        if (bzip2->has_read_stream) {
            fm_skip_padding(in);
        }
        if (in->size == 0) {
            return true;
        }
        if (BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK) {
            return fm_fail_memory(error);
        }
        bzip2->in_stream = true;
    }
    const unsigned offered = (unsigned)FM_MIN(in->size, (size_t)UINT_MAX);
    const unsigned room = (unsigned)FM_MIN(out->capacity - out->size, (size_t)UINT_MAX);
    stream->next_in = fm_codec_input(*in);
    stream->avail_in = offered;
    stream->next_out = out->data + out->size;
    stream->avail_out = room;
    const int status = BZ2_bzDecompress(stream);
    *in = fm_span_after(*in, offered - stream->avail_in);
    out->size += room - stream->avail_out;
    if (status == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(stream);
        bzip2->in_stream = false;
        bzip2->has_read_stream = true;
        return true;
    }
    if (status == BZ_MEM_ERROR) {
        return fm_fail_memory(error);
    }
    return status == BZ_OK ||
           fm_fail_corrupt(error, "bzip2",
                           status == BZ_DATA_ERROR_MAGIC ? "incorrect header"
                                                         : "invalid data or checksum");
}

static bool finish(fm_codec *codec, fm_span left_over, fm_codec_output *out, fm_error *error)
{
    (void)left_over;
    (void)out;
    const bzip2_reader *bzip2 = (bzip2_reader *)codec;
    return (bzip2->has_read_stream && !bzip2->in_stream) || fm_fail_truncated(error, "bzip2");
}

static void close_reader(fm_codec *codec)
{
    bzip2_reader *bzip2 = (bzip2_reader *)codec;
    if (bzip2->in_stream) {
        BZ2_bzDecompressEnd(&bzip2->stream);
    }
    free(bzip2);
}

fm_codec *fm_bzip2_reader(fm_error *error)
{
    bzip2_reader *bzip2 = fm_allocate(1, sizeof *bzip2, error);
    if (bzip2 == NULL) {
        return NULL;
    }
    bzip2->codec = (fm_codec){step, finish, close_reader};
    return &bzip2->codec;
}
