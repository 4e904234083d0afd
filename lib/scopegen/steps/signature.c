#include "scopegen/steps/signature.h"

#include "text/spelling.h"

/*
 * A port is a type or the name of a type attribute. "N*T" stands N times, and "T=int32" is what the
 * attribute is unless given. `make test-tensorflow` compares every row with TensorFlow's registry.
 */
static const struct {
    const char *ops;
    const char *inputs;
    const char *outputs;
    const char *required;
} rows[] = {
    {"NoOp", "", "", ""},
    {"Const", "", "dtype", "value"},
    {"Placeholder", "", "dtype=float32", ""},
    {"PlaceholderWithDefault", "dtype", "dtype", "shape"},
    {"VariableV2", "", "dtype=float32", "shape"},
    {"VarHandleOp", "", "resource", "dtype shape"},
    {"ReadVariableOp", "resource", "dtype", ""},
    {"AssignVariableOp AssignAddVariableOp AssignSubVariableOp", "resource dtype", "", ""},

    {"Identity StopGradient Snapshot ZerosLike OnesLike Squeeze Abs Neg Sign Square Sqrt Rsqrt "
     "Reciprocal Exp Expm1 Log Log1p Floor Ceil Round Rint Sin Cos Tan Asin Acos Atan Sinh Cosh "
     "Tanh Asinh Acosh Atanh Erf Erfc Lgamma Digamma Invert Sigmoid Relu Relu6 LeakyRelu Elu Selu "
     "Softplus Softsign Softmax LogSoftmax L2Loss LRN MatrixInverse MatrixDeterminant Cholesky "
     "Exit NextIteration",
     "T", "T", ""},
    {"Add AddV2 Sub Mul MulNoNan Div DivNoNan RealDiv FloorDiv TruncateDiv Mod FloorMod "
     "TruncateMod Pow Maximum Minimum SquaredDifference Atan2 Xlogy Xdivy BitwiseAnd BitwiseOr "
     "BitwiseXor LeftShift RightShift MatMul BatchMatMul BatchMatMulV2 BiasAdd ReluGrad "
     "SigmoidGrad TanhGrad Assign AssignAdd AssignSub",
     "T T", "T", ""},
    {"ClipByValue ApplyGradientDescent", "T T T", "T", ""},
    {"AddN Pack", "N*T", "T", ""},
    {"Einsum", "N*T", "T", "equation"},
    {"CheckNumerics", "T", "T", "message"},
    {"Cast", "SrcT", "DstT", ""},

    {"Equal NotEqual Less LessEqual Greater GreaterEqual", "T T", "bool", ""},
    {"IsNan IsInf IsFinite", "T", "bool", ""},
    {"LogicalAnd LogicalOr", "bool bool", "bool", ""},
    {"LogicalNot LoopCond", "bool", "bool", ""},
    {"Select SelectV2", "bool T T", "T", ""},

    {"Sum Mean Prod Max Min Cumsum Cumprod BroadcastTo", "T Tidx", "T", ""},
    {"All Any", "bool Tidx", "bool", ""},
    {"ArgMax ArgMin", "T Tidx", "output_type=int64", ""},
    {"TopKV2", "T Tk", "T index_type=int32", ""},

    {"Conv2D Conv3D DepthwiseConv2dNative", "T T", "T", "strides padding"},
    {"Conv2DBackpropInput", "int32 T T", "T", "strides padding"},
    {"MaxPool AvgPool MaxPool3D AvgPool3D", "T", "T", "ksize strides padding"},
    {"FusedBatchNorm", "T T T T T", "T T T T T", ""},
    {"FusedBatchNormV2", "T U U U U", "T U U U U", ""},
    {"FusedBatchNormV3", "T U U U U", "T U U U U U", ""},
    {"SoftmaxCrossEntropyWithLogits", "T T", "T T", ""},
    {"SparseSoftmaxCrossEntropyWithLogits", "T Tlabels", "T T", ""},

    {"Shape Size", "T", "out_type=int32", ""},
    {"Rank", "T", "int32", ""},
    {"Reshape", "T Tshape", "T", ""},
    {"Transpose", "T Tperm", "T", ""},
    {"ExpandDims", "T Tdim", "T", ""},
    {"Tile", "T Tmultiples", "T", ""},
    {"Pad", "T Tpaddings", "T", ""},
    {"Slice", "T Index Index", "T", ""},
    {"StridedSlice", "T Index Index Index", "T", ""},
    {"ConcatV2", "N*T Tidx", "T", ""},
    {"Split", "int32 T", "num_split*T", "num_split"},
    {"Unpack", "T", "num*T", "num"},
    {"Gather GatherNd", "Tparams Tindices", "Tparams", ""},
    {"GatherV2", "Tparams Tindices Taxis", "Tparams", ""},
    {"OneHot", "TI int32 T T", "T", ""},
    {"Fill", "index_type T", "T", ""},
    {"Range", "Tidx Tidx Tidx", "Tidx", ""},
    {"RandomUniform RandomStandardNormal TruncatedNormal", "T", "dtype=float32", ""},

    {"Switch", "T bool", "T T", ""},
    {"Merge", "N*T", "T int32", ""},
    {"Enter", "T", "T", "frame_name"},
};

static fm_port read_port(fm_signature *signature, fm_span text)
{
    fm_span name;
    fm_span default_type;
    fm_span_split(&text, '=', &name);
    fm_port port = {fm_element_type_named(name), 0};
    if (port.type != NULL) {
        return port;
    }
    while (port.attr < signature->type_attr_count &&
           !fm_span_equal(signature->type_attrs[port.attr], name)) {
        port.attr++;
    }
    signature->type_attr_count = FM_MAX(signature->type_attr_count, port.attr + 1);
    signature->type_attrs[port.attr] = name;
    if (fm_span_split(&text, '=', &default_type)) {
        signature->defaults[port.attr] = fm_element_type_named(default_type);
    }
    return port;
}

static void read_ports(fm_signature *signature, fm_ports *ports, const char *text)
{
    fm_span rest = fm_span_of(text);
    if (fm_span_find(rest, '*') != FM_NONE) {
        fm_span_split(&rest, '*', &ports->repeats);
    }
    for (fm_span port; rest.size > 0 && fm_span_split(&rest, ' ', &port);) {
        ports->items[ports->count++] = read_port(signature, port);
    }
}

bool fm_signature_find(fm_span op, fm_signature *signature)
{
    for (size_t i = 0; i < FM_COUNT(rows); i++) {
        if (fm_span_is_among(op, rows[i].ops)) {
            *signature = (fm_signature){.required = rows[i].required};
            read_ports(signature, &signature->inputs, rows[i].inputs);
            read_ports(signature, &signature->outputs, rows[i].outputs);
            return true;
        }
    }
    return false;
}

void fm_signature_suggest(fm_span op, fm_error *error)
{
    fm_spelling spelling = {.word = op};
    for (size_t i = 0; i < FM_COUNT(rows); i++) {
        fm_span known;
        for (fm_span rest = fm_span_of(rows[i].ops); fm_span_split(&rest, ' ', &known);) {
            fm_spelling_offer(&spelling, known);
        }
    }
    /* Most unknown ops are real ones, so only a very near miss is worth a word. */
    if (spelling.distance <= 1) {
        fm_spelling_suggest(&spelling, error);
    }
}
