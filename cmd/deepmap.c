#include "deepmap/deepmap.h"
#include "cli/cli.h"
#include "deepmap/dedupe/dedupe.h"
#include "deepmap/verbs/checks/tests.h"
#include "format/parquet/parquet.h"

#include <stdlib.h>

typedef struct {
    fm_cli cli;
    fm_deepmap_options options;
    fm_condition_list conditions;
    bool has_and;
    fm_texts lists[FM_TEST_LISTS];
    fm_texts by;
    fm_texts classes;
    fm_texts pads;
    fm_texts masks;
    fm_texts prepend;
    fm_texts append;
} settings;

static fm_words words_of(fm_texts texts)
{
    return (fm_words){texts.items, texts.count};
}

static bool check_usage(const fm_cli *cli, fm_error *error)
{
    const bool is_summary = cli->verb->data == &fm_verb_stats || cli->verb->data == &fm_verb_tally;
    const bool is_exec = strcmp(cli->verb->name, "exec") == 0;
    return fm_cli_excludes(cli, "with", "exec pad", error) &&
           (cli->verb->data == &fm_verb_stats || fm_cli_excludes(cli, "by", "at", error)) &&
           (!is_summary || fm_cli_needs(cli, "default", "by", error)) &&
           fm_cli_excludes(cli, "plot", "to pretty columns spreadsheet", error) &&
           fm_cli_needs(cli, "mask", "pad", error) && fm_cli_needs(cli, "pad-to", "pad", error) &&
           fm_cli_needs(cli, "pad-multiple", "pad", error) &&
           fm_cli_needs(cli, "pad-side", "pad", error) &&
           fm_cli_excludes(cli, "verbatim", "pretty columns spreadsheet", error) &&
           (is_exec || fm_cli_needs(cli, "cache", "exec", error));
}

/* The defaults are FineWeb's. */
static bool settle_dedupe(fm_cli *cli, fm_deepmap_options *options, fm_error *error)
{
    if (options->near) {
        options->ngram = options->ngram != 0 ? options->ngram : 5;
        options->bands = options->bands != 0 ? options->bands : 14;
        options->band_size = options->band_size != 0 ? options->band_size : 8;
    }
    return fm_cli_needs(cli, "ngram", "near", error) && fm_cli_needs(cli, "bands", "near", error) &&
           fm_cli_needs(cli, "band-size", "near", error) && fm_cli_check_stage(cli, error);
}

static bool note_option(fm_cli *cli, const fm_option *option, fm_error *error)
{
    settings *all = (settings *)cli;
    return fm_condition_list_note(&all->conditions, &all->options, option->name, error);
}

static bool settle_conditions(fm_cli *cli, fm_deepmap_options *options, fm_error *error)
{
    settings *all = (settings *)cli;
    const char *const *texts[FM_TEST_LISTS];
    for (size_t i = 0; i < FM_TEST_LISTS; i++) {
        texts[i] = all->lists[i].items;
    }
    return fm_condition_list_finish(&all->conditions, options, texts, &cli->reporter, error);
}

static bool prepare(fm_cli *cli, fm_error *error)
{
    const bool is_dedupe = cli->verb->data == &fm_verb_dedupe;
    cli->files.drops_repeats = is_dedupe;
    if (cli->task.tasks == 0 || cli->task.stage != 0) {
        return true;
    }
    return (!is_dedupe ||
            fm_fail_usage(error, "dedupe needs all the records, and --task gives only a share; use "
                                 "--stage, or feedmill-slurm")) &&
           (!fm_cli_given(cli, "unique") ||
            fm_fail_usage(error,
                          "--unique needs all the records, and --task gives only a share")) &&
           fm_cli_excludes(cli, "task", "slurp", error);
}

