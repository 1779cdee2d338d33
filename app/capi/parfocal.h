/* Parfocal's C interface. docs/libraries.md has an example.
 *
 * Text is UTF-8. Arrays run T, C, Z, Y, X with X fastest. A function that can fail takes a context and returns a
 * status; parfocal_message() then says why. One context serves one thread at a time, and any number may be in use at
 * once. An image may be shared between them. Handles may be freed in any order, and freeing null does nothing. */
#ifndef PARFOCAL_H
#define PARFOCAL_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(PARFOCAL_BUILDING)
#define PARFOCAL_API __declspec(dllexport)
#elif defined(_WIN32)
#define PARFOCAL_API __declspec(dllimport)
#else
#define PARFOCAL_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* These are the same numbers as the command line's exit status. */
typedef enum parfocal_status {
    PARFOCAL_OK = 0,
    PARFOCAL_WRONG_USAGE = 2,
    PARFOCAL_UNUSABLE_FILE = 3,
    PARFOCAL_RESOURCE_FAILURE = 4,
    PARFOCAL_CANCELLED = 130
} parfocal_status;

/* Keeps the devices and their compiled kernels from one run to the next. */
typedef struct parfocal_context parfocal_context;
typedef struct parfocal_image parfocal_image;
/* An image with its PSFs and settings. */
typedef struct parfocal_job parfocal_job;

typedef struct parfocal_sizes {
    int64_t t, c, z, y, x;
} parfocal_sizes;

/* Each may be null. They may be called on any thread, though never on two at once, and must not use the context. */
typedef struct parfocal_callbacks {
    void (*progress)(void* user, double fraction, const char* stage);
    void (*warning)(void* user, const char* code, const char* message);
    int (*cancel)(void* user); /* Anything but 0 ends the work with PARFOCAL_CANCELLED. */
    void* user;
} parfocal_callbacks;

PARFOCAL_API const char* parfocal_version(void);

/* Returns null only if memory ran out. */
PARFOCAL_API parfocal_context* parfocal_context_new(void);
PARFOCAL_API void parfocal_context_free(parfocal_context* context);
/* The callbacks are copied. Null removes them. */
PARFOCAL_API void parfocal_set_callbacks(parfocal_context* context, const parfocal_callbacks* callbacks);
/* Returns the cause of the last call's failure and the way out, or "". Like all text from a context, it is valid until
 * the context's next call that returns a status. */
PARFOCAL_API const char* parfocal_message(const parfocal_context* context);
/* Gives the array of `parfocal devices --json`, the best first. */
PARFOCAL_API parfocal_status parfocal_devices(parfocal_context* context, const char** json);

/* Reads only headers. `series` counts from 0, and -1 takes the first. `axes` is null, or as `--axes` takes it. */
PARFOCAL_API parfocal_status parfocal_image_open(parfocal_context* context, const char* path, int64_t series,
                                                 const char* axes, parfocal_image** image);
/* Does not copy the samples, which must outlive the image and every job that has it. `type` is NumPy's name, such as
 * "uint16". `voxel_um` is null, or Z, Y and X with 0 for unknown. */
PARFOCAL_API parfocal_status parfocal_image_wrap(parfocal_context* context, const void* samples, const char* type,
                                                 parfocal_sizes sizes, const double* voxel_um, parfocal_image** image);
PARFOCAL_API void parfocal_image_free(parfocal_image* image);
/* Returns all zeros if `image` is null. */
PARFOCAL_API parfocal_sizes parfocal_image_sizes(const parfocal_image* image);
/* Describes the image as `parfocal info --json` does. */
PARFOCAL_API parfocal_status parfocal_image_info(parfocal_context* context, const parfocal_image* image,
                                                 const char** json);
/* Reads every volume as floats. `count` must be the product of its sizes. */
PARFOCAL_API parfocal_status parfocal_image_read(parfocal_context* context, const parfocal_image* image, float* values,
                                                 size_t count);
/* Writes the image as `parfocal convert` does. */
PARFOCAL_API parfocal_status parfocal_image_write(parfocal_context* context, const parfocal_image* image,
                                                  const char* path, int overwrite);

/* Makes a job with the default settings, and a PSF that is modelled from the optics until one is added. */
PARFOCAL_API parfocal_status parfocal_job_new(parfocal_context* context, const parfocal_image* image,
                                              parfocal_job** job);
PARFOCAL_API void parfocal_job_free(parfocal_job* job);
/* Call this once for all channels, or once for each. */
PARFOCAL_API parfocal_status parfocal_job_add_psf(parfocal_context* context, parfocal_job* job,
                                                  const parfocal_image* psf);
/* The mask is zero where a voxel is not measured. */
PARFOCAL_API parfocal_status parfocal_job_set_mask(parfocal_context* context, parfocal_job* job,
                                                   const parfocal_image* mask);
/* Takes a flag of `parfocal deconvolve` without its dashes, and its value: "iterations", "20". */
PARFOCAL_API parfocal_status parfocal_job_set(parfocal_context* context, parfocal_job* job, const char* name,
                                              const char* value);
/* Gives the image's sizes, less what the settings leave out. */
PARFOCAL_API parfocal_status parfocal_job_result_sizes(parfocal_context* context, const parfocal_job* job,
                                                       parfocal_sizes* sizes);
/* `count` must be the product of those sizes. `record` is null, or gets the record as JSON. After a failure, `result`
 * holds nothing of use. */
PARFOCAL_API parfocal_status parfocal_job_run(parfocal_context* context, const parfocal_job* job, float* result,
                                              size_t count, const char** record);
/* Runs a job of any size. The name picks the format, and the record goes beside it. */
PARFOCAL_API parfocal_status parfocal_job_run_to_file(parfocal_context* context, const parfocal_job* job,
                                                      const char* path, int overwrite);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
