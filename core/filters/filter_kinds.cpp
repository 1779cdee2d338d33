
#include "core/filters/filter_step.h"

namespace parfocal {
namespace {

using Type = Option::Type;

constexpr const char* kLetters = "some of the letters Z, Y and X, as in YX";

Option mode_option() {
    return {
        .name = "mode",
        .label = "Edges",
        .help = "What lies past the edges of a b c d: reflect d c, nearest d d, wrap a b, mirror c b, constant 0 0.",
        .type = Type::Choice,
        .usual = "reflect",
        .choices = {{"reflect"}, {"nearest"}, {"wrap"}, {"mirror"}, {"constant"}}};
}

Option keep_counts_option() {
    return {.name = "keep-counts",
            .label = "Keep the counts",
            .help = "Multiply by the divisor's mean, so that the result keeps the image's scale.",
            .type = Type::Flag,
            .usual = "false"};
}

std::vector<Option> kernel_options() {
    return {{.name = "kernel",
             .label = "Kernel",
             .help = "An image of weights, whose origin is voxel size / 2. It is not normalized.",
             .type = Type::File,
             .required = true},
            mode_option(),
            {.name = "axes",
             .label = "Along",
             .help = "The image's axes along which the kernel's lie, in their order. A line is applied along each in "
                     "turn. Without it, the kernel lies as it is stored.",
             .type = Type::Letters,
             .grammar = kLetters},
            {.name = "method",
             .label = "Method",
             .help = "Auto takes whichever is faster. The FFT's rounding is spread over all voxels.",
             .type = Type::Choice,
             .usual = "auto",
             .choices = {{"auto"}, {"direct"}, {"fft"}}}};
}

std::vector<Option> blur_options() {
    return {{.name = "sigma",
             .label = "Gaussian sigma",
             .help = "One for all axes, or Y,X, or Z,Y,X.",
             .unit = "voxels",
             .type = Type::Numbers,
             .example = "2",
             .max = 1000,
             .most_count = 3,
             .instead_of = "box"},
            {.name = "box",
             .label = "Or box width",
             .help = "The mean of a box, in place of a Gaussian. One for all axes, or Y,X, or Z,Y,X.",
             .unit = "voxels",
             .type = Type::Numbers,
             .min = 1,
             .max = 8001,
             .most_count = 3,
             .whole = true,
             .instead_of = "sigma"},
            mode_option(),
            {.name = "axes",
             .label = "Along",
             .help = "Blur only along these axes.",
             .type = Type::Letters,
             .grammar = kLetters}};
}

std::vector<Option> shift_options() {
    return {
        {.name = "by",
         .label = "Shift",
         .help =
             "out[i] = in[i + shift], so a positive shift moves the picture up and left. Zeros come in at the edge.",
         .unit = "voxels",
         .type = Type::Shifts,
         .required = true,
         .example = "0,0,0",
         .min = -1e6,
         .max = 1e6,
         .least_count = 2,
         .most_count = 3,
         .grammar = "Z,Y,X or Y,X, as in 0,1.5,-2; several with semicolons between",
         .separator = ";"},
        {.name = "per",
         .label = "One for each",
         .help = "What several shifts stand for. Auto takes the one axis that is as long as their list.",
         .type = Type::Choice,
         .usual = "auto",
         .choices = {{"auto"}, {"time"}, {"channel"}, {"plane"}}}};
}

std::vector<Option> flat_options() {
    return {{.name = "flat",
             .label = "Flat image",
             .help = "An evenly lit field. A stack with another number of planes than the image is averaged.",
             .type = Type::File,
             .required = true},
            {.name = "dark",
             .label = "Dark image",
             .help = "What the camera gives without light. Zero without it.",
             .type = Type::File},
            keep_counts_option()};
}

std::vector<Option> phase_options() {
    return {{.name = "energy-kev",
             .label = "Energy",
             .help = "Of the X-rays.",
             .unit = "keV",
             .required = true,
             .example = "20",
             .min = 0.01,
             .max = 1000},
            {.name = "distance-m",
             .label = "Distance",
             .help = "From the specimen to the detector. In a cone beam, the effective distance.",
             .unit = "m",
             .required = true,
             .example = "0.1",
             .min = 1e-6,
             .max = 1000},
            {.name = "pixel-um",
             .label = "Pixel size",
             .help = "At the specimen: one, or Y,X. Without it, the file's.",
             .unit = "µm",
             .type = Type::Numbers,
             .min = 1e-4,
             .max = 1e4,
             .most_count = 2},
            {.name = "delta-beta",
             .label = "δ/β",
             .help = "The material's refraction over its absorption. 0 stands for no absorption.",
             .required = true,
             .example = "100",
             .max = 1e9},
            {.name = "regularization",
             .label = "Regularization",
             .help = "Below and above the first maximum of the transfer function.",
             .type = Type::Numbers,
             .usual = "1e-5,0.2",
             .min = 1e-12,
             .max = 1000,
             .least_count = 2,
             .most_count = 2}};
}

/// Deconvolution has these as settings too.
std::vector<Option> deskew_options() {
    return {
        {.name = "skew-deg",
         .label = "Skew",
         .help = "For a stack that was scanned at an angle: each plane lies step × cos(angle) further along the skew's "
                 "axis, and step × sin(angle) deeper. The Z of the voxel size is the step. If the planes move the "
                 "other way, give 180 less the angle. Auto takes it from the file.",
         .unit = "degrees",
         .automatic = true,
         .word = "none",
         .usual = "auto",
         .min = -175,
         .max = 175,
         .step = 0.5},
        {.name = "skew-axis",
         .label = "Skew along",
         .help = "The axis along which the planes move. Auto takes it from the file, or else is X.",
         .type = Type::Choice,
         .usual = "auto",
         .choices = {{"auto", "Automatic"}, {"x", "X"}, {"y", "Y"}}},
        {.name = "geometry",
         .label = "Geometry",
         .help = "How the result of a skewed stack lies: upright as the lens sees it, turned so that its planes "
                 "are parallel to the coverslip, or as it was scanned.",
         .type = Type::Choice,
         .usual = "deskewed",
         .choices = {{"deskewed", "Deskewed"}, {"coverslip", "Parallel to the coverslip"}, {"skewed", "As scanned"}}}};
}

std::vector<FilterKind> declare_filters() {
    return {
        {"blur", "Blur", "Smooth with a Gaussian or a box", blur_options()},
        {"convolve", "Convolve", "Convolve with a kernel of 1 to 3 axes", kernel_options()},
        {"correlate", "Correlate", "Correlate with a kernel of 1 to 3 axes", kernel_options()},
        {"shift", "Shift", "Move by parts of a voxel, against chromatic shift or drift", shift_options(), true},
        {"flat-field", "Flat field", "Even out lighting and camera: (image - dark) / (flat - dark)", flat_options(),
         true},
        {"double-flat-field",
         "Double flat field",
         "Divide by the mean of all planes, against fixed patterns",
         {{.name = "sigma",
           .label = "High pass",
           .help = "Remove only patterns finer than a Gaussian of this sigma. 0 removes all.",
           .unit = "pixels",
           .usual = "0",
           .max = 1000},
          keep_counts_option()},
         true},
        {kDeskew, "Deskew", "Make a stack upright that was scanned at an angle", deskew_options()},
        {"ctf", "Phase retrieval (CTF)", "Retrieve the phase of flat-fielded X-ray images taken at one distance",
         phase_options()},
        {"dilate-labels",
         "Dilate labels",
         "Grow labels into the background without overwriting one another",
         {{.name = "radius",
           .label = "Radius",
           .help = "One for all axes, or Y,X, or Z,Y,X.",
           .unit = "voxels",
           .type = Type::Numbers,
           .required = true,
           .example = "2",
           .max = 2000,
           .most_count = 3}}},
    };
}

}  // namespace

const std::vector<FilterKind>& all_filters() {
    static const std::vector<FilterKind> kinds = declare_filters();
    return kinds;
}

}  // namespace parfocal