static bool run(fm_cli *cli, fm_error *error)
{
    const settings *all = (const settings *)cli;
    fm_deepmap_options options = all->options;
    options.verb = cli->verb->name;
    options.argument = cli->argument_count > 0 ? cli->arguments[0] : NULL;
    options.second_argument = cli->argument_count > 1 ? cli->arguments[1] : NULL;
    options.jobs = cli->jobs;
    options.memory = fm_cli_memory(cli);
    options.scratch_folder = cli->scratch_folder;
    options.at = words_of(all->lists[FM_LIST_AT]);
    options.by = words_of(all->by);
    options.classes = words_of(all->classes);
    options.pads = words_of(all->pads);
    options.masks = words_of(all->masks);
    options.prepend = words_of(all->prepend);
    options.append = words_of(all->append);
    const bool judges = cli->verb->data == &fm_verb_check || cli->verb->data == &fm_verb_filter;
    if (!check_usage(cli, error) || (judges && !settle_conditions(cli, &options, error)) ||
        (cli->verb->data == &fm_verb_dedupe && !settle_dedupe(cli, &options, error))) {
        return false;
    }
    return cli->task.stage != 0
               ? fm_dedupe_stage(&options, &cli->input, &cli->destination, &cli->task, error)
               : fm_deepmap(cli->verb->data, &options, &cli->input, &cli->destination, error);
}

#define WORKERS "cache"
#define DEDUPES                                                                   \
    "by at verbatim words near ngram bands band-size rejects report buffer-size " \
    "stage "                                                                      \
    "work force"
#define ZIPS "at slurp fill with exec " WORKERS
#define TESTS                                                                                     \
    "at type optional nullable positive-int one-of array-of min-length max-length min max "       \
    "equals empty not-empty match ignore-case contains-any since before schema unique in not-in " \
    "their words ngram report and not any"

/* clang-format off */
/* Any verb may need a scratch file, for Parquet. */
#define VERB(name, argument, summary, options, verb) \
    name, argument "[FILE...]", summary, options " temporary-directory", NULL, &fm_verb_##verb

