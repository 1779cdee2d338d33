parfocal_module(psf PUBLIC parfocal::compute)
