#include "deepmap/dedupe/dedupe.h"
#include "steps/steps.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    fm_cli cli;
    fm_deepmap_options options;
} settings;

/* clang-format off */
/*
 * A row has the verb's name in C and for the user, its arguments and its summary; which of the
 * options below it takes; the heading that it starts in the help; and an example, which the manual
 * shows with its output.
 */
#define VERBS(ROW) \
    ROW(cat, "cat", "", "no change: validate, compact, convert", "at", "Structure", \
        "echo '{\"id\": 1, \"user\": {\"age\": 30}}' | deepmap cat --to csv") \
    ROW(items, "items", "", "the elements of an array, one a line", "at", NULL, \
        "echo '[{\"id\":1},{\"id\":2}]' | deepmap items") \
    ROW(shape, "shape", "", "each path of the input, with its types and counts", "at", NULL, \
        "echo '{\"a\":[1,2],\"b\":null} {\"a\":[3]}' | deepmap shape --to csv") \
    ROW(build, "build", "TEMPLATE ", "a new record from JSON, or @FILE, with {FIELD} in its strings", "optional", NULL, \
        "echo '{\"q\":\"2+2\",\"a\":4}' | deepmap build '{\"x\":\"{q}=?\",\"y\":\"{a}\"}'") \
    ROW(pick, "pick", "", "keep only the --at nodes", "at", NULL, \
        "echo '{\"id\":1,\"text\":\"Hi\",\"y\":0}' | deepmap pick --at text --at y") \
    ROW(drop, "drop", "", "remove the --at nodes, or all of a --type", "at type", NULL, \
        "echo '{\"id\":1,\"text\":\"Hi\",\"y\":0}' | deepmap drop --at id") \
    ROW(collate, "collate", "", "a list of rows to a batch, a list for each field", "at", NULL, \
        "echo '[{\"x\":[5],\"y\":0},{\"x\":[6,7],\"y\":1}]' | deepmap collate") \
    ROW(uncollate, "uncollate", "", "a batch back to a list of rows", "at", NULL, \
        "echo '{\"x\":[[5],[6,7]],\"y\":[0,1]}' | deepmap uncollate") \
    ROW(zip, "zip", "", "like collate, but arrays are transposed too", "at", NULL, \
        "echo '[{\"a\":1,\"b\":[1,2]},{\"a\":2,\"b\":[3,4]}]' | deepmap zip") \
    ROW(unzip, "unzip", "", "the reverse of zip", "at", NULL, \
        "echo '{\"a\":[1,2],\"b\":[[1,3],[2,4]]}' | deepmap unzip") \
    ROW(flatten, "flatten", "", "to one object with dotted keys", "at", NULL, \
        "echo '{\"user\":{\"id\":7,\"tags\":[\"a\"]}}' | deepmap flatten") \
    ROW(unflatten, "unflatten", "", "from dotted keys", "at", NULL, \
        "echo '{\"user.id\":7,\"user.tags.0\":\"a\"}' | deepmap unflatten") \
    ROW(parse, "parse", "", "a string that holds JSON to its value", "at as into", NULL, \
        "echo '{\"tools\":\"[1, 2]\"}' | deepmap parse --at tools") \
    ROW(stringify, "stringify", "", "a value to a string that holds its JSON", "at as into", NULL, \
        "echo '{\"tools\":[1,2]}' | deepmap stringify --at tools") \
    \
    ROW(check, "check", "", "pass the input through, or fail where a test does", "at report verbatim", "Records", \
        "echo '{\"y\":1}' | deepmap check --at y --one-of 0,1") \
    ROW(filter, "filter", "", "keep the records that pass the tests", "at report rejects verbatim", NULL, \
        "echo '{\"n\":3} {\"n\":8}' | deepmap filter --at n --min 5") \
    ROW(dedupe, "dedupe", "", "keep the first of equal or nearly equal records", "at verbatim rejects report stage work force", NULL, \
        "echo '{\"q\":\"a\",\"n\":1} {\"q\":\"a\",\"n\":2}' | deepmap dedupe --by q") \
    ROW(throttle, "throttle", "MS ", "pass at most one record in MS milliseconds", "", NULL, \
        "seq 1000 | deepmap throttle 60000") \
    \
    ROW(stats, "stats", "", "the range, mean and quantiles of numbers or lengths", "at optional", "Summaries", \
        "deepmap stats --at price --to csv reviews.csv") \
    ROW(tally, "tally", "", "how often each value occurs", "at optional", NULL, \
        "echo '{\"y\":0} {\"y\":1} {\"y\":1} {\"y\":1}' | deepmap tally --by y") \
    \
    ROW(snake, "snake", "", "rename keys to snake_case", "at", "Keys", \
        "echo '{\"userId\":7}' | deepmap snake") \
    ROW(camel, "camel", "", "rename keys to camelCase", "at", NULL, \
        "echo '{\"user_id\":7}' | deepmap camel") \
    ROW(rename, "rename", "OLD=NEW,... ", "rename these keys", "at optional", NULL, \
        "echo '{\"body\":\"Hi\",\"y\":0}' | deepmap rename body=text,y=label") \
    \
    ROW(set, "set", "JSON ", "replace each leaf, or each --at node", "at type", "Leaves", \
        "echo '{\"id\":1,\"email\":\"a@b.c\"}' | deepmap set null --at email") \
    ROW(scale, "scale", "X ", "multiply numbers by X, which may be as 1/255", "at type optional", NULL, \
        "echo '{\"pixels\":[0,51,255]}' | deepmap scale 1/255") \
    ROW(offset, "offset", "X ", "add X to numbers", "at type optional", NULL, \
        "echo '{\"id\":7,\"label\":1}' | deepmap offset -1 --at label") \
    ROW(round, "round", "DIGITS ", "round numbers to DIGITS places", "at type optional", NULL, \
        "echo '{\"loss\":2.675}' | deepmap round 2") \
    ROW(pow2, "pow2", "", "the nearest power of two", "at type optional", NULL, \
        "echo '[84,91]' | deepmap pow2") \
    ROW(cast, "cast", "TYPE ", "to float32, int32, bool, number or string", "at type", NULL, \
        "echo '{\"id\":\"007\",\"n\":\"12\"}' | deepmap cast number --at n") \
    ROW(lower, "lower", "", "strings in lower case", "at type optional", NULL, \
        "echo '{\"Label\":\"GOOD\"}' | deepmap lower") \
    ROW(upper, "upper", "", "strings in upper case", "at type optional", NULL, \
        "echo '{\"country\":\"de\"}' | deepmap upper") \
    ROW(trim, "trim", "", "strings without outer white space", "at type optional", NULL, \
        "echo '{\"text\":\"  Hi there \"}' | deepmap trim") \
    ROW(replace, "replace", "PATTERN TEXT ", "replace every match in strings; $1 is a group", "at as into optional", NULL, \
        "echo '{\"text\":\"Call 555 0100\"}' | deepmap replace '[0-9]' X") \
    ROW(measure, "measure", "", "add measures of a text's quality and repetition", "at into", NULL, \
        "echo '{\"t\":\"To be, or not\"}' | deepmap measure --at t --only words") \
    ROW(lookup, "lookup", "FILE ", "replace leaves through the JSON object in FILE", "at type", NULL, \
        "echo '{\"label\":\"good\"}' | deepmap lookup labels.json --at label") \
    ROW(exec, "exec", "COMMAND ", "replace nodes through a program, a line each way", "at as into type", NULL, \
        "echo '{\"id\":7,\"text\":\"abc\"}' | deepmap exec 'tr a b' --at text") \
    \
    ROW(repeat, "repeat", "N ", "a list N times over, or N copies of anything else", "at", "Lists", \
        "echo '[1,2]' | deepmap repeat 2") \
    ROW(wrap, "wrap", "", "anything but a list into a list", "at", NULL, \
        "echo '\"a\" [\"b\"]' | deepmap wrap") \
    ROW(unwrap, "unwrap", "", "a list of one to its element", "at", NULL, \
        "echo '[\"a\"] [\"b\",\"c\"]' | deepmap unwrap") \
    ROW(concat, "concat", "", "a list of lists to one list", "at as into", NULL, \
        "echo '{\"m\":[[1,2],[3]]}' | deepmap concat --at m") \
    ROW(length, "length", "", "a list or a string to its length", "at as into", NULL, \
        "echo '{\"ids\":[5,6,7]}' | deepmap length --at ids --into n") \
    ROW(join, "join", "TEXT ", "a list of strings to one, with TEXT between them", "at as into", NULL, \
        "echo '{\"tags\":[\"a\",\"b\"]}' | deepmap join ', ' --at tags") \
    ROW(split, "split", "TEXT ", "a string to a list, cut at each TEXT", "at as into", NULL, \
        "echo '{\"tags\":\"a|b\"}' | deepmap split '|' --at tags") \
    ROW(count, "count", "JSON ", "how many elements equal JSON", "at", NULL, \
        "echo '{\"mask\":[1,1,0]}' | deepmap count 1 --at mask") \
    ROW(unique, "unique", "", "a list without its repeats", "at", NULL, \
        "echo '[\"b\",\"a\",\"b\"]' | deepmap unique") \
    ROW(sort, "sort", "", "a list of numbers in order", "at", NULL, \
        "echo '[10,2,33]' | deepmap sort") \
    ROW(product, "product", "", "the product of a list of numbers", "at", NULL, \
        "echo '{\"shape\":[28,28,3]}' | deepmap product --at shape") \
    ROW(uid, "uid", "", "the absolute ids of a list of objects, as \"1, 2\"", "at", NULL, \
        "echo '[{\"id\":1},{\"id\":-2}]' | deepmap uid") \
    \
    ROW(tokenize, "tokenize", "TOKENIZER ", "strings to ids, by a Hugging Face tokenizer.json", "at as into optional", "Tokens", \
        "echo '\"the records\"' | deepmap tokenize tokenizer.json") \
    ROW(detokenize, "detokenize", "TOKENIZER ", "lists of ids to text", "at as into optional", NULL, \
        "echo '[582,436]' | deepmap detokenize tokenizer.json") \
    ROW(truncate, "truncate", "N ", "the first N elements of a list, or characters of a string", "at as into", NULL, \
        "echo '{\"ids\":[5,6,7]}' | deepmap truncate 2 --at ids") \
    ROW(messages, "messages", "", "ShareGPT, Alpaca and other shapes to messages", "rejects", NULL, \
        "deepmap messages alpaca.json") \
    ROW(chat, "chat", "MODEL ", "messages to input_ids and labels, by the model's template", "at rejects", NULL, \
        "deepmap messages alpaca.json then chat . --show") \
    \
    ROW(keras_js, "keras-js", "", "from Python's spelling to TensorFlow.js's", "at", "Keras configs", \
        "echo '{\"name\":\"dense_1\",\"use_bias\":true}' | deepmap keras-js") \
    ROW(keras_py, "keras-py", "", "from TensorFlow.js's spelling to Python's", "at", NULL, \
        "echo '{\"className\":\"Dense\",\"useBias\":true}' | deepmap keras-py") \
    ROW(keras_legacy, "keras-legacy", "", "from Keras 3 to the form that TensorFlow.js loads", "at", NULL, \
        "deepmap keras-legacy keras3.json") \
    ROW(scalars, "scalars", "", "{\"type\":\"ndarray\",\"value\":N} to N", "at", NULL, \
        "echo '{\"rate\":{\"type\":\"ndarray\",\"value\":0.5}}' | deepmap scalars") \
    ROW(serialize, "serialize", "CLASS ", "wrap a config with its class name", "at", NULL, \
        "echo '{\"units\":8}' | deepmap serialize Dense") \
    ROW(resolve, "resolve", "", "check that TensorFlow.js would load a model", "at", NULL, \
        "echo '{\"className\":\"Dense\",\"config\":{}}' | deepmap resolve") \
    ROW(fusable, "fusable", "", "an activation's name if it can be fused, else null", "at", NULL, \
        "echo '\"relu\" \"tanh\"' | deepmap fusable")

