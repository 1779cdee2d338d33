parfocal_module(estimate PUBLIC parfocal::settings parfocal::solve parfocal::psf parfocal::devices PRIVATE parfocal::cpu parfocal::tiling)
