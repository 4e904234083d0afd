#include "cli/cli.h"
#include "record/decode.h"

static bool run_cat(fm_cli *cli, fm_error *error)
{
    fm_reader reader = {0};
    fm_writer writer;
    cli->input.fallback = FM_FORMAT_JSON;
    cli->input.before_wait = fm_output_wait_hook(&writer.output);
    bool ok = fm_writer_open(&writer, &cli->destination, error) &&
              fm_reader_open(&reader, &cli->input, error);
    fm_next next = FM_NEXT_FAILED;
    while (ok && (next = fm_reader_next(&reader, error)) == FM_NEXT_ITEM) {
        const fm_json *value = fm_reader_value(&reader, error);
        ok = value != NULL &&
             (fm_writer_put_node(&writer, value, error) || fm_reader_locate(&reader, error));
    }
    ok = ok && next == FM_NEXT_END && fm_writer_commit(&writer, error);
    fm_reader_close(&reader);
    fm_writer_close(&writer);
    return ok;
}

static const fm_verb verbs[] = {
    {"cat", "[FILE...]", "no change: validate, compact, convert", .run = run_cat},
    {0},
};

static const fm_option_group groups[] = {
    {"Input", fm_input_options, false}, {NULL, fm_line_options, false},
    {NULL, fm_table_options, false},    {NULL, fm_object_options, false},
    {"Output", fm_file_options, false}, {NULL, fm_format_options, false},
    {NULL, fm_compose_options, false},  {0},
};

static const fm_command command = {
    .name = "deepmap",
    .arguments = "VERB [OPTION]... [FILE...]",
    .summary = "map, zip, check and convert nested JSON",
    .examples = "deepmap cat --to csv rows.jsonl\n",
    .groups = groups,
    .verbs = verbs,
};

int main(int argc, char **argv)
{
    fm_cli cli = {0};
    return fm_main(&command, &cli, argc, argv);
}