/* A row ends with its heading and its example. deepmap(1) shows each example with its output. */
static const fm_verb verbs[] = {
    {VERB("cat", "", "no change: validate, compact, convert", "at", cat), "Structure",
     "echo '{\"id\": 1, \"user\": {\"age\": 30}}' | deepmap cat --to csv"},
    {VERB("items", "", "the elements of an array, one a line", "at", items), NULL,
     "echo '[{\"id\":1},{\"id\":2}]' | deepmap items"},
    {VERB("shape", "", "each path of the input, with its types and counts", "at", shape), NULL,
     "echo '{\"a\":[1,2],\"b\":null} {\"a\":[3]}' | deepmap shape --to csv"},
    {VERB("build", "TEMPLATE ", "a new record from JSON, or @FILE, with {FIELD} in its strings", "default merge", build), NULL,
     "echo '{\"q\":\"2+2\",\"a\":4}' | deepmap build '{\"x\":\"{q}=?\",\"y\":\"{a}\"}'"},
    {VERB("pick", "", "keep only the --at nodes", "at", pick), NULL,
     "echo '{\"id\":1,\"text\":\"Hi\",\"y\":0}' | deepmap pick --at text --at y"},
    {VERB("drop", "", "remove the --at nodes, or all of a --type", "at type", drop), NULL,
     "echo '{\"id\":1,\"text\":\"Hi\",\"y\":0}' | deepmap drop --at id"},
    {VERB("collate", "", "a list of rows to a batch, a list for each field", ZIPS " pad pad-to pad-multiple pad-side mask", collate), NULL,
     "echo '[{\"x\":[5],\"y\":0},{\"x\":[6,7],\"y\":1}]' | deepmap collate"},
    {VERB("uncollate", "", "a batch back to a list of rows", "at fill", uncollate), NULL,
     "echo '{\"x\":[[5],[6,7]],\"y\":[0,1]}' | deepmap uncollate"},
    {VERB("zip", "", "like collate, but arrays are transposed too", ZIPS, zip), NULL,
     "echo '[{\"a\":1,\"b\":[1,2]},{\"a\":2,\"b\":[3,4]}]' | deepmap zip"},
    {VERB("unzip", "", "the reverse of zip", "at fill", unzip), NULL,
     "echo '{\"a\":[1,2],\"b\":[[1,3],[2,4]]}' | deepmap unzip"},
    {VERB("flatten", "", "to one object with dotted keys", "at", flatten), NULL,
     "echo '{\"user\":{\"id\":7,\"tags\":[\"a\"]}}' | deepmap flatten"},
    {VERB("unflatten", "", "from dotted keys", "at", unflatten), NULL,
     "echo '{\"user.id\":7,\"user.tags.0\":\"a\"}' | deepmap unflatten"},

    {VERB("check", "", "pass the input through, or fail where a test does", TESTS " keep-going verbatim", check), "Records",
     "echo '{\"y\":1}' | deepmap check --at y --one-of 0,1"},
    {VERB("filter", "", "keep the records that pass the tests", TESTS " invert rejects verbatim", filter), NULL,
     "echo '{\"n\":3} {\"n\":8}' | deepmap filter --at n --min 5"},
    {VERB("dedupe", "", "keep the first of equal or nearly equal records", DEDUPES, dedupe), NULL,
     "echo '{\"q\":\"a\",\"n\":1} {\"q\":\"a\",\"n\":2}' | deepmap dedupe --by q"},
    {VERB("throttle", "MS ", "pass at most one record in MS milliseconds", "", throttle), NULL,
     "seq 1000 | deepmap throttle 60000"},

    {VERB("stats", "", "the range, mean and quantiles of numbers or lengths", "at by default plot temporary-directory", stats), "Summaries",
     "deepmap stats --at price --to csv reviews.csv"},
    {VERB("tally", "", "how often each value occurs", "by at default plot", tally), NULL,
     "echo '{\"y\":0} {\"y\":1} {\"y\":1} {\"y\":1}' | deepmap tally --by y"},

    {VERB("snake", "", "rename keys to snake_case", "at values", snake), "Keys",
     "echo '{\"userId\":7}' | deepmap snake"},
    {VERB("camel", "", "rename keys to camelCase", "at values", camel), NULL,
     "echo '{\"user_id\":7}' | deepmap camel"},
    {VERB("rename", "OLD=NEW,... ", "rename these keys", "at shallow", rename), NULL,
     "echo '{\"body\":\"Hi\",\"y\":0}' | deepmap rename body=text,y=label"},

    {VERB("set", "JSON ", "replace each leaf, or each --at node", "at type", set), "Leaves",
     "echo '{\"id\":1,\"email\":\"a@b.c\"}' | deepmap set null --at email"},
    {VERB("scale", "X ", "multiply numbers by X, which may be as 1/255", "at type", scale), NULL,
     "echo '{\"pixels\":[0,51,255]}' | deepmap scale 1/255"},
    {VERB("offset", "X ", "add X to numbers", "at type", offset), NULL,
     "echo '{\"id\":7,\"label\":1}' | deepmap offset -1 --at label"},
    {VERB("round", "DIGITS ", "round numbers to DIGITS places", "at type", round), NULL,
     "echo '{\"loss\":2.675}' | deepmap round 2"},
    {VERB("pow2", "", "the nearest power of two", "at type", pow2), NULL,
     "echo '[84,91]' | deepmap pow2"},
    {VERB("cast", "TYPE ", "to float32, int32, bool, number or string", "at type", cast), NULL,
     "echo '{\"id\":\"007\",\"n\":\"12\"}' | deepmap cast number --at n"},
    {VERB("lower", "", "strings in lower case", "at type", lower), NULL,
     "echo '{\"Label\":\"GOOD\"}' | deepmap lower"},
    {VERB("upper", "", "strings in upper case", "at type", upper), NULL,
     "echo '{\"country\":\"de\"}' | deepmap upper"},
    {VERB("trim", "", "strings without outer white space", "at type", trim), NULL,
     "echo '{\"text\":\"  Hi there \"}' | deepmap trim"},
    {VERB("replace", "PATTERN TEXT ", "replace every match in strings; $1 is a group", "at as into ignore-case", replace), NULL,
     "echo '{\"text\":\"Call 555 0100\"}' | deepmap replace '[0-9]' X"},
    {VERB("lookup", "FILE ", "replace leaves through the JSON object in FILE", "at type default", lookup), NULL,
     "echo '{\"label\":\"good\"}' | deepmap lookup labels.json --at label"},
    {VERB("exec", "COMMAND ", "replace nodes through a program, a line each way", "at as into type leaves " WORKERS, exec), NULL,
     "echo '{\"id\":7,\"text\":\"abc\"}' | deepmap exec 'tr a b' --at text"},

    {VERB("repeat", "N ", "a list N times over, or N copies of anything else", "at", repeat), "Lists",
     "echo '[1,2]' | deepmap repeat 2"},
    {VERB("wrap", "", "anything but a list into a list", "at", wrap), NULL,
     "echo '\"a\" [\"b\"]' | deepmap wrap"},
    {VERB("unwrap", "", "a list of one to its element", "at", unwrap), NULL,
     "echo '[\"a\"] [\"b\",\"c\"]' | deepmap unwrap"},
    {VERB("count", "JSON ", "how many elements equal JSON", "at", count), NULL,
     "echo '{\"mask\":[1,1,0]}' | deepmap count 1 --at mask"},
    {VERB("unique", "", "a list without its repeats", "at", unique), NULL,
     "echo '[\"b\",\"a\",\"b\"]' | deepmap unique"},
    {VERB("sort", "", "a list of numbers in order", "at reverse", sort), NULL,
     "echo '[10,2,33]' | deepmap sort"},
    {VERB("product", "", "the product of a list of numbers", "at", product), NULL,
     "echo '{\"shape\":[28,28,3]}' | deepmap product --at shape"},
    {VERB("uid", "", "the absolute ids of a list of objects, as \"1, 2\"", "at", uid), NULL,
     "echo '[{\"id\":1},{\"id\":-2}]' | deepmap uid"},

    {VERB("tokenize", "TOKENIZER ", "strings to ids, by a Hugging Face tokenizer.json", "at as into bare prepend append special", tokenize), "Tokens",
     "echo '\"the records\"' | deepmap tokenize tokenizer.json"},
    {VERB("detokenize", "TOKENIZER ", "lists of ids to text", "at as into", detokenize), NULL,
     "echo '[582,436]' | deepmap detokenize tokenizer.json"},
    {VERB("truncate", "N ", "the first N elements of a list, or characters of a string", "at as into", truncate), NULL,
     "echo '{\"ids\":[5,6,7]}' | deepmap truncate 2 --at ids"},

    {VERB("keras-js", "", "from Python's spelling to TensorFlow.js's", "at", keras_js), "Keras configs",
     "echo '{\"name\":\"dense_1\",\"use_bias\":true}' | deepmap keras-js"},
    {VERB("keras-py", "", "from TensorFlow.js's spelling to Python's", "at", keras_py), NULL,
     "echo '{\"className\":\"Dense\",\"useBias\":true}' | deepmap keras-py"},
    {VERB("keras-legacy", "", "from Keras 3 to the form that TensorFlow.js loads", "at classes", keras_legacy), NULL,
     "deepmap keras-legacy keras3.json"},
    {VERB("scalars", "", "{\"type\":\"ndarray\",\"value\":N} to N", "at", scalars), NULL,
     "echo '{\"rate\":{\"type\":\"ndarray\",\"value\":0.5}}' | deepmap scalars"},
    {VERB("serialize", "CLASS ", "wrap a config with its class name", "at", serialize), NULL,
     "echo '{\"units\":8}' | deepmap serialize Dense"},
    {VERB("resolve", "", "check that TensorFlow.js would load a model", "at classes", resolve), NULL,
     "echo '{\"className\":\"Dense\",\"config\":{}}' | deepmap resolve"},
    {VERB("fusable", "", "an activation's name if it can be fused, else null", "at", fusable), NULL,
     "echo '\"relu\" \"tanh\"' | deepmap fusable"},
    {0},
};

