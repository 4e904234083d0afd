#include "deepmap/verbs/keras/tfjs.h"

#include "text/decimal.h"

#define CELLS "SimpleRNN SimpleRNNCell GRU GRUCell LSTM LSTMCell ConvLSTM2D ConvLSTM2DCell"
#define TRANSPOSES "Conv2DTranspose Conv3DTranspose"
#define PLAIN_CONVOLUTIONS "Conv1D Conv2D Conv3D " TRANSPOSES
#define CONVOLUTIONS PLAIN_CONVOLUTIONS " DepthwiseConv2D SeparableConv2D"
#define POOLS_1D "AveragePooling1D MaxPooling1D"
#define POOLS "AveragePooling2D AveragePooling3D MaxPooling2D MaxPooling3D"
#define GLOBAL_POOLS_1D "GlobalAveragePooling1D GlobalMaxPooling1D"
#define GLOBAL_POOLS "GlobalAveragePooling2D GlobalMaxPooling2D"
#define NORMS "BatchNormalization LayerNormalization"

static const struct {
    const char *keys;
    const char *classes;
    fm_tfjs_role role;
} lookups[] = {
    {"layers", FM_KERAS_MODELS, FM_TFJS_LAYER},
    {"layer", "Bidirectional TimeDistributed", FM_TFJS_LAYER},
    {"cell", "RNN", FM_TFJS_LAYER},
    {"cells", "StackedRNNCells", FM_TFJS_LAYER},

    {"activation", "Activation Dense " CONVOLUTIONS " " CELLS, FM_TFJS_ACTIVATION},
    {"recurrent_activation", "GRU GRUCell LSTM LSTMCell ConvLSTM2D ConvLSTM2DCell",
     FM_TFJS_ACTIVATION},

    {"kernel_initializer", "Dense " PLAIN_CONVOLUTIONS " " CELLS, FM_TFJS_INITIALIZER},
    {"bias_initializer", "Dense " CONVOLUTIONS " " CELLS, FM_TFJS_INITIALIZER},
    {"recurrent_initializer", CELLS, FM_TFJS_INITIALIZER},
    {"depthwise_initializer", "DepthwiseConv2D SeparableConv2D", FM_TFJS_INITIALIZER},
    {"embeddings_initializer", "Embedding", FM_TFJS_INITIALIZER},
    {"alpha_initializer", "PReLU", FM_TFJS_INITIALIZER},
    {"beta_initializer gamma_initializer", NORMS, FM_TFJS_INITIALIZER},
    {"moving_mean_initializer moving_variance_initializer", "BatchNormalization",
     FM_TFJS_INITIALIZER},

    {"kernel_regularizer", "Dense " PLAIN_CONVOLUTIONS " " CELLS, FM_TFJS_REGULARIZER},
    {"bias_regularizer", "Dense " CONVOLUTIONS " " CELLS, FM_TFJS_REGULARIZER},
    {"activity_regularizer", "Dense Embedding " CONVOLUTIONS, FM_TFJS_REGULARIZER},
    {"recurrent_regularizer", CELLS, FM_TFJS_REGULARIZER},
    {"depthwise_regularizer", "DepthwiseConv2D SeparableConv2D", FM_TFJS_REGULARIZER},
    {"pointwise_regularizer", "SeparableConv2D", FM_TFJS_REGULARIZER},
    {"embeddings_regularizer", "Embedding", FM_TFJS_REGULARIZER},
    {"alpha_regularizer", "PReLU", FM_TFJS_REGULARIZER},
    {"beta_regularizer gamma_regularizer", NORMS, FM_TFJS_REGULARIZER},

    {"kernel_constraint", "Dense " PLAIN_CONVOLUTIONS " " CELLS, FM_TFJS_CONSTRAINT},
    {"bias_constraint", "Dense " CONVOLUTIONS " " CELLS, FM_TFJS_CONSTRAINT},
    {"recurrent_constraint", CELLS, FM_TFJS_CONSTRAINT},
    {"depthwise_constraint", "DepthwiseConv2D SeparableConv2D", FM_TFJS_CONSTRAINT},
    {"pointwise_constraint", "SeparableConv2D", FM_TFJS_CONSTRAINT},
    {"embeddings_constraint", "Embedding", FM_TFJS_CONSTRAINT},
    {"alpha_constraint", "PReLU", FM_TFJS_CONSTRAINT},
    {"beta_constraint gamma_constraint", "BatchNormalization", FM_TFJS_CONSTRAINT},
};

