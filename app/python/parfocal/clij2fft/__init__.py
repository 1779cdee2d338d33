"""The modules of the clij2-fft package, on Parfocal's engine: put `parfocal.` before `clij2fft` in an import."""