#define FLAG(member) NULL, fm_option_flag, offsetof(settings, options.member)
#define TEXT(name, member) name, fm_option_text, offsetof(settings, options.member)
#define TEXTS(name, member) name, fm_option_texts, offsetof(settings, member)
#define FILES(member) "FILE", fm_option_inputs, offsetof(settings, member)
#define OTHER(name, kind, member) name, fm_option_##kind, offsetof(settings, options.member)

static const fm_option verb_options[] = {
    {"at", 0, TEXTS("PATH", lists[FM_LIST_AT]), "work on these nodes, as .a.b, .a[] or ..name; may repeat", NULL},
    {"as", 0, TEXT("NAME", as), "rename the picked member", NULL},
    {"into", 0, TEXT("NAME", into), "keep the picked member, and add the result after it", NULL},
    {"type", 0, TEXT("T,...", type), "null, boolean, number, integer, string, array, object...", NULL},
    {"by", 0, TEXTS("FIELD", by), "compare or group records by this field; may repeat", NULL},
    {"values", 0, FLAG(values), "change strings, not keys", NULL},
    {"default", 0, TEXT("JSON", fallback), "for a missing field, or a value that lookup's file lacks", NULL},
    {"merge", 0, FLAG(merge), "add the members to the record", NULL},
    {"shallow", 0, FLAG(shallow), "only the keys of the picked objects themselves", NULL},
    {"plot", 0, FLAG(plot), "draw bars in text", NULL},
    {"reverse", 0, FLAG(reverse), "the greatest first", NULL},
    {"classes", 0, FILES(classes), "more classes, with default settings; may repeat", NULL},
    {0},
};

