parfocal_module(chunks PUBLIC parfocal::deconv PRIVATE parfocal::cpu)
