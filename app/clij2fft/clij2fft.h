// The C interface of clij2-fft, on Parfocal's engine. docs/libraries.md lists what differs.
//
// Arrays are dense float32 with N0 running fastest, and may have any size. Each function blocks until it is done, and
// returns 0 or an OpenCL status. After a failure the cause is on standard error, and a host result is all NaN.
// Any thread may call any function at any time.
#ifndef PARFOCAL_CLIJ2FFT_H
#define PARFOCAL_CLIJ2FFT_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): C, with the names that callers know.
#include <stdbool.h>
#include <stddef.h>

#if !defined(_WIN32)
#define CLIJ2FFT_API __attribute__((visibility("default")))
#elif defined(PARFOCAL_BUILDING)
#define CLIJ2FFT_API __declspec(dllexport)
#else
#define CLIJ2FFT_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

// These take host arrays. `platform` and `device` count as OpenCL lists them. Without an OpenCL device, 0 and 0 are the
// processor, which also takes what is too large for the device.

/// Runs periodic Richardson-Lucy. `psf` has the image's size and its origin at element 0. `out` is the first guess on
/// entry. Values of `normal` below 1e-5 count as 1, and so does a null one.
CLIJ2FFT_API int deconv3d_32f(int iterations, size_t N0, size_t N1, size_t N2, float* image, float* psf, float* out,
                              float* normal, int platform, int device);
/// Does the same with total variation, for voxels that are three times as deep as wide.
CLIJ2FFT_API int deconv3d_32f_tv(int iterations, float regularization, size_t N0, size_t N1, size_t N2, float* image,
                                 float* psf, float* out, float* normal, int platform, int device);
CLIJ2FFT_API int conv3d_32f(size_t N0, size_t N1, size_t N2, float* image, float* psf, float* out, int platform,
                            int device);
CLIJ2FFT_API int convcorr3d_32f(size_t N0, size_t N1, size_t N2, float* image, float* psf, float* out, bool correlate,
                                int platform, int device);
/// These two work as numpy.fft.rfft2 and irfft2 do, and run on the processor.
CLIJ2FFT_API int fft2d_32f(size_t N0, size_t N1, float* image, float* out);
CLIJ2FFT_API int fftinv2d_32f(size_t N0, size_t N1, float* fft, float* out);

// These work on the caller's cl_mem, cl_context, cl_command_queue and cl_device_id, of which nothing is kept.

CLIJ2FFT_API int deconv3d_32f_lp(int iterations, size_t N0, size_t N1, size_t N2, long long image, long long psf,
                                 long long out, long long normal, long long context, long long queue, long long device);
CLIJ2FFT_API int deconv3d_32f_lp_tv(int iterations, float regularization, size_t N0, size_t N1, size_t N2,
                                    long long image, long long psf, long long out, long long normal, long long context,
                                    long long queue, long long device);
CLIJ2FFT_API int conv3d_32f_lp(size_t N0, size_t N1, size_t N2, long long image, long long psf, long long out,
                               bool correlate, long long context, long long queue, long long device);
CLIJ2FFT_API int fft2d_32f_lp(long long N0, long long N1, long long in, long long out, long long context,
                              long long queue);
CLIJ2FFT_API int fft2dinv_32f_lp(long long N0, long long N1, long long in, long long out, long long context,
                                 long long queue);
CLIJ2FFT_API int fft3d_32f_lp(long long N0, long long N1, long long N2, long long in, long long out, long long context,
                              long long queue);
CLIJ2FFT_API int fft3dinv_32f_lp(long long N0, long long N1, long long N2, long long in, long long out,
                                 long long context, long long queue);

/// Only these two write to standard output.
CLIJ2FFT_API int print_platforms_and_devices(void);
CLIJ2FFT_API int diagnostic(void);
/// Frees the contexts that host forms keep between calls, but none that is in use.
CLIJ2FFT_API int cleanup(void);

// These are Parfocal's own additions. The first two hold for the calling thread.

/// Says why the last call failed.
CLIJ2FFT_API const char* parfocal_clij2fft_message(void);
/// `cancelled` is asked between iterations; while there is one, failures are not printed. With `on_processor`, host
/// forms leave the device alone.
CLIJ2FFT_API void parfocal_clij2fft_control(int (*cancelled)(void), bool on_processor);
/// Gives the size in bytes of a device's memory, and of its largest allocation.
CLIJ2FFT_API int parfocal_clij2fft_memory(int platform, int device, unsigned long long* total,
                                          unsigned long long* largest);
CLIJ2FFT_API int parfocal_clij2fft_devices(int platform, int* count);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