#define DECLARE(verb, ...) extern const fm_deepmap_verb fm_verb_##verb;
#define LIST(verb, name, arguments, summary, options, heading, example) \
    {name, arguments "[FILE...]", summary, options, NULL, &fm_verb_##verb, heading, example},

VERBS(DECLARE) // NOLINT(readability-redundant-declaration): dedupe's stages declare theirs too

static const fm_verb verbs[] = {VERBS(LIST) {0}};

#define AT(member) offsetof(settings, options.member)

static const fm_option verb_options[] = {
    {"at", 0, "PATH", fm_option_texts, AT(at), "work on these nodes, as .a.b, .a[] or ..name; may repeat", NULL},
    {"as", 0, "NAME", fm_option_text, AT(as), "rename the picked member", NULL},
    {"into", 0, "NAME", fm_option_text, AT(into), "keep the picked member, and add the result after it", NULL},
    {"type", 0, "T,...", fm_option_text, AT(type), "null, boolean, number, integer, string, array, object...", NULL},
    {"rejects", 0, "FILE", fm_option_side_output, AT(rejects), "write the other records here", NULL},
    {"report", 0, "FILE", fm_option_side_output, AT(report), "write here what each such record matched", NULL},
    {"optional", 0, NULL, fm_option_flag, AT(optional), "it is no error to find nothing to work on", NULL},
    {"verbatim", 0, NULL, fm_option_flag, AT(verbatim), "write a table's header and rows with their own bytes", NULL},
    {0},
};

static const fm_option stage_options[] = {
    {"stage", 0, "STAGE", fm_option_choice, offsetof(settings, cli.task.stage), "run one task of a dedupe across machines", fm_dedupe_stages.names},
    {0},
};

static const fm_option job_options[] = {
    {"jobs", 'j', "N", fm_option_positive, offsetof(settings, cli.jobs), "processors to use (default: all); with a program, copies of it (default: 1)", NULL},
    {0},
};

static const fm_option_group groups[] = {
    {"Options of verbs", verb_options, FM_OF_VERB},
    {"Input", fm_input_options, FM_OF_INPUT},
    {NULL, fm_list_options, FM_OF_INPUT},
    {NULL, fm_bad_record_options, FM_OF_INPUT},
    {NULL, fm_provenance_options, FM_OF_INPUT},
    {NULL, fm_line_options, FM_OF_INPUT},
    {NULL, fm_table_options, FM_OF_INPUT},
    {NULL, fm_object_options, FM_OF_INPUT},
    {NULL, fm_decimal_options, FM_OF_INPUT},
    {"Output", fm_file_options, FM_OF_OUTPUT},
    {NULL, fm_format_options, FM_OF_OUTPUT},
    {NULL, fm_compose_options, FM_OF_OUTPUT},
    {NULL, fm_level_options, FM_OF_OUTPUT},
    {"Parquet output", fm_packing_options, FM_OF_OUTPUT},
    {"Resources", job_options, FM_OF_CHAIN},
    {NULL, fm_resource_options, FM_OF_CHAIN},
    {"Across machines", fm_task_options, FM_OF_CHAIN},
    {NULL, stage_options, FM_OF_STAGES},
    {NULL, fm_work_options, FM_OF_STAGES},
    {0},
};
/* clang-format on */

static const fm_option_rule rules[] = {
    {"verbatim", .excludes = "pretty columns spreadsheet"},
    {0},
};

static fm_verb_options options_of(const fm_verb *row)
{
    const fm_deepmap_verb *verb = row->data;
    return (fm_verb_options){
        verb->settings_size, {verb->more_options, verb->options}, verb->rules, verb->note_option};
}

static bool prepare(fm_cli *cli, fm_error *error)
{
    fm_deepmap_options *options = &((settings *)cli)->options;
    options->verb = cli->verb->name;
    options->argument = cli->argument_count > 0 ? cli->arguments[0] : NULL;
    options->second_argument = cli->argument_count > 1 ? cli->arguments[1] : NULL;
    options->jobs = cli->whole->jobs;
    options->has_colour = cli->next == NULL &&
                          fm_is_standard_stream(cli->whole->destination.path) &&
                          isatty(STDOUT_FILENO) && getenv("NO_COLOR") == NULL;
    const bool is_dedupe = cli->verb->data == &fm_verb_dedupe;
    cli->whole->files.drops_repeats |= is_dedupe && cli == cli->whole->first;
    cli->whole->files.merges |= is_dedupe && cli == cli->whole->first && cli->next == NULL;
    return !is_dedupe || fm_cli_check_stage(cli, error);
}

static bool add_steps(fm_cli *cli, fm_error *error)
{
    (void)error;
    fm_deepmap_options options = ((settings *)cli)->options;
    const fm_deepmap_verb *verb = cli->verb->data == &fm_verb_dedupe
                                      ? fm_dedupe_choose(&options, cli->verb_settings)
                                      : cli->verb->data;
    cli->steps[0] = fm_deepmap_step(verb, &options, cli->verb_settings);
    return true;
}

static bool run_stage(fm_cli *cli, fm_error *error)
{
    const fm_cli *whole = cli->whole;
    fm_deepmap_options *options = &((settings *)cli)->options;
    options->memory = fm_cli_memory(whole);
    options->scratch_folder = whole->scratch_folder;
    return fm_dedupe_stage(options, cli->verb_settings, &whole->input, &whole->destination,
                           &whole->task, error);
}

static void release(fm_cli *cli)
{
    const fm_deepmap_verb *verb = cli->verb_settings != NULL ? cli->verb->data : NULL;
    if (verb != NULL && verb->release != NULL) {
        verb->release(cli->verb_settings);
    }
}

const fm_command fm_deepmap_command = {
    .name = "deepmap",
    .arguments = "VERB [ARGUMENT] [OPTION]... [FILE...] [then STEP]...",
    .summary = "inspect, filter, deduplicate and reshape records",
    .examples =
        "deepmap shape data.jsonl\n"
        "deepmap items big.json | deepmap snake -o data.jsonl.zst\n"
        "deepmap cat --to csv data.jsonl\n"
        "deepmap filter --at .text --min-length 20 --rejects short.jsonl data.jsonl\n"
        "deepmap check --at '.messages[].role' --one-of system,user,assistant chat.jsonl\n"
        "deepmap filter --at text --not-in test.jsonl --their question --ngram 13 data.jsonl\n"
        "deepmap dedupe --near --by text --report duplicates.jsonl data.jsonl\n"
        "deepmap lookup labels.json --at .label data.jsonl\n"
        "deepmap tokenize gpt2/ --at text --as ids --append '<|endoftext|>' data.jsonl\n"
        "deepmap exec 'python3 tokenise.py' --at .text -j 4 data.jsonl\n"
        "deepmap filter --at text --not-empty data.jsonl then dedupe then shuffle -s 1 -o "
        "out.jsonl\n"
        "chunk -l 32 data.jsonl | deepmap collate --pad 0 --mask input_ids=attention_mask\n",
    .groups = groups,
    .verbs = verbs,
    .run = run_stage,
    .rules = rules,
    .options_of = options_of,
    .prepare = prepare,
    .settings_size = sizeof(settings),
    .alone = "stage",
    .add_steps = add_steps,
    .release = release,
};
