#include "cli/cli.h"
#include "io/file_kind.h"
#include "scopegen/check.h"
#include "scopegen/export/export.h"
#include "scopegen/names/names.h"
#include "scopegen/steps/build.h"
#include "text/letter_case.h"

/* The record formats have the numbers that they have in fm_format. */
typedef enum {
    TO_UNKNOWN = FM_FORMAT_UNKNOWN,
    TO_DOT = FM_FORMAT_TSV + 1,
    TO_GRAPHDEF,
    TO_PBTXT,
} output_format;

static const char *const output_formats[] = {"lines", "jsonl",    "json",  "csv", "tsv",
                                             "dot",   "graphdef", "pbtxt", NULL};
static const char *const rule_names[] = {"rust", "python", "keras", NULL};

typedef struct {
    fm_cli cli;
    output_format to;
    fm_naming_rules rules;
    const char *existing;
    const char *scope;
} settings;

static bool has_extension(const char *path, const char *extension)
{
    return path != NULL && fm_same_name(fm_extension_of(path), fm_span_of(extension));
}

static bool choose_output(settings *all, fm_error *error)
{
    const char *path = all->cli.destination.path;
    if (all->to == TO_UNKNOWN && has_extension(path, ".pb")) {
        return fm_fail_usage(error,
                             "a binary GraphDef cannot be written; use .pbtxt, or --to graphdef");
    }
    if (all->to == TO_UNKNOWN) {
        all->to = has_extension(path, ".dot") || has_extension(path, ".gv") ? TO_DOT
                  : has_extension(path, ".pbtxt")                           ? TO_PBTXT
                                                                            : TO_UNKNOWN;
    }
    if (all->to < TO_DOT) {
        all->cli.destination.format = (fm_format)all->to;
        return true;
    }
    const fm_destination *destination = &all->cli.destination;
    const char *misfit = destination->columns != NULL                    ? "columns"
                         : destination->spreadsheet                      ? "spreadsheet"
                         : destination->pretty && all->to != TO_GRAPHDEF ? "pretty"
                                                                         : NULL;
    return misfit == NULL || fm_fail_usage(error, "--%s is not for %s output; drop it", misfit,
                                           output_formats[all->to - 1]);
}

static bool preload(const settings *all, fm_graph *graph, fm_error *error)
{
    if (all->existing == NULL) {
        return true;
    }
    const fm_input *input = &all->cli.input;
    for (size_t i = 0; i < fm_input_count(input); i++) {
        if (fm_is_standard_stream(all->existing) &&
            fm_is_standard_stream(fm_input_path(input, i))) {
            return fm_fail_usage(error, "--existing takes standard input, so name the other input");
        }
    }
    return fm_graph_preload(graph, all->existing, input->max_record, error);
}

static bool run_build(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    if (!choose_output(all, error)) {
        return false;
    }
    const fm_proto_syntax syntax = all->to == TO_GRAPHDEF ? FM_PROTO_JSON
                                   : all->to == TO_PBTXT  ? FM_PROTO_TEXT
                                                          : FM_PROTO_NONE;
    fm_graph graph = {.namer.rules = all->rules, .operations.syntax = syntax};
    fm_script script = {0};
    const bool ok =
        preload(all, &graph, error) && fm_script_read(&script, &cli->input, error) &&
        fm_graph_build(&graph, &script, &cli->reporter, error) &&
        (all->to < TO_DOT    ? fm_graph_write_records
         : all->to == TO_DOT ? fm_graph_write_dot
                             : fm_graph_write_graphdef)(&graph, &cli->destination, error);
    fm_graph_free(&graph);
    fm_script_free(&script);
    return ok;
}

static bool run_names(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    if (!choose_output(all, error)) {
        return false;
    }
    if (all->to >= TO_DOT) {
        return fm_fail_usage(error,
                             "%s output is for 'scopegen build'; use --to jsonl, csv or lines",
                             output_formats[all->to - 1]);
    }
    fm_graph graph = {.namer.rules = all->rules};
    const bool ok =
        preload(all, &graph, error) &&
        fm_write_op_names(&graph.namer, fm_span_of(all->scope == NULL ? "" : all->scope),
                          &cli->input, &cli->destination, error);
    fm_graph_free(&graph);
    return ok;
}

static bool run_check(fm_cli *cli, fm_error *error)
{
    return fm_graphdef_check(&cli->input, error);
}

#define AT(member) offsetof(settings, member)

static const fm_option naming_options[] = {
    {"rules", 0, "RULES", fm_option_choice, AT(rules), "whose names to give (default: rust)",
     rule_names},
    {"existing", 0, "GRAPH", fm_option_input, AT(existing),
     "a GraphDef in JSON whose names are taken", NULL},
    {"scope", 0, "PREFIX", fm_option_text, AT(scope), "put every name in this scope", NULL},
    {0},
};

static const fm_option format_options[] = {
    {"to", 0, "FORMAT", fm_option_choice, AT(to), "the output's format; lines is only the names",
     output_formats},
    {0},
};

#define WRITING "rules existing output allow-empty level to pretty columns spreadsheet"

static const fm_verb verbs[] = {
    {"build", "[FILE...]", "run JSON steps and write the nodes or the graph", WRITING,
     .run = run_build},
    {"names", "[FILE...]", "turn lines, or a table's header, into valid and unique names",
     WRITING
     " scope zero-terminated delimiter header-row no-header quoted no-quoted comment escape",
     .run = run_names},
    {"check", "[FILE...]", "report all that is wrong with a GraphDef in JSON", .run = run_check},
    {0},
};

static const fm_option_group groups[] = {
    {"Names", naming_options, FM_OF_VERB},
    {"Output", fm_file_options, FM_OF_VERB},
    {NULL, format_options, FM_OF_VERB},
    {NULL, fm_compose_options, FM_OF_VERB},
    {NULL, fm_level_options, FM_OF_VERB},
    {"Input", fm_input_options, FM_OF_STEP},
    {NULL, fm_list_options, FM_OF_STEP},
    {NULL, fm_line_options, FM_OF_VERB},
    {NULL, fm_table_options, FM_OF_VERB},
    {"Resources", fm_job_options, FM_OF_STEP},
    {0},
};

static const fm_command command = {
    .name = "scopegen",
    .arguments = "VERB [OPTION]... [FILE...]",
    .summary = "scoped, unique op names, and graphs that TensorFlow loads",
    .examples = "echo '{\"scope\":\"block\",\"repeat\":3,\"body\":[\"NoOp\"]}' | scopegen build\n"
                "scopegen build --to pbtxt steps.json > graph.pbtxt\n"
                "scopegen build --to dot steps.json | dot -Tsvg > graph.svg\n"
                "echo 'length (cm)' | scopegen names --scope inputs\n"
                "scopegen check graph.json\n",
    .groups = groups,
    .verbs = verbs,
};

int main(int argc, char **argv)
{
    settings all = {.rules = FM_RULES_RUST};
    return fm_main(&command, &all.cli, argc, argv);
}
