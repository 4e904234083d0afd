#include "store/shards/names.h"

#include "text/utf8.h"

bool fm_check_shard_template(const fm_template *template, fm_error *error)
{
    const fm_span text = fm_span_of(template->text);
    if (fm_utf8_valid_size(text) < text.size) {
        return fm_fail_usage(error, "the template '%s' is not UTF-8, which the manifest needs",
                             FM_SHOW(text));
    }
    return (text.size > 0 && !fm_span_is(text, "-") && !fm_span_ends_with(text, "/")) ||
           fm_fail_usage(error, "-o needs a template for file names, such as 'out/part-{n}.jsonl'");
}