fm_tfjs_role fm_tfjs_role_of(const fm_json *class_name, const fm_json *key)
{
    for (size_t i = 0; i < FM_COUNT(lookups); i++) {
        if (fm_keras_is_among(key, lookups[i].keys) &&
            fm_string_is_among(class_name, lookups[i].classes)) {
            return lookups[i].role;
        }
    }
    return FM_TFJS_NOTHING;
}

const fm_tfjs_role_names fm_tfjs_roles[] = {
    [FM_TFJS_NOTHING] = {"name", NULL},
    [FM_TFJS_LAYER] = {"class", NULL},
    [FM_TFJS_ACTIVATION] = {"activation", NULL},
    [FM_TFJS_INITIALIZER] = {"initializer",
                             "constant glorot_normal glorot_uniform he_normal he_uniform identity "
                             "le_cun_normal le_cun_uniform ones orthogonal random_normal "
                             "random_uniform truncated_normal variance_scaling zeros"},
    [FM_TFJS_REGULARIZER] = {"regularizer", "l1l2"},
    [FM_TFJS_CONSTRAINT] = {"constraint", "max_norm min_max_norm non_neg unit_norm"},
};

/* Null is always allowed, and an array is if all of its elements are. */
typedef struct {
    const char *keys;
    const char *classes;
    const char *allowed; /* names, or one number, or false */
} limit;

static const limit refused[] = {
    {"reset_after", "GRU GRUCell", "false"},
    {"alpha", "ELU", "1"},
    {"activity_regularizer", "Dense Embedding " CONVOLUTIONS, "null"},
    {"padding", TRANSPOSES " SeparableConv2D", "valid same"},
    {"padding", CONVOLUTIONS " ConvLSTM2D ConvLSTM2DCell " POOLS_1D " " POOLS, "valid same causal"},
    {"data_format", CONVOLUTIONS " ConvLSTM2D ConvLSTM2DCell UpSampling2D " POOLS " " GLOBAL_POOLS,
     "channels_last channels_first"},
    {"interpolation", "UpSampling2D Resizing RandomWidth", "nearest bilinear"},
    {"merge_mode", "Bidirectional", "concat sum mul ave"},
    {"num_constants", "Bidirectional", "null"},
    {"unroll", "ConvLSTM2D", "false"},
    {"kernel_initializer kernel_regularizer kernel_constraint", "SeparableConv2D", "null"},
    {"mode", "VarianceScaling", "fan_in fan_out fan_avg"},
    {"distribution", "VarianceScaling", "normal truncated_normal uniform"},
};

static const limit disobeyed[] = {
    {"negative_slope threshold", "ReLU", "0"},
    {"groups", CONVOLUTIONS, "1"},
    {"padding", CONVOLUTIONS, "valid same"},
    {"dilation_rate", TRANSPOSES " DepthwiseConv2D", "1"},
    {"interpolation", "UpSampling2D", "nearest"},
    {"output_padding", TRANSPOSES, "null"},
    {"keepdims", GLOBAL_POOLS_1D " " GLOBAL_POOLS, "false"},
    {"data_format", POOLS_1D " " GLOBAL_POOLS_1D, "channels_last"},
    {"rms_scaling renorm", NORMS, "false"},
    {"sparse ragged optional", "InputLayer", "false"},
    {"time_major", "RNN " CELLS, "false"},
    {"lora_rank quantization_config", "Dense Embedding " CONVOLUTIONS, "null"},
};