static const char *const pad_sides[] = {"left", "right", NULL};

static const fm_option row_options[] = {
    {"slurp", 0, FLAG(slurp), "all input values are the list of rows", NULL},
    {"fill", 0, TEXT("JSON", fill), "for what a row lacks", NULL},
    {"pad", 0, TEXTS("[FIELD=]JSON", pads), "pad arrays to the longest; may repeat", NULL},
    {"pad-to", 0, OTHER("N", positive, pad_to), "pad to N elements; a longer array is an error", NULL},
    {"pad-multiple", 0, OTHER("N", positive, pad_multiple), "round the width up to a multiple of N", NULL},
    {"pad-side", 0, OTHER("SIDE", choice, pad_side), "where the padding goes (default right)", pad_sides},
    {"mask", 0, TEXTS("FIELD=NAME", masks), "add NAME: 1 for FIELD's elements, 0 for padding", NULL},
    {"with", 0, OTHER("HOW", choice, reduction), "reduce each list to a number", fm_reduction_names},
    {"exec", 0, TEXT("COMMAND", command), "replace each list through a program", NULL},
    {0},
};

static const fm_option token_options[] = {
    {"bare", 0, FLAG(bare), "without the tokens that the tokeniser adds, such as BOS", NULL},
    {"prepend", 0, TEXTS("TOKEN", prepend), "put this token, or id, first; may repeat", NULL},
    {"append", 0, TEXTS("TOKEN", append), "put this token, or id, last; may repeat", NULL},
    {"special", 0, OTHER("HOW", choice, special), "what a special token's text in the data becomes", fm_special_names},
    {0},
};

static const fm_option program_options[] = {
    {"leaves", 0, FLAG(leaves), "send each leaf, not each picked node", NULL},
    {"cache", 0, FLAG(cache), "send equal values once", NULL},
    {0},
};

#define TEST(name, kind, member) name, fm_option_##kind, offsetof(settings, conditions.current.member)

