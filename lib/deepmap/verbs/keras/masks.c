#include "deepmap/verbs/keras/masks.h"

static bool is_set(const fm_json *layer, const char *setting)
{
    const fm_json *value = fm_keras_setting(layer, setting);
    return value != NULL && fm_json_is_true(value);
}

bool fm_makes_mask(const fm_json *layer)
{
    return fm_keras_is_a(layer, "Masking") || is_set(layer, "mask_zero");
}

fm_masking fm_masking_after(const fm_json *layer, fm_masking input)
{
    const fm_json *config = fm_keras_member(layer, "config");
    const fm_json *layers = fm_keras_array(config, "layers");
    if (layers != NULL) {
        FM_JSON_EACH_ELEMENT(inner, layers) {
            input = fm_masking_after(inner, input);
        }
    } else if (!input.is_masked) {
        input.is_masked = fm_makes_mask(layer);
    } else if (fm_keras_is_a(layer, "GlobalAveragePooling1D")) {
        return (fm_masking){false, layer};
    } else if (fm_keras_is_a(layer, "Bidirectional")) {
        const bool has_steps = is_set(fm_keras_member(config, "layer"), "return_sequences");
        return (fm_masking){has_steps, has_steps ? layer : NULL};
    } else if (fm_keras_is_a(layer, "SimpleRNN GRU LSTM ConvLSTM2D RNN")) {
        /* It skips the masked steps, whatever they hold. */
        return (fm_masking){is_set(layer, "return_sequences"), NULL};
    } else if (fm_keras_is_a(layer, "Conv1D MaxPooling1D AveragePooling1D GlobalMaxPooling1D "
                                    "Flatten Reshape Permute")) {
        input.is_masked = false;
    }
    return input;
}

bool fm_masking_check(fm_job *job, fm_masking output, fm_error *error)
{
    return output.culprit == NULL ||
           fm_refuse(job, fm_keras_member(output.culprit, "class_name"), error,
                     "gets a mask, and in TensorFlow.js it %s; build the model without the mask",
                     fm_keras_is_a(output.culprit, "Bidirectional")
                         ? "would not give zeros at the masked steps"
                         : "would count the masked steps in its mean");
}