static bool is_allowed(const fm_json *value, const char *allowed)
{
    double number = 0;
    value = fm_keras_unwrap(value);
    switch ((fm_json_type)value->type) {
    case FM_JSON_NULL:
        return true;
    case FM_JSON_BOOLEAN:
        return fm_span_is(fm_json_text(value), allowed);
    case FM_JSON_NUMBER:
        return fm_parse_double(fm_span_of(allowed), &number) && fm_json_number(value) == number;
    case FM_JSON_STRING:
        return strcmp(allowed, "null") != 0 && strcmp(allowed, "false") != 0 &&
               fm_keras_is_among(value, allowed);
    case FM_JSON_ARRAY:
        FM_JSON_EACH_ELEMENT(element, value) {
            if (!is_allowed(element, allowed)) {
                return false;
            }
        }
        return true;
    case FM_JSON_OBJECT:
        break;
    }
    return false;
}

static bool applies(const limit *row, const fm_json *class_name, const fm_json *key)
{
    return fm_keras_is_among(key, row->keys) && fm_string_is_among(class_name, row->classes);
}

static bool check_limits(fm_job *job, const fm_json *class_name, const fm_json *key,
                         const limit *limits, size_t count, const char *fault, fm_error *error)
{
    for (const limit *row = limits; row < limits + count; row++) {
        if (applies(row, class_name, key) && !is_allowed(fm_json_value_of(key), row->allowed)) {
            return fm_refuse(job, fm_json_value_of(key), error,
                             "is a setting that TensorFlow.js %s; build the %s with %s %s%s", fault,
                             FM_SHOW(fm_json_raw_string(class_name)),
                             FM_SHOW(fm_json_raw_string(key)),
                             strchr(row->allowed, ' ') != NULL ? "one of: " : "", row->allowed);
        }
    }
    return true;
}

static bool is_size(const fm_json *class_name, const fm_json *key)
{
    static const limit sizes[] = {
        {"units", "Dense SimpleRNN SimpleRNNCell GRU GRUCell LSTM LSTMCell", NULL},
        {"filters", PLAIN_CONVOLUTIONS " SeparableConv2D ConvLSTM2D ConvLSTM2DCell", NULL},
        {"input_dim output_dim", "Embedding", NULL},
    };
    for (const limit *row = sizes; row < sizes + FM_COUNT(sizes); row++) {
        if (applies(row, class_name, key)) {
            return true;
        }
    }
    return false;
}

bool fm_tfjs_check_loads(fm_job *job, const fm_json *class_name, const fm_json *key,
                         fm_error *error)
{
    const fm_json *value = fm_keras_unwrap(fm_json_value_of(key));
    if (!fm_json_is_container(value) && is_size(class_name, key) &&
        !(value->type == FM_JSON_NUMBER && fm_is_integer(fm_json_text(value)) &&
          fm_json_number(value) > 0)) {
        return fm_refuse(job, value, error, "is not the positive integer that TensorFlow.js needs");
    }
    return check_limits(job, class_name, key, refused, FM_COUNT(refused), "refuses", error);
}

bool fm_tfjs_check_obeys(fm_job *job, const fm_json *class_name, const fm_json *key,
                         fm_error *error)
{
    return check_limits(job, class_name, key, disobeyed, FM_COUNT(disobeyed), "would not follow",
                        error);
}

bool fm_tfjs_has_input_shape(const fm_json *layer)
{
    const fm_json *config = fm_keras_member(layer, "config");
    return fm_keras_member(config, "batch_input_shape") != NULL ||
           fm_keras_member(config, "input_shape") != NULL ||
           fm_keras_is_a(layer, "Embedding " FM_KERAS_MODELS) ||
           (fm_keras_is_a(layer, "Dense") && fm_keras_member(config, "input_dim") != NULL);
}