static const fm_option test_options[] = {
    {"one-of", 0, TEST("A,B,...", text, one_of), "is one of these", NULL},
    {"equals", 0, TEST("JSON", text, equals), "is this value", NULL},
    {"min", 0, TEST("X", text, min), "is a number, X or more", NULL},
    {"max", 0, TEST("X", text, max), "is a number, X or less", NULL},
    {"positive-int", 0, TEST(NULL, flag, positive_int), "is an integer above 0, or a non-empty list of such", NULL},
    {"array-of", 0, TEST("T,...", text, array_of), "is an array of these types", NULL},
    {"min-length", 0, TEST("N", count, min_length), "has N elements or characters, or more", NULL},
    {"max-length", 0, TEST("N", count, max_length), "has N elements or characters, or fewer", NULL},
    {"empty", 0, TEST(NULL, flag, empty), "is an empty string, array or object", NULL},
    {"not-empty", 0, TEST(NULL, flag, not_empty), "is a string, array or object, and not empty", NULL},
    {"match", 0, TEXTS("PATTERN", lists[FM_LIST_MATCH]), "is a string with a match; may repeat", NULL},
    {"contains-any", 0, FILES(lists[FM_LIST_CONTAINS_ANY]), "is a string that contains a line of FILE; may repeat", NULL},
    {"ignore-case", 0, FLAG(ignore_case), "in patterns and phrases", NULL},
    {"since", 0, TEST("TEXT", text, since), "is a string, TEXT or later, as a date 2024-01-31", NULL},
    {"before", 0, TEST("TEXT", text, before), "is a string before TEXT", NULL},
    {"schema", 0, TEST("FILE", input, schema), "fits this JSON Schema", NULL},
    {"unique", 0, TEST(NULL, flag, unique), "has not been picked before", NULL},
    {"in", 0, FILES(lists[FM_LIST_IN]), "is at the same path in FILE; may repeat", NULL},
    {"not-in", 0, FILES(lists[FM_LIST_NOT_IN]), "is not; may repeat", NULL},
    {"their", 0, TEXTS("PATH", lists[FM_LIST_THEIR]), "the path in that FILE, if it is another; may repeat", NULL},
    {"optional", 0, TEST(NULL, flag, optional), "a record may lack the path", NULL},
    {"nullable", 0, TEST(NULL, flag, nullable), "null passes", NULL},
    {"any", 0, TEST(NULL, flag, any), "one picked node that passes is enough", NULL},
    {"not", 0, TEST(NULL, flag, negated), "the condition must not hold", NULL},
    {"and", 0, NULL, fm_option_flag, offsetof(settings, has_and), "start another condition, with its own --at and tests", NULL},
    {"keep-going", 0, FLAG(keep_going), "report every failure, not only the first", NULL},
    {"invert", 0, FLAG(invert), "keep the records that fail", NULL},
    {"rejects", 0, OTHER("FILE", side_output, rejects), "write the other records here", NULL},
    {"verbatim", 0, FLAG(verbatim), "write a table's header and rows with their own bytes", NULL},
    {0},
};

static const fm_option duplicate_options[] = {
    {"words", 0, FLAG(words), "compare strings by their words: no case, accents or punctuation", NULL},
    {"near", 0, FLAG(near), "drop similar texts too, found by MinHash", NULL},
    {"ngram", 0, OTHER("N", positive, ngram), "compare runs of N words (default for --near: 5)", NULL},
    {"bands", 0, OTHER("N", positive, bands), "more bands find less similar texts (default 14)", NULL},
    {"band-size", 0, OTHER("N", positive, band_size), "larger bands need more similar texts (default 8)", NULL},
    {"report", 0, OTHER("FILE", side_output, report), "write here what each duplicate matched", NULL},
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
    {"Options of verbs", verb_options, true},
    {"Rows", row_options, true},
    {"Tokens", token_options, true},
    {"Programs", program_options, true},
    {"Tests", test_options, true},
    {"Duplicates", duplicate_options, true},
    {"Input", fm_input_options, false},
    {NULL, fm_list_options, false},
    {NULL, fm_bad_record_options, false},
    {NULL, fm_line_options, false},
    {NULL, fm_table_options, false},
    {NULL, fm_object_options, false},
    {NULL, fm_decimal_options, false},
    {"Output", fm_file_options, false},
    {NULL, fm_format_options, false},
    {NULL, fm_compose_options, false},
    {NULL, fm_level_options, false},
    {"Parquet output", fm_parquet_options, false},
    {"Resources", job_options, false},
    {NULL, fm_resource_options, true},
    {"Across machines", fm_task_options, false},
    {NULL, stage_options, true},
    {NULL, fm_work_options, true},
    {0},
};
/* clang-format on */

static const fm_command command = {
    .name = "deepmap",
    .arguments = "VERB [ARGUMENT] [OPTION]... [FILE...]",
    .summary = "map, zip, check and convert nested JSON",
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
        "chunk -l 32 data.jsonl | deepmap collate --pad 0 --mask input_ids=attention_mask\n",
    .groups = groups,
    .verbs = verbs,
    .run = run,
    .prepare = prepare,
    .note_option = note_option,
};

int main(int argc, char **argv)
{
    settings all = {0};
    fm_parquet_enable();
    const int status = fm_main(&command, &all.cli, argc, argv);
    free(all.conditions.items);
    return status;
}
