/* The options that commands share. */
#include "cli/cli.h"

#include <limits.h>

#define AT(member) offsetof(fm_cli, member)

const fm_option fm_input_options[] = {
    {"from", 'f', "FORMAT", fm_option_choice, AT(input.format),
     "the input's format, if its extension does not say", fm_format_names},
    {"encoding", 0, "NAME", fm_option_text, AT(input.encoding),
     "convert the input from this encoding to UTF-8", NULL},
    {"max-record", 0, "SIZE", fm_option_size, AT(input.max_record),
     "the longest record to accept (default 256M)", NULL},
    {0},
};

const fm_option fm_list_options[] = {
    {"files-from", 0, "LIST", fm_option_input, AT(files_from),
     "read the files that LIST names, one a line", NULL},
    {0},
};

const fm_option fm_bad_record_options[] = {
    {"bad-records", 0, "FILE", fm_option_side_output, AT(bad_records),
     "set aside lines and rows that cannot be read, in FILE", NULL},
    {0},
};

const fm_option fm_provenance_options[] = {
    {"source", 0, "NAME", fm_option_text, AT(provenance.source),
     "add its file's path to each record, under this name", NULL},
    {"number", 0, "NAME", fm_option_text, AT(provenance.number),
     "add its number in that file, from 0", NULL},
    {0},
};

const fm_option fm_line_options[] = {
    {"zero-terminated", 'z', NULL, fm_option_flag, AT(input.zero_terminated), "lines end in NUL",
     NULL},
    {0},
};

const fm_option fm_file_options[] = {
    {"output", 'o', "FILE", fm_option_text, AT(destination.path),
     "write FILE, whole or not at all; .gz and .zst compress", NULL},
    {"allow-empty", 0, NULL, fm_option_flag, AT(input.allows_empty),
     "let a pipe with no records replace a file", NULL},
    {0},
};

static bool parse_level(const fm_option *option, const char *text, void *target, fm_error *error)
{
    uint64_t level = 0;
    if (!fm_option_positive(option, text, &level, error)) {
        return false;
    }
    *(int *)target = (int)FM_MIN(level, (uint64_t)INT_MAX);
    return true;
}

const fm_option fm_level_options[] = {
    {"level", 0, "N", parse_level, AT(destination.level),
     "how hard to compress: 1 to 9 for gzip, 1 to 22 for zstd", NULL},
    {0},
};

static const char *const codec_names[] = {"snappy", "zstd", "gzip", "none", NULL};

const fm_option fm_packing_options[] = {
    {"codec", 0, "NAME", fm_option_choice, AT(destination.packing.codec),
     "how Parquet's pages are compressed (default snappy)", codec_names},
    {"row-group-bytes", 0, "SIZE", fm_option_size, AT(destination.packing.row_group_bytes),
     "the values in a Parquet row group (default 64M)", NULL},
    {"types-from", 0, "FILE", fm_option_input, AT(destination.packing.types_from),
     "give Parquet columns the types they have in FILE", NULL},
    {"infer-types", 0, NULL, fm_option_flag, AT(destination.packing.infers_types),
     "infer them, even after a pipe has lost them, or under --task", NULL},
    {"json-column", 0, "PATH", fm_option_texts, AT(json_columns),
     "store these values in Parquet as JSON; may repeat", NULL},
    {0},
};

const fm_option fm_format_options[] = {
    {"to", 0, "FORMAT", fm_option_choice, AT(destination.format),
     "the output's format; json is one array", fm_written_format_names},
    {0},
};

const fm_option fm_compose_options[] = {
    {"pretty", 0, NULL, fm_option_flag, AT(destination.pretty), "indent JSON", NULL},
    {"columns", 0, "A,B,...", fm_option_text, AT(destination.columns),
     "a table's columns (default: the first record's)", NULL},
    {"spreadsheet", 0, NULL, fm_option_flag, AT(destination.spreadsheet),
     "make CSV safe to open in Excel", NULL},
    {0},
};

const fm_option fm_seed_options[] = {
    {"seed", 's', "TEXT", fm_option_text, AT(seed), "any text; the same seed gives the same result",
     NULL},
    {0},
};

const fm_option fm_resource_options[] = {
    {"buffer-size", 'S', "SIZE", fm_option_size, AT(buffer_size),
     "memory to use (default: a quarter of what is allowed)", NULL},
    {"temporary-directory", 'T', "DIR", fm_option_text, AT(scratch_folder),
     "where scratch files go (default: TMPDIR, else /tmp)", NULL},
    {0},
};

const fm_option fm_job_options[] = {
    {"jobs", 'j', "N", fm_option_positive, AT(jobs),
     "processors to use (default: all); 1 starts no thread", NULL},
    {0},
};
