#include "modelname/layouts/template_names.h"

size_t fm_metric_size(fm_span text)
{
    size_t at = fm_span_starts_with(text, "-");
    const fm_span bare = fm_span_after(text, at);
    if (fm_span_starts_with(bare, "nan") || fm_span_starts_with(bare, "inf")) {
        return at + strlen("nan");
    }
    static const char *const joints[] = {"", ".", "e-", "e+"};
    for (size_t i = 0; i < FM_COUNT(joints); i++) {
        const size_t joint = strlen(joints[i]);
        if (fm_span_starts_with(fm_span_after(text, at), joints[i])) {
            const size_t digits = fm_leading_digits(fm_span_after(text, at + joint)).size;
            at += digits > 0 ? joint + digits : 0;
        }
    }
    return at;
}

static bool set_number(fm_model_name *name, fm_span digits)
{
    name->digits = digits;
    return fm_parse_model_number(digits, &name->number);
}

/* Whether the text before an = ends in this key. The one in loss_step=1.0 is a metric's. */
static bool is_key(fm_span before, const char *key, bool is_float)
{
    if (!fm_drop_suffix(&before, key)) {
        return false;
    }
    const bool is_joined = fm_drop_suffix(&before, "_") || fm_drop_suffix(&before, ".");
    if (before.size == 0 || fm_span_ends_with(before, "-")) {
        return true;
    }
    return is_joined && (!is_float || fm_is_digit(before.data[before.size - 1]) ||
                         fm_span_ends_with(before, "global"));
}

/* The number is the step, or else the epoch. Lightning writes one that was logged as a float. */
static bool read_keys(fm_span body, bool takes_epoch, fm_model_name *name)
{
    fm_span plain = body;
    name->version = fm_drop_suffix(&plain, "-last") ? 1 : fm_drop_version(&plain);
    name->suffix = fm_span_after(body, plain.size);
    fm_span step = {0};
    fm_span epoch = {0};
    for (size_t at = 0; at < plain.size; at++) {
        if (plain.data[at] != '=') {
            continue;
        }
        const fm_span before = {plain.data, at};
        const fm_span value = fm_span_after(plain, at + 1);
        const fm_span digits = fm_leading_digits(value);
        const fm_span fraction =
            fm_span_after((fm_span){value.data, fm_metric_size(value)}, digits.size);
        const bool is_float = fm_span_is(fraction, ".0");
        const bool counts = digits.size > 0 && (is_float || fraction.size == 0);
        if (counts && is_key(before, "step", is_float)) {
            step = step.size == 0 || is_key(before, "step", true) ? digits : step;
        } else if (counts && is_key(before, "epoch", is_float)) {
            epoch = epoch.size == 0 ? digits : epoch;
        } else {
            name->has_metric |=
                fm_metric_size(value) > 0 && !fm_span_ends_with(before, "consumed_samples");
        }
    }
    return set_number(name, step.size > 0 || !takes_epoch ? step : epoch);
}

bool fm_read_lightning_name(fm_span text, fm_model_name *name)
{
    *name = (fm_model_name){.stem = text};
    fm_span body = text;
    if (!fm_drop_suffix(&body, ".ckpt")) {
        return false;
    }
    if (fm_span_take(&body, FM_REQUEUE_PREFIX)) {
        return fm_parse_model_number(body, &name->version);
    }
    fm_span plain = body;
    name->version = fm_drop_version(&plain);
    return fm_span_is(plain, "last") || read_keys(body, true, name);
}

/* Keras's {epoch}-{metric}, perhaps after a prefix. */
static bool read_epoch_and_metric(fm_span body, fm_model_name *name)
{
    for (size_t at = 0; at < body.size; at++) {
        const fm_span digits = fm_leading_digits(fm_span_after(body, at));
        const fm_span rest = fm_span_after(body, at + digits.size);
        if (digits.size > 0 && (at == 0 || fm_is_joint(body.data[at - 1])) &&
            fm_span_starts_with(rest, "-")) {
            const fm_span metric = fm_span_after(rest, 1);
            if (fm_metric_size(metric) == metric.size &&
                fm_leading_digits(metric).size < metric.size) {
                name->has_metric = true;
                name->suffix = metric;
                name->suffix_is_metric = true;
                return set_number(name, digits);
            }
        }
        at += digits.size;
    }
    return false;
}

/* Only known words count: resnet-50.pt and part-0001.pt have this form too. */
static bool read_known_word(fm_span body, fm_model_name *name)
{
    if (fm_span_take(&body, "cp-") || fm_span_take(&body, "cp_")) {
        return set_number(name, body);
    }
    return fm_drop_suffix(&body, "_adapters") && set_number(name, body);
}

bool fm_read_template_name(fm_span text, fm_model_name *name)
{
    const fm_span body = fm_without_weights_ending(text);
    const bool has_ending = body.size < text.size;
    *name = (fm_model_name){.stem = text, .needs_folder = !has_ending};
    if (fm_span_find(body, '=') != FM_NONE) {
        return read_keys(body, has_ending, name);
    }
    return has_ending && (fm_span_is(body, "last") || fm_span_is(text, "ckpt.pt") ||
                          read_epoch_and_metric(body, name) || read_known_word(body, name));
}
