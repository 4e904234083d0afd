#include "format/tensor/file.h"

#include "format/tensor/megatron.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const fm_tensor_files *files;
    fm_sink *sink;
    uint64_t records;
    uint64_t values;
    fm_spool lengths; /* of the records, for an index */
} tensor_file;

bool fm_tensor_files_admit(fm_tensor_files *files, fm_span values, fm_error *error)
{
    const size_t width = fm_dtype_width(files->dtype);
    files->row_size = files->has_row ? files->row_size : values.size;
    files->has_row = true;
    if (values.size > UINT32_MAX / 2) {
        return fm_fail(error,
                       "this record's values take 2 GiB or more; cut it with 'chunk --pack'");
    }
    return values.size == files->row_size || !fm_tensor_rules_of(files->layout)->has_equal_rows ||
           fm_fail(error,
                   "this array has a length of %zu and the first has %zu, but npy has equal rows; "
                   "make them equal with 'chunk --pack FIELD=N' and its --pad or --drop-last, or "
                   "use --to bin",
                   values.size / width, files->row_size / width);
}

static bool is_settled(const fm_packing *packing)
{
    (void)packing;
    return true;
}

/* `how` writes it, or writes it again. */
static bool write_header(const tensor_file *file, bool how(fm_sink *, fm_span, fm_error *),
                         fm_error *error)
{
    const fm_tensor_files *files = file->files;
    const uint64_t shape[] = {file->records, files->row_size / fm_dtype_width(files->dtype)};
    fm_buffer header = {0};
    if (files->layout == FM_TENSOR_NPY) {
        fm_npy_add_header(&header, files->dtype, shape, FM_COUNT(shape));
    } else if (files->layout == FM_TENSOR_LLMC) {
        fm_llmc_add_header(&header, files->dtype, file->values);
    }
    const bool ok = fm_buffer_check(&header, error) &&
                    (header.size == 0 || how(file->sink, fm_buffer_span(&header), error));
    fm_buffer_free(&header);
    return ok;
}

static void drop(fm_packer *packer)
{
    tensor_file *file = (tensor_file *)packer;
    if (file != NULL) {
        fm_spool_free(&file->lengths);
        free(file);
    }
}

static fm_packer *begin(fm_packing *packing, fm_sink *sink, fm_error *error)
{
    const fm_tensor_files *files = (const fm_tensor_files *)packing;
    tensor_file *file = fm_allocate(1, sizeof *file, error);
    if (file == NULL) {
        return NULL;
    }
    *file = (tensor_file){files, sink, .lengths.scratch.folder = files->scratch_folder};
    if (!write_header(file, fm_sink_write_draft, error)) {
        free(file);
        return NULL;
    }
    return (fm_packer *)file;
}

static bool put(fm_packer *packer, fm_span values, fm_record_place place, fm_error *error)
{
    (void)place;
    tensor_file *file = (tensor_file *)packer;
    const fm_tensor_files *files = file->files;
    const fm_tensor_rules *rules = fm_tensor_rules_of(files->layout);
    const size_t count = values.size / fm_dtype_width(files->dtype);
    file->records++;
    file->values += count;
    if (file->values > rules->most_values) {
        return fm_fail_at(error, file->sink->name, 0,
                          "would have more than the %" PRIu64 " values that %s can count; cut the "
                          "files with --sum FIELD=100000000",
                          rules->most_values, rules->name);
    }
    return fm_sink_write(file->sink, values, error) &&
           (files->layout != FM_TENSOR_MEGATRON ||
            fm_spool_add(&file->lengths, &(int32_t){(int32_t)count}, sizeof(int32_t), error));
}

static bool end(fm_packer *packer, fm_error *error)
{
    return write_header((const tensor_file *)packer, fm_sink_replace_draft, error);
}

static fm_packed_values describe(const fm_packer *packer)
{
    const tensor_file *file = (const tensor_file *)packer;
    return (fm_packed_values){fm_dtype_name(file->files->dtype), file->values};
}

static bool write_index(fm_packer *packer, fm_sink *sink, fm_error *error)
{
    tensor_file *file = (tensor_file *)packer;
    return fm_megatron_index_write(&file->lengths, file->files->dtype, sink, error);
}

#define PACKING                                                                     \
    .is_settled = is_settled, .begin = begin, .put = put, .end = end, .drop = drop, \
    .describe = describe

static const fm_packing_methods plain = {PACKING};
static const fm_packing_methods indexed = {PACKING, .index_extension = ".idx",
                                           .write_index = write_index};

const fm_format_methods fm_tensor_format = {.packing = &plain};
const fm_format_methods fm_indexed_tensor_format = {.packing = &indexed};
